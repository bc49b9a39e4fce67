//! Lowers the body of a test so that a failure says which claim was false, and of what values.
//!
//! A test gives 0 if it passes, and otherwise the tuple of a claim's number and two operands.

use super::{Destination, Lowering};
use crate::ir::{Label, Value};
use crate::lisp::tree::{Comparison, Expression, Kind, Primitive};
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
        let passed = self.builder.label(0);
        self.send(body, Destination::Claim(passed));
        self.builder.place(passed);
        std::mem::take(&mut self.claims)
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
        let Kind::Variable(variable) = callee.kind else {
            return false;
        };
        let name = &self.tree.variables[variable].name.name;
        &**name == "equal?" || name.ends_with("=?")
    }
}
