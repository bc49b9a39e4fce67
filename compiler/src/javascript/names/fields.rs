//! Object literals, and the rules about fields that go by their names alone.

use super::{Resolver, Result};
use crate::javascript::syntax::{self, Keyword, Name};
use crate::javascript::tree::{Kind, Property};
use crate::source::Span;

#[derive(Default)]
pub(super) struct FieldUses {
    /// The fields that are read other than to be called.
    pub taken: Vec<Name>,
    /// Those of objects that are given to `Object.freeze`.
    pub frozen: Vec<Name>,
    /// How often `this` has been seen.
    pub this_count: usize,
}

impl Resolver<'_, '_> {
    pub(super) fn object(&mut self, properties: &[syntax::Property], span: Span) -> Result<Kind> {
        self.limit_parts(properties.len(), "fields", span)?;
        let this = self.new_variable(
            &Name {
                text: "this".into(),
                span,
            },
            Keyword::Function,
        );
        let property = |property: &syntax::Property| match property {
            syntax::Property::Spread(source) => Property::Spread(self.expression(*source)),
            syntax::Property::Field(name, value) => {
                if let syntax::Expression::Assign(None, target, _) = self.file.expressions[*value].0
                    && self.file.span(target) == name.span
                {
                    self.refuse(
                        self.file.span(*value),
                        "a field gets its value with `:`",
                        "write `{ name: value }`",
                    );
                } else if &*name.text == "__proto__" {
                    self.unsupported(name.span, "prototypes", "give each object all its fields");
                }
                let is_method = match self.file.bare(*value) {
                    syntax::Expression::Function(_, function) => !function.is_arrow,
                    _ => false,
                };
                let this_count = self.field_uses.this_count;
                let value = self.value_of(Some(name), *value, Some(this));
                if is_method && self.field_uses.this_count > this_count {
                    self.tree.bound_fields.insert(name.text.clone());
                }
                self.tree.fields.insert(name.text.clone());
                Property::Field(name.clone(), value)
            }
        };
        let properties = properties.iter().map(property).collect();
        Ok(Kind::Object(
            properties,
            Some(this).filter(|&this| self.tree.variables[this].is_captured),
        ))
    }

    /// A method's `this` is the object that it is written in, so it must be called on no other.
    pub(super) fn check_field_uses(&mut self) {
        let FieldUses { taken, frozen, .. } = std::mem::take(&mut self.field_uses);
        for Name { text, span } in taken {
            if self.tree.bound_fields.contains(&text) {
                let message = format!(
                    "a method called `{text}` uses `this`, so it cannot be taken from its object"
                );
                self.refuse(
                    span,
                    message,
                    format!("call it in an arrow function: `() => object.{text}()`"),
                );
            }
        }
        for Name { text, span } in frozen {
            if self.tree.assigned_fields.contains(&text) {
                let message =
                    format!("this field is frozen, but a field called `{text}` is assigned");
                self.refuse(
                    span,
                    message,
                    "leave out `Object.freeze`, or rename the field",
                );
            }
        }
    }
}
