//! Turns a bitwise and with a constant into arithmetic.
//!
//! ```text
//! y = BitAnd x, 255             q = Divide x, 256
//!                               h = Multiply q, -256
//!                               y = Add x, h
//! ```
//!
//! It costs 6 cycles for each end of a run of ones, where the general routine has to find them first.

use super::Context;
use crate::ir::Operand::Integer;
use crate::ir::Operation::{Add, BitAnd, Divide, Greater, Multiply};
use crate::ir::{Instruction, MaskTerm, Operand, Program, mask_terms};

pub(super) fn run(program: &mut Program, context: &mut Context) {
    for id in program.function_ids() {
        let function = &mut program.functions[id];
        if !function.instructions().any(|and| masking(and).is_some()) {
            continue;
        }
        for block in function.block_ids() {
            for instruction in std::mem::take(&mut function.blocks[block].instructions) {
                let Some((value, mask)) = masking(&instruction) else {
                    function.blocks[block].instructions.push(instruction);
                    continue;
                };
                let origin = instruction.origin;
                let mut apply =
                    |operation, x, y| function.append(block, operation, &[x, y], origin);
                let mut sum = Integer(0);
                for term in mask_terms(mask) {
                    let (high, factor) = match term {
                        MaskTerm::Whole => (value, 1),
                        MaskTerm::Above { divisor, factor } => {
                            (apply(Divide, value, Integer(divisor)), factor)
                        }
                        MaskTerm::Sign => (apply(Greater, Integer(0), value), i32::MIN),
                    };
                    let term = apply(Multiply, high, Integer(factor));
                    sum = apply(Add, sum, term);
                }
                let result = Instruction::copy(instruction.result, sum, origin);
                function.blocks[block].instructions.push(result);
            }
        }
        context.clean_up(id, function);
    }
}

/// The value and the mask, if the instruction is a bitwise and with a constant.
fn masking(instruction: &Instruction) -> Option<(Operand, i32)> {
    match (instruction.operation, &instruction.operands[..]) {
        (BitAnd, &[value, Integer(mask)] | &[Integer(mask), value]) => Some((value, mask)),
        _ => None,
    }
}
