//! Where a function reads the cycle counter, itself or through a call. No work may move past that.

use super::{BlockId, CallGraph, Function, Loops, Variable};

/// Counts the barriers in the order of the blocks. A loop that holds one also counts at its header.
#[derive(Default)]
pub(crate) struct Barriers {
    /// By the end of each instruction.
    passed: Vec<u32>,
    /// By the start of each block.
    reached: Vec<u32>,
    /// For each loop's header.
    in_loop: Vec<bool>,
}

impl Barriers {
    /// `calls` is the graph of possible calls.
    pub(crate) fn of(function: &Function, loops: &Loops, calls: &CallGraph) -> Self {
        if !calls.has_barriers() {
            return Self::default();
        }
        let in_loop = loops.containing(function, |operation| calls.is_barrier(operation));
        let (mut passed, mut reached, mut count) = (function.per_variable(0), Vec::new(), 0);
        for (block, &is_barrier) in function.blocks.iter().zip(&in_loop) {
            count += u32::from(is_barrier);
            reached.push(count);
            for instruction in &block.instructions {
                count += u32::from(calls.is_barrier(instruction.operation));
                passed[instruction.result] = count;
            }
        }
        Self {
            passed,
            reached,
            in_loop,
        }
    }

    pub(crate) fn are_in_loop(&self, header: BlockId) -> bool {
        self.in_loop.get(header.index()) == Some(&true)
    }

    /// Whether one may come after the first instruction, and be the second or come before it.
    pub(crate) fn are_between(&self, earlier: Variable, later: Variable) -> bool {
        self.passed.get(earlier.index()) < self.passed.get(later.index())
    }

    /// Whether one may come after the instruction and before the block.
    pub(crate) fn are_before_block(&self, earlier: Variable, block: BlockId) -> bool {
        self.passed.get(earlier.index()) < self.reached.get(block.index())
    }
}
