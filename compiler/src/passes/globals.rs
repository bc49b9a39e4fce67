//! Puts a constant global's value in its place, and drops the globals that nothing reads.
//!
//! ```text
//! DefineGlobal @scale 7
//! s = GetGlobal @scale          y = Multiply x, 7
//! y = Multiply x, s
//! ```
//!
//! Any other global that is never assigned becomes an operand, which may be loaded at any time after
//! its one definition.

use super::Context;
use crate::ir::{Function, Instruction, Operand, Operation, Program};

pub(super) fn run(program: &mut Program, context: &mut Context) {
    if program.globals.is_empty() {
        return;
    }
    let mut changed = vec![false; program.functions.len()];
    for (function, changed) in program.functions.iter_mut().zip(&mut changed) {
        for instruction in function.instructions_mut() {
            if let Operation::GetGlobal(global) = instruction.operation
                && !program.globals[global].mutable
            {
                instruction.operation = Operation::Copy;
                instruction.operands.push(Operand::Global(global));
                *changed = true;
            }
        }
    }
    // This works out the constants that are defined in terms of others.
    if std::mem::take(&mut changed[program.entry]) {
        context.clean_up(program.entry, &mut program.functions[program.entry]);
    }

    let mut constants = vec![None; program.globals.len()];
    for instruction in program.functions[program.entry].instructions() {
        if let Operation::DefineGlobal(global) = instruction.operation {
            constants[global] = Some(instruction.operands[0]).filter(|&value| is_constant(value));
        }
    }
    let mut read = vec![false; program.globals.len()];
    for id in program.function_ids() {
        let function = &mut program.functions[id];
        for operand in function.operands_mut() {
            if let Operand::Global(global) = *operand {
                changed[id] |= constants[global].is_some();
                *operand = constants[global].unwrap_or(*operand);
            }
        }
        if changed[id] {
            context.clean_up(id, function);
        }
        note_reads(function, &mut read);
    }
    for id in program.function_ids() {
        let function = &mut program.functions[id];
        let is_unread = |store: &Instruction| match store.operation {
            Operation::DefineGlobal(global) | Operation::SetGlobal(global) => !read[global],
            _ => false,
        };
        if function.instructions().any(is_unread) {
            function.blocks.iter_mut().for_each(|block| {
                block
                    .instructions
                    .retain(|instruction| !is_unread(instruction))
            });
            context.clean_up(id, function);
        }
    }
}

pub(super) fn is_constant(operand: Operand) -> bool {
    matches!(operand, Operand::Integer(_) | Operand::Function(_))
}

fn note_reads(function: &Function, read: &mut [bool]) {
    for operand in function.operands() {
        if let Operand::Global(global) = operand {
            read[global] = true;
        }
    }
    for instruction in function.instructions() {
        if let Operation::GetGlobal(global) = instruction.operation {
            read[global] = true;
        }
    }
}
