//! Gives slots to the variables that need them.
//!
//! Blocks are taken in an order that puts definitions before uses, so a slot is free unless a live
//! variable has it. A block's parameter and its arguments form a *web* and are coalesced into one
//! slot if possible, which makes their moves free: a loop then stores only what changes.

use super::liveness::Liveness;
use super::stack::{Action, Schedule};
use super::{Convention, Settings};
use crate::ir::{BlockId, Function, Operand, START, Substitution, Variable};

/// How many slots are tried before a new one is added, which keeps huge functions quick.
const MAX_SEARCH: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    /// In the closure's frame.
    Bound(usize),
    /// In the function's frame: an argument's, or padding beyond those.
    Frame(usize),
    /// In the global frame, counted from the function's base.
    Scratch(usize),
}

pub(super) struct Slots {
    slots: Vec<Option<Slot>>,
    /// The number of arguments in the function's frame.
    pub(super) arguments: usize,
    /// The number of further slots that the frame needs.
    pub(super) padding: usize,
    /// The first scratch slots hold the parameters that recursion leaves alone.
    pub(super) fixed: usize,
    pub(super) scratch_count: usize,
    pub(super) scratch_base: usize,
}

impl Slots {
    pub(super) fn allocate(
        function: &Function,
        scheduled: &Schedule,
        liveness: &Liveness,
        convention: Convention,
        settings: Settings,
    ) -> Self {
        let (parameters, frameless) = (function.parameters(), convention.frameless);
        let changing = parameters.len() - convention.bound - convention.fixed;
        let arguments = if frameless { 0 } else { changing };
        let mut allocator = Allocator {
            liveness,
            slots: function.per_variable(None),
            webs: Webs::new(function, scheduled, liveness),
            frame: vec![SlotState::default(); arguments],
            scratch: vec![SlotState::default(); convention.fixed + changing - arguments],
            fixed: convention.fixed,
            block: START,
            share: settings.share_slots,
            // With nothing shared, callers' variables stay readable all the way up a recursion.
            all_in_frame: !settings.share_slots && convention.recursive && !frameless,
        };
        let passed = (0..changing).map(|index| match frameless {
            true => Slot::Scratch(convention.fixed + index),
            false => Slot::Frame(index),
        });
        let bound = (0..convention.bound).map(Slot::Bound);
        let fixed = (0..convention.fixed).map(Slot::Scratch);
        for (&parameter, slot) in parameters.iter().zip(bound.chain(passed).chain(fixed)) {
            allocator.assign(parameter, slot);
        }
        for id in function.block_ids() {
            allocator.block(function, scheduled, id);
        }
        Self {
            slots: allocator.slots,
            arguments,
            padding: allocator.frame.len() - arguments,
            fixed: convention.fixed,
            scratch_count: allocator.scratch.len(),
            scratch_base: 0,
        }
    }

    pub(super) fn of(&self, variable: Variable) -> Option<Slot> {
        self.slots[variable]
    }

    pub(super) fn is_padding(&self, variable: Variable) -> bool {
        matches!(self.of(variable), Some(Slot::Frame(index)) if index >= self.arguments)
    }

    /// Whether the variable keeps its value through a recursive call.
    pub(super) fn survives_recursion(&self, variable: Variable) -> bool {
        !matches!(self.of(variable), Some(Slot::Scratch(index)) if index >= self.fixed)
    }
}

/// Variables that moves connect.
struct Webs {
    /// The variable that stands for each one's web.
    head: Vec<Variable>,
    /// For each variable, the other end of its first move.
    partner: Vec<Option<Variable>>,
    /// By head: the slot that a member last had.
    slot: Vec<Option<Slot>>,
    /// By head: the last block with a move between members.
    last_move: Vec<Option<BlockId>>,
    /// By head: whether a member must be in the frame.
    crosses_recursion: Vec<bool>,
}

impl Webs {
    fn new(function: &Function, scheduled: &Schedule, liveness: &Liveness) -> Self {
        let moves = || {
            let of_block = |id: BlockId| {
                scheduled.jump_arguments[id]
                    .moves
                    .iter()
                    .map(move |&(to, from)| (id, to, from))
            };
            function
                .block_ids()
                .flat_map(of_block)
                .filter(|(_, _, from)| from.variable().is_some())
        };
        let mut links = Substitution::new(function);
        let mut partner = function.per_variable(None);
        for (id, to, from) in moves() {
            // An argument that outlives the jump can never share with the parameter.
            let mut targets = function.blocks[id].successors();
            let mut outlives =
                |variable| targets.any(|target| liveness.is_live_in(target, variable));
            if let Some(from) = from.variable().filter(|&from| !outlives(from)) {
                links.union(to, from);
                partner[to].get_or_insert(from);
                partner[from] = partner[from].or(Some(to));
            }
        }
        let head = (0..function.variable_count).map(|index| links.head(Variable::new(index)));
        let mut webs = Self {
            head: head.collect(),
            partner,
            slot: function.per_variable(None),
            last_move: function.per_variable(None),
            crosses_recursion: function.per_variable(false),
        };
        moves().for_each(|(id, to, _)| webs.last_move[webs.head[to]] = Some(id));
        liveness
            .live_across_recursion()
            .for_each(|variable| webs.crosses_recursion[webs.head[variable]] = true);
        webs
    }
}

#[derive(Clone, Copy, Default)]
struct SlotState {
    /// The block being allocated, if a live variable has the slot.
    occupied_in: Option<BlockId>,
    /// Up to this block the slot is reserved for a web that will need it again.
    reserved_until: Option<BlockId>,
    /// Whether a variable that is live everywhere has it.
    is_permanent: bool,
}

impl SlotState {
    fn is_free(self, here: Option<BlockId>) -> bool {
        self.occupied_in != here && !self.is_permanent
    }
}

struct Allocator<'a> {
    liveness: &'a Liveness,
    slots: Vec<Option<Slot>>,
    webs: Webs,
    frame: Vec<SlotState>,
    scratch: Vec<SlotState>,
    fixed: usize,
    block: BlockId,
    share: bool,
    all_in_frame: bool,
}

impl Allocator<'_> {
    fn block(&mut self, function: &Function, scheduled: &Schedule, id: BlockId) {
        let liveness = self.liveness;
        self.block = id;
        liveness.live_in[id]
            .iter()
            .for_each(|&variable| self.occupy(variable, Some(id)));
        let parameters = function.blocks[id].parameters.iter();
        let stored =
            parameters.filter(|&&variable| id != START && scheduled.spill_info.in_slot[variable]);
        // Those that can have their argument's slot go first, before another takes it.
        for &parameter in stored.clone() {
            if let Some(slot) = self.partners_slot(parameter) {
                self.assign(parameter, slot);
            }
        }
        for &parameter in stored {
            if self.slots[parameter].is_none() {
                self.allocate(parameter);
            }
        }
        for (step, &dies) in scheduled.steps[id].iter().zip(&liveness.dies[id]) {
            if let Action::Store(variable) = step.action {
                self.allocate(variable);
            }
            if let Action::Store(variable) | Action::Load(Operand::Variable(variable)) = step.action
                && dies
            {
                self.occupy(variable, None);
            }
        }
    }

    fn allocate(&mut self, variable: Variable) {
        let head = self.webs.head[variable];
        let inherited = self
            .partners_slot(variable)
            .or_else(|| self.webs.slot[head].filter(|&slot| self.may_share(variable, slot)));
        let slot = inherited.unwrap_or_else(|| {
            let in_frame = self.webs.crosses_recursion[head] || self.all_in_frame;
            self.free_slot(in_frame, self.shares(variable))
        });
        self.assign(variable, slot);
    }

    fn partners_slot(&mut self, variable: Variable) -> Option<Slot> {
        self.slots[self.webs.partner[variable]?].filter(|&slot| self.may_share(variable, slot))
    }

    fn may_share(&mut self, variable: Variable, slot: Slot) -> bool {
        let here = Some(self.block);
        self.shares(variable)
            && (matches!(slot, Slot::Frame(_)) || !self.liveness.crosses_recursion[variable])
            && self
                .slot_state(slot)
                .is_some_and(|slot_state| slot_state.is_free(here))
    }

    fn shares(&self, variable: Variable) -> bool {
        self.share && !self.liveness.everywhere[variable]
    }

    fn free_slot(&mut self, in_frame: bool, may_be_used: bool) -> Slot {
        let here = Some(self.block);
        let (pool, first) = match in_frame {
            true => (&mut self.frame, 0),
            false => (&mut self.scratch, self.fixed),
        };
        let is_free =
            |&index: &usize| pool[index].is_free(here) && pool[index].reserved_until < here;
        let tried = if may_be_used { MAX_SEARCH } else { 0 };
        let index = (first..pool.len())
            .take(tried)
            .find(is_free)
            .unwrap_or(pool.len());
        pool.resize(pool.len().max(index + 1), SlotState::default());
        if in_frame {
            Slot::Frame(index)
        } else {
            Slot::Scratch(index)
        }
    }

    fn assign(&mut self, variable: Variable, slot: Slot) {
        let (head, here) = (self.webs.head[variable], Some(self.block));
        let last_move = self.webs.last_move[head];
        let is_permanent = self.liveness.everywhere[variable];
        self.slots[variable] = Some(slot);
        if let Some(slot_state) = self.slot_state(slot) {
            slot_state.occupied_in = here;
            slot_state.is_permanent = is_permanent;
            slot_state.reserved_until = slot_state.reserved_until.max(last_move);
            self.webs.slot[head] = Some(slot);
        }
    }

    fn occupy(&mut self, variable: Variable, block: Option<BlockId>) {
        if let Some(slot_state) = self.slots[variable].and_then(|slot| self.slot_state(slot)) {
            slot_state.occupied_in = block;
        }
    }

    /// `None` for a slot that is never given to another variable.
    fn slot_state(&mut self, slot: Slot) -> Option<&mut SlotState> {
        match slot {
            Slot::Frame(index) => self.frame.get_mut(index),
            Slot::Scratch(index) if index >= self.fixed => self.scratch.get_mut(index),
            _ => None,
        }
    }
}
