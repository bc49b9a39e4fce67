//! Expressions. Where only the truth or the effect of `&&`, `||` or `?:` matters, their operands
//! may differ in type.

use super::Inference;
use super::family::Traits;
use super::results::ResultContext;
use super::store::{Kinds, Part, Type};
use super::wording::Requirement;
use crate::javascript::syntax::Operator;
use crate::javascript::tree::{Expression, ExpressionKind, LValue};

/// The elements of a literal up to this length may differ in type.
const LONGEST_TUPLE: usize = 8;

impl<'a> Inference<'a> {
    pub(super) fn infer(&mut self, expression: &'a Expression) -> Type {
        let found = self.infer_transient(expression);
        self.record_read(expression);
        found
    }

    /// The type of a value that is only called, tested or dropped.
    pub(super) fn infer_transient(&mut self, expression: &'a Expression) -> Type {
        self.depth += 1;
        let found = if self.is_exhausted(expression.span) {
            self.any()
        } else {
            self.kind(expression)
        };
        self.depth -= 1;
        self.typing.types.insert(expression.id, found);
        found
    }

    pub(super) fn check(&mut self, expression: &'a Expression, wanted: Type, target: &str) {
        let found = self.infer(expression);
        self.expect(found, wanted, target, expression.span);
    }

    /// After an error the type is unknown, so that no further errors follow from it.
    pub(super) fn operand(&mut self, expression: &'a Expression, requirement: Requirement) -> Type {
        let found = self.infer(expression);
        if self.require(found, requirement, expression.span) {
            found
        } else {
            self.any()
        }
    }

    pub(super) fn condition(&mut self, expression: &'a Expression) {
        self.depth += 1;
        match &expression.kind {
            ExpressionKind::Binary(Operator::And | Operator::Or, sides) => {
                sides.iter().for_each(|side| self.condition(side))
            }
            ExpressionKind::Conditional(parts) => {
                parts.iter().for_each(|part| self.condition(part))
            }
            &ExpressionKind::Read(LValue::Variable(variable, span))
                if self.tree.variables[variable].starts_undefined && !self.tree.has_null =>
            {
                // Checked at the end. If it were made a number now, the error would point at a later
                // assignment of an object, and not at this test.
                let found = self.infer(expression);
                if self.store.narrow(found, Kinds::TESTABLE) {
                    self.undefined_tests.push((variable, span));
                } else {
                    self.require(found, Requirement::Condition, span);
                }
            }
            _ => {
                let found = self.infer_transient(expression);
                self.require(found, Requirement::Condition, expression.span);
            }
        }
        self.depth -= 1;
    }

    pub(super) fn check_undefined_tests(&mut self) {
        for (variable, span) in std::mem::take(&mut self.undefined_tests) {
            let kinds = self.store.kinds(self.variables[&variable]);
            if !kinds.intersects(Kinds::SCALAR) {
                let name = &self.tree.variables[variable].name.text;
                let message = format!("`{name}` cannot be tested for `undefined`");
                self.refuse(span, message, format!("declare it as `let {name} = null`"));
            }
        }
    }

    pub(super) fn effect(&mut self, expression: &'a Expression) {
        self.depth += 1;
        match &expression.kind {
            ExpressionKind::Binary(Operator::And | Operator::Or, sides) => {
                self.condition(&sides[0]);
                self.effect(&sides[1]);
            }
            ExpressionKind::Binary(Operator::Comma, sides) => {
                sides.iter().for_each(|side| self.effect(side))
            }
            ExpressionKind::Conditional(parts) => {
                self.condition(&parts[0]);
                parts[1..].iter().for_each(|part| self.effect(part));
            }
            _ => {
                self.infer_transient(expression);
                self.uncount_result(expression);
            }
        }
        self.depth -= 1;
    }

    fn kind(&mut self, expression: &'a Expression) -> Type {
        let span = expression.span;
        match &expression.kind {
            ExpressionKind::Integer(_) => self.store.unknown(Kinds::INTEGER),
            ExpressionKind::Boolean(_) => self.store.unknown(Kinds::BOOLEAN),
            ExpressionKind::Undefined => self.store.unknown(Kinds::UNDEFINED),
            ExpressionKind::Null => {
                let null = self.store.unknown(Kinds::REFERENCE);
                self.nulls.push(null);
                self.store.mark(null, Traits::NULL)
            }
            ExpressionKind::Read(lvalue) => self.lvalue(lvalue),
            ExpressionKind::Lisp(value) => self.lisp_value(*value),
            ExpressionKind::Array(items) => self.array(items),
            ExpressionKind::Spread(_) => {
                self.refuse_spread(span);
                self.any()
            }
            ExpressionKind::Object(object) => self.object(expression, object),
            ExpressionKind::Lambda(lambda) => {
                self.function_expression(*lambda, &[], ResultContext::Value)
            }
            ExpressionKind::Call(callee, arguments) => self.call(expression, callee, arguments),
            ExpressionKind::Routine(routine, arguments) => self.routine(routine, &[], arguments),
            ExpressionKind::Not(operand) => {
                self.condition(operand);
                self.store.unknown(Kinds::BOOLEAN)
            }
            ExpressionKind::IsNull(operand) => {
                let found = self.infer_transient(operand);
                self.require(found, Requirement::Nullable, operand.span);
                self.store.unknown(Kinds::BOOLEAN)
            }
            ExpressionKind::Binary(Operator::Comma, sides) => {
                self.effect(&sides[0]);
                self.infer(&sides[1])
            }
            ExpressionKind::Binary(operator, sides) => {
                let left = self.operand(&sides[0], requirement_of(*operator));
                self.binary(*operator, left, &sides[1])
            }
            ExpressionKind::Conditional(parts) => {
                self.condition(&parts[0]);
                let result = self.infer(&parts[1]);
                self.check(&parts[2], result, "the other branch");
                result
            }
            ExpressionKind::Assign(pattern, value) => {
                let found = self.infer(value);
                self.pattern(pattern, found, value.span);
                found
            }
            ExpressionKind::Update(update) => {
                let (lvalue, operator) = (&update.lvalue, update.operator);
                let old = self.lvalue(lvalue);
                self.record_assignment(lvalue, Traits::UPDATED);
                if self.require(old, requirement_of(operator), span) {
                    let new = self.binary(operator, old, &update.operand);
                    self.expect(new, old, &self.name_of(lvalue), span);
                }
                old
            }
        }
    }

    /// The caller has checked the left operand against the operator.
    fn binary(&mut self, operator: Operator, left: Type, right: &'a Expression) -> Type {
        use Operator::*;
        if matches!(operator, And | Or) {
            let target = "the other operand, which may be the result too,";
            self.check(right, left, target);
            return left;
        }
        let found = self.operand(right, requirement_of(operator));
        if matches!(operator, StrictlyEqual | StrictlyUnequal) {
            self.expect(found, left, "what it is compared with", right.span);
        }
        self.store.unknown(if operator.is_comparison() {
            Kinds::BOOLEAN
        } else {
            Kinds::INTEGER
        })
    }

    fn array(&mut self, items: &'a [Expression]) -> Type {
        if (1..=LONGEST_TUPLE).contains(&items.len()) && !items.iter().any(Expression::is_spread) {
            let found: Vec<_> = items.iter().map(|item| self.infer(item)).collect();
            return self.store.tuple(found);
        }
        let wanted = self.any();
        for item in items {
            let found = self.argument(item).found;
            self.expect(found, wanted, "each earlier element", item.span);
        }
        let array = self.store.array(wanted);
        match items {
            [] => self.store.mark(array, Traits::STARTS_EMPTY),
            _ => array,
        }
    }

    pub(super) fn lvalue(&mut self, lvalue: &'a LValue) -> Type {
        match lvalue {
            LValue::Variable(variable, span) => match self.tree.variables[*variable].lambda {
                Some(lambda) => self.generic(lambda, *span),
                None => self.variables[variable],
            },
            LValue::Field(object, name) => {
                let found = self.infer(object);
                self.field(found, name, object.span)
            }
            LValue::Element(parts, _) => {
                let [array, index] = &**parts;
                let found = self.operand(array, Requirement::Array);
                self.operand(index, Requirement::Index);
                let part = match index.kind {
                    ExpressionKind::Integer(position) if (position as usize) < LONGEST_TUPLE => {
                        Part::Position(position as usize)
                    }
                    _ => Part::Item,
                };
                self.element(found, part, array.span)
            }
        }
    }

    pub(super) fn name_of(&self, lvalue: &LValue) -> String {
        match lvalue {
            LValue::Variable(variable, _) => {
                format!("`{}`", self.tree.variables[*variable].name.text)
            }
            LValue::Field(_, name) => format!("the field `{}`", name.text),
            LValue::Element(..) => "the element".to_owned(),
        }
    }
}

fn requirement_of(operator: Operator) -> Requirement {
    match operator {
        Operator::And | Operator::Or => Requirement::Condition,
        _ if operator.is_equality() => Requirement::Comparable,
        _ => Requirement::Number,
    }
}
