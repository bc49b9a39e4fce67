//! Finds tail calls, and turns a function's tail calls of itself into a loop.
//!
//! ```text
//! function count(n):            function count(m):
//!     if n then b1 else b2          jump b3(m)
//! b1: k = Add n, -1             b3(n):
//!     r = Call count k              if n then b1 else b2
//!     return r                  b1: k = Add n, -1
//!                                   jump b3(k)
//! ```
//!
//! Once it is a loop the function is no longer recursive, and can be inlined.

use super::Context;
use crate::ir::{self, Exit, Function, FunctionId, Operation, Program, START, Transfer};

/// Makes each jump that leads only to a return into that return. Tail calls depend on it, so it
/// always runs.
pub(super) fn expose(function: &mut Function) {
    let mut changed = false;
    for id in function.block_ids().rev() {
        let exit = &function.blocks[id].exit;
        let Transfer::Jump(target) = exit.transfer else {
            continue;
        };
        let target = &function.blocks[target];
        if target.instructions.is_empty() && target.exit.transfer == Transfer::Return {
            let result = target.exit.operands[0];
            let passed = target
                .parameters
                .iter()
                .position(|&variable| result == variable.into());
            let result = passed.map_or(result, |index| exit.operands[index]);
            function.blocks[id].exit = Exit::returning(result, exit.origin);
            changed = true;
        }
    }
    if changed {
        function.tidy();
    }
}

pub(super) fn make_loops(program: &mut Program, context: &mut Context) {
    context.makes_loops = true;
    for id in program.function_ids() {
        let function = &mut program.functions[id];
        if make_loop(id, function, context) {
            context.clean_up(id, function);
        }
    }
}

/// Says whether there was any such call.
pub(super) fn make_loop(id: FunctionId, function: &mut Function, context: &Context) -> bool {
    let goes_round = |block: &ir::Block| {
        block
            .returned()
            .is_some_and(|last| last.operation == Operation::Call(id))
    };
    if !function.blocks.iter().any(goes_round) {
        return false;
    }
    context.looped.borrow_mut().push(function.origin());
    let header = function.detach_start(function.parameters().len());
    let start = &mut function.blocks[START];
    start.exit = Exit::jump(header, ir::operands(&start.parameters), start.exit.origin);
    for block in function.blocks.iter_mut().filter(|block| goes_round(block)) {
        if let Some(call) = block.instructions.pop() {
            block.exit = Exit::jump(header, call.operands, call.origin);
        }
    }
    function.tidy();
    true
}
