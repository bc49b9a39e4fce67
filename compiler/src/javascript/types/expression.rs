//! Expressions. Where only the truth or the effect of `&&`, `||` or `?:` matters, their operands
//! may differ in type.

use super::Inference;
use super::results::Purpose;
use super::store::{Classes, FieldUse, Part, Type};
use super::wording::Need;
use crate::javascript::syntax::Operator;
use crate::javascript::tree::{Expression, Kind, Place};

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

    pub(super) fn check(&mut self, expression: &'a Expression, wanted: Type, place: &str) {
        let found = self.infer(expression);
        self.expect(found, wanted, place, expression.span);
    }

    /// After a mistake the type is unknown, so that nothing follows from it.
    pub(super) fn operand(&mut self, expression: &'a Expression, need: Need) -> Type {
        let found = self.infer(expression);
        if self.require(found, need, expression.span) {
            found
        } else {
            self.any()
        }
    }

    pub(super) fn condition(&mut self, expression: &'a Expression) {
        self.depth += 1;
        match &expression.kind {
            Kind::Binary(Operator::And | Operator::Or, sides) => {
                sides.iter().for_each(|side| self.condition(side))
            }
            Kind::Conditional(parts) => parts.iter().for_each(|part| self.condition(part)),
            &Kind::Read(Place::Variable(variable, span))
                if self.tree.variables[variable].starts_empty && !self.tree.has_null =>
            {
                // Taking it for a number now would put the blame on wherever it gets an object.
                let found = self.infer(expression);
                if self.store.narrow(found, Classes::TESTABLE) {
                    self.empty_tests.push((variable, span));
                } else {
                    self.require(found, Need::Condition, span);
                }
            }
            _ => {
                let found = self.infer_transient(expression);
                self.require(found, Need::Condition, expression.span);
            }
        }
        self.depth -= 1;
    }

    pub(super) fn check_empty_tests(&mut self) {
        for (variable, span) in std::mem::take(&mut self.empty_tests) {
            if !self
                .store
                .classes(self.variables[&variable])
                .meets(Classes::SCALAR)
            {
                let name = &self.tree.variables[variable].name.text;
                let message = format!("`{name}` cannot be tested for `undefined`");
                self.refuse(span, message, format!("declare it as `let {name} = null`"));
            }
        }
    }

    pub(super) fn effect(&mut self, expression: &'a Expression) {
        self.depth += 1;
        match &expression.kind {
            Kind::Binary(Operator::And | Operator::Or, sides) => {
                self.condition(&sides[0]);
                self.effect(&sides[1]);
            }
            Kind::Binary(Operator::Comma, sides) => sides.iter().for_each(|side| self.effect(side)),
            Kind::Conditional(parts) => {
                self.condition(&parts[0]);
                parts[1..].iter().for_each(|part| self.effect(part));
            }
            _ => {
                self.infer_transient(expression);
                self.discount(expression);
            }
        }
        self.depth -= 1;
    }

    fn kind(&mut self, expression: &'a Expression) -> Type {
        let span = expression.span;
        match &expression.kind {
            Kind::Integer(_) => self.store.unknown(Classes::INTEGER),
            Kind::Boolean(_) => self.store.unknown(Classes::BOOLEAN),
            Kind::Nothing => self.store.unknown(Classes::NOTHING),
            Kind::Null => {
                let null = self.store.unknown(Classes::REFERENCE);
                self.nulls.push(null);
                null
            }
            Kind::Read(place) => self.place(place),
            Kind::Lisp(value) => self.lisp_value(*value),
            Kind::Array(items) => self.array(items),
            Kind::Spread(_) => {
                self.refuse_spread(span);
                self.any()
            }
            Kind::Object(object) => self.object(expression, object),
            Kind::Lambda(lambda) => self.function_expression(*lambda, &[], Purpose::Value),
            Kind::Call(callee, arguments) => self.call(expression, callee, arguments),
            Kind::Routine(routine, arguments) => self.routine(routine, &[], arguments),
            Kind::Not(operand) => {
                self.condition(operand);
                self.store.unknown(Classes::BOOLEAN)
            }
            Kind::IsNull(operand) => {
                let found = self.infer_transient(operand);
                self.require(found, Need::Nullable, operand.span);
                self.store.unknown(Classes::BOOLEAN)
            }
            Kind::Binary(Operator::Comma, sides) => {
                self.effect(&sides[0]);
                self.infer(&sides[1])
            }
            Kind::Binary(operator, sides) => {
                let left = self.operand(&sides[0], need_of(*operator));
                self.binary(*operator, left, &sides[1])
            }
            Kind::Conditional(parts) => {
                self.condition(&parts[0]);
                let result = self.infer(&parts[1]);
                self.check(&parts[2], result, "the other branch");
                result
            }
            Kind::Assign(pattern, value) => {
                let found = self.infer(value);
                self.pattern(pattern, found, value.span);
                found
            }
            Kind::Update {
                place,
                operator,
                operand,
                ..
            } => {
                let old = self.place(place);
                self.record_use(place, FieldUse::Assigned);
                if self.require(old, need_of(*operator), span) {
                    let new = self.binary(*operator, old, operand);
                    self.expect(new, old, &self.name_of(place), span);
                }
                old
            }
        }
    }

    /// The left operand has been found to suit the operator.
    fn binary(&mut self, operator: Operator, left: Type, right: &'a Expression) -> Type {
        use Operator::*;
        if matches!(operator, And | Or) {
            self.check(
                right,
                left,
                "the other operand, which may be the result too,",
            );
            return left;
        }
        let found = self.operand(right, need_of(operator));
        if matches!(operator, StrictlyEqual | StrictlyUnequal) {
            self.expect(found, left, "what it is compared with", right.span);
        }
        self.store.unknown(if operator.is_comparison() {
            Classes::BOOLEAN
        } else {
            Classes::INTEGER
        })
    }

    fn array(&mut self, items: &'a [Expression]) -> Type {
        if (1..=LONGEST_TUPLE).contains(&items.len()) && !items.iter().any(Expression::is_spread) {
            let found: Vec<_> = items.iter().map(|item| self.infer(item)).collect();
            return self.store.with_parts(
                Classes::ARRAY,
                (0..).map(Part::Position).zip(found),
                false,
            );
        }
        let wanted = self.any();
        for item in items {
            let item = self.argument(item);
            self.expect(
                item.found,
                wanted,
                "each earlier element",
                item.expression.span,
            );
        }
        self.store.array(wanted)
    }

    pub(super) fn place(&mut self, place: &'a Place) -> Type {
        match place {
            Place::Variable(variable, span) => match self.tree.variables[*variable].lambda {
                Some(lambda) => self.generic(lambda, *span),
                None => self.variables[variable],
            },
            Place::Field(object, name) => {
                let found = self.infer(object);
                self.field(found, name, object.span)
            }
            Place::Element(parts, _) => {
                let [array, index] = &**parts;
                let found = self.operand(array, Need::Array);
                self.operand(index, Need::Index);
                let part = match index.kind {
                    Kind::Integer(position) if (position as usize) < LONGEST_TUPLE => {
                        Part::Position(position as usize)
                    }
                    _ => Part::Item,
                };
                self.element(found, part, array.span)
            }
        }
    }

    pub(super) fn name_of(&self, place: &Place) -> String {
        match place {
            Place::Variable(variable, _) => {
                format!("`{}`", self.tree.variables[*variable].name.text)
            }
            Place::Field(_, name) => format!("the field `{}`", name.text),
            Place::Element(..) => "the element".to_owned(),
        }
    }
}

fn need_of(operator: Operator) -> Need {
    use Operator::*;
    match operator {
        And | Or => Need::Condition,
        Equal | Unequal | StrictlyEqual | StrictlyUnequal => Need::Comparable,
        _ => Need::Number,
    }
}
