//! Leaves step functions as they are in a program that never reads the cycle counter, so that it
//! pays nothing for it. This always runs, and first.

use crate::ir::{Instruction, Operation, Program, Substitution};

pub(super) fn run(program: &mut Program) {
    if program.reads_counter() {
        return;
    }
    let functions = program.functions.iter_mut();
    for function in functions.filter(|function| function.has(Operation::CountedStep)) {
        let mut substitution = Substitution::new(function);
        let is_counted = |step: &mut Instruction| step.operation == Operation::CountedStep;
        for block in &mut function.blocks {
            for step in block.instructions.extract_if(.., is_counted) {
                substitution.set(step.result, step.operands[0]);
            }
        }
        substitution.apply(function);
    }
}
