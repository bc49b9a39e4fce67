//! Calls a recursion by `SEL` and returns by `JOIN`, if it keeps nothing but the stack across calls.
//!
//! ```text
//! length: LD xs; ATOM; TSEL nil more      nil:  LDC 0; JOIN
//! nil:    LDC 0; RTN                      more: LD xs; CDR; ST xs
//! more:   LD xs; CDR; LD length; AP 1           LD xs; ATOM; SEL nil more
//!         LDC 1; ADD; RTN                       LDC 1; ADD; JOIN
//! ```
//!
//! Each call runs a copy of the function's first test, so the call itself is free.

use super::stack::{Action, Step};
use super::{Convention, Kind};
use crate::ir::{BlockId, Function, FunctionId, Loops, START, Transfer};

/// The most steps that each call of a frameless function may copy from its start.
const MAX_COPIED_TEST: usize = 16;

/// Such a call stores each argument that changes. `AP` takes 2 cycles, and a load for each other.
pub(super) fn would_pay(
    id: FunctionId,
    function: &Function,
    convention: Convention,
    loops: &Loops,
) -> bool {
    let mut saving = 0.0;
    for (block, frequency) in function.blocks.iter().zip(&loops.frequency) {
        for call in block.calls_of(id) {
            let passed = call.operands.iter().zip(function.parameters());
            let cycles =
                passed.map(|(&argument, &own)| if argument == own.into() { 1.0 } else { -1.0 });
            saving += frequency * (2.0 + cycles.sum::<f64>());
        }
    }
    let mut returned = function.blocks.iter().filter_map(|block| block.returned());
    convention.kind == Kind::SelfRecursive
        && saving > 0.0
        && returned.all(|last| last.callee() != Some(id))
}

/// The blocks from the start to the first branch, if they are few enough steps to copy.
pub(super) fn opening_test(function: &Function, steps: &[Vec<Step>]) -> Option<Vec<BlockId>> {
    let next = |&block: &BlockId| match function.blocks[block].exit.transfer {
        Transfer::Jump(target) if target > block => Some(target),
        _ => None,
    };
    let path: Vec<_> = std::iter::successors(Some(START), next).collect();
    let copied = || path.iter().flat_map(|&block| &steps[block]);
    let calls = |step: &Step| matches!(step.action, Action::Operate { operation, .. } if operation.is_call());
    let branches = matches!(
        function.blocks[*path.last()?].exit.transfer,
        Transfer::Branch(..)
    );
    (branches && copied().count() <= MAX_COPIED_TEST && !copied().any(calls)).then_some(path)
}
