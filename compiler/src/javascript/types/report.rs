//! Logs, assertions and `throw`.

use super::Inference;
use super::checks::Check;
use super::kinds::Kinds;
use super::missing::Test;
use super::store::Type;
use super::wording::Requirement;
use crate::javascript::tree::{Claim, Comparison, Expression, Outcome, Report};
use crate::source::Span;

impl<'a> Inference<'a> {
    pub(super) fn report(&mut self, report: &'a Report, span: Span) -> Type {
        let mut shown = Vec::new();
        match &report.unless {
            Some(Claim::Truthy(test)) => self.assertion(test),
            Some(Claim::Equal(operands, comparison)) => {
                shown = self.compared(operands, *comparison).into()
            }
            None => {}
        }
        if report.text.is_some() {
            shown = report
                .values
                .iter()
                .map(|value| self.printed(value))
                .collect();
        }
        self.typing.reports.push((span, shown));
        // What never returns may stand for a value of any type.
        let returns = report.unless.is_some() || report.outcome == Outcome::Log;
        self.store
            .unknown(if returns { Kinds::VOID } else { Kinds::ANY })
    }

    /// Unlike a condition, an assertion may be of something that is always true.
    fn assertion(&mut self, test: &'a Expression) {
        self.condition(test);
        self.checks
            .pop_if(|(check, _, span)| matches!(check, Check::Condition) && *span == test.span);
    }

    fn printed(&mut self, value: &'a Expression) -> Type {
        let found = self.operand(value, Requirement::Printable);
        self.test(found, Test::Other, value.span);
        self.checks.push((Check::Printed, found, value.span));
        found
    }

    fn compared(&mut self, operands: &'a [Expression; 2], comparison: Comparison) -> [Type; 2] {
        let has_literal = operands.iter().any(Expression::is_missing_literal);
        let (requirement, test) = match (has_literal, comparison.is_deep) {
            (true, _) => (Requirement::Value, Test::Undefined),
            (false, true) => (Requirement::Value, Test::Other),
            (false, false) => (Requirement::Comparable, Test::Other),
        };
        let sides = operands.each_ref().map(|operand| {
            let found = self.operand(operand, requirement);
            self.test(found, test, operand.span);
            found
        });
        let actual = self.present(sides[0]);
        self.expect(
            sides[1],
            actual,
            "what it is compared with",
            operands[1].span,
        );
        if comparison.is_deep && !has_literal {
            self.checks
                .push((Check::DeeplyCompared, actual, operands[0].span));
        }
        sides
    }
}
