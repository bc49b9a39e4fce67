//! Operators. A division or a literal above 2147483647 is accepted only where its context makes a
//! 32-bit integer of it, as `Math.floor(a / b)` and `n & 0xffffffff` do.

use super::{Resolver, Result};
use crate::javascript::syntax::{self, ExpressionId, Operator, Unary};
use crate::javascript::tree::{Expression, ExpressionKind, Missing};
use crate::javascript::{reader, routines};
use crate::source::Span;

/// How the surrounding expression uses a number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NumberUse {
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

impl NumberUse {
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
    pub(super) fn number(
        &mut self,
        number: i64,
        usage: NumberUse,
        span: Span,
    ) -> Result<ExpressionKind> {
        match i32::try_from(number).is_ok() || usage.wraps() {
            true => Ok(ExpressionKind::Integer(number as i32)),
            false => Err(self.problems.add(reader::too_large(span))),
        }
    }

    pub(super) fn unary(
        &mut self,
        unary: Unary,
        operand: ExpressionId,
        usage: NumberUse,
        span: Span,
    ) -> Result<ExpressionKind> {
        let (start, operator, usage) = match (unary, self.file.unparenthesised(operand)) {
            (Unary::Not, _) => return Ok(ExpressionKind::Not(Box::new(self.expression(operand)))),
            (Unary::Minus, &syntax::Expression::Number(number)) => {
                return self.number(-i64::from(number), usage, span);
            }
            (Unary::Minus, _) => (0, Operator::Subtract, NumberUse::Exact),
            (Unary::Plus, _) => (0, Operator::Add, NumberUse::Exact),
            (Unary::BitNot, _) => (-1, Operator::Subtract, NumberUse::Bits),
        };
        let operand = self.operand(operand, usage);
        Ok(self.with_left_constant(start, operator, operand))
    }

    /// `start + operand` or `start - operand`, which also makes an integer of a boolean.
    pub(super) fn with_left_constant(
        &mut self,
        start: i32,
        operator: Operator,
        operand: Expression,
    ) -> ExpressionKind {
        let start = self.node(ExpressionKind::Integer(start), operand.span);
        ExpressionKind::Binary(operator, Box::new([start, operand]))
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        sides: [ExpressionId; 2],
        usage: NumberUse,
        span: Span,
    ) -> Result<ExpressionKind> {
        use Operator::*;
        let missing = sides.map(|side| match self.file.unparenthesised(side) {
            syntax::Expression::Null => Some(Missing::NULL),
            syntax::Expression::Undefined => Some(Missing::UNDEFINED),
            _ => None,
        });
        if let Some(written) = missing[0].or(missing[1]).filter(|_| operator.is_equality()) {
            let tested = sides[usize::from(missing[0].is_some())];
            return Ok(self.is_missing(operator, tested, written, span));
        }
        // For an integer `n`, `a / b < n` is `floor(a / b) < n`, and `n < a / b` is `n < ceil(a / b)`.
        let is_right_fraction = self.may_be_fraction(sides[1]);
        let with_fraction = |left, right| match is_right_fraction {
            true => [NumberUse::Exact, right],
            false => [left, NumberUse::Exact],
        };
        let usages = match operator {
            Less | GreaterOrEqual => with_fraction(NumberUse::RoundedDown, NumberUse::RoundedUp),
            Greater | LessOrEqual => with_fraction(NumberUse::RoundedUp, NumberUse::RoundedDown),
            Add | Subtract if usage.wraps() => [NumberUse::Term; 2],
            _ => [NumberUse::of_operand(operator); 2],
        };
        let operands = [0, 1].map(|side| self.operand(sides[side], usages[side]));
        match operator {
            Coalesce => self.note_tested(&operands[0]),
            Remainder => self.warn_of_wrapping(&operands),
            Multiply if usage.wraps() => self.warn_of_rounding(&operands, span),
            _ => {}
        }
        let routine = match (operator, usage) {
            (Divide, NumberUse::Exact | NumberUse::Term) => {
                self.refuse(span, "this division could give a fraction", ROUNDING);
                return Ok(ExpressionKind::Invalid(operands.into()));
            }
            (Divide, NumberUse::Truncated | NumberUse::Bits) => &routines::TRUNCATE,
            (Divide, NumberUse::RoundedUp) => &routines::CEILING,
            (Divide, NumberUse::Rounded) => &routines::ROUND,
            (ShiftRightUnsigned, NumberUse::Bits | NumberUse::Term) => &routines::WRAPPING_SHIFT,
            _ => return Ok(ExpressionKind::Binary(operator, Box::new(operands))),
        };
        Ok(ExpressionKind::Routine(routine, operands.into()))
    }

    /// A comparison with `null` or `undefined`. To `==` they are the same.
    fn is_missing(
        &mut self,
        operator: Operator,
        tested: ExpressionId,
        written: Missing,
        span: Span,
    ) -> ExpressionKind {
        let wanted = match operator {
            Operator::Equal | Operator::Unequal => Missing::all(),
            _ => written,
        };
        let tested = self.expression(tested);
        if wanted.contains(Missing::UNDEFINED) {
            self.note_tested(&tested);
        }
        let test = ExpressionKind::IsMissing(Box::new(tested), wanted);
        match operator {
            Operator::Equal | Operator::StrictlyEqual => test,
            _ => ExpressionKind::Not(Box::new(self.node(test, span))),
        }
    }

    pub(super) fn square_root(
        &mut self,
        square: ExpressionId,
        usage: NumberUse,
        span: Span,
    ) -> Result<ExpressionKind> {
        let routine = match usage {
            NumberUse::RoundedDown | NumberUse::Truncated | NumberUse::Bits => &routines::ROOT,
            NumberUse::RoundedUp => &routines::ROOT_UP,
            NumberUse::Exact | NumberUse::Rounded | NumberUse::Term => {
                let hint =
                    "round it at once: `Math.floor(Math.sqrt(n))` or `Math.ceil(Math.sqrt(n))`";
                self.refuse(span, "this root could be a fraction", hint);
                return Ok(self.invalid(&[square]));
            }
        };
        Ok(ExpressionKind::Routine(routine, self.items(&[square])))
    }

    fn may_be_fraction(&self, expression: ExpressionId) -> bool {
        match self.file.unparenthesised(expression) {
            syntax::Expression::Binary(operator, ..) => *operator == Operator::Divide,
            syntax::Expression::Call(callee, _) => self
                .global_name(*callee)
                .is_some_and(|name| name == "Math.sqrt"),
            _ => false,
        }
    }
}
