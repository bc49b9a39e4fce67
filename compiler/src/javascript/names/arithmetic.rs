//! Operators. A fraction or a number above 2147483647 may stand only where an integer results.

use super::{Resolver, Result};
use crate::javascript::syntax::{self, ExpressionId, Operator, Unary};
use crate::javascript::tree::{Expression, Kind};
use crate::javascript::{reader, routines};
use crate::source::Span;

/// What becomes of a number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    Exact,
    RoundedDown,
    RoundedUp,
    Rounded,
    Truncated,
    /// It is truncated, and only its lowest 32 bits are kept.
    Bits,
    /// It is a term of a sum of which only those bits are kept.
    Term,
}

impl Usage {
    pub(super) fn of_operand(operator: Operator) -> Self {
        if operator.is_bitwise() {
            Self::Bits
        } else {
            Self::Exact
        }
    }

    fn wraps(self) -> bool {
        matches!(self, Self::Bits | Self::Term)
    }
}

const ROUNDING: &str =
    "round it at once: `Math.floor(a / b)`, `Math.trunc(a / b)` or `Math.ceil(a / b)`";

impl Resolver<'_, '_> {
    pub(super) fn number(&mut self, number: i64, usage: Usage, span: Span) -> Result<Kind> {
        match i32::try_from(number).is_ok() || usage.wraps() {
            true => Ok(Kind::Integer(number as i32)),
            false => Err(self.problems.add(reader::too_large(span))),
        }
    }

    pub(super) fn unary(
        &mut self,
        sign: Unary,
        operand: ExpressionId,
        usage: Usage,
        span: Span,
    ) -> Result<Kind> {
        let (start, operator, usage) = match (sign, self.file.bare(operand)) {
            (Unary::Not, _) => return Ok(Kind::Not(Box::new(self.expression(operand)))),
            (Unary::Minus, &syntax::Expression::Number(number)) => {
                return self.number(-i64::from(number), usage, span);
            }
            (Unary::Minus, _) => (0, Operator::Subtract, Usage::Exact),
            (Unary::Plus, _) => (0, Operator::Add, Usage::Exact),
            (Unary::BitNot, _) => (-1, Operator::Subtract, Usage::Bits),
        };
        let operand = self.operand(operand, usage);
        Ok(self.applied_to(start, operator, operand))
    }

    /// `start + operand` or `start - operand`, which also makes an integer of a boolean.
    pub(super) fn applied_to(
        &mut self,
        start: i32,
        operator: Operator,
        operand: Expression,
    ) -> Kind {
        let start = self.node(Kind::Integer(start), operand.span);
        Kind::Binary(operator, Box::new([start, operand]))
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        sides: [ExpressionId; 2],
        usage: Usage,
        span: Span,
    ) -> Result<Kind> {
        use Operator::*;
        let is_null = sides.map(|side| matches!(self.file.bare(side), syntax::Expression::Null));
        let tested = sides[usize::from(is_null[0])];
        // Beside an integer, a fraction compares as it would when rounded the right way.
        let is_right_fraction = self.may_be_fraction(sides[1]);
        let beside = |left, right| {
            if is_right_fraction {
                [Usage::Exact, right]
            } else {
                [left, Usage::Exact]
            }
        };
        let usages = match operator {
            Equal | StrictlyEqual if is_null.contains(&true) => {
                return Ok(Kind::IsNull(Box::new(self.expression(tested))));
            }
            Unequal | StrictlyUnequal if is_null.contains(&true) => {
                let test = Kind::IsNull(Box::new(self.expression(tested)));
                return Ok(Kind::Not(Box::new(self.node(test, span))));
            }
            Less | GreaterOrEqual => beside(Usage::RoundedDown, Usage::RoundedUp),
            Greater | LessOrEqual => beside(Usage::RoundedUp, Usage::RoundedDown),
            Add | Subtract if usage.wraps() => [Usage::Term; 2],
            _ => [Usage::of_operand(operator); 2],
        };
        let operands = [0, 1].map(|side| self.operand(sides[side], usages[side]));
        match operator {
            Remainder => self.warn_of_wrapping(&operands),
            Multiply if usage.wraps() => self.warn_of_rounding(&operands, span),
            _ => {}
        }
        let routine = match (operator, usage) {
            (Divide, Usage::Exact | Usage::Term) => {
                return Err(self.refuse(span, "this division could give a fraction", ROUNDING));
            }
            (Divide, Usage::Truncated | Usage::Bits) => &routines::TRUNCATE,
            (Divide, Usage::RoundedUp) => &routines::CEILING,
            (Divide, Usage::Rounded) => &routines::ROUND,
            (ShiftRightUnsigned, Usage::Bits | Usage::Term) => &routines::WRAPPING_SHIFT,
            _ => return Ok(Kind::Binary(operator, Box::new(operands))),
        };
        Ok(Kind::Routine(routine, operands.into()))
    }

    pub(super) fn square_root(
        &mut self,
        square: ExpressionId,
        usage: Usage,
        span: Span,
    ) -> Result<Kind> {
        let routine = match usage {
            Usage::RoundedDown | Usage::Truncated | Usage::Bits => &routines::ROOT,
            Usage::RoundedUp => &routines::ROOT_UP,
            Usage::Exact | Usage::Rounded | Usage::Term => {
                let hint =
                    "round it at once: `Math.floor(Math.sqrt(n))` or `Math.ceil(Math.sqrt(n))`";
                return Err(self.refuse(span, "this root could be a fraction", hint));
            }
        };
        Ok(Kind::Routine(routine, vec![self.expression(square)]))
    }

    fn may_be_fraction(&self, expression: ExpressionId) -> bool {
        match self.file.bare(expression) {
            syntax::Expression::Binary(operator, ..) => *operator == Operator::Divide,
            syntax::Expression::Call(callee, _) => self
                .global_name(*callee)
                .is_some_and(|name| name == "Math.sqrt"),
            _ => false,
        }
    }
}
