//! Makes, tests and checks `undefined` and `null`. `types::missing` chooses between their encodings:
//! the integers 1 and 0, or pairs whose second halves are markers that nothing else has.

use super::{Lowering, ONE, ZERO};
use crate::ir::{Operation, Value};
use crate::javascript::tree::{Expression, Missing};
use crate::javascript::types::{Kinds, Traits, Type};
use crate::source::Span;
use crate::source_map::{NULL_MARKER, UNDEFINED_MARKER};

fn marker(value: Missing) -> Value {
    Value::integer(if value == Missing::NULL {
        NULL_MARKER
    } else {
        UNDEFINED_MARKER
    })
}

fn code(value: Missing) -> Value {
    if value == Missing::NULL { ZERO } else { ONE }
}

impl<'a> Lowering<'a, '_, '_> {
    pub(super) fn missing_value(&mut self, value: Missing, of: Type, span: Span) -> Value {
        match self.typing.is_integer_encoded(of) {
            _ if self.typing.kinds(of) == Kinds::VOID => ZERO,
            true => code(value),
            false => self.operate(Operation::Cons, [ZERO, marker(value)], span),
        }
    }

    pub(super) fn undefined(&mut self, of: Type, span: Span) -> Value {
        self.missing_value(Missing::UNDEFINED, of, span)
    }

    pub(super) fn may_be_missing(&self, of: Type) -> bool {
        !self.typing.missing_values(of).is_empty()
    }

    /// 1 if the value is one of the `wanted` missing values, and otherwise 0.
    pub(super) fn is_missing(
        &mut self,
        value: Value,
        of: Type,
        wanted: Missing,
        span: Span,
    ) -> Value {
        let possible = self.typing.missing_values(of);
        let wanted = wanted & possible;
        if wanted.is_empty() {
            return ZERO;
        }
        let is_atom = self.operate(Operation::Atom, [value], span);
        if self.typing.is_integer_encoded(of) {
            let is_wanted =
                |this: &mut Self| this.operate(Operation::Equal, [value, code(wanted)], span);
            return match wanted == possible {
                true => is_atom,
                false => self.choose(is_atom, span, is_wanted, |_| ZERO),
            };
        }
        if wanted == possible && self.is_only_integer(of) {
            return self.not(is_atom, span);
        }
        let found = self.call_runtime("marker", &[value], span);
        let mut tests = wanted
            .iter()
            .map(|value| self.operate(Operation::Equal, [found, marker(value)], span));
        let (first, second) = (tests.next(), tests.next());
        self.operate(
            Operation::Add,
            [first, second].map(|test| test.unwrap_or(ZERO)),
            span,
        )
    }

    /// Whether every value of a type that is not missing is an integer to the machine.
    fn is_only_integer(&self, of: Type) -> bool {
        Kinds::SCALAR.contains(self.typing.kinds(of))
            && !self.typing.traits(of).contains(Traits::FROM_LISP)
    }

    /// Faults if the value is missing, and otherwise gives it. The machine would mostly fault too, but
    /// without a message, and not if the result is unused.
    pub(super) fn check_present(&mut self, value: Value, of: Type, span: Span) -> Value {
        self.check_is_not(Missing::all(), value, of, span);
        value
    }

    pub(super) fn check_is_not(&mut self, refused: Missing, value: Value, of: Type, span: Span) {
        let refused = refused & self.typing.missing_values(of);
        if refused.is_empty() {
            return;
        }
        let is_refused = self.is_missing(value, of, refused, span);
        self.when(is_refused, span, |this| {
            if refused == Missing::all() {
                this.check_is_not(Missing::NULL, value, of, span);
            }
            let message = if refused == Missing::NULL {
                "this is null"
            } else {
                "this is undefined"
            };
            this.builder().fail(message, None, span)
        });
    }

    /// The value of an expression that must not be missing.
    pub(super) fn present(&mut self, expression: &'a Expression) -> Value {
        let value = self.value(expression);
        self.check_present(value, self.type_of(expression), expression.span)
    }

    /// An integer that is 0 if the value is false.
    pub(super) fn truth(&mut self, value: Value, of: Type, span: Span) -> Value {
        let kinds = self.typing.kinds(of) - Kinds::VOID;
        if !self.may_be_missing(of) && Kinds::FOR_LISP.contains(kinds) && kinds != Kinds::LISP {
            return value;
        }
        let is_atom = self.operate(Operation::Atom, [value], span);
        if self.typing.is_integer_encoded(of) {
            return self.not(is_atom, span);
        }
        self.unless(is_atom, value, span, |this| {
            if this.is_only_integer(of) {
                return ZERO;
            }
            let is_missing =
                this.is_missing(value, of, this.typing.nonzero_missing_values(of), span);
            this.not(is_missing, span)
        })
    }
}
