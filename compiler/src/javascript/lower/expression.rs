//! Expressions.

use super::{Lowering, ONE, ZERO};
use crate::ir::{Label, Operation, Value};
use crate::javascript::syntax::Operator;
use crate::javascript::tree::{Comparison, Expression, ExpressionKind, Missing, Update};
use crate::javascript::types::{ResultContext, Type};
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
                self.truth(value, self.type_of(result), result.span)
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
            (ExpressionKind::Binary(Operator::Coalesce, sides), _) => {
                let (value, of) = (self.value(&sides[0]), self.type_of(&sides[0]));
                let (is_missing, [missing, present]) = (
                    self.is_missing(value, of, Missing::all(), span),
                    self.labels(),
                );
                self.builder().branch(is_missing, missing, present, span);
                self.builder().place(present);
                self.pass_value(value, expression, destination);
                self.builder().place(missing);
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
                let is_zero = is_and && !self.may_be_missing(self.type_of(left));
                self.pass_value(if is_zero { ZERO } else { value }, left, destination);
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
                let truth = self.truth(value, self.type_of(source), span);
                self.builder().branch(truth, yes, no, span);
            }
        }
    }

    /// The first value if a test is true, and else the second.
    pub(super) fn select(&mut self, test: &'a Expression, values: [Value; 2], span: Span) -> Value {
        let (labels @ [yes, no], join) = (self.labels(), self.builder().label(1));
        self.lower_to(test, Destination::Branch(yes, no));
        for (label, value) in labels.into_iter().zip(values) {
            self.builder().place(label);
            self.builder().jump(join, &[value], span);
        }
        self.builder().place(join)[0]
    }

    pub(super) fn value(&mut self, expression: &'a Expression) -> Value {
        let span = expression.span;
        match &expression.kind {
            ExpressionKind::Integer(integer) => Value::integer(*integer),
            ExpressionKind::Boolean(boolean) => Value::integer(i32::from(*boolean)),
            ExpressionKind::Void => ZERO,
            ExpressionKind::Missing(value) => {
                self.missing_value(*value, self.type_of(expression), span)
            }
            ExpressionKind::Invalid(_) => unreachable!("a program with errors is not lowered"),
            ExpressionKind::Read(lvalue) => {
                let lvalue = self.reference_to(lvalue);
                self.load(lvalue, expression.id)
            }
            ExpressionKind::Lisp(value) => self.lisp_value(*value, self.type_of(expression), span),
            ExpressionKind::Array(items) => {
                let store = self.literal_store(&Vec::from_iter(items), span);
                self.wrap(store, self.representation(self.type_of(expression)), span)
            }
            ExpressionKind::Spread(items) => self.as_array(items),
            ExpressionKind::Object(object) => self.object(expression, object),
            ExpressionKind::Lambda(lambda) => self.lambda_value(*lambda, span),
            ExpressionKind::Call(callee, arguments) => self.call(expression, callee, arguments),
            ExpressionKind::Routine(routine, arguments) => {
                self.routine(expression, routine, &Vec::from_iter(arguments))
            }
            ExpressionKind::Report(report) => self.report(report, span),
            ExpressionKind::Test(call, index) => self.test(call, *index),
            ExpressionKind::IsMissing(operand, wanted) => {
                let value = self.value(operand);
                self.is_missing(value, self.type_of(operand), *wanted, span)
            }
            ExpressionKind::Optional(operand) => {
                let value = self.value(operand);
                let is_missing =
                    self.is_missing(value, self.type_of(operand), Missing::all(), span);
                let end = *self.chains.last().expect("`?.` is inside a chain");
                self.when(is_missing, span, |this| this.jump(end, span));
                value
            }
            ExpressionKind::Chain(chain) => self.chain(chain, self.type_of(expression)),
            ExpressionKind::Not(operand) if !operand.yields_operand() => {
                let value = self.value(operand);
                let truth = self.truth(value, self.type_of(operand), span);
                self.not(truth, span)
            }
            ExpressionKind::Not(operand) => self.select(operand, [ZERO, ONE], span),
            ExpressionKind::Binary(
                Operator::And | Operator::Or | Operator::Coalesce | Operator::Comma,
                _,
            )
            | ExpressionKind::Conditional(_) => {
                let join = self.builder().label(1);
                self.lower_to(expression, Destination::Join(join));
                self.builder().place(join)[0]
            }
            ExpressionKind::Binary(operator, sides) if operator.is_equality() => {
                let comparison = Comparison {
                    is_loose: matches!(operator, Operator::Equal | Operator::Unequal),
                    is_negated: matches!(operator, Operator::Unequal | Operator::StrictlyUnequal),
                    ..Comparison::STRICT
                };
                let values = sides.each_ref().map(|side| self.value(side));
                self.compare(
                    values,
                    sides.each_ref().map(|side| self.type_of(side)),
                    comparison,
                    span,
                )
            }
            ExpressionKind::Binary(operator, sides) => {
                let left = self.present(&sides[0]);
                self.binary(*operator, left, &sides[1], span)
            }
            ExpressionKind::Assign(pattern, value) => self.assign(pattern, value),
            ExpressionKind::Update(update) => self.update(expression, update),
        }
    }

    /// A chain of `?.`, whose result is of the type `of`.
    fn chain(&mut self, chain: &'a Expression, of: Type) -> Value {
        let ([missing], join) = (self.labels(), self.builder().label(1));
        self.chains.push(missing);
        self.lower_to(chain, Destination::Join(join));
        self.chains.pop();
        self.builder().place(missing);
        let undefined = self.undefined(of, chain.span);
        self.builder().jump(join, &[undefined], chain.span);
        self.builder().place(join)[0]
    }

    fn update(&mut self, expression: &Expression, update: &'a Update) -> Value {
        let (operator, operand, span) = (update.operator, &update.operand, expression.span);
        let reference = self.reference_to(&update.lvalue);
        let (old, of) = (
            self.load(reference, update.old),
            self.typing.types[&update.old],
        );
        let assign = |this: &mut Self| {
            let new = this.value(operand);
            this.store(reference, new, this.type_of(operand));
            new
        };
        match operator {
            Operator::Coalesce => {
                let is_missing = self.is_missing(old, of, Missing::all(), span);
                self.choose(is_missing, span, assign, |_| old)
            }
            Operator::Or | Operator::And => {
                let truth = self.truth(old, of, span);
                let stays = if operator == Operator::Or {
                    truth
                } else {
                    self.not(truth, span)
                };
                self.unless(stays, old, span, assign)
            }
            _ => {
                self.check_present(old, of, span);
                let new = self.binary(operator, old, operand, span);
                self.store(reference, new, self.type_of(expression));
                if update.is_postfix { old } else { new }
            }
        }
    }

    fn binary(
        &mut self,
        operator: Operator,
        left: Value,
        operand: &'a Expression,
        span: Span,
    ) -> Value {
        use Operator::*;
        let right = self.present(operand);
        let instruction = match operator {
            Add => Some((Operation::Add, [left, right])),
            Subtract => Some((Operation::Subtract, [left, right])),
            Multiply => Some((Operation::Multiply, [left, right])),
            BitAnd => Some((Operation::BitAnd, [left, right])),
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
            (BitOr | BitXor, Some(0)) => return left,
            (BitOr, _) => "bit-or",
            (BitXor, _) => "bit-xor",
            (Divide, _) => "divide-down",
            (Remainder, _) => "%",
            (Power, _) => "**",
            (ShiftLeft, _) => "<<",
            (ShiftRight, _) => ">>",
            (ShiftRightUnsigned, _) => ">>>",
            _ => unreachable!("the others are instructions, comparisons or choices"),
        };
        self.call_runtime(routine, &[left, right], span)
    }
}
