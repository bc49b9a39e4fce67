//! The parts of arrays and objects.
//!
//! `stack.push(x)` may be a call of an array's method or of an object's field. If the program has
//! such a field and the receiver is still unknown, that is left undecided, and so is the spreading of
//! an unknown object. The types involved are then not generic, so that any use can settle them.
//! If that leads to errors, inference starts again with what it has learnt of the receivers.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Inference;
use super::call::Argument;
use super::store::{Classes, FieldUse, Part, Type};
use super::wording::Need;
use crate::diagnostic::{Diagnostic, closest};
use crate::javascript::routines::{self, METHODS};
use crate::javascript::syntax::Name;
use crate::javascript::tree::{Expression, Object, Property};
use crate::source::Span;

/// Whether each use of a name that arrays and objects share is of an array or of an object.
#[derive(Default)]
pub(super) struct Receivers {
    found: FxHashMap<Span, Classes>,
    /// What an earlier attempt has found.
    settled: FxHashMap<Span, Classes>,
    pub were_in_doubt: bool,
}

impl Receivers {
    pub(super) fn settled(self) -> Self {
        Self {
            settled: self.found,
            ..Self::default()
        }
    }
}

pub(super) struct Undecided<'a> {
    question: Question<'a>,
    result: Type,
}

enum Question<'a> {
    Length(Type, &'a Name),
    /// The receiver in `for (... of receiver.entries())`. The answer is the type of each entry.
    Entry(Argument<'a>, &'a Name),
    /// The receiver is the first argument.
    Method(&'a Expression, &'a Name, Vec<Argument<'a>>),
    Literal(&'a Expression, Vec<(&'a Property, Type)>),
}

impl Question<'_> {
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
        let wanted = self
            .store
            .with_parts(Classes::ARRAY, [(part, element)], false);
        if self.require(array, Need::Array, span) && self.store.unify(array, wanted).is_err() {
            let message = format!(
                "the elements of this {} differ in type",
                self.store.describe(array)
            );
            self.refuse(
                span,
                message,
                "such an array can only be destructured, or indexed by a literal: use an object",
            );
        }
        element
    }

    /// A field of the object at `span`, or the length of an array.
    pub(super) fn field(&mut self, object: Type, name: &'a Name, span: Span) -> Type {
        match &*name.text {
            "length" => {
                self.settle(object, name);
                self.ask(Question::Length(object, name))
            }
            _ => self.own_field(object, name, span),
        }
    }

    fn own_field(&mut self, object: Type, name: &Name, span: Span) -> Type {
        let part = Part::Field(name.text.clone());
        if let Some(&field) = self.store.node(object).parts.get(&part) {
            return field;
        }
        let (field, text) = (self.any(), &name.text);
        let wanted = self
            .store
            .with_parts(Classes::OBJECT, [(part, field)], false);
        let classes = self.store.classes(object);
        let is_field = self.tree.fields.contains(text);
        if classes == Classes::ARRAY || classes.meets(Classes::ARRAY) && !is_field {
            self.refuse_member(name, classes == Classes::ARRAY);
        } else if self.require(object, Need::Object, span)
            && self.store.unify(object, wanted).is_err()
        {
            let hint = match closest(text, self.store.fields(object).map(|(name, _)| &**name)) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "an object's fields are fixed: give it this one in its literal".to_owned(),
            };
            self.refuse(
                name.span,
                format!("{} has no field `{text}`", self.store.describe(object)),
                hint,
            );
        }
        field
    }

    /// Refuses a name that arrays lack, and that either no object has or is asked of an array.
    fn refuse_member(&mut self, Name { text, span }: &Name, is_array: bool) {
        let members = METHODS.iter().map(|method| method.name).chain(["length"]);
        let fields = self
            .tree
            .fields
            .iter()
            .map(|name| &**name)
            .filter(|_| !is_array);
        let hint = match (&**text, closest(text, members.chain(fields))) {
            ("join" | "toString" | "split" | "charAt" | "charCodeAt", _) => {
                "strings cannot be used: the machine has no text".to_owned()
            }
            ("entries", _) => {
                "it can only stand in `for (const [index, item] of array.entries())`".to_owned()
            }
            _ if routines::is_method(text) => "an array's method can only be called".to_owned(),
            (_, Some(near)) => format!("did you mean `{near}`?"),
            _ if is_array => "docs/javascript.md lists the methods of arrays".to_owned(),
            _ => {
                "an object's fields are fixed by its literal, and Lisp values have none".to_owned()
            }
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
        self.settle(receiver.found, name);
        if self.is_clear(receiver.found, name) && !self.is_object(receiver.found, name) {
            return self.array_method(call, name, &[receiver], arguments);
        }
        let all = [vec![receiver], self.arguments(arguments)].concat();
        self.ask(Question::Method(call, name, all))
    }

    /// An entry in `for (... of expression.entries())`.
    pub(super) fn entry(
        &mut self,
        expression: &'a Expression,
        found: Type,
        name: &'a Name,
    ) -> Type {
        self.settle(found, name);
        self.ask(Question::Entry(Argument { expression, found }, name))
    }

    fn settle(&mut self, receiver: Type, name: &Name) {
        if let Some(&class) = self.receivers.settled.get(&name.span)
            && !self.is_clear(receiver, name)
        {
            self.store.narrow(receiver, class);
        }
    }

    fn is_clear(&self, receiver: Type, name: &Name) -> bool {
        !self.tree.fields.contains(&name.text)
            || !(Classes::ARRAY | Classes::OBJECT).is_within(self.store.classes(receiver))
    }

    /// Decides what a receiver is. One that could still be either is an array.
    fn is_object(&mut self, receiver: Type, name: &Name) -> bool {
        let is_object = self.store.classes(receiver) == Classes::OBJECT;
        let class = if is_object {
            Classes::OBJECT
        } else {
            Classes::ARRAY
        };
        self.receivers.found.insert(name.span, class);
        is_object
    }

    /// Adds the cause to an error, if a parameter is not generic because it is spread.
    pub(super) fn with_spread_of(&self, parameter: Type, error: Diagnostic) -> Diagnostic {
        let properties = self.undecided.iter().flat_map(|each| match &each.question {
            Question::Literal(_, properties) => &properties[..],
            _ => &[],
        });
        for &(property, found) in properties {
            if let Property::Spread(source) = property
                && self.store.is_same(found, parameter)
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
            Property::Spread(source) => (property, self.operand(source, Need::Object)),
        };
        let properties = written.properties.iter().map(infer).collect();
        let object = self.ask(Question::Literal(literal, properties));
        self.record_literal(object, written);
        if let Some(this) = this {
            self.expect(
                object,
                self.variables[&this],
                "`this`, as its methods use it,",
                literal.span,
            );
        }
        object
    }

    fn ask(&mut self, question: Question<'a>) -> Type {
        if self.can_answer(&question) {
            return self.answer(&question);
        }
        let result = self.any();
        question
            .types()
            .into_iter()
            .chain([result])
            .for_each(|each| self.store.lower(each, 0));
        self.receivers.were_in_doubt = true;
        self.undecided.push(Undecided { question, result });
        result
    }

    fn can_answer(&self, question: &Question) -> bool {
        match question {
            Question::Length(receiver, name) => self.is_clear(*receiver, name),
            Question::Entry(receiver, name) => self.is_clear(receiver.found, name),
            Question::Method(_, name, arguments) => self.is_clear(arguments[0].found, name),
            Question::Literal(_, properties) => (properties.iter()).all(|&(property, found)| {
                matches!(property, Property::Field(..)) || self.store.node(found).is_closed
            }),
        }
    }

    fn answer(&mut self, question: &Question<'a>) -> Type {
        match question {
            Question::Length(object, name) if self.is_object(*object, name) => {
                self.own_field(*object, name, name.span)
            }
            Question::Length(array, name) => {
                self.require(*array, Need::Array, name.span);
                self.typing.lengths.insert(name.span);
                self.store.unknown(Classes::INTEGER)
            }
            Question::Entry(receiver, name) if self.is_object(receiver.found, name) => {
                let function = self.own_field(receiver.found, name, name.span);
                let entries = self.apply(function, &[], &name.text, name.span);
                self.element(entries, Part::Item, name.span)
            }
            Question::Entry(receiver, name) => {
                self.typing.entries.insert(name.span);
                let item = self.item_of_iterable(receiver.expression, receiver.found);
                let index = self.store.unknown(Classes::INTEGER);
                let parts = [(Part::Position(0), index), (Part::Position(1), item)];
                self.store.with_parts(Classes::ARRAY, parts, false)
            }
            Question::Method(call, name, arguments) if self.is_object(arguments[0].found, name) => {
                let function = self.own_field(arguments[0].found, name, name.span);
                self.apply(function, &arguments[1..], &name.text, call.span)
            }
            Question::Method(call, name, arguments) => {
                self.array_method(call, name, arguments, &[])
            }
            Question::Literal(literal, properties) => self.literal(literal, properties),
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
        self.store.with_parts(Classes::OBJECT, parts, true)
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
        // An object that is still open has never been made, and must not gain fields now.
        self.store.close(object);
        self.typing.fields.insert(source.id, names);
        fields
    }

    /// Each answer may settle other questions. Where none can be answered, the first gets the default.
    pub(super) fn decide_all(&mut self) {
        while !self.undecided.is_empty() && !self.problems.has_given_up() {
            let mut waiting = std::mem::take(&mut self.undecided);
            self.store.work += waiting.len() / 16;
            let is_stuck = !waiting.iter().any(|each| self.can_answer(&each.question));
            if is_stuck {
                self.decide(&waiting.remove(0));
            }
            for each in waiting {
                match self.can_answer(&each.question) {
                    true => self.decide(&each),
                    false => self.undecided.push(each),
                }
            }
        }
    }

    fn decide(&mut self, Undecided { question, result }: &Undecided<'a>) {
        let span = match question {
            Question::Length(_, name) | Question::Entry(_, name) => name.span,
            Question::Method(expression, ..) | Question::Literal(expression, _) => expression.span,
        };
        let found = if self.is_exhausted(span) {
            self.any()
        } else {
            self.answer(question)
        };
        self.expect(found, *result, "what is wanted of it", span);
    }
}
