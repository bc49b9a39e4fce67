//! Refuses what would need a check at run time: taking a method that uses `this` from its object,
//! spreading an object whose fields Node would not all copy, and assigning to a method of a class or
//! to a field of a frozen object.
//!
//! A method's `this` is compiled as the literal that the method is written in, so it must never be
//! called on another object. Each use of a field is recorded in the object's type, where unification
//! brings together the uses that may be of one object.

use std::rc::Rc;

use super::Inference;
use super::checks::Check;
use super::family::Traits;
use super::store::{FieldUse, Node, SpreadObstacle, Type, TypeId};
use crate::diagnostic::Diagnostic;
use crate::javascript::errors::refusal;
use crate::javascript::syntax::{Name, Operator};
use crate::javascript::tree::{Expression, ExpressionKind, LValue, Object, Property};
use crate::source::Span;

impl<'a> Inference<'a> {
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
        if literal.class.is_some() {
            self.store.node_mut(object).obstacle = Some(SpreadObstacle::Instance);
        }
        for method in literal.class.iter().flat_map(|class| &class.methods) {
            self.store.record(object, &method.name, FieldUse::OfClass);
            if !method.is_getter {
                self.store.record(object, &method.name, FieldUse::Method);
            }
        }
        for text in self
            .tree
            .optional_fields
            .iter()
            .filter(|_| literal.is_frozen)
            .cloned()
        {
            let span = self.tree.fields[&text];
            self.store
                .record(object, &Name { text, span }, FieldUse::Frozen);
        }
    }

    /// Records that an expression's value is kept, in case it is the value of a field.
    pub(super) fn record_read(&mut self, expression: &Expression) {
        let lvalue = match &expression.kind {
            ExpressionKind::Read(lvalue) => lvalue,
            ExpressionKind::Update(update)
                if matches!(update.operator, Operator::Or | Operator::Coalesce) =>
            {
                &update.lvalue
            }
            _ => return,
        };
        self.record_use(lvalue, FieldUse::Read);
    }

    /// Records an assignment. If it is to an element, its array is to get the check `storing`.
    pub(super) fn record_assignment(&mut self, target: &'a LValue, storing: Check<'a>) {
        self.record_use(target, FieldUse::Assigned);
        let (owner, check, span) = match target {
            LValue::Element(parts, span) => (&parts[0], storing, *span),
            LValue::Field(owner, name) => (&**owner, Check::Assigned(name), name.span),
            LValue::Variable(..) => return,
        };
        if let Some(&owner) = self.typing.types.get(&owner.id) {
            if matches!(check, Check::Assigned(name) if *name.text == *"length") {
                self.store.mark(owner, Traits::RESIZED);
            }
            self.checks.push((check, owner, span));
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
        for (index, node) in self.store.nodes.iter().enumerate() {
            if self.store.root_of(TypeId::new(index)).index() == index {
                let uses = node
                    .field_uses
                    .iter()
                    .filter(|((name, _), _)| !self.tree.skipped_names.contains(name));
                let errors = uses
                    .filter_map(|((name, field_use), &span)| misuse(node, name, *field_use, span));
                errors
                    .chain(misspread(node))
                    .for_each(|error| _ = self.problems.add(error));
            }
        }
    }
}

/// The error for a use of a field, if another use rules it out.
fn misuse(object: &Node, name: &Rc<str>, field_use: FieldUse, span: Span) -> Option<Diagnostic> {
    let place_of = |other| object.field_uses.get(&(name.clone(), other)).copied();
    Some(match field_use {
        FieldUse::Read => {
            let method = place_of(FieldUse::Method)?;
            let message =
                format!("the method `{name}` uses `this`, so it cannot be taken from its object");
            let hint = format!("call it in an arrow function: `() => object.{name}()`");
            refusal(span, message, hint).with_related(method, "the method")
        }
        FieldUse::Method if object.obstacle.is_none() => {
            let message =
                format!("the method `{name}` uses `this`, so this object cannot be spread");
            refusal(
                object.spread?,
                message,
                "write a function that makes a new object",
            )
            .with_related(span, "the method")
        }
        FieldUse::OfClass => {
            let message = format!("`{name}` is a method or a getter, and cannot be assigned");
            let hint = "keep what changes in a field of another name";
            refusal(place_of(FieldUse::Assigned)?, message, hint)
                .with_related(span, "declared here")
        }
        FieldUse::Frozen => {
            let message = format!("the field `{name}` is frozen, and cannot be assigned");
            refusal(
                place_of(FieldUse::Assigned)?,
                message,
                "leave out `Object.freeze`",
            )
            .with_related(span, "frozen here")
        }
        FieldUse::Method | FieldUse::Assigned => return None,
    })
}

fn misspread(object: &Node) -> Option<Diagnostic> {
    let (what, hint) = match object.obstacle? {
        SpreadObstacle::Instance => (
            "an instance of a class",
            "give the class a method that makes a copy",
        ),
        SpreadObstacle::AbsentField => (
            "an object that may lack a field",
            "take it apart with defaults: `const { depth = 3 } = options`",
        ),
    };
    Some(refusal(
        object.spread?,
        format!("{what} cannot be spread"),
        hint,
    ))
}
