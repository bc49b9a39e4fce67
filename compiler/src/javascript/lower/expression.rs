//! Expressions.

use super::array::Representation;
use super::{Lowering, ONE, ZERO};
use crate::ir::{Label, Operation, Value};
use crate::javascript::syntax::Operator;
use crate::javascript::tree::{Expression, ExpressionKind, Update};
use crate::javascript::types::{Kinds, ResultContext};
use crate::source::Span;

/// Where an expression's value goes. Each of these ends the current block.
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
            _ if expression.yields_operand() => {
                let [end] = self.labels();
                self.lower_to(expression, Destination::Discard(end));
                self.builder().place(end);
            }
            ExpressionKind::Assign(pattern, value) => self.assign_without_result(pattern, value),
            _ => _ = self.value(expression),
        }
    }

    pub(super) fn return_statement(&mut self, result: &'a Expression) {
        let value = match self.result_context {
            ResultContext::Test if result.yields_operand() => {
                self.select(result, [ONE, ZERO], result.span)
            }
            ResultContext::Test => {
                let value = self.value(result);
                self.truth(value, result)
            }
            ResultContext::Effect if result.yields_operand() => {
                self.effect(result);
                ZERO
            }
            _ => return self.lower_to(result, Destination::Return),
        };
        self.builder().return_value(value, result.span);
    }

    pub(super) fn lower_to(&mut self, expression: &'a Expression, destination: Destination) {
        let span = expression.span;
        match (&expression.kind, destination) {
            (ExpressionKind::Conditional(parts), _) => {
                let labels @ [yes, no] = self.labels();
                self.lower_to(&parts[0], Destination::Branch(yes, no));
                for (label, part) in labels.into_iter().zip(&parts[1..]) {
                    self.builder().place(label);
                    self.lower_to(part, destination);
                }
            }
            (ExpressionKind::Binary(Operator::Comma, sides), _) => {
                self.effect(&sides[0]);
                self.lower_to(&sides[1], destination);
            }
            (ExpressionKind::Binary(operator @ (Operator::And | Operator::Or), sides), _) => {
                self.short_circuit(*operator == Operator::And, &sides[0], destination);
                self.lower_to(&sides[1], destination);
            }
            (ExpressionKind::Not(operand), Destination::Branch(yes, no)) => {
                self.lower_to(operand, Destination::Branch(no, yes))
            }
            (_, Destination::Discard(end)) => {
                self.effect(expression);
                self.jump(end, span);
            }
            _ => {
                let value = self.value(expression);
                self.pass_value(value, expression, destination);
            }
        }
    }

    /// If the left operand decides the result, it goes to the destination. Otherwise control falls through.
    fn short_circuit(&mut self, is_and: bool, left: &'a Expression, destination: Destination) {
        let [next] = self.labels();
        let branch_to = |decided| match is_and {
            true => Destination::Branch(next, decided),
            false => Destination::Branch(decided, next),
        };
        match destination {
            Destination::Branch(_, no) if is_and => self.lower_to(left, branch_to(no)),
            Destination::Branch(decided, _) | Destination::Discard(decided) => {
                self.lower_to(left, branch_to(decided))
            }
            Destination::Return | Destination::Join(_) => {
                let (value, [decided]) = (self.value(left), self.labels());
                self.pass_value(value, left, branch_to(decided));
                self.builder().place(decided);
                self.pass_value(if is_and { ZERO } else { value }, left, destination);
            }
        }
        self.builder().place(next);
    }

    fn pass_value(&mut self, value: Value, source: &Expression, destination: Destination) {
        let span = source.span;
        match destination {
            Destination::Return => self.builder().return_value(value, span),
            Destination::Join(label) => self.builder().jump(label, &[value], span),
            Destination::Discard(label) => self.jump(label, span),
            Destination::Branch(yes, no) => {
                let truth = self.truth(value, source);
                self.builder().branch(truth, yes, no, span);
            }
        }
    }

    /// An integer that is 0 if the value is false.
    fn truth(&mut self, value: Value, source: &Expression) -> Value {
        let (kinds, span) = (self.typing.kinds(source), source.span);
        if Kinds::SCALAR.contains(kinds) {
            return value;
        }
        let is_atom = self.operate(Operation::Atom, [value], span);
        match kinds.intersects(Kinds::SCALAR) {
            true => self.unless(is_atom, value, span, |_| ONE),
            false => self.not(is_atom, span),
        }
    }

    /// The first value if a test is true, and else the second.
    fn select(&mut self, test: &'a Expression, values: [Value; 2], span: Span) -> Value {
        let (labels @ [yes, no], join) = (self.labels(), self.builder().label(1));
        self.lower_to(test, Destination::Branch(yes, no));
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
            ExpressionKind::Integer(integer) => Value::integer(*integer),
            ExpressionKind::Boolean(boolean) => Value::integer(i32::from(*boolean)),
            ExpressionKind::Null | ExpressionKind::Undefined => ZERO,
            ExpressionKind::Read(lvalue) => {
                let lvalue = self.reference_to(lvalue);
                self.load(lvalue)
            }
            ExpressionKind::Lisp(value) => self.lisp_value(*value, span),
            ExpressionKind::Array(items) => {
                let store = self.literal_store(items, span);
                self.wrap(
                    store,
                    Representation::of(self.typing.traits(expression)),
                    span,
                )
            }
            ExpressionKind::Spread(items) => self.iterable(items).0,
            ExpressionKind::Object(object) => self.object(object, span),
            ExpressionKind::Lambda(lambda) => self.lambda_value(*lambda, span),
            ExpressionKind::Call(callee, arguments) => self.call(expression, callee, arguments),
            ExpressionKind::Routine(routine, arguments) => {
                self.routine(expression, routine, Vec::new(), arguments)
            }
            ExpressionKind::IsNull(operand) => {
                let operand = self.value(operand);
                self.operate(Operation::Atom, [operand], span)
            }
            ExpressionKind::Not(operand) if !operand.yields_operand() => {
                let value = self.value(operand);
                let truth = self.truth(value, operand);
                self.not(truth, span)
            }
            ExpressionKind::Not(operand) => self.select(operand, [ZERO, ONE], span),
            ExpressionKind::Binary(Operator::And | Operator::Or | Operator::Comma, _)
            | ExpressionKind::Conditional(_) => {
                let join = self.builder().label(1);
                self.lower_to(expression, Destination::Join(join));
                self.builder().place(join)[0]
            }
            ExpressionKind::Binary(operator, sides) => {
                let left = self.value(&sides[0]);
                self.binary(*operator, left, &sides[1], span)
            }
            ExpressionKind::Assign(pattern, value) => self.assign(pattern, value),
            ExpressionKind::Update(update) => self.update(expression, update),
        }
    }

    fn update(&mut self, expression: &Expression, update: &'a Update) -> Value {
        let (operator, operand, span) = (update.operator, &update.operand, expression.span);
        let reference = self.reference_to(&update.lvalue);
        let old = self.load(reference);
        if !matches!(operator, Operator::And | Operator::Or) {
            let new = self.binary(operator, old, operand, span);
            self.store(reference, new);
            return if update.is_postfix { old } else { new };
        }
        let truth = self.truth(old, expression);
        let stays = match operator {
            Operator::Or => truth,
            _ => self.not(truth, span),
        };
        self.unless(stays, old, span, |this| {
            let new = this.value(operand);
            this.store(reference, new);
            new
        })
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
            BitAnd => Some((Operation::BitAnd, [left, right])),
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
        self.call_runtime(routine, &[left, right], span)
    }
}
