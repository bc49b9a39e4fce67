//! Turns a long row of tests for equality with constants into a binary search.
//!
//! ```text
//! if x = 1 then a                   if x > 4
//! else if x = 2 then b              then (if x > 6 then .. else ..)
//! ..                                else (if x > 2 then .. else ..)
//! else if x = 8 then h
//! ```
//!
//! Each leaf keeps its test, which `simplify` drops where the search has left only one value.

use smallvec::smallvec;

use super::Context;
use crate::ir::{Block, BlockId, Exit, Function, Operand, Operation, Origin, Program, Transfer};

/// A shorter row is on average as fast as the search.
const MIN_CASES: usize = 7;

/// A branch on whether a value equals a constant.
#[derive(Clone, Copy)]
struct Case {
    subject: Operand,
    constant: i32,
    equal: BlockId,
    unequal: BlockId,
    origin: Origin,
}

pub(super) fn run(program: &mut Program, context: &mut Context) {
    for id in program.function_ids() {
        let function = &mut program.functions[id];
        if function.blocks.len() < 2 * MIN_CASES {
            continue;
        }
        let rows = rows(function);
        for (first, cases) in &rows {
            let (origin, last) = (cases[0].origin, cases[cases.len() - 1]);
            let mut sorted = cases.clone();
            sorted.sort_by_key(|case| case.constant);
            let root = search(function, &sorted, last.unequal, origin);
            function.blocks[*first].exit = Exit::goto(root, origin);
        }
        if !rows.is_empty() {
            context.clean_up(id, function);
        }
    }
}

/// The rows that are long enough, each with the block that ends in its first test.
fn rows(function: &Function) -> Vec<(BlockId, Vec<Case>)> {
    let uses = function.use_counts();
    let mut is_taken = vec![false; function.blocks.len()];
    let mut rows = Vec::new();
    for first in function.block_ids() {
        let Some((case, _)) = Case::at_end_of(&function.blocks[first], &uses) else {
            continue;
        };
        if is_taken[first] {
            continue;
        }
        let follower = |earlier: &Case| {
            let (case, is_alone) = Case::at_end_of(&function.blocks[earlier.unequal], &uses)?;
            let follows = is_alone && case.subject == earlier.subject;
            is_taken[earlier.unequal] = follows;
            follows.then_some(case)
        };
        // A test for 0 costs half as much as a level of the search, so a leading one stays.
        if case.constant == 0 {
            continue;
        }
        let cases: Vec<_> = std::iter::successors(Some(case), follower).collect();
        let mut constants: Vec<_> = cases.iter().map(|case| case.constant).collect();
        constants.sort_unstable();
        constants.dedup();
        if cases.len() >= MIN_CASES && constants.len() == cases.len() {
            rows.push((first, cases));
        }
    }
    rows
}

impl Case {
    /// The block's branch, and whether the block does nothing else.
    fn at_end_of(block: &Block, uses: &[u32]) -> Option<(Self, bool)> {
        let Transfer::Branch(yes, no) = block.exit.transfer else {
            return None;
        };
        let case = |subject, constant, equal, unequal| Self {
            subject,
            constant,
            equal,
            unequal,
            origin: block.exit.origin,
        };
        if let Some(test) = block.instructions.last()
            && block.exit.passes(test.result)
            && let (Operation::Equal, &[subject, Operand::Integer(constant)]) =
                (test.operation, &test.operands[..])
        {
            let is_alone = block.instructions.len() == 1 && uses[test.result] == 1;
            return Some((case(subject, constant, yes, no), is_alone));
        }
        let subject = block.exit.operands[0];
        Some((case(subject, 0, no, yes), block.instructions.is_empty()))
    }
}

/// Adds the search among cases whose constants rise, and gives its first block.
fn search(function: &mut Function, cases: &[Case], default: BlockId, origin: Origin) -> BlockId {
    let (lower, upper) = cases.split_at(cases.len() / 2);
    let Case {
        subject, constant, ..
    } = upper[0];
    let (comparison, origin, yes, no) = if let [only] = cases {
        let other = function.add_edge(default, only.origin);
        (Operation::Equal, only.origin, only.equal, other)
    } else {
        let [yes, no] = [upper, lower].map(|half| search(function, half, default, origin));
        (Operation::GreaterOrEqual, origin, yes, no)
    };
    let block = function.add_block(Block::new(Exit::unreachable(origin)));
    let operands = [subject, Operand::Integer(constant)];
    let test = function.append(block, comparison, &operands, origin);
    function.blocks[block].exit = Exit::new(Transfer::Branch(yes, no), smallvec![test], origin);
    block
}
