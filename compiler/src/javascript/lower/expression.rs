//! Expressions.

use super::{Lowering, ONE, ZERO};
use crate::ir::{Label, Operation, Value};
use crate::javascript::syntax::Operator;
use crate::javascript::tree::{Expression, Kind, Place};
use crate::javascript::types::{Classes, Purpose};
use crate::source::Span;

/// What becomes of an expression's value. Each of these ends the current block.
#[derive(Clone, Copy)]
pub(super) enum Destination {
    Return,
    Join(Label),
    /// To the first label if it is true, and else to the second.
    Branch(Label, Label),
    /// To the label, without the value.
    Discard(Label),
}

impl<'a> Lowering<'a, '_, '_> {
    pub(super) fn effect(&mut self, expression: &'a Expression) {
        match &expression.kind {
            _ if expression.is_choice() => {
                let [end] = self.labels();
                self.send(expression, Destination::Discard(end));
                self.builder().place(end);
            }
            Kind::Assign(pattern, value) => self.assign_without_result(pattern, value),
            _ => _ = self.value(expression),
        }
    }

    pub(super) fn return_statement(&mut self, result: &'a Expression) {
        let value = match self.purpose {
            Purpose::Test if result.is_choice() => self.select(result, [ONE, ZERO], result.span),
            Purpose::Test => {
                let value = self.value(result);
                self.truth(value, result)
            }
            Purpose::Effect if result.is_choice() => {
                self.effect(result);
                ZERO
            }
            _ => return self.send(result, Destination::Return),
        };
        self.builder().return_value(value, result.span);
    }

    pub(super) fn send(&mut self, expression: &'a Expression, destination: Destination) {
        let span = expression.span;
        match (&expression.kind, destination) {
            (Kind::Conditional(parts), _) => {
                let labels @ [yes, no] = self.labels();
                self.send(&parts[0], Destination::Branch(yes, no));
                for (label, part) in labels.into_iter().zip(&parts[1..]) {
                    self.builder().place(label);
                    self.send(part, destination);
                }
            }
            (Kind::Binary(Operator::Comma, sides), _) => {
                self.effect(&sides[0]);
                self.send(&sides[1], destination);
            }
            (Kind::Binary(operator @ (Operator::And | Operator::Or), sides), _) => {
                self.short_circuit(*operator, &sides[0], destination);
                self.send(&sides[1], destination);
            }
            (Kind::Not(operand), Destination::Branch(yes, no)) => {
                self.send(operand, Destination::Branch(no, yes))
            }
            (_, Destination::Discard(end)) => {
                self.effect(expression);
                self.builder().jump(end, &[], span);
            }
            _ => {
                let value = self.value(expression);
                self.deliver(value, expression, destination);
            }
        }
    }

    /// Sends the left operand on if it settles the result, and otherwise carries on.
    fn short_circuit(
        &mut self,
        operator: Operator,
        left: &'a Expression,
        destination: Destination,
    ) {
        let [next] = self.labels();
        let towards = |settled| match operator {
            Operator::And => Destination::Branch(next, settled),
            _ => Destination::Branch(settled, next),
        };
        match destination {
            Destination::Branch(_, no) if operator == Operator::And => self.send(left, towards(no)),
            Destination::Branch(settled, _) | Destination::Discard(settled) => {
                self.send(left, towards(settled))
            }
            Destination::Return | Destination::Join(_) => {
                let (value, [settled]) = (self.value(left), self.labels());
                self.deliver(value, left, towards(settled));
                self.builder().place(settled);
                let result = if operator == Operator::And {
                    ZERO
                } else {
                    value
                };
                self.deliver(result, left, destination);
            }
        }
        self.builder().place(next);
    }

    fn deliver(&mut self, value: Value, source: &Expression, destination: Destination) {
        let span = source.span;
        match destination {
            Destination::Return => self.builder().return_value(value, span),
            Destination::Join(label) => self.builder().jump(label, &[value], span),
            Destination::Discard(label) => self.builder().jump(label, &[], span),
            Destination::Branch(yes, no) => {
                let truth = self.truth(value, source);
                self.builder().branch(truth, yes, no, span);
            }
        }
    }

    /// An integer that is 0 if the value is false.
    fn truth(&mut self, value: Value, source: &Expression) -> Value {
        let (classes, span) = (self.typing.classes(source), source.span);
        if classes.is_within(Classes::SCALAR) {
            return value;
        }
        let is_atom = self.operate(Operation::Atom, [value], span);
        match classes.meets(Classes::SCALAR) {
            true => self.unless(is_atom, value, span, |_| ONE),
            false => self.not(is_atom, span),
        }
    }

    /// The first value if a test is true, and else the second.
    fn select(&mut self, test: &'a Expression, values: [Value; 2], span: Span) -> Value {
        let (labels @ [yes, no], join) = (self.labels(), self.builder().label(1));
        self.send(test, Destination::Branch(yes, no));
        for (label, value) in labels.into_iter().zip(values) {
            self.builder().place(label);
            self.builder().jump(join, &[value], span);
        }
        self.builder().place(join)[0]
    }

    /// `value`, or what `other` gives if the condition is 0.
    pub(super) fn unless(
        &mut self,
        condition: Value,
        value: Value,
        span: Span,
        other: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let join = self.builder().label(1);
        self.when(condition, span, |this| {
            this.builder().jump(join, &[value], span)
        });
        let other = other(self);
        self.builder().jump(join, &[other], span);
        self.builder().place(join)[0]
    }

    pub(super) fn value(&mut self, expression: &'a Expression) -> Value {
        let span = expression.span;
        match &expression.kind {
            Kind::Integer(integer) => Value::integer(*integer),
            Kind::Boolean(boolean) => Value::integer(i32::from(*boolean)),
            Kind::Null | Kind::Nothing => ZERO,
            Kind::Read(place) => {
                let place = self.locate(place);
                self.load(place)
            }
            Kind::Lisp(value) => self.lisp_value(*value, span),
            Kind::Array(items) => self.array(items, span),
            Kind::Spread(items) => self.iterable(items),
            Kind::Object(object) => self.object(object, span),
            Kind::Lambda(lambda) => self.lambda_value(*lambda, span),
            Kind::Call(callee, arguments) => self.call(expression, callee, arguments),
            Kind::Routine(routine, arguments) => self.routine(routine, Vec::new(), arguments, span),
            Kind::IsNull(operand) => {
                let operand = self.value(operand);
                self.operate(Operation::Atom, [operand], span)
            }
            Kind::Not(operand) if !operand.is_choice() => {
                let value = self.value(operand);
                let truth = self.truth(value, operand);
                self.not(truth, span)
            }
            Kind::Not(operand) => self.select(operand, [ZERO, ONE], span),
            Kind::Binary(Operator::And | Operator::Or | Operator::Comma, _)
            | Kind::Conditional(_) => {
                let join = self.builder().label(1);
                self.send(expression, Destination::Join(join));
                self.builder().place(join)[0]
            }
            Kind::Binary(operator, sides) => {
                let left = self.value(&sides[0]);
                self.binary(*operator, left, &sides[1], span)
            }
            Kind::Assign(pattern, value) => self.assign(pattern, value),
            Kind::Update {
                place,
                operator,
                operand,
                gives_old,
            } => {
                let [old, new] = self.update(expression, place, *operator, operand);
                if *gives_old { old } else { new }
            }
        }
    }

    /// Gives the old value and the new.
    fn update(
        &mut self,
        update: &Expression,
        place: &'a Place,
        operator: Operator,
        operand: &'a Expression,
    ) -> [Value; 2] {
        let (place, span) = (self.locate(place), update.span);
        let old = self.load(place);
        let store = |this: &mut Self, new| {
            this.store(place, new);
            new
        };
        if !matches!(operator, Operator::And | Operator::Or) {
            let new = self.binary(operator, old, operand, span);
            return [old, store(self, new)];
        }
        let truth = self.truth(old, update);
        let stays = if operator == Operator::Or {
            truth
        } else {
            self.not(truth, span)
        };
        let new = self.unless(stays, old, span, |this| {
            let new = this.value(operand);
            store(this, new)
        });
        [old, new]
    }

    fn binary(
        &mut self,
        operator: Operator,
        left: Value,
        operand: &'a Expression,
        span: Span,
    ) -> Value {
        use Operator::*;
        let right = self.value(operand);
        let instruction = match operator {
            Add => Some((Operation::Add, [left, right])),
            Subtract => Some((Operation::Subtract, [left, right])),
            Multiply => Some((Operation::Multiply, [left, right])),
            Equal | StrictlyEqual => Some((Operation::Equal, [left, right])),
            Greater => Some((Operation::Greater, [left, right])),
            GreaterOrEqual => Some((Operation::GreaterOrEqual, [left, right])),
            Less => Some((Operation::Greater, [right, left])),
            LessOrEqual => Some((Operation::GreaterOrEqual, [right, left])),
            _ => None,
        };
        if let Some((operation, operands)) = instruction {
            return self.operate(operation, operands, span);
        }
        let routine = match (operator, self.tree.constant(operand)) {
            (Unequal | StrictlyUnequal, _) => {
                let same = self.operate(Operation::Equal, [left, right], span);
                return self.not(same, span);
            }
            (BitOr | BitXor, Some(0)) => return left,
            (BitAnd, Some(mask @ 0..i32::MAX)) if (mask + 1) & mask == 0 => {
                return self.run("mod", &[left, Value::integer(mask + 1)], span);
            }
            (BitAnd, Some(i32::MAX)) => {
                return self.run("without-sign-bit", &[left], span);
            }
            (BitAnd, Some(-1)) => return left,
            (BitAnd, _) => "bit-and",
            (BitOr, _) => "bit-or",
            (BitXor, _) => "bit-xor",
            (Divide, _) => "divide-down",
            (Remainder, _) => "%",
            (Power, _) => "**",
            (ShiftLeft, _) => "<<",
            (ShiftRight, _) => ">>",
            (ShiftRightUnsigned, _) => ">>>",
            _ => unreachable!("the others are instructions or choices"),
        };
        self.run(routine, &[left, right], span)
    }
}
