//! The parts of values: elements, items, fields and coordinates.

use super::Inference;
use super::checks::Check;
use super::kinds::Kinds;
use super::store::{Part, Type};
use super::wording::Requirement;
use crate::frontend::did_you_mean;
use crate::javascript::routines;
use crate::javascript::syntax::Name;
use crate::javascript::tree::{Expression, ExpressionKind, LispRole};
use crate::source::Span;

impl Inference<'_> {
    /// One element of the array at `span`, or all of them.
    pub(super) fn element(&mut self, array: Type, part: Part, span: Span) -> Type {
        let is_array = self.require(array, Requirement::Array, span);
        let array = if is_array { array } else { self.any() };
        self.item(array, part, span)
    }

    /// The same, of anything that has been checked to be iterable.
    fn item(&mut self, array: Type, part: Part, span: Span) -> Type {
        let known = &self.store.node(array).parts;
        if let Some(&element) = known.get(&Part::Item).or(known.get(&part)) {
            return element;
        }
        let element = self.any();
        let wanted = self.store.with_parts(Kinds::ITERABLE, [(part, element)]);
        if self.store.unify(array, wanted).is_err() {
            let array = self.store.describe(array);
            let message = format!("the elements of this {array} differ in type");
            let hint =
                "such an array can only be destructured, or indexed by a literal: use an object";
            self.refuse(span, message, hint);
        }
        element
    }

    /// What an iteration gives.
    pub(super) fn item_of_iterable(&mut self, iterable: &Expression, found: Type) -> Type {
        if let ExpressionKind::Call(callee, _) = &iterable.kind
            && matches!(callee.kind, ExpressionKind::Lisp(value) if value.role == LispRole::Position)
        {
            let hint = "take it apart with `const { x, y } = position`";
            self.refuse(iterable.span, "a position is not a list", hint);
        }
        if !self.require(found, Requirement::Iterable, iterable.span) {
            return self.any();
        }
        self.checks.push((Check::Iterated, found, iterable.span));
        match self.store.kinds(found) {
            Kinds::LISP => self.store.unknown(Kinds::FOREIGN),
            _ => self.item(found, Part::Item, iterable.span),
        }
    }

    /// The values of a map, or the keys of a set.
    pub(super) fn value_of_collection(&mut self, collection: Type) -> Type {
        let value = self.any();
        let wanted = self
            .store
            .with_parts(Kinds::COLLECTIONS, [(Part::Value, value)]);
        let _ = self.store.unify(collection, wanted);
        value
    }

    /// Notes what the field's name or the pattern at `span` is applied to.
    pub(super) fn note_owner(&mut self, owner: Type, span: Span) {
        let first = *self.typing.owners.entry(span).or_insert(owner);
        self.store.join_families(first, owner);
    }

    /// A field of the object at `span`, or a coordinate of a position.
    pub(super) fn own_field(&mut self, object: Type, name: &Name, span: Span) -> Type {
        self.note_owner(object, name.span);
        let (part, text) = (Part::Field(name.text.clone()), &name.text);
        let is_coordinate = matches!(&**text, "x" | "y") && !self.tree.lisp_exports.is_empty();
        if is_coordinate {
            self.checks.push((Check::Coordinate, object, name.span));
        }
        if let Some(&field) = self.store.node(object).parts.get(&part) {
            return field;
        }
        let (field, kinds) = (self.any(), self.store.kinds(object));
        let is_field = is_coordinate || self.tree.fields.contains_key(text);
        let wanted = self
            .store
            .with_parts(Kinds::OBJECT | Kinds::LISP, [(part, field)]);
        let may_be_position = is_coordinate && kinds.contains(Kinds::LISP);
        if self.tree.skipped_names.contains(text) {
            self.sites.invalid.push(field);
        } else if Kinds::CONTAINERS.contains(kinds)
            || kinds.intersects(Kinds::CONTAINERS) && !is_field
        {
            self.refuse_member(name, kinds);
        } else if (may_be_position || self.require(object, Requirement::Object, span))
            && self.store.unify(object, wanted).is_err()
        {
            let hint = did_you_mean(text, self.store.fields(object).map(|(name, _)| &**name))
                .unwrap_or_else(|| {
                    "an object's fields are fixed: give it this one in its literal or its class"
                        .to_owned()
                });
            let message = format!("{} has no field `{text}`", self.store.describe(object));
            self.refuse(name.span, message, hint);
        }
        field
    }

    /// Refuses a name that these kinds lack, and that either no object has or is not asked of one.
    fn refuse_member(&mut self, Name { text, span }: &Name, kinds: Kinds) {
        let owners = [
            (Kinds::TYPED_ARRAYS, "typed arrays"),
            (Kinds::ARRAYS, "arrays"),
            (Kinds::MAP, "maps"),
            (Kinds::SET, "sets"),
            (Kinds::COLLECTIONS, "maps and sets"),
        ];
        let owner = owners.iter().find(|(group, _)| group.contains(kinds));
        let members = || routines::members(kinds & (self.tree.constructed | Kinds::ARRAY));
        let fields = self.tree.fields.keys().filter(|_| owner.is_none());
        let suggestion = did_you_mean(text, members().chain(fields.map(|name| &**name)));
        let hint = match (&**text, &suggestion) {
            ("join" | "toString" | "split" | "charAt" | "charCodeAt", _) => {
                "strings cannot be used: the machine has no text"
            }
            ("size", _) if Kinds::ARRAYS.contains(kinds) => "write `length`",
            ("length", _) => "write `size`",
            _ if members().any(|member| *member == **text) => {
                "a built-in method can only be called"
            }
            (_, Some(hint)) => hint,
            _ if owner.is_some() => "docs/javascript.md lists their methods",
            _ => {
                "an object's fields are fixed by its literal or its class, and Lisp values have none"
            }
        };
        let message = match owner {
            Some((_, owner)) => format!("{owner} have no `{text}` here"),
            None => format!("no object has a field `{text}`"),
        };
        self.refuse(*span, message, hint);
    }
}
