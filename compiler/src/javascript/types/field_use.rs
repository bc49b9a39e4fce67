//! Refuses two things that would need a check at run time: taking a method that uses `this` from its
//! object, and assigning to a field of a frozen object.
//!
//! A method's `this` is compiled as the literal that the method is written in, so it must never be
//! called on another object. Each use of a field is recorded in the object's type, where unification
//! brings together the uses that may be of one object.

use super::Inference;
use super::family::Traits;
use super::store::{FieldUse, Type};
use crate::javascript::errors::refusal;
use crate::javascript::syntax::Operator;
use crate::javascript::tree::{Expression, ExpressionKind, LValue, Object, Property};

impl Inference<'_> {
    pub(super) fn record_literal(&mut self, object: Type, literal: &Object) {
        for property in &literal.properties {
            let Property::Field(name, value) = property else {
                continue;
            };
            if matches!(value.kind, ExpressionKind::Lambda(lambda) if self.tree.lambdas[lambda].uses_this)
            {
                self.store.record(object, name, FieldUse::Method);
            }
            if literal.is_frozen {
                self.store.record(object, name, FieldUse::Frozen);
            }
        }
    }

    /// Records that an expression's value is kept, in case it is the value of a field.
    pub(super) fn record_read(&mut self, expression: &Expression) {
        let lvalue = match &expression.kind {
            ExpressionKind::Read(lvalue) => lvalue,
            ExpressionKind::Update(update) if update.operator == Operator::Or => &update.lvalue,
            _ => return,
        };
        self.record_use(lvalue, FieldUse::Read);
    }

    /// Records an assignment, which gives the array these traits if it is to an element.
    pub(super) fn record_assignment(&mut self, target: &LValue, traits: Traits) {
        self.record_use(target, FieldUse::Assigned);
        let (owner, traits) = match target {
            LValue::Element(parts, _) => (&parts[0], traits),
            LValue::Field(owner, name) if &*name.text == "length" => (&**owner, Traits::RESIZED),
            _ => return,
        };
        if let Some(&owner) = self.typing.types.get(&owner.id) {
            self.store.mark(owner, traits);
        }
    }

    /// The target's object must have been inferred.
    fn record_use(&mut self, target: &LValue, field_use: FieldUse) {
        if let LValue::Field(object, name) = target
            && let Some(&object) = self.typing.types.get(&object.id)
        {
            self.store.record(object, name, field_use);
        }
    }

    pub(super) fn check_field_uses(&mut self) {
        for uses in self.store.field_uses() {
            for ((text, field_use), &span) in uses {
                let (cause, label) = match field_use {
                    FieldUse::Read | FieldUse::Spread => (FieldUse::Method, "the method"),
                    FieldUse::Assigned => (FieldUse::Frozen, "frozen here"),
                    FieldUse::Method | FieldUse::Frozen => continue,
                };
                if let Some(&cause) = uses.get(&(text.clone(), cause)) {
                    let (message, hint) = wording(text, *field_use);
                    self.problems
                        .add(refusal(span, message, hint).with_related(cause, label));
                }
            }
        }
    }
}

/// The message and the hint for a use that is refused.
fn wording(name: &str, field_use: FieldUse) -> (String, String) {
    match field_use {
        FieldUse::Read => (
            format!("the method `{name}` uses `this`, so it cannot be taken from its object"),
            format!("call it in an arrow function: `() => object.{name}()`"),
        ),
        FieldUse::Spread => (
            format!("the method `{name}` uses `this`, so this object cannot be spread"),
            "write a function that makes a new object".to_owned(),
        ),
        _ => (
            format!("the field `{name}` is frozen, and cannot be assigned"),
            "leave out `Object.freeze`".to_owned(),
        ),
    }
}
