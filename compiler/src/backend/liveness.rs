//! Where the variables in slots are still needed.

use super::Convention;
use super::stack::{Action, Schedule};
use crate::ir::{BlockId, Function, Graph, Operand, Variable};

/// No block's list has more variables than this, which keeps huge functions quick.
const MAX_LIVE: usize = 128;
/// Together, a function's lists hold at most this many for each block, plus [`SPARE_ENTRIES`].
const AVERAGE_LIVE: usize = 16;
/// Keeps the limit on the total from affecting a function of ordinary size.
const SPARE_ENTRIES: usize = 1 << 18;

pub(super) struct Liveness {
    /// What each block needs from earlier ones, in ascending order.
    pub(super) live_in: Vec<Vec<Variable>>,
    /// The variables that did not fit those lists. Each is taken to be live everywhere.
    pub(super) everywhere: Vec<bool>,
    /// For each step, whether the variable that it loads or stores is dead after it.
    pub(super) dies: Vec<Vec<bool>>,
    /// Whether each variable needs a slot in the frame, being live across a recursive call.
    pub(super) crosses_recursion: Vec<bool>,
}

impl Liveness {
    pub(super) fn new(
        function: &Function,
        graph: &Graph,
        scheduled: &Schedule,
        convention: Convention,
    ) -> Self {
        let (live_in, everywhere) = live_in(function, graph, scheduled);
        let recurs = scheduled.spill_info.reenters.contains(&true);
        let mut liveness = Self {
            live_in,
            dies: Vec::new(),
            crosses_recursion: everywhere.iter().map(|&is| is && recurs).collect(),
            everywhere,
        };
        let mut since = function.per_variable(None);
        for id in function.block_ids() {
            let dies = liveness.scan(function, scheduled, id, &mut since);
            liveness.dies.push(dies);
        }
        convention
            .settled(function)
            .for_each(|variable| liveness.crosses_recursion[variable] = false);
        liveness
    }

    /// Whether the variable may be needed once the block starts.
    pub(super) fn is_live_in(&self, block: BlockId, variable: Variable) -> bool {
        self.everywhere[variable] || self.live_in[block].binary_search(&variable).is_ok()
    }

    pub(super) fn live_across_recursion(&self) -> impl Iterator<Item = Variable> {
        (0..self.crosses_recursion.len())
            .map(Variable::new)
            .filter(|&variable| self.crosses_recursion[variable])
    }

    /// Goes backwards through a block. `since` has, for each live variable, the number of recursive
    /// calls that had been passed at its last use, and is left empty again.
    fn scan(
        &mut self,
        function: &Function,
        scheduled: &Schedule,
        id: BlockId,
        since: &mut [Option<u32>],
    ) -> Vec<bool> {
        let block = &function.blocks[id];
        let later = block.successors().flat_map(|target| &self.live_in[target]);
        for variable in later.copied().chain(moved(scheduled, id)) {
            since[variable] = Some(0);
        }
        let mut calls = 0;
        let mut dies = vec![false; scheduled.steps[id].len()];
        for (step, dies) in scheduled.steps[id].iter().zip(&mut dies).rev() {
            match step.action {
                Action::Load(Operand::Variable(variable)) | Action::Keep(variable) => {
                    *dies = since[variable].is_none();
                    since[variable].get_or_insert(calls);
                }
                Action::Store(variable) => {
                    *dies = since[variable].is_none();
                    self.crosses_recursion[variable] |=
                        since[variable].take().is_some_and(|then| then < calls);
                }
                Action::Operate { reenters, .. } => calls += u32::from(reenters),
                _ => {}
            }
        }
        for &variable in self.live_in[id].iter().chain(&block.parameters) {
            self.crosses_recursion[variable] |=
                since[variable].take().is_some_and(|then| then < calls);
        }
        dies
    }
}

fn moved(scheduled: &Schedule, block: BlockId) -> impl Iterator<Item = Variable> {
    scheduled.jump_arguments[block]
        .moves
        .iter()
        .filter_map(|(_, from)| from.variable())
}

/// Walks back from each use to its definition, so the time taken is the size of the answer.
fn live_in(
    function: &Function,
    graph: &Graph,
    scheduled: &Schedule,
) -> (Vec<Vec<Variable>>, Vec<bool>) {
    let mut uses = Vec::new();
    for id in function.block_ids() {
        let loaded = scheduled.steps[id]
            .iter()
            .filter_map(|step| match step.action {
                Action::Load(operand) => operand.variable(),
                Action::Keep(variable) => Some(variable),
                _ => None,
            });
        let used = loaded.chain(moved(scheduled, id));
        uses.extend(used.map(|variable| (variable, id)));
    }
    uses.sort_unstable();
    let homes = function.homes();
    let mut live_in = vec![Vec::new(); function.blocks.len()];
    let mut everywhere = function.per_variable(false);
    let mut room = AVERAGE_LIVE * function.blocks.len() + SPARE_ENTRIES;
    let mut pending = Vec::new();
    for (variable, user) in uses {
        pending.push(user);
        while let Some(block) = pending.pop() {
            if block == homes[variable] || live_in[block].last() == Some(&variable) {
                continue;
            }
            everywhere[variable] |= live_in[block].len() == MAX_LIVE || room == 0;
            if !everywhere[variable] {
                room -= 1;
                live_in[block].push(variable);
                pending.extend(&graph.predecessors[block]);
            }
        }
    }
    (live_in, everywhere)
}
