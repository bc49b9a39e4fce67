//! Lowers expressions, in the order in which they are evaluated.

use super::{Destination, Lowering, ZERO};
use crate::ir::{Label, Operation, Value};
use crate::lisp::tree::{Clause, Comparison, Expression, Kind, Primitive};
use crate::source::Span;

impl<'a> Lowering<'a> {
    pub(in crate::lisp) fn value(&mut self, expression: &'a Expression) -> Value {
        let span = expression.place.span;
        match &expression.kind {
            Kind::Integer(integer) => Value::integer(*integer),
            Kind::Variable(variable) => self.read(*variable, span),
            Kind::Assign(variable, value) => {
                let value = self.value(value);
                self.home(*variable, span)
                    .assign(&mut self.builder, value, span);
                ZERO
            }
            Kind::Primitive(primitive, operands) => self.primitive(*primitive, operands, span),
            Kind::Call(callee, arguments) => {
                let (callee, arguments) = (self.value(callee), self.values(arguments));
                self.builder.call(callee, &arguments, span)
            }
            Kind::Lambda(lambda) => {
                let function = self.function("lambda", lambda, span, self.region);
                self.builder.closure(function, span)
            }
            Kind::Block(statements, result) => {
                self.block(statements, span);
                self.value(result)
            }
            Kind::Cond(..) | Kind::Match(..) => {
                let join = self.builder.label(1);
                self.send(expression, Destination::Join(join));
                self.builder.place(join)[0]
            }
            Kind::Fail(message, culprit) => {
                let culprit = culprit.as_ref().map(|culprit| self.value(culprit));
                self.builder.fail(message, culprit, span);
                ZERO
            }
            Kind::Invalid => unreachable!("a program with errors is not lowered"),
        }
    }

    pub(super) fn values(&mut self, expressions: &'a [Expression]) -> Vec<Value> {
        expressions
            .iter()
            .map(|expression| self.value(expression))
            .collect()
    }

    /// Evaluates an expression for a destination, so that each of its branches goes straight there.
    pub(super) fn send(&mut self, expression: &'a Expression, destination: Destination) {
        let span = expression.place.span;
        match (&expression.kind, destination) {
            (_, Destination::Discard(next)) if self.tree.is_question(expression) => {
                self.require_claim(expression, next)
            }
            (Kind::Block(statements, result), _) => {
                self.block(statements, span);
                self.send(result, destination);
            }
            (Kind::Cond(clauses, otherwise), _) => {
                for clause in clauses {
                    let next = self.builder.label(0);
                    self.clause(clause, next, destination);
                    self.builder.place(next);
                }
                self.send(otherwise, destination);
            }
            (Kind::Match(subject, arms), _) => {
                let value = self.value(subject);
                self.choose(value, arms, destination, span);
            }
            (Kind::Primitive(Primitive::Not, operands), Destination::Branch(yes, no)) => {
                self.send(&operands[0], Destination::Branch(no, yes));
            }
            (&Kind::Integer(integer), Destination::Branch(yes, no)) => {
                self.builder
                    .jump(if integer == 0 { no } else { yes }, &[], span);
            }
            (_, Destination::Claim(holds)) => self.claim(expression, holds),
            _ => {
                let value = self.value(expression);
                self.deliver(value, destination, span);
            }
        }
    }

    fn deliver(&mut self, value: Value, destination: Destination, span: Span) {
        match destination {
            Destination::Return => self.builder.return_value(value, span),
            Destination::Join(join) => self.builder.jump(join, &[value], span),
            Destination::Branch(yes, no) => self.builder.branch(value, yes, no, span),
            Destination::Discard(next) => self.builder.jump(next, &[], span),
            Destination::Claim(_) => unreachable!("a claim is lowered with its expression"),
        }
    }

    /// Goes on only if a test holds, and otherwise goes to `no`.
    pub(super) fn require(&mut self, test: &'a Expression, no: Label) {
        let yes = self.builder.label(0);
        self.send(test, Destination::Branch(yes, no));
        self.builder.place(yes);
    }

    /// The same for a test that has been computed.
    pub(super) fn require_value(&mut self, test: Value, no: Label, span: Span) {
        let yes = self.builder.label(0);
        self.builder.branch(test, yes, no, span);
        self.builder.place(yes);
    }

    fn clause(&mut self, clause: &'a Clause, next: Label, destination: Destination) {
        let (test, span) = (&clause.test, clause.test.place.span);
        match (&clause.body, clause.conjunct(), destination) {
            (_, Some(conjunct), Destination::Claim(_)) => {
                self.send(conjunct, Destination::Claim(next))
            }
            (Some(body), ..) => {
                self.require(test, next);
                self.send(body, destination);
            }
            (None, _, Destination::Branch(yes, _) | Destination::Claim(yes)) => {
                self.send(test, Destination::Branch(yes, next));
            }
            (None, ..) => {
                let value = self.value(test);
                self.require_value(value, next, span);
                let value = match test.kind {
                    Kind::Primitive(primitive, _) if primitive.is_test() => Value::integer(1),
                    _ => value,
                };
                self.deliver(value, destination, span);
            }
        }
    }

    fn primitive(&mut self, primitive: Primitive, operands: &'a [Expression], span: Span) -> Value {
        let operation = match primitive {
            Primitive::Add => return self.arithmetic(Operation::Add, 0, operands, span),
            Primitive::Subtract => return self.arithmetic(Operation::Subtract, 0, operands, span),
            Primitive::Multiply => return self.arithmetic(Operation::Multiply, 1, operands, span),
            Primitive::Divide => return self.arithmetic(Operation::Divide, 1, operands, span),
            Primitive::Compare(comparison) => {
                let values = self.values(operands);
                return self.compare(comparison, values[0], values[1], span);
            }
            Primitive::Tuple | Primitive::List => {
                let mut items = self.values(operands);
                items.extend((primitive == Primitive::List).then_some(ZERO));
                return self.tuple(items, span);
            }
            Primitive::Log(text) => {
                let value = self.value(&operands[0]);
                self.builder.log(&self.tree.logs[text], value, span);
                return value;
            }
            Primitive::RarelyCalled => {
                self.builder.mark_cold();
                return ZERO;
            }
            Primitive::Not => Operation::Equal,
            Primitive::Atom => Operation::Atom,
            Primitive::Car => Operation::Car,
            Primitive::Cdr => Operation::Cdr,
            Primitive::Trace => Operation::Trace,
            Primitive::Breakpoint => Operation::Breakpoint,
            Primitive::MakeTable(shape) => Operation::NewTable(shape),
            Primitive::TableRef => Operation::GetElement,
            Primitive::TableSet => Operation::SetElement,
            Primitive::ConstantTableRef => Operation::GetConstantElement,
            Primitive::TableFill => Operation::FillTable,
            Primitive::TableFolder => Operation::TableFolder,
            Primitive::BitAnd => Operation::BitAnd,
            Primitive::MakeCell => Operation::NewCell,
            Primitive::CellRef => Operation::GetCell,
            Primitive::CellSet => Operation::SetCell,
            Primitive::CyclesUsed => Operation::CyclesUsed,
            Primitive::CyclesLeft => Operation::CyclesLeft,
            Primitive::CountedStep => Operation::CountedStep,
            Primitive::Stop => Operation::Stop,
        };
        let mut values = self.values(operands);
        match primitive {
            Primitive::Not => values.push(ZERO),
            Primitive::TableRef
            | Primitive::ConstantTableRef
            | Primitive::TableSet
            | Primitive::TableFill
            | Primitive::CellSet => values.rotate_left(1),
            _ => {}
        }
        let result = self.builder.operate(operation, &values, span);
        if primitive == Primitive::Trace {
            values[0]
        } else {
            result
        }
    }

    /// Combines the operands from the left, starting from `unit` if there are fewer than two.
    fn arithmetic(
        &mut self,
        operation: Operation,
        unit: i32,
        operands: &'a [Expression],
        span: Span,
    ) -> Value {
        let (first, rest) = match operands {
            [first, rest @ ..] if !rest.is_empty() => (self.value(first), rest),
            _ => (Value::integer(unit), operands),
        };
        rest.iter().fold(first, |total, operand| {
            let value = self.value(operand);
            self.builder.operate(operation, &[total, value], span)
        })
    }

    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        left: Value,
        right: Value,
        span: Span,
    ) -> Value {
        let (operation, operands) = match comparison {
            Comparison::Equal => (Operation::Equal, [left, right]),
            Comparison::Greater => (Operation::Greater, [left, right]),
            Comparison::GreaterOrEqual => (Operation::GreaterOrEqual, [left, right]),
            Comparison::Less => (Operation::Greater, [right, left]),
            Comparison::LessOrEqual => (Operation::GreaterOrEqual, [right, left]),
        };
        self.builder.operate(operation, &operands, span)
    }

    pub(super) fn tuple(&mut self, items: Vec<Value>, span: Span) -> Value {
        let cons = |rest, item| self.builder.operate(Operation::Cons, &[item, rest], span);
        items.into_iter().rev().reduce(cons).unwrap_or(ZERO)
    }
}
