//! Drops a pattern's test for a pair where the pair is taken apart next, which faults by itself.
//!
//! ```text
//!     t = Atom p
//!     if t then b1 else b2
//! b1: fail "no pattern matches"     x = Car p
//! b2: x = Car p
//! ```
//!
//! Until this pass the test is explicit, so that it remains if the `Car` is dropped or moved.

use super::Context;
use crate::ir::{
    BlockId, DebugTables, Effect, Exit, Function, Operand, Operation, Program, Transfer,
};

/// How many blocks ahead the pair may be taken apart.
const MAX_DISTANCE: usize = 4;

pub(super) fn run(program: &mut Program, _: &mut Context) {
    for function in &mut program.functions {
        let (uses, mut changed) = (function.use_counts(), false);
        for id in function.block_ids() {
            let block = &function.blocks[id];
            let is_condition = |result| block.exit.passes(result) && uses[result] == 1;
            if let Transfer::Branch(atom, pair) = block.exit.transfer
                && is_mismatch(function, atom, &program.debug)
                && let Some(position) = (block.instructions.iter())
                    .position(|test| test.operation == Operation::Atom && is_condition(test.result))
                && faults_on_integer(
                    function,
                    pair,
                    block.instructions[position].operands[0],
                    MAX_DISTANCE,
                )
            {
                let block = &mut function.blocks[id];
                block.instructions.remove(position);
                block.exit = Exit::goto(pair, block.exit.origin);
                changed = true;
            }
        }
        if changed {
            function.tidy();
            function.renumber();
        }
    }
}

/// Whether a block only leads to the failure of a pattern.
fn is_mismatch(function: &Function, id: BlockId, debug: &DebugTables) -> bool {
    let block = &function.blocks[id];
    block
        .instructions
        .iter()
        .all(|instruction| instruction.operation.effect() == Effect::Pure)
        && match block.exit.transfer {
            Transfer::Fail(message) => debug.mismatches.contains(&message),
            Transfer::Jump(target) => target > id && is_mismatch(function, target, debug),
            _ => false,
        }
}

/// Whether every path from a block takes `pair` apart, or fails, before it has any effect.
fn faults_on_integer(function: &Function, id: BlockId, pair: Operand, distance: usize) -> bool {
    let block = &function.blocks[id];
    for instruction in &block.instructions {
        match instruction.operation {
            Operation::Car | Operation::Cdr if instruction.operands[0] == pair => return true,
            operation if !operation.effect().is_removable() => return false,
            _ => {}
        }
    }
    let faults = |next| next > id && faults_on_integer(function, next, pair, distance - 1);
    match block.exit.transfer {
        Transfer::Return => false,
        transfer => distance > 0 && transfer.targets().all(faults),
    }
}
