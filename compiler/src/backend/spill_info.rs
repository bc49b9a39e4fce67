//! A first estimate of which variables must be spilled to slots, and the operand order that lets
//! the others stay on the data stack.

use super::{Convention, Settings};
use crate::ir::{
    Barriers, BlockId, CallGraph, Function, FunctionId, Graph, Loops, Operand, Operation,
    Temporaries, Transfer, Variable,
};

/// What the scheduler needs to know of a function's variables.
pub(super) struct SpillInfo {
    /// Whether the variable needs a slot. The machine cannot duplicate the top of its stack, so
    /// that is so of any that is used twice on one path. The scheduler finds more.
    pub(super) in_slot: Vec<bool>,
    /// Whether the variable's instruction is a call that may run this function again.
    pub(super) reenters: Vec<bool>,
    /// How many such calls may have run by the end of the variable's definition. One that is used
    /// in a later epoch is best pushed before the call, or it will need a slot in the frame.
    pub(super) epoch: Vec<u32>,
    /// The epoch at the end of each block.
    pub(super) final_epoch: Vec<u32>,
    /// Whether the variable's instruction may not be put off until a later epoch.
    pub(super) is_pinned: Vec<bool>,
    pub(super) barriers: Barriers,
    /// Whether the parameters are meant to be in scratch slots too.
    pub(super) frameless: bool,
    pub(super) recursive: bool,
}

impl SpillInfo {
    /// Renumbers the variables, so that their numbers tell which is defined first.
    pub(super) fn new(
        itself: FunctionId,
        function: &mut Function,
        graph: &Graph,
        loops: &Loops,
        convention: Convention,
        calls: &CallGraph,
        settings: Settings,
    ) -> Self {
        function.renumber();
        let mut spill_info = Self {
            in_slot: used_repeatedly(function, graph, loops),
            reenters: function.per_variable(false),
            epoch: function.per_variable(0),
            final_epoch: vec![0; function.blocks.len()],
            is_pinned: function.per_variable(false),
            barriers: Barriers::of(function, loops, calls),
            frameless: convention.frameless,
            recursive: convention.recursive,
        };
        let temporaries = Temporaries::new(function);
        let named = function.variable_names.iter().map(|named| &named.variable);
        for &variable in named
            .filter(|_| !settings.use_stack)
            .chain(function.parameters())
        {
            spill_info.in_slot[variable] = true;
        }
        for id in function.block_ids() {
            let before = graph.predecessors[id]
                .iter()
                .map(|&from| spill_info.final_epoch[from]);
            let mut epoch = before.max().unwrap_or(0);
            let block = &function.blocks[id];
            block
                .parameters
                .iter()
                .for_each(|&variable| spill_info.epoch[variable] = epoch);
            for instruction in &block.instructions {
                spill_info.in_slot[instruction.result] |= instruction.operation == Operation::Copy;
                spill_info.is_pinned[instruction.result] = temporaries.are_released_by(instruction);
                spill_info.reenters[instruction.result] =
                    calls.may_reenter(itself, instruction.operation);
                epoch += u32::from(spill_info.reenters[instruction.result]);
                spill_info.epoch[instruction.result] = epoch;
            }
            spill_info.final_epoch[id] = epoch;
            if let Some(tail) = block.returned() {
                spill_info.in_slot[tail.result] = false;
            }
        }
        let parameters = function.parameters().iter().copied();
        let framed = parameters.filter(|_| !convention.frameless);
        for safe in convention.settled(function).chain(framed) {
            spill_info.epoch[safe] = u32::MAX;
        }
        spill_info
    }

    /// The epoch in which an instruction's operands are used.
    pub(super) fn epoch_before(&self, result: Variable) -> u32 {
        self.epoch[result] - u32::from(self.reenters[result])
    }

    /// The variable, if the operand is one that may still stay on the stack.
    pub(super) fn candidate(&self, operand: Operand) -> Option<Variable> {
        operand
            .variable()
            .filter(|&variable| !self.in_slot[variable])
    }

    /// Swaps operands, where the operation allows, into the order in which they reach the stack.
    pub(super) fn order_operands(&self, function: &mut Function, graph: &Graph) {
        let mut carried = function.per_variable(false);
        for id in function.block_ids().filter(|&id| graph.is_header(id)) {
            function.blocks[id]
                .parameters
                .iter()
                .for_each(|&variable| carried[variable] = true);
        }
        for block in &mut function.blocks {
            for instruction in &mut block.instructions {
                let [first, second] = instruction.operands[..] else {
                    continue;
                };
                if !self.prefers_swap(first, second, &carried) {
                    continue;
                }
                let is_condition = self.candidate(instruction.result.into()).is_some()
                    && block.exit.passes(instruction.result);
                if instruction.operation.is_commutative() {
                    instruction.operands.reverse();
                } else if let Some(opposite) = instruction.operation.opposite()
                    && let Transfer::Branch(yes, no) = block.exit.transfer
                    && is_condition
                {
                    instruction.operands.reverse();
                    instruction.operation = opposite;
                    block.exit.transfer = Transfer::Branch(no, yes);
                }
            }
        }
    }

    fn prefers_swap(&self, first: Operand, second: Operand, carried: &[bool]) -> bool {
        let is_pushed_early = |operand: Operand, than: Variable| {
            operand
                .variable()
                .is_some_and(|variable| self.epoch[variable] < self.epoch[than])
        };
        match (self.candidate(first), self.candidate(second)) {
            (Some(first), Some(second)) => (!carried[second], second) < (!carried[first], first),
            (Some(first), None) => is_pushed_early(second, first),
            (None, Some(second)) => !is_pushed_early(first, second),
            (None, None) => false,
        }
    }
}

/// Whether one use of each variable is sure to come after another, or after itself in a loop.
fn used_repeatedly(function: &Function, graph: &Graph, loops: &Loops) -> Vec<bool> {
    let homes = function.homes();
    let mut repeated = function.per_variable(false);
    let mut last_use: Vec<Option<BlockId>> = function.per_variable(None);
    for &id in &graph.preorder {
        for variable in function.blocks[id].variables() {
            let earlier = last_use[variable].replace(id);
            repeated[variable] |= earlier.is_some_and(|earlier| graph.dominates(earlier, id))
                || loops.repeats_under(id, homes[variable]);
        }
    }
    repeated
}
