//! Arrays: the representation of each, literals, and what can be spread into them.

use super::{Lowering, ZERO};
use crate::ir::{Operation, TableShape, Value};
use crate::javascript::tree::Expression;
use crate::javascript::types::{Kinds, Traits};
use crate::source::Span;

/// A literal up to this length gets a table of just its size.
const LONGEST_EXACT: usize = 16;

/// The functions of `runtime/arrays.lm` for one representation.
pub(super) struct Representation {
    /// Makes such an array of a library array.
    wrap: &'static str,
    pub length: &'static str,
    pub get: &'static str,
    pub set: &'static str,
}

impl Representation {
    pub(super) const CONSTANT: Self = Self {
        get: "constant-element",
        ..Self::FIXED
    };
    const FIXED: Self = Self {
        wrap: "fixed",
        length: "fixed-length",
        get: "fixed-element",
        set: "set-fixed-element!",
    };
    /// Its accessors serve an array of any representation.
    pub(super) const EXTENSIBLE: Self = Self {
        wrap: "extensible",
        length: "length",
        get: "extensible-element",
        set: "set-extensible-element!",
    };
    pub(super) const RESIZABLE: Self = Self {
        wrap: "resizable",
        length: "resizable-length",
        get: "resizable-element",
        set: "set-resizable-element!",
    };

    /// The cheapest that allows all that is done to a family.
    pub(super) fn of(traits: Traits) -> &'static Self {
        let grows = traits.contains(Traits::ASSIGNED | Traits::STARTS_EMPTY);
        if grows || traits.contains(Traits::RESIZED) {
            &Self::RESIZABLE
        } else if traits.contains(Traits::ASSIGNED) {
            &Self::EXTENSIBLE
        } else if traits.contains(Traits::UPDATED) {
            &Self::FIXED
        } else {
            &Self::CONSTANT
        }
    }
}

impl<'a> Lowering<'a, '_, '_> {
    /// Makes an array of the library array `store`.
    pub(super) fn wrap(&mut self, store: Value, kind: &Representation, span: Span) -> Value {
        self.call_runtime(kind.wrap, &[store], span)
    }

    /// The library array of a literal's items.
    pub(super) fn literal_store(&mut self, items: &'a [Expression], span: Span) -> Value {
        if !items.iter().any(Expression::is_spread) {
            let values = self.values(items);
            return self.store_of(&values, span);
        }
        let reversed = items.iter().fold(ZERO, |reversed, item| {
            let value = self.value(item);
            match item.is_spread() {
                true => self.call_runtime("spread-onto", &[value, reversed], item.span),
                false => self.operate(Operation::Cons, [value, reversed], item.span),
            }
        });
        self.call_runtime("from-reversed", &[reversed], span)
    }

    pub(super) fn store_of(&mut self, values: &[Value], span: Span) -> Value {
        let list = self.list_of(values, span);
        if values.len() > LONGEST_EXACT {
            return self.call_runtime("from-list", &[list], span);
        }
        let length = values.len() as i32;
        let shape = TableShape::new(length.max(1), 1).expect("a short table has a shape");
        let operands = [Value::integer(length), list, ZERO];
        self.operate(Operation::NewTable(shape), operands, span)
    }

    /// An array to iterate over. A Lisp list is copied into one.
    pub(super) fn iterable(&mut self, items: &'a Expression) -> (Value, &'static Representation) {
        let (value, span) = (self.value(items), items.span);
        if self.typing.lists.contains(&items.id) {
            let store = self.call_runtime("from-list", &[value], span);
            let kind = &Representation::CONSTANT;
            return (self.wrap(store, kind, span), kind);
        }
        let traits = self.typing.traits(items);
        self.check_not_null(value, Kinds::ARRAY, traits, span);
        (value, Representation::of(traits))
    }

    pub(super) fn list_of(&mut self, values: &[Value], span: Span) -> Value {
        values.iter().rfold(ZERO, |rest, &value| {
            self.operate(Operation::Cons, [value, rest], span)
        })
    }
}
