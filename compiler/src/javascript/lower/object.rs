//! Objects, which are lists of their fields.
//!
//! A name has the same slot in every object, so a function can take any object that has the fields
//! it uses. Names that never meet in an object share slots. A field is in a cell if any field of its
//! name is assigned.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Lowering, ZERO};
use crate::ir::{Operation, Value};
use crate::javascript::syntax::Name;
use crate::javascript::tree::{Object, Property};
use crate::javascript::types::{Kinds, Typing};
use crate::source::Span;

/// Gives each name the first slot that is free in all its objects. Small objects choose first.
pub(super) fn slots(typing: &Typing) -> FxHashMap<Rc<str>, usize> {
    let shapes = typing.fields.values().map(|names| (names.len(), names));
    let shapes = BTreeSet::from_iter(shapes);
    let mut shapes_with: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (_, shape) in &shapes {
        shape
            .iter()
            .for_each(|name| shapes_with.entry(name).or_default().push(*shape));
    }
    let mut slots = FxHashMap::default();
    for name in shapes.iter().flat_map(|(_, shape)| *shape) {
        if let Some(shapes) = shapes_with.remove(name) {
            let others = shapes.into_iter().flatten();
            let taken = FxHashSet::from_iter(others.filter_map(|other| slots.get(other).copied()));
            let free = (0..).find(|slot| !taken.contains(slot));
            slots.insert(name.clone(), free.unwrap_or_default());
        }
    }
    slots
}

impl<'a> Lowering<'a, '_, '_> {
    pub(super) fn object(&mut self, literal: &'a Object, span: Span) -> Value {
        let this = literal.this;
        this.iter().for_each(|&this| self.reserve(this));
        let mut fields = Vec::new();
        for property in &literal.properties {
            match property {
                Property::Field(name, value) => fields.push((&name.text, self.value(value))),
                Property::Spread(source) => {
                    let object = self.value(source);
                    let traits = self.typing.traits(source);
                    self.check_not_null(object, Kinds::OBJECT, traits, source.span);
                    for name in &self.typing.fields[&source.id] {
                        fields.push((name, self.read_field(object, name, source.span)));
                    }
                }
            }
        }
        // Even an object without fields must differ from `null`.
        let mut slots = vec![ZERO];
        for (name, value) in fields {
            let slot = self.slots[name];
            slots.resize(slots.len().max(slot + 1), ZERO);
            slots[slot] = match self.tree.assigned_fields.contains(name) {
                true => self.operate(Operation::NewCell, [value], span),
                false => value,
            };
        }
        let object = self.list_of(&slots, span);
        this.iter().for_each(|&this| self.initialise(this, object));
        object
    }

    pub(super) fn read_field(&mut self, object: Value, name: &str, span: Span) -> Value {
        let slot = self.slot(object, name, span);
        match self.tree.assigned_fields.contains(name) {
            true => self.operate(Operation::GetCell, [slot], span),
            false => slot,
        }
    }

    pub(super) fn assign_field(&mut self, object: Value, name: &Name, value: Value) {
        let cell = self.slot(object, &name.text, name.span);
        self.operate(Operation::SetCell, [value, cell], name.span);
    }

    fn slot(&mut self, object: Value, name: &str, span: Span) -> Value {
        let before = self.slots.get(name).copied().unwrap_or_default();
        let rest = (0..before).fold(object, |rest, _| self.operate(Operation::Cdr, [rest], span));
        self.operate(Operation::Car, [rest], span)
    }
}
