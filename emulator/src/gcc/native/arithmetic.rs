//! The instructions on integers, which stay in the upper halves of their words.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::emitter::{AlwaysFaults, Emitted, Emitter};
use super::state::{Condition, Operand};
use crate::gcc::Instruction;
use crate::gcc::interpreter::calculate;

impl Emitter<'_> {
    pub(super) fn binary(&mut self, instruction: Instruction) -> Emitted<Operand> {
        self.reload(2);
        let (y, x) = (self.pop(), self.pop());
        self.guard_tag(x, 0)?;
        self.guard_tag(y, 0)?;
        let value = match (instruction, x.as_integer(), y.as_integer()) {
            (_, Some(x), Some(y)) => {
                return calculate(instruction, x, y)
                    .map(Operand::integer)
                    .ok_or(AlwaysFaults);
            }
            (Instruction::Ceq, _, Some(constant)) => return Ok(self.equals_constant(x, constant)),
            (Instruction::Ceq, Some(constant), _) => return Ok(self.equals_constant(y, constant)),
            (Instruction::Sub, Some(1), _) if matches!(y, Operand::Flag(..)) => {
                return Ok(self.equals_constant(y, 0));
            }
            (Instruction::Ceq, ..) => return Ok(self.comparison(IntCC::Equal, x, y)),
            (Instruction::Cgt, ..) => return Ok(self.comparison(IntCC::SignedGreaterThan, x, y)),
            (Instruction::Cgte, ..) => {
                return Ok(self.comparison(IntCC::SignedGreaterThanOrEqual, x, y));
            }
            (Instruction::Mul, Some(_), _) => self.multiply(y, x),
            (Instruction::Mul, ..) => self.multiply(x, y),
            (Instruction::Div, _, Some(divisor @ 2..)) => {
                self.divide_by_constant(x, divisor as u64)
            }
            (Instruction::Div, ..) => self.divide(x, y),
            _ => {
                let (x, y) = (self.word(x), self.word(y));
                let builder = self.ins();
                if instruction == Instruction::Add {
                    builder.iadd(x, y)
                } else {
                    builder.isub(x, y)
                }
            }
        };
        self.state.learn_tag(value, 0);
        Ok(Operand::Dynamic(value))
    }

    fn equals_constant(&mut self, operand: Operand, constant: i32) -> Operand {
        match (operand, constant) {
            (Operand::Flag(condition, truth), 0 | 1) => {
                Operand::Flag(condition, truth == (constant == 1))
            }
            (Operand::Dynamic(value), 0) => Operand::Flag(Condition::NonZero(value), false),
            _ => self.comparison(IntCC::Equal, operand, Operand::integer(constant)),
        }
    }

    fn comparison(&mut self, condition: IntCC, x: Operand, y: Operand) -> Operand {
        let (x, y) = (self.word(x), self.word(y));
        Operand::Flag(Condition::NonZero(self.ins().icmp(condition, x, y)), true)
    }

    /// The integer itself, sign-extended.
    pub(super) fn unpack(&mut self, operand: Operand) -> Value {
        if let Some(constant) = operand.as_integer() {
            return self.constant(constant.into());
        }
        let word = self.word(operand);
        self.ins().sshr_imm_s(word, 32)
    }

    fn multiply(&mut self, x: Operand, y: Operand) -> Value {
        let (x, y) = (self.word(x), self.unpack(y));
        self.ins().imul(x, y)
    }

    /// Works in 64 bits, where no quotient of 32-bit integers overflows.
    fn divide(&mut self, x: Operand, y: Operand) -> Value {
        let (x, y) = (self.unpack(x), self.unpack(y));
        self.guard(y, true);
        let quotient = self.ins().sdiv(x, y);
        let product = self.ins().imul(quotient, y);
        let remainder = self.ins().isub(x, product);
        // The quotient was rounded up if the remainder and the divisor have opposite signs.
        let signs = self.ins().imul(remainder, y);
        let correction = self.ins().sshr_imm_s(signs, 63);
        let floor = self.ins().iadd(quotient, correction);
        self.ins().ishl_imm_s(floor, 32)
    }

    /// Multiplies by the reciprocal, after adding a multiple of the divisor that makes `x` positive
    /// (Granlund and Montgomery, "Division by invariant integers using multiplication", 1994).
    fn divide_by_constant(&mut self, x: Operand, divisor: u64) -> Value {
        let floor = if divisor.is_power_of_two() {
            let x = self.word(x);
            self.ins().sshr_imm_s(x, i64::from(32 + divisor.ilog2()))
        } else {
            let bias = (1_u64 << 31).div_ceil(divisor);
            let x = self.unpack(x);
            let positive = self.add(x, (bias * divisor) as i64);
            let quotient = self.divide_positive(positive, divisor);
            self.add(quotient, -(bias as i64))
        };
        self.ins().ishl_imm_s(floor, 32)
    }

    /// Exact if the divisor is at least 2, and its product with `x` fits in 64 bits.
    pub(super) fn divide_positive(&mut self, x: Value, divisor: u64) -> Value {
        let reciprocal = self.constant((u64::MAX / divisor + 1) as i64);
        self.ins().umulhi(x, reciprocal)
    }
}
