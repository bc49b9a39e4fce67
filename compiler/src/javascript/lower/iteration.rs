//! Going through arrays, maps, sets and Lisp lists.

use super::array::Representation;
use super::{Lowering, ONE, ZERO};
use crate::ir::{Label, Operation, Value};
use crate::javascript::routines::View;
use crate::javascript::tree::{Expression, ExpressionKind, LValue};
use crate::javascript::types::{Kinds, Part, Type};
use crate::source::Span;

/// Something to iterate over, which has been computed.
#[derive(Clone, Copy)]
pub(super) struct Iterable {
    pub value: Value,
    /// `None` for a map or a set.
    array: Option<&'static Representation>,
    pub view: View,
    /// The type of what the iteration gives, if the program has needed one.
    pub item: Option<Type>,
    span: Span,
}

impl Iterable {
    /// Whether its value is an array of just what the iteration gives.
    fn is_array(&self) -> bool {
        self.array.is_some() && self.view == View::Values
    }
}

impl<'a> Lowering<'a, '_, '_> {
    /// A Lisp list is copied into an array.
    pub(super) fn iterable(&mut self, items: &'a Expression) -> Iterable {
        let view = self
            .typing
            .methods
            .get(&items.id)
            .and_then(|method| method.view);
        let source = match &items.kind {
            ExpressionKind::Call(callee, _)
                if let (Some(_), Some(LValue::Field(receiver, _))) = (view, callee.lvalue()) =>
            {
                receiver
            }
            _ => items,
        };
        let (mut value, of, span) = (self.present(source), self.type_of(source), items.span);
        let (array, usual) = match self.typing.kinds(of) {
            Kinds::LISP => {
                let store = self.call_runtime("from-list", &[value], span);
                value = self.wrap(store, &Representation::CONSTANT, span);
                (Some(&Representation::CONSTANT), View::Values)
            }
            Kinds::MAP => (None, View::Entries),
            kinds if Kinds::COLLECTIONS.contains(kinds) => (None, View::Keys),
            _ => (Some(self.representation(of)), View::Values),
        };
        let item = self.typing.part(self.type_of(items), &Part::Item);
        Iterable {
            value,
            array,
            view: view.unwrap_or(usual),
            item,
            span,
        }
    }

    /// Emits a loop that leaves by `end`. `body` gets each key and its value. As in Node, the loop sees
    /// what the body adds and removes.
    pub(super) fn for_each(
        &mut self,
        iterable: Iterable,
        end: Label,
        body: impl FnOnce(&mut Self, [Value; 2]),
    ) {
        let Iterable {
            value, view, span, ..
        } = iterable;
        let (start, [turn]) = (self.builder().label(1), self.labels());
        let first = match iterable.array {
            Some(_) => ZERO,
            None => self.call_runtime("before-first-entry", &[value], span),
        };
        self.builder().jump(start, &[first], span);
        let cursor = self.builder().place(start)[0];
        let following = if let Some(array) = iterable.array {
            let length = self.call_runtime(array.length, &[value], span);
            let is_inside = self.operate(Operation::Greater, [length, cursor], span);
            self.builder().branch(is_inside, turn, end, span);
            self.builder().place(turn);
            let item = match view {
                View::Keys => ZERO,
                _ => self.call_runtime(array.get, &[value, cursor], span),
            };
            body(self, [cursor, item]);
            self.operate(Operation::Add, [cursor, ONE], span)
        } else {
            let entry = self.call_runtime("next-entry", &[cursor], span);
            let is_past = self.operate(Operation::Atom, [entry], span);
            self.builder().branch(is_past, end, turn, span);
            self.builder().place(turn);
            let parts =
                ["entry-key", "entry-value"].map(|part| self.call_runtime(part, &[entry], span));
            body(self, parts);
            entry
        };
        self.builder().jump(start, &[following], span);
        self.builder().place(end);
    }

    /// What an iteration gives for a key and its value.
    pub(super) fn item(&mut self, iterable: Iterable, [key, value]: [Value; 2]) -> Value {
        match (iterable.view, iterable.item) {
            (View::Keys, _) => key,
            (View::Entries, Some(entry)) => {
                let store = self.store_of(&[key, value], iterable.span);
                self.wrap(store, self.representation(entry), iterable.span)
            }
            _ => value,
        }
    }

    /// A library array of the items, or of what the function `mapper` makes of each and its index.
    pub(super) fn collect(
        &mut self,
        iterable: Iterable,
        mapper: Option<Value>,
        span: Span,
    ) -> Value {
        match mapper {
            None if iterable.is_array() => {
                return self.call_runtime("copy", &[iterable.value], span);
            }
            Some(mapper) if iterable.is_array() => {
                return self.call_runtime("collect", &[iterable.value, mapper], span);
            }
            _ => {}
        }
        let [reversed, count] = ["items", "count"].map(|name| self.hidden_local(name, span));
        let [end] = self.labels();
        self.for_each(iterable, end, |this, entry| {
            let mut item = this.item(iterable, entry);
            if let Some(mapper) = mapper {
                let index = this.builder().read(count, span);
                item = this.builder().call(mapper, &[item, index], span);
                let next = this.operate(Operation::Add, [index, ONE], span);
                this.builder().assign(count, next, span);
            }
            let earlier = this.builder().read(reversed, span);
            let all = this.operate(Operation::Cons, [item, earlier], span);
            this.builder().assign(reversed, all, span);
        });
        let reversed = self.builder().read(reversed, span);
        self.call_runtime("from-reversed", &[reversed], span)
    }

    /// An array of the items, which is not to be changed.
    pub(super) fn as_array(&mut self, items: &'a Expression) -> Value {
        let iterable = self.iterable(items);
        if iterable.is_array() {
            return iterable.value;
        }
        let store = self.collect(iterable, None, items.span);
        self.wrap(store, &Representation::CONSTANT, items.span)
    }
}
