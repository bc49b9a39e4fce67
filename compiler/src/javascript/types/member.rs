//! The parts of arrays and objects.
//!
//! `stack.push(x)` may call an array's method or an object's field. If the program has such a field and
//! the receiver's type is still unknown, the constraint is deferred. So is spreading an object of
//! unknown type. The types in a deferred constraint are not generic, so that any use can decide them.
//! If that leads to errors, inference runs again, knowing which receivers were arrays.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Inference;
use super::call::Argument;
use super::family::Traits;
use super::store::{FieldUse, Kinds, Part, Type};
use super::wording::Requirement;
use crate::diagnostic::Diagnostic;
use crate::frontend::did_you_mean;
use crate::javascript::routines::{self, METHODS};
use crate::javascript::syntax::Name;
use crate::javascript::tree::{Expression, Object, Property};
use crate::source::Span;

/// For each member access that could be of either, whether the receiver is an array or an object.
#[derive(Default)]
pub(super) struct Receivers {
    found: FxHashMap<Span, Kinds>,
    /// What an earlier attempt has found.
    known: FxHashMap<Span, Kinds>,
    pub were_ambiguous: bool,
}

impl Receivers {
    pub(super) fn known(self) -> Self {
        Self {
            known: self.found,
            ..Self::default()
        }
    }
}

pub(super) struct Deferred<'a> {
    constraint: Constraint<'a>,
    result: Type,
}

enum Constraint<'a> {
    Length(Type, &'a Name),
    /// The receiver in `for (... of receiver.entries())`. The result is the type of each entry.
    Entry(Argument<'a>, &'a Name),
    /// The receiver is the first argument.
    Method(&'a Expression, &'a Name, Vec<Argument<'a>>),
    Literal(&'a Expression, Vec<(&'a Property, Type)>),
}

impl Constraint<'_> {
    fn types(&self) -> Vec<Type> {
        match self {
            Self::Length(receiver, _) => vec![*receiver],
            Self::Entry(receiver, _) => vec![receiver.found],
            Self::Method(.., arguments) => {
                arguments.iter().map(|argument| argument.found).collect()
            }
            Self::Literal(_, properties) => properties.iter().map(|&(_, found)| found).collect(),
        }
    }
}

impl<'a> Inference<'a> {
    /// One element of the array at `span`, or all of them.
    pub(super) fn element(&mut self, array: Type, part: Part, span: Span) -> Type {
        let known = &self.store.node(array).parts;
        if let Some(&element) = known.get(&Part::Item).or(known.get(&part)) {
            return element;
        }
        let element = self.any();
        let wanted = self.store.with_parts(Kinds::ARRAY, [(part, element)]);
        if self.require(array, Requirement::Array, span) && self.store.unify(array, wanted).is_err()
        {
            let array = self.store.describe(array);
            let message = format!("the elements of this {array} differ in type");
            let hint =
                "such an array can only be destructured, or indexed by a literal: use an object";
            self.refuse(span, message, hint);
        }
        element
    }

    /// A field of the object at `span`, or the length of an array.
    pub(super) fn field(&mut self, object: Type, name: &'a Name, span: Span) -> Type {
        self.note_owner(object, name.span);
        match &*name.text {
            "length" => {
                self.apply_known_receiver(object, name);
                self.constrain(Constraint::Length(object, name))
            }
            _ => self.own_field(object, name, span),
        }
    }

    /// Notes what the field's name or the pattern at `span` is applied to.
    pub(super) fn note_owner(&mut self, owner: Type, span: Span) {
        let first = *self.typing.owners.entry(span).or_insert(owner);
        self.store.join_families(first, owner);
    }

    fn own_field(&mut self, object: Type, name: &Name, span: Span) -> Type {
        self.note_owner(object, name.span);
        let part = Part::Field(name.text.clone());
        if let Some(&field) = self.store.node(object).parts.get(&part) {
            return field;
        }
        let (field, text) = (self.any(), &name.text);
        let wanted = self.store.with_parts(Kinds::OBJECT, [(part, field)]);
        let kinds = self.store.kinds(object);
        let is_field = self.tree.fields.contains_key(text);
        if kinds == Kinds::ARRAY || kinds.intersects(Kinds::ARRAY) && !is_field {
            self.refuse_member(name, kinds == Kinds::ARRAY);
        } else if self.require(object, Requirement::Object, span)
            && self.store.unify(object, wanted).is_err()
        {
            let hint = did_you_mean(text, self.store.fields(object).map(|(name, _)| &**name))
                .unwrap_or_else(|| {
                    "an object's fields are fixed: give it this one in its literal".to_owned()
                });
            let message = format!("{} has no field `{text}`", self.store.describe(object));
            self.refuse(name.span, message, hint);
        }
        field
    }

    /// Refuses a name that arrays lack, and that either no object has or is asked of an array.
    fn refuse_member(&mut self, Name { text, span }: &Name, is_array: bool) {
        let members = METHODS.iter().map(|method| method.name).chain(["length"]);
        let fields = self.tree.fields.keys().filter(|_| !is_array);
        let suggestion = did_you_mean(text, members.chain(fields.map(|name| &**name)));
        let hint = match (&**text, &suggestion) {
            ("join" | "toString" | "split" | "charAt" | "charCodeAt", _) => {
                "strings cannot be used: the machine has no text"
            }
            ("entries", _) => "it can only stand in `for (const [index, item] of array.entries())`",
            _ if routines::is_method(text) => "an array's method can only be called",
            (_, Some(hint)) => hint,
            _ if is_array => "docs/javascript.md lists the methods of arrays",
            _ => "an object's fields are fixed by its literal, and Lisp values have none",
        };
        let message = if is_array {
            format!("arrays have no `{text}` here")
        } else {
            format!("no object has a field `{text}`")
        };
        self.refuse(*span, message, hint);
    }

    /// A call by the name of an array's method.
    pub(super) fn method(
        &mut self,
        call: &'a Expression,
        receiver: &'a Expression,
        name: &'a Name,
        arguments: &'a [Expression],
    ) -> Type {
        let receiver = self.argument(receiver);
        self.apply_known_receiver(receiver.found, name);
        if self.is_receiver_known(receiver.found, name) && !self.is_object(receiver.found, name) {
            return self.array_method(call, name, &[receiver], arguments);
        }
        let all = [vec![receiver], self.arguments(arguments)].concat();
        self.constrain(Constraint::Method(call, name, all))
    }

    /// An entry in `for (... of receiver.entries())`.
    pub(super) fn entry(&mut self, receiver: Argument<'a>, name: &'a Name) -> Type {
        self.apply_known_receiver(receiver.found, name);
        self.constrain(Constraint::Entry(receiver, name))
    }

    fn apply_known_receiver(&mut self, receiver: Type, name: &Name) {
        if let Some(&kind) = self.receivers.known.get(&name.span)
            && !self.is_receiver_known(receiver, name)
        {
            self.store.narrow(receiver, kind);
        }
    }

    fn is_receiver_known(&self, receiver: Type, name: &Name) -> bool {
        !self.tree.fields.contains_key(&name.text)
            || !(self.store.kinds(receiver)).contains(Kinds::ARRAY | Kinds::OBJECT)
    }

    /// Decides what a receiver is. One that could still be either is an array.
    fn is_object(&mut self, receiver: Type, name: &Name) -> bool {
        let kind = match self.store.kinds(receiver) {
            Kinds::OBJECT => Kinds::OBJECT,
            _ => Kinds::ARRAY,
        };
        self.receivers.found.insert(name.span, kind);
        kind == Kinds::OBJECT
    }

    /// Adds the cause to an error, if a parameter is not generic because it is spread.
    pub(super) fn with_spread_of(&self, parameter: Type, error: Diagnostic) -> Diagnostic {
        let is_its_spread = |&&(property, found): &&(&Property, Type)| {
            matches!(property, Property::Spread(_)) && self.store.is_same(found, parameter)
        };
        for deferred in &self.deferred {
            if let Constraint::Literal(_, properties) = &deferred.constraint
                && let Some((Property::Spread(source), _)) = properties.iter().find(is_its_spread)
            {
                let hint = "`...` copies a fixed set of fields, so its function is not generic: write one for each kind of object";
                return error
                    .with_related(source.span, "it is spread here")
                    .with_hint(hint);
            }
        }
        error
    }

    pub(super) fn object(&mut self, literal: &'a Expression, written: &'a Object) -> Type {
        let this = written.this;
        self.declare(this.as_slice());
        let infer = |property: &'a Property| match property {
            Property::Field(_, value) => (property, self.infer(value)),
            Property::Spread(source) => (property, self.operand(source, Requirement::Object)),
        };
        let properties = written.properties.iter().map(infer).collect();
        let object = self.constrain(Constraint::Literal(literal, properties));
        self.record_literal(object, written);
        if let Some(this) = this {
            let target = "`this`, as its methods use it,";
            self.expect(object, self.variables[&this], target, literal.span);
        }
        object
    }

    fn constrain(&mut self, constraint: Constraint<'a>) -> Type {
        if self.is_solvable(&constraint) {
            return self.solve(&constraint);
        }
        let result = self.any();
        for involved in constraint.types().into_iter().chain([result]) {
            self.store.lower_level(involved, 0);
        }
        self.receivers.were_ambiguous = true;
        self.deferred.push(Deferred { constraint, result });
        result
    }

    fn is_solvable(&self, constraint: &Constraint) -> bool {
        match constraint {
            Constraint::Length(receiver, name) => self.is_receiver_known(*receiver, name),
            Constraint::Entry(receiver, name) => self.is_receiver_known(receiver.found, name),
            Constraint::Method(_, name, arguments) => {
                self.is_receiver_known(arguments[0].found, name)
            }
            Constraint::Literal(_, properties) => (properties.iter()).all(|&(property, found)| {
                matches!(property, Property::Field(..)) || self.store.node(found).is_closed
            }),
        }
    }

    fn solve(&mut self, constraint: &Constraint<'a>) -> Type {
        match constraint {
            Constraint::Length(object, name) if self.is_object(*object, name) => {
                self.own_field(*object, name, name.span)
            }
            Constraint::Length(array, name) => {
                self.require(*array, Requirement::Array, name.span);
                self.typing.lengths.insert(name.span);
                self.store.unknown(Kinds::INTEGER)
            }
            Constraint::Entry(receiver, name) if self.is_object(receiver.found, name) => {
                let function = self.own_field(receiver.found, name, name.span);
                let entries = self.apply(function, &[], &name.text, name.span);
                self.element(entries, Part::Item, name.span)
            }
            Constraint::Entry(receiver, name) => {
                self.typing.entries.insert(name.span);
                let item = self.item_of_iterable(receiver.expression, receiver.found);
                let index = self.store.unknown(Kinds::INTEGER);
                let entry = self.store.tuple([index, item]);
                self.store.mark(entry, Traits::RESIZED)
            }
            Constraint::Method(call, name, arguments)
                if self.is_object(arguments[0].found, name) =>
            {
                let function = self.own_field(arguments[0].found, name, name.span);
                self.apply(function, &arguments[1..], &name.text, call.span)
            }
            Constraint::Method(call, name, arguments) => {
                self.array_method(call, name, arguments, &[])
            }
            Constraint::Literal(literal, properties) => self.literal(literal, properties),
        }
    }

    fn literal(&mut self, literal: &Expression, properties: &[(&Property, Type)]) -> Type {
        let mut fields = BTreeMap::new();
        for &(property, found) in properties {
            match property {
                Property::Field(name, _) => _ = fields.insert(name.text.clone(), found),
                Property::Spread(source) => fields.extend(self.spread_fields(source, found)),
            }
        }
        let names = fields.keys().cloned().collect();
        self.typing.fields.insert(literal.id, names);
        let parts = fields
            .into_iter()
            .map(|(name, field)| (Part::Field(name), field));
        let object = self.store.with_parts(Kinds::OBJECT, parts);
        self.store.close(object);
        object
    }

    /// The fields that `...source` copies.
    fn spread_fields(&mut self, source: &Expression, object: Type) -> Vec<(Rc<str>, Type)> {
        let fields = self.store.fields(object);
        let fields: Vec<_> = fields.map(|(name, field)| (name.clone(), field)).collect();
        let names: Vec<_> = fields.iter().map(|(name, _)| name.clone()).collect();
        for text in names.iter().cloned() {
            let span = source.span;
            self.store
                .record(object, &Name { text, span }, FieldUse::Spread);
        }
        // If the type is still open, no literal has it. Closing it keeps the list of fields true.
        self.store.close(object);
        self.typing.fields.insert(source.id, names);
        fields
    }

    /// Solving one constraint may make others solvable. If none is, the first is solved by its default.
    pub(super) fn solve_deferred(&mut self) {
        while !self.deferred.is_empty() && !self.problems.has_given_up() {
            let mut waiting = std::mem::take(&mut self.deferred);
            self.store.work += waiting.len() / 16;
            let is_solvable = |deferred: &Deferred| self.is_solvable(&deferred.constraint);
            if !waiting.iter().any(is_solvable) {
                self.solve_one(&waiting.remove(0));
            }
            for deferred in waiting {
                match self.is_solvable(&deferred.constraint) {
                    true => self.solve_one(&deferred),
                    false => self.deferred.push(deferred),
                }
            }
        }
    }

    fn solve_one(&mut self, Deferred { constraint, result }: &Deferred<'a>) {
        let span = match constraint {
            Constraint::Length(_, name) | Constraint::Entry(_, name) => name.span,
            Constraint::Method(expression, ..) | Constraint::Literal(expression, _) => {
                expression.span
            }
        };
        let found = if self.is_exhausted(span) {
            self.any()
        } else {
            self.solve(constraint)
        };
        self.expect(found, *result, "what is wanted of it", span);
    }
}
