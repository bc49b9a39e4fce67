//! Decides what stays on the data stack, and when everything else is loaded.
//!
//! ```text
//! t = Call f x          LD y           ; pushed early, to lie beneath t
//! r = Subtract y t      LD x, call f   ; t is never stored
//!                       SUB
//! ```
//!
//! The scheduler goes backwards, keeping the *demand*: what later code expects on the stack. On
//! reaching a definition it loads whatever lies above that variable, and the variable stays where
//! it is. The demand passes through branches and joins, and round loops, where it holds accumulators.

mod edges;

use super::Slots;
use super::spill_info::SpillInfo;
use crate::ir::{
    BlockId, Effect, Function, Graph, Instruction, Loops, Operand, Operation, Origin, START,
    Variable,
};

/// After this many rounds, a loop whose stack has not settled gets an empty one.
const MAX_ROUNDS: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) action: Action,
    pub(super) origin: Origin,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Load(Operand),
    Store(Variable),
    Drop,
    /// Pushes nothing: a frameless function's next call of itself finds this parameter in place.
    Keep(Variable),
    Operate {
        operation: Operation,
        operand_count: usize,
        /// Whether this may overwrite the function's own scratch slots.
        reenters: bool,
    },
}

/// How a jump sets those of its target's parameters that are in slots.
#[derive(Clone, Default)]
pub(super) struct JumpArguments {
    /// Parameters whose arguments are on top of the stack, in this order.
    stacked: Vec<Variable>,
    /// Parameters and their arguments. A move is free if both get one slot.
    pub(super) moves: Vec<(Variable, Operand)>,
}

/// A function as code for a stack machine with a slot for each variable.
pub(super) struct Schedule {
    pub(super) steps: Vec<Vec<Step>>,
    pub(super) jump_arguments: Vec<JumpArguments>,
    pub(super) spill_info: SpillInfo,
}

impl Schedule {
    /// Each block's steps, ending with the moves that turned out to be needed.
    pub(super) fn finish(mut self, function: &Function, slots: &Slots) -> Vec<Vec<Step>> {
        for (id, mut jump_arguments) in function.block_ids().zip(self.jump_arguments) {
            let shares = |to, from: Operand| {
                from.variable()
                    .is_some_and(|from| slots.of(from) == slots.of(to))
            };
            // A new frame's padding is 0.
            let is_stored = |variable| {
                let mut stores = self.steps[id].iter().filter_map(Step::stored);
                stores.any(|other| slots.of(other) == slots.of(variable))
            };
            let is_padding = |to, from| {
                let is_zero = id == START && from == Operand::Integer(0);
                is_zero && slots.is_padding(to) && !is_stored(to)
            };
            jump_arguments
                .moves
                .retain(|&(to, from)| !shares(to, from) && !is_padding(to, from));
            if self.spill_info.frameless {
                keep_arguments_in_place(&mut self.steps[id], function, slots);
            }
            let loads = jump_arguments
                .moves
                .iter()
                .map(|&(_, from)| Action::Load(from));
            let parameters = jump_arguments
                .stacked
                .into_iter()
                .chain(jump_arguments.moves.iter().map(|&(to, _)| to));
            let actions = loads.chain(parameters.rev().map(Action::Store));
            let origin = function.blocks[id].exit.origin;
            self.steps[id].extend(actions.map(|action| Step { action, origin }));
        }
        self.steps
    }
}

impl Step {
    pub(super) fn stored(&self) -> Option<Variable> {
        match self.action {
            Action::Store(variable) => Some(variable),
            _ => None,
        }
    }
}

/// Spares a frameless function's calls of itself the last argument that they load, if it is in its
/// parameter's slot already.
fn keep_arguments_in_place(steps: &mut [Step], function: &Function, slots: &Slots) {
    for call in 0..steps.len() {
        let Action::Operate {
            reenters: true,
            operand_count,
            ..
        } = steps[call].action
        else {
            continue;
        };
        let mut pushed = function.parameters()[..operand_count].to_vec();
        for step in steps[..call].iter_mut().rev() {
            match (step.action, pushed.last()) {
                (Action::Keep(kept), _) => pushed.retain(|&parameter| parameter != kept),
                (Action::Load(Operand::Variable(argument)), Some(&parameter))
                    if slots.of(argument) == slots.of(parameter) =>
                {
                    step.action = Action::Keep(parameter);
                    break;
                }
                _ => break,
            }
        }
    }
}

pub(super) fn schedule(
    function: &Function,
    graph: &Graph,
    loops: &Loops,
    spill_info: SpillInfo,
) -> Schedule {
    let count = function.blocks.len();
    let mut scheduler = Scheduler {
        round: Round::Survey,
        function,
        graph,
        loops,
        spill_info,
        definitions: function.definitions(),
        homes: function.homes(),
        entry: vec![Vec::new(); count],
        steps: vec![Vec::new(); count],
        jump_arguments: vec![JumpArguments::default(); count],
        block: START,
        demand: Vec::new(),
        demanded: function.per_variable(0),
        placed: Vec::new(),
        effects: Vec::new(),
    };
    scheduler.survey();
    // Later rounds profit from knowing more of the variables that need slots.
    for round in 0.. {
        if round == MAX_ROUNDS {
            scheduler.entry.iter_mut().for_each(Vec::clear);
        }
        let in_slot = scheduler.spill_info.in_slot.clone();
        let settled = scheduler.round(if round == 0 {
            Round::Explore
        } else {
            Round::Settle
        });
        if settled && (round >= 2 || in_slot == scheduler.spill_info.in_slot) {
            break;
        }
    }
    scheduler.steps.iter_mut().for_each(|steps| steps.reverse());
    Schedule {
        steps: scheduler.steps,
        jump_arguments: scheduler.jump_arguments,
        spill_info: scheduler.spill_info,
    }
}

/// How a round chooses what each loop carries on the stack.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    /// Just the earlier values that are wanted after it.
    Survey,
    /// Every value that its header could use.
    Explore,
    /// As much of the last round's choice as still fits.
    Settle,
}

struct Scheduler<'a> {
    round: Round,
    function: &'a Function,
    graph: &'a Graph,
    loops: &'a Loops,
    spill_info: SpillInfo,
    definitions: Vec<Option<&'a Instruction>>,
    homes: Vec<BlockId>,
    /// What each block expects on the stack. For a loop's header, it lasts from round to round.
    entry: Vec<Vec<Operand>>,
    /// Last step first.
    steps: Vec<Vec<Step>>,
    jump_arguments: Vec<JumpArguments>,
    block: BlockId,
    demand: Vec<(Operand, Origin)>,
    /// How often each variable is in the demand.
    demanded: Vec<u32>,
    /// Whether each variable's instruction has been given its place.
    placed: Vec<bool>,
    /// The block's instructions that must keep their order and have no place yet.
    effects: Vec<Variable>,
}

impl Scheduler<'_> {
    /// Schedules every block once. Says whether each loop's header expects what its back edges assumed.
    fn round(&mut self, round: Round) -> bool {
        self.round = round;
        self.placed = self.function.per_variable(false);
        let mut settled = true;
        for id in self.function.block_ids().rev() {
            self.block = id;
            self.steps[id].clear();
            let block = &self.function.blocks[id];
            let ordered = block
                .instructions
                .iter()
                .filter(|instruction| instruction.operation.effect() != Effect::Pure);
            self.effects = ordered.map(|instruction| instruction.result).collect();
            self.exit(&block.exit);
            let mut epoch = self.spill_info.final_epoch[id];
            self.load_what_can_wait(epoch);
            for instruction in block.instructions.iter().rev() {
                if !self.placed[instruction.result] {
                    self.instruction(instruction);
                }
                epoch -= u32::from(self.spill_info.reenters[instruction.result]);
                self.load_what_can_wait(epoch);
            }
            settled &= self.start();
        }
        settled
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let Instruction {
            result,
            operation,
            origin,
            ..
        } = *instruction;
        if operation.has_value() {
            self.spill_info.in_slot[result] |= self.demanded[result] > 1;
            let stays = !self.spill_info.in_slot[result] && self.demanded[result] == 1;
            while self.demanded[result] > 0 {
                match self.top() {
                    Some(top) if top == result.into() && stays => drop(self.pop()),
                    Some(top) if top != result.into() => self.supply(top),
                    _ => self.load(),
                }
            }
            if self.spill_info.in_slot[result] {
                self.emit(Action::Store(result), origin);
            } else if !stays {
                self.emit(Action::Drop, origin);
            }
        } else if let Operation::DefineGlobal(global) = operation {
            self.load_from(|_, operand| operand == Operand::Global(global));
        }
        self.placed[result] = true;
        self.effects.pop_if(|last| *last == result);
        let (operand_count, reenters) =
            (instruction.operands.len(), self.spill_info.reenters[result]);
        let action = Action::Operate {
            operation,
            operand_count,
            reenters,
        };
        self.emit(action, origin);
        for (index, &operand) in instruction.operands.iter().enumerate() {
            let parameter = self.function.parameters().get(index);
            match parameter.filter(|&&variable| {
                reenters && self.spill_info.frameless && operand == variable.into()
            }) {
                Some(&parameter) => self.emit(Action::Keep(parameter), origin),
                None => self.push(operand, origin),
            }
        }
    }

    /// Meets the top of the demand now: by moving its instruction here if possible, else by a load.
    fn supply(&mut self, top: Operand) {
        let local = self
            .spill_info
            .candidate(top)
            .filter(|&variable| self.homes[variable] == self.block);
        let movable = local
            .and_then(|variable| self.definitions[variable])
            .filter(|instruction| {
                let in_order = instruction.operation.effect() == Effect::Pure
                    || self.effects.last() == Some(&instruction.result);
                let epoch = &self.spill_info.epoch;
                let passes_recursion = self
                    .effects
                    .last()
                    .is_some_and(|&last| epoch[last] > epoch[instruction.result]);
                let is_pinned = passes_recursion && self.spill_info.is_pinned[instruction.result];
                let barriers = &self.spill_info.barriers;
                let passes_barrier = (self.effects.last())
                    .is_some_and(|&last| barriers.are_between(instruction.result, last));
                in_order && !is_pinned && !passes_barrier && self.demanded[instruction.result] == 1
            });
        match movable {
            Some(instruction) => self.instruction(instruction),
            None => self.load(),
        }
    }

    /// Loads the top of the demand for as long as nothing is gained by pushing it earlier.
    fn load_what_can_wait(&mut self, epoch: u32) {
        while let Some(top) = self.top()
            && top.variable().is_none_or(|variable| {
                self.spill_info.in_slot[variable] && self.spill_info.epoch[variable] >= epoch
            })
        {
            self.load();
        }
    }

    /// Loads the deepest such operand of the demand, and all above it.
    fn load_from(&mut self, is_due: impl Fn(&Self, Operand) -> bool) {
        let deepest = self
            .demand
            .iter()
            .position(|&(operand, _)| is_due(self, operand));
        self.load_down_to(deepest.unwrap_or(usize::MAX));
    }

    fn load_down_to(&mut self, depth: usize) {
        while self.demand.len() > depth {
            self.load();
        }
    }

    fn load(&mut self) {
        if let Some((operand, origin)) = self.pop() {
            self.load_in(self.block, operand, origin);
        }
    }

    fn load_in(&mut self, block: BlockId, operand: Operand, origin: Origin) {
        if let Operand::Variable(variable) = operand {
            self.spill_info.in_slot[variable] = true;
        }
        self.steps[block].push(Step {
            action: Action::Load(operand),
            origin,
        });
    }

    fn emit(&mut self, action: Action, origin: Origin) {
        self.steps[self.block].push(Step { action, origin });
    }

    fn top(&self) -> Option<Operand> {
        self.demand.last().map(|&(operand, _)| operand)
    }

    fn push(&mut self, operand: Operand, origin: Origin) {
        if let Operand::Variable(variable) = operand {
            self.demanded[variable] += 1;
        }
        self.demand.push((operand, origin));
    }

    fn pop(&mut self) -> Option<(Operand, Origin)> {
        let top = self.demand.pop()?;
        if let Operand::Variable(variable) = top.0 {
            self.demanded[variable] -= 1;
        }
        Some(top)
    }
}
