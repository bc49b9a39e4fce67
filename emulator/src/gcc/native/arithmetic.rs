//! The instructions on integers, which stay in the upper halves of their words.

use super::emitter::{AlwaysFaults, Emitted, Emitter, compare};
use super::ir::Arithmetic::*;
use super::ir::{Input, Test, Value};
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
            (Instruction::Ceq, ..) => return Ok(self.comparison(Test::Equal, x, y)),
            (Instruction::Cgt, ..) => return Ok(self.comparison(Test::Greater, x, y)),
            (Instruction::Cgte, ..) => {
                return Ok(self.comparison(Test::NotLess, x, y));
            }
            (Instruction::Mul, Some(_), _) => self.multiply(y, x),
            (Instruction::Mul, ..) => self.multiply(x, y),
            (Instruction::Div, _, Some(divisor @ 2..)) => {
                self.divide_by_constant(x, divisor as u64)
            }
            (Instruction::Div, ..) => self.divide(x, y),
            _ => {
                let (x, y) = (self.word(x), self.word(y));
                match (instruction, x, y) {
                    (Instruction::Add, Input::Constant(_), _) => self.compute(y, Add, x),
                    (Instruction::Add, ..) => self.compute(x, Add, y),
                    _ => self.compute(x, Subtract, y),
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
            _ => self.comparison(Test::Equal, operand, Operand::integer(constant)),
        }
    }

    fn comparison(&mut self, test: Test, x: Operand, y: Operand) -> Operand {
        let comparison = match (self.word(x), test, self.word(y)) {
            (x @ Input::Constant(_), Test::Greater, y) => compare(y, Test::Less, x),
            (x @ Input::Constant(_), Test::NotLess, y) => compare(y, Test::NotGreater, x),
            (x, _, y) => compare(x, test, y),
        };
        self.comparisons.push(comparison);
        Operand::Flag(
            Condition::Comparison(self.comparisons.len() as u32 - 1),
            true,
        )
    }

    /// The integer itself, sign-extended.
    pub(super) fn unpack(&mut self, operand: Operand) -> Input {
        match (operand, operand.as_integer()) {
            (_, Some(constant)) => i64::from(constant).into(),
            (Operand::Flag(condition, truth), _) => self.bit(condition, truth).into(),
            _ => {
                let word = self.word(operand);
                self.compute(word, ShiftRight, 32).into()
            }
        }
    }

    fn multiply(&mut self, x: Operand, y: Operand) -> Value {
        let (x, y) = (self.word(x), self.unpack(y));
        self.scale(x, y)
    }

    pub(super) fn scale(&mut self, x: Input, factor: Input) -> Value {
        match factor {
            Input::Constant(power @ 1..) if power.count_ones() == 1 => {
                self.compute(x, ShiftLeft, i64::from(power.ilog2()))
            }
            _ => self.compute(x, Multiply, factor),
        }
    }

    /// Works in 64 bits, where no quotient of 32-bit integers overflows.
    fn divide(&mut self, x: Operand, y: Operand) -> Value {
        let (x, y) = (self.unpack(x), self.unpack(y));
        self.guard(compare(y, Test::NotEqual, 0));
        let quotient = self.compute(x, Divide, y);
        let product = self.compute(quotient, Multiply, y);
        let remainder = self.compute(x, Subtract, product);
        // The quotient was rounded up if the remainder and the divisor have opposite signs.
        let signs = self.compute(remainder, Multiply, y);
        let correction = self.compute(signs, ShiftRight, 63);
        let floor = self.compute(quotient, Add, correction);
        self.compute(floor, ShiftLeft, 32)
    }

    /// Multiplies by the reciprocal, after adding a multiple of the divisor that makes `x` positive
    /// (Granlund and Montgomery, "Division by invariant integers using multiplication", 1994).
    fn divide_by_constant(&mut self, x: Operand, divisor: u64) -> Value {
        let floor = if divisor.is_power_of_two() {
            let x = self.word(x);
            self.compute(x, ShiftRight, i64::from(32 + divisor.ilog2()))
        } else {
            let bias = (1_u64 << 31).div_ceil(divisor);
            let x = self.unpack(x);
            let positive = self.add(x, (bias * divisor) as i64);
            let quotient = self.divide_positive(positive, divisor);
            self.add(quotient, -(bias as i64))
        };
        self.compute(floor, ShiftLeft, 32)
    }

    /// Exact if the divisor is not 0, and its product with `x` fits in 64 bits.
    pub(super) fn divide_positive(&mut self, x: Value, divisor: u64) -> Value {
        match divisor {
            1 => x,
            _ if divisor.is_power_of_two() => {
                self.compute(x, ShiftRight, i64::from(divisor.ilog2()))
            }
            _ => self.compute(x, MultiplyHigh, (u64::MAX / divisor + 1) as i64),
        }
    }
}
