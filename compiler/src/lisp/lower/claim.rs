//! Lowers the body of a test so that a failure says which claim was false, and of what values.
//!
//! A test gives 0 if it passes, and otherwise the tuple of a claim's number and two operands.
//! A claim in a loop or a local function cannot end the test at once, so the first such tuple is
//! kept in a global.

use super::{Destination, Lowering};
use crate::frontend::Storage;
use crate::ir::{Label, Operation, Value};
use crate::lisp::tree::{Comparison, Expression, Kind, Primitive};
use crate::source::Span;

/// An expression whose being 0 fails a test.
#[derive(Clone, Copy, Debug)]
pub(in crate::lisp) struct Claim {
    pub span: Span,
    /// How the actual value should have compared with the expected one, if it has those.
    pub comparison: Option<Comparison>,
}

/// Where code is written, as far as claims are concerned.
#[derive(Clone, Copy)]
pub(super) enum Region {
    OutsideTest,
    /// The body of a test, with the global that holds 0 or the tuple for the first false claim.
    Test(Storage),
    /// A function in such a body, and where it goes on if the claim in hand is false.
    Function(Storage, Option<Label>),
}

impl Region {
    /// The region of a function that is written in this one.
    pub(super) fn inner(self) -> Self {
        match self {
            Self::OutsideTest => self,
            Self::Test(failure) | Self::Function(failure, _) => Self::Function(failure, None),
        }
    }
}

impl<'a> Lowering<'a> {
    /// Lowers a test, and gives its result and its claims, by number.
    pub(in crate::lisp) fn test(&mut self, body: &'a Expression) -> (Value, Vec<Claim>) {
        let span = body.place.span;
        let failure = Storage::zeroed(&mut self.builder, "first false claim", true, span);
        self.region = Region::Test(failure);
        let holds = self.builder.label(0);
        self.send(body, Destination::Claim(holds));
        self.builder.place(holds);
        self.lower_pending();
        (
            failure.read(&mut self.builder, span),
            std::mem::take(&mut self.claims),
        )
    }

    /// Lowers a question that has to be true, and goes on to `next`.
    pub(super) fn require_claim(&mut self, question: &'a Expression, next: Label) {
        let outer = self.region;
        if let Region::Function(_, resume) = &mut self.region {
            *resume = Some(next);
        }
        self.send(question, Destination::Claim(next));
        self.region = outer;
    }

    /// Lowers one comparison or other value that must not be 0.
    pub(super) fn claim(&mut self, expression: &'a Expression, holds: Label) {
        let span = expression.place.span;
        let (truth, comparison, mut report) = match &expression.kind {
            &Kind::Primitive(Primitive::Compare(comparison), ref operands) => {
                let values = self.values(operands);
                let truth = self.compare(comparison, values[0], values[1], span);
                (truth, Some(comparison), values)
            }
            Kind::Call(callee, arguments)
                if arguments.len() == 2 && self.tree.is_equality(callee) =>
            {
                let (callee, values) = (self.value(callee), self.values(arguments));
                let truth = self.builder.call(callee, &values, span);
                (truth, Some(Comparison::Equal), values)
            }
            _ => (self.value(expression), None, Vec::new()),
        };
        let fails = self.builder.label(0);
        self.builder.branch(truth, holds, fails, span);
        self.builder.place(fails);
        report.insert(0, Value::integer(self.claims.len() as i32));
        report.resize(3, Value::integer(0));
        let report = self.tuple(report, span);
        self.claims.push(Claim { span, comparison });
        self.report(report, span);
    }

    fn report(&mut self, report: Value, span: Span) {
        let (Region::Test(failure) | Region::Function(failure, _)) = self.region else {
            unreachable!("only a test has claims");
        };
        let earlier = failure.read(&mut self.builder, span);
        let is_first = self.builder.operate(Operation::Atom, &[earlier], span);
        let kept = self.builder.label(0);
        self.require_value(is_first, kept, span);
        failure.assign(&mut self.builder, report, span);
        self.builder.jump(kept, &[], span);
        self.builder.place(kept);
        if let Region::Function(_, Some(resume)) = self.region {
            return self.builder.jump(resume, &[], span);
        }
        let first = failure.read(&mut self.builder, span);
        self.builder.return_value(first, span);
    }
}
