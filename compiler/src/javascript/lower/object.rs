//! Objects, which are lists of their fields.
//!
//! A name has the same slot in every object, so a function can take any object that has the fields
//! it uses. Names that never meet in an object share slots. A field is in a cell if any field of its
//! name is assigned. `types::layout` decides which methods of a class are stored as fields.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Lowering, ZERO};
use crate::ir::{Local, Operation, Value};
use crate::javascript::syntax::Name;
use crate::javascript::tree::{Class, Expression, LambdaId, Object, Property};
use crate::javascript::types::{Member, Type, Typing};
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
    pub(super) fn object(&mut self, expression: &Expression, literal: &'a Object) -> Value {
        let (of, span) = (self.type_of(expression), expression.span);
        let this = literal.this;
        this.iter().for_each(|&this| self.reserve(this));
        let mut fields = Vec::new();
        for property in &literal.properties {
            match property {
                Property::Field(name, value) => fields.push((&name.text, self.value(value))),
                Property::Spread(source) => {
                    let object = self.present(source);
                    for name in &self.typing.fields[&source.id] {
                        fields.push((name, self.read_field(object, name, source.span)));
                    }
                }
            }
        }
        for (name, absent) in &self.typing.absent_fields[&expression.id] {
            fields.push((name, self.undefined(*absent, span)));
        }
        let instance = (literal.class.as_ref())
            .and_then(|class| self.store_methods(class, of, &mut fields, span));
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
        instance
            .into_iter()
            .for_each(|instance| self.builder().assign(instance, object, span));
        object
    }

    /// Adds the methods that an instance has to store. Gives the variable in which they find it.
    fn store_methods(
        &mut self,
        class: &'a Class,
        of: Type,
        fields: &mut Vec<(&'a Rc<str>, Value)>,
        span: Span,
    ) -> Option<Local> {
        let mut instance = None;
        for method in &class.methods {
            if let Member::Field | Member::StoredGetter = self.typing.member(of, &method.name.text)
            {
                let instance = *instance.get_or_insert_with(|| self.hidden_local("instance", span));
                let bound = self.bound_method(method.lambda, span, |this| {
                    this.builder().read(instance, span)
                });
                fields.push((&method.name.text, bound));
            }
        }
        instance
    }

    /// A closure that calls a method on the object that `receiver` gives.
    fn bound_method(
        &mut self,
        method: LambdaId,
        span: Span,
        receiver: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        self.wrapper(
            self.tree.lambdas[method].parameters.len() - 1,
            span,
            |this, arguments| {
                let all = [vec![receiver(this)], arguments].concat();
                this.call_lambda(method, all, span)
            },
        )
    }

    pub(super) fn read_member(
        &mut self,
        object: Value,
        of: Type,
        Name { text, span }: &Name,
    ) -> Value {
        let value = match self.typing.member(of, text) {
            Member::Field => return self.read_field(object, text, *span),
            Member::Method(method) => return self.bound_method(method, *span, |_| object),
            Member::Getter(getter) => self.call_lambda(getter, vec![object], *span),
            Member::StoredGetter => {
                let getter = self.read_field(object, text, *span);
                self.builder().call(getter, &[], *span)
            }
        };
        self.unwind_if_thrown(*span);
        value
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
