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

use super::{Context, dead_code};
use crate::ir::{
    BlockId, DebugTables, Exit, Function, Instruction, Operand, Operation, Program, Transfer,
};

/// How many blocks ahead the pair may be taken apart.
const MAX_DISTANCE: usize = 4;

pub(super) fn run(program: &mut Program, context: &mut Context) {
    for id in program.function_ids() {
        let function = &mut program.functions[id];
        if !function
            .block_ids()
            .any(|block| is_mismatch(function, block, &program.debug))
        {
            continue;
        }
        // A `Car` that nothing uses cannot be relied on.
        while dead_code::run(id, function, context) {}
        let definitions = function.definitions();
        let needless_test = |block: BlockId| {
            let exit = &function.blocks[block].exit;
            let Transfer::Branch(atom, pair) = exit.transfer else {
                return None;
            };
            let test = definitions[exit.operands[0].variable()?]?;
            let is_subject = |operand| are_equal(operand, test.operands[0], &definitions);
            (test.operation == Operation::Atom
                && is_mismatch(function, atom, &program.debug)
                && faults_on_integer(function, pair, &is_subject, MAX_DISTANCE))
            .then(|| (block, Exit::goto(pair, exit.origin)))
        };
        let jumps: Vec<_> = function.block_ids().filter_map(needless_test).collect();
        if !jumps.is_empty() {
            for (block, jump) in jumps {
                function.blocks[block].exit = jump;
            }
            function.has_implicit_checks = true;
            function.tidy();
            dead_code::run(id, function, context);
        }
    }
}

/// `sink` may have taken the same part of a pair several times.
fn are_equal(one: Operand, other: Operand, definitions: &[Option<&Instruction>]) -> bool {
    let part = |operand: Operand| {
        let made = definitions[operand.variable()?]?;
        made.operation
            .inspects_pair()
            .then(|| (made.operation, made.operands[0]))
    };
    one == other
        || part(one)
            .zip(part(other))
            .is_some_and(|(one, other)| one.0 == other.0 && are_equal(one.1, other.1, definitions))
}

/// Whether a block only leads to the failure of a pattern.
fn is_mismatch(function: &Function, id: BlockId, debug: &DebugTables) -> bool {
    let block = &function.blocks[id];
    block.is_pure()
        && match block.exit.transfer {
            Transfer::Fail(message) => debug.mismatches.contains(&message),
            Transfer::Jump(target) => target > id && is_mismatch(function, target, debug),
            _ => false,
        }
}

/// Whether every path from a block takes the subject apart, or fails, before it has any effect.
fn faults_on_integer(
    function: &Function,
    id: BlockId,
    is_subject: &dyn Fn(Operand) -> bool,
    distance: usize,
) -> bool {
    let block = &function.blocks[id];
    for instruction in &block.instructions {
        match instruction.operation {
            Operation::Car | Operation::Cdr if is_subject(instruction.operands[0]) => return true,
            operation if !operation.effect().is_removable() => return false,
            _ => {}
        }
    }
    let faults = |next| next > id && faults_on_integer(function, next, is_subject, distance - 1);
    match block.exit.transfer {
        Transfer::Return => false,
        transfer => distance > 0 && transfer.targets().all(faults),
    }
}
