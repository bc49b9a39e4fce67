//! Logs, assertions, `throw` and tests.
//!
//! The machine cannot unwind its stack. So in a program with `assert.throws`, a `throw` that is to be
//! caught sets a flag and returns, and every function returns at once while the flag is set.

use super::{Goal, Lowering, ONE, ZERO};
use crate::ir::{Operation, Value};
use crate::javascript::tree::{Claim, Expression, Outcome, Report};
use crate::javascript::types::Kinds;
use crate::source::Span;
use crate::source_map::LOG_PLACEHOLDER;

impl<'a> Lowering<'a, '_, '_> {
    /// All the arguments are computed, even if the claim holds.
    pub(super) fn report(&mut self, report: &'a Report, span: Span) -> Value {
        let operands = match &report.unless {
            None => vec![ZERO],
            Some(Claim::Truthy(test)) => vec![self.select(test, [ONE, ZERO], test.span)],
            Some(Claim::Equal(operands, _)) => self.values(operands),
        };
        let values = self.values(&report.values);
        let (holds, default) = match &report.unless {
            Some(Claim::Equal(sides, comparison)) => {
                let types = sides.each_ref().map(|side| self.type_of(side));
                let wanted = if comparison.is_negated {
                    "anything but "
                } else {
                    ""
                };
                let text = format!("got {LOG_PLACEHOLDER}, but expected {wanted}{LOG_PLACEHOLDER}");
                (
                    self.compare([operands[0], operands[1]], types, *comparison, span),
                    text,
                )
            }
            _ => (operands[0], String::new()),
        };
        self.unless(holds, ZERO, span, |this| {
            match &report.text {
                Some(text) => this.show(report, text, &values, span),
                None => this.show(report, &default, &operands, span),
            }
            ZERO
        })
    }

    fn show(&mut self, report: &Report, text: &str, values: &[Value], span: Span) {
        let tuple = (values.iter().copied().rev())
            .reduce(|rest, first| self.operate(Operation::Cons, [first, rest], span));
        match (report.outcome, &report.values[..], tuple) {
            (Outcome::Log, [only], Some(value)) if text.len() == 1 && self.is_plain(only) => {
                self.operate(Operation::Trace, [value], span);
            }
            (Outcome::Log, ..) => self.builder().log(text, tuple.unwrap_or(ZERO), span),
            (outcome, ..) => {
                if let (Outcome::Throw(class), true) = (outcome, self.tree.catches) {
                    self.call_runtime("throw!", &[Value::integer(class)], span);
                    self.unwind_if_thrown(span);
                }
                self.builder().fail(text, tuple, span);
            }
        }
    }

    /// Whether a value reads the same without the source map.
    fn is_plain(&self, value: &Expression) -> bool {
        let of = self.type_of(value);
        Kinds::FOREIGN.contains(self.typing.kinds(of)) && !self.may_be_missing(of)
    }

    pub(super) fn unwind_if_thrown(&mut self, span: Span) {
        if self.tree.catches {
            let is_thrown = self.call_runtime("thrown?", &[], span);
            self.when(is_thrown, span, |this| {
                this.builder().return_value(ZERO, span)
            });
        }
    }

    /// Registers a test, if it is one that this program is to run.
    pub(super) fn test(&mut self, call: &'a Expression, index: Option<usize>) -> Value {
        match self.goal {
            Goal::Test(chosen) if index != Some(chosen) => ZERO,
            _ => self.value(call),
        }
    }
}
