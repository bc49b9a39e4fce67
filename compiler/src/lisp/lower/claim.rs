//! Lowers the body of a test so that a failure says which claim was false, and of what values.
//!
//! A test gives 0 if it passes, and otherwise the tuple of a claim's number and two operands.

use super::{Destination, Lowering};
use crate::ir::{Label, Value};
use crate::lisp::tree::{Comparison, Expression, Kind, Pattern, Primitive, Statement};
use crate::source::Span;

/// An expression whose being 0 fails a test.
#[derive(Clone, Copy, Debug)]
pub(in crate::lisp) struct Claim {
    pub span: Span,
    /// How the actual value should have compared with the expected one, if it has those.
    pub comparison: Option<Comparison>,
}

impl<'a> Lowering<'a> {
    /// Returns from the open function if the test fails. Gives the claims, by number.
    pub(in crate::lisp) fn test(&mut self, body: &'a Expression) -> Vec<Claim> {
        self.insist(body);
        std::mem::take(&mut self.claims)
    }

    /// Goes on only if the claims of an expression hold.
    pub(super) fn insist(&mut self, expression: &'a Expression) {
        let holds = self.builder.label(0);
        self.send(expression, Destination::Claim(holds));
        self.builder.place(holds);
    }

    /// Whether a statement asks a question, and would otherwise throw the answer away.
    pub(super) fn is_claim(&self, statement: &Statement) -> bool {
        matches!(statement.pattern, Pattern::Ignore) && self.is_question(&statement.value)
    }

    fn is_question(&self, expression: &Expression) -> bool {
        match &expression.kind {
            Kind::Primitive(primitive, _) => primitive.is_test(),
            Kind::Call(callee, _) => {
                (self.tree.name_of(callee)).is_some_and(|name| name.ends_with('?') || name == "!=")
            }
            Kind::Block(_, result) => self.is_question(result),
            Kind::Cond(clauses, otherwise) => {
                let mut bodies = (clauses.iter())
                    .filter(|clause| clause.conjunct().is_none())
                    .filter_map(|clause| clause.body.as_ref());
                self.is_question(otherwise) && bodies.all(|body| self.is_question(body))
            }
            Kind::Match(_, arms) => arms.iter().all(|arm| self.is_question(&arm.body)),
            _ => false,
        }
    }

    pub(super) fn claim(&mut self, expression: &'a Expression, holds: Label) {
        let span = expression.place.span;
        let (truth, comparison, mut report) = match &expression.kind {
            &Kind::Primitive(Primitive::Compare(comparison), ref operands) => {
                let values = self.values(operands);
                (
                    self.compare(comparison, values[0], values[1], span),
                    Some(comparison),
                    values,
                )
            }
            Kind::Call(callee, arguments) if arguments.len() == 2 && self.is_equality(callee) => {
                let (callee, values) = (self.value(callee), self.values(arguments));
                (
                    self.builder.call(callee, &values, span),
                    Some(Comparison::Equal),
                    values,
                )
            }
            _ => (self.value(expression), None, Vec::new()),
        };
        let fails = self.builder.label(0);
        self.builder.branch(truth, holds, fails, span);
        self.builder.place(fails);
        report.insert(0, Value::integer(self.claims.len() as i32));
        report.resize(3, Value::integer(0));
        let report = self.tuple(report, span);
        self.builder.return_value(report, span);
        self.claims.push(Claim { span, comparison });
    }

    fn is_equality(&self, callee: &Expression) -> bool {
        (self.tree.name_of(callee)).is_some_and(|name| name == "equal?" || name.ends_with("=?"))
    }
}
