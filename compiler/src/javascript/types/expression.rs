//! Expressions. Where only the truth or the effect of `&&`, `||`, `??` or `?:` matters, their operands
//! may differ in type.

use super::Inference;
use super::checks::Check;
use super::family::Traits;
use super::kinds::Kinds;
use super::missing::{Source, Test};
use super::results::ResultContext;
use super::store::{Part, Type};
use super::wording::Requirement;
use crate::javascript::syntax::Operator;
use crate::javascript::tree::{Expression, ExpressionKind, LValue, Missing, NodeId, Update};
use crate::source::Span;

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
            _ => {
                let found = self.infer_transient(expression);
                self.test_truth(found, expression.span);
            }
        }
        self.depth -= 1;
    }

    pub(super) fn test_truth(&mut self, found: Type, span: Span) {
        if self.require(found, Requirement::Condition, span) {
            self.sites.tests.push((found, Test::Condition, span));
            self.checks.push((Check::Condition, found, span));
        }
    }

    pub(super) fn effect(&mut self, expression: &'a Expression) {
        self.depth += 1;
        match &expression.kind {
            ExpressionKind::Binary(Operator::And | Operator::Or, sides) => {
                self.condition(&sides[0]);
                self.effect(&sides[1]);
            }
            ExpressionKind::Binary(Operator::Coalesce, sides) => {
                let left = self.infer_transient(&sides[0]);
                self.test(left, Test::Undefined, sides[0].span);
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
                self.harmless.push(expression.id);
            }
        }
        self.depth -= 1;
    }

    fn kind(&mut self, expression: &'a Expression) -> Type {
        let span = expression.span;
        match &expression.kind {
            ExpressionKind::Integer(_) => self.store.unknown(Kinds::INTEGER),
            ExpressionKind::Boolean(_) => self.store.unknown(Kinds::BOOLEAN),
            ExpressionKind::Void => self.store.unknown(Kinds::VOID),
            ExpressionKind::Missing(value) => self.missing_value(*value, span),
            ExpressionKind::Invalid(operands) => {
                self.arguments(operands);
                self.invalid()
            }
            ExpressionKind::Read(lvalue) => {
                let stored = self.lvalue(lvalue);
                self.read(lvalue, stored, expression.id)
            }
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
            ExpressionKind::Routine(routine, arguments) => {
                self.routine(expression, routine, &[], arguments)
            }
            ExpressionKind::Report(report) => self.report(report, span),
            ExpressionKind::Test(call, _) => self.infer(call),
            ExpressionKind::Not(operand) => {
                self.condition(operand);
                self.store.unknown(Kinds::BOOLEAN)
            }
            ExpressionKind::IsMissing(operand, values) => {
                let found = self.infer_transient(operand);
                let test = if *values == Missing::NULL {
                    Test::Null
                } else {
                    Test::Undefined
                };
                self.test(found, test, operand.span);
                self.store.unknown(Kinds::BOOLEAN)
            }
            ExpressionKind::Optional(operand) => {
                let found = self.infer_transient(operand);
                self.test(found, Test::Undefined, operand.span);
                self.present(found)
            }
            ExpressionKind::Chain(chain) => {
                let found = self.infer(chain);
                // The result may be missing anyway, so a last index may be out of range.
                if let Some(LValue::Element(..)) = chain.lvalue() {
                    self.sites.tests.push((found, Test::Undefined, span));
                }
                self.or_missing(found, Source::Always(Missing::UNDEFINED), span)
            }
            ExpressionKind::Binary(Operator::Comma, sides) => {
                self.effect(&sides[0]);
                self.infer(&sides[1])
            }
            ExpressionKind::Binary(operator, sides) => {
                let left = self.operand(&sides[0], requirement_of(*operator));
                if operator.is_equality() {
                    self.harmless.extend(sides.iter().map(|side| side.id));
                }
                self.binary(*operator, left, sides[0].span, &sides[1])
            }
            ExpressionKind::Conditional(parts) => {
                self.condition(&parts[0]);
                let first = self.infer(&parts[1]);
                let result = self.copy(first);
                self.check(&parts[2], result, "the other branch");
                result
            }
            ExpressionKind::Assign(pattern, value) => {
                let found = self.infer(value);
                self.pattern(pattern, found, value.span);
                found
            }
            ExpressionKind::Update(update) => self.update(update, span),
        }
    }

    /// The type of an expression that has been refused.
    fn invalid(&mut self) -> Type {
        let found = self.any();
        self.sites.invalid.push(found);
        found
    }

    pub(super) fn missing_value(&mut self, value: Missing, span: Span) -> Type {
        let kinds = if value == Missing::NULL {
            Kinds::DEFINED
        } else {
            Kinds::ANY
        };
        let any = self.store.unknown(kinds);
        self.or_missing(any, Source::Always(value), span)
    }

    /// What the node `id` reads from a place that holds values of the type `stored`.
    fn read(&mut self, lvalue: &LValue, stored: Type, id: NodeId) -> Type {
        match lvalue {
            LValue::Element(_, span) => self.optional_result(stored, Source::Element, id, *span),
            _ => stored,
        }
    }

    /// The result of a node that may have none.
    pub(super) fn optional_result(
        &mut self,
        of: Type,
        source: Source,
        id: NodeId,
        span: Span,
    ) -> Type {
        let result = self.or_missing(of, source, span);
        self.typing.sources.insert(id, result);
        result
    }

    fn update(&mut self, update: &'a Update, span: Span) -> Type {
        let (lvalue, operator) = (&update.lvalue, update.operator);
        let stored = self.lvalue(lvalue);
        let old = self.read(lvalue, stored, update.old);
        self.typing.types.insert(update.old, old);
        self.record_assignment(lvalue, Check::Updated(update.old));
        if !self.require(old, requirement_of(operator), span) {
            self.infer(&update.operand);
            return old;
        }
        let new = self.binary(operator, old, span, &update.operand);
        self.expect(new, stored, &self.name_of(lvalue), span);
        new
    }

    /// The caller has checked the left operand, which is at `span`, against the operator.
    fn binary(
        &mut self,
        operator: Operator,
        left: Type,
        span: Span,
        right: &'a Expression,
    ) -> Type {
        use Operator::*;
        if operator.short_circuits() {
            match operator {
                Coalesce => self.test(left, Test::Undefined, span),
                _ => self.test_truth(left, span),
            }
            let result = if operator == And {
                self.copy(left)
            } else {
                self.present(left)
            };
            self.check(
                right,
                result,
                "the other operand, which may be the result too,",
            );
            return result;
        }
        let found = self.operand(right, requirement_of(operator));
        if matches!(operator, StrictlyEqual | StrictlyUnequal) {
            let left = self.present(left);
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
            let copies = Vec::from_iter(found.into_iter().map(|item| self.copy(item)));
            return self.store.tuple(copies);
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
                match object.kind {
                    ExpressionKind::Invalid(_) => self.invalid(),
                    _ => self.field(found, name, object.span),
                }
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
        Operator::Coalesce => Requirement::Value,
        _ if operator.is_equality() => Requirement::Comparable,
        _ => Requirement::Number,
    }
}
