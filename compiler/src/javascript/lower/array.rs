//! Arrays: the representation of each, and literals.

use super::{Lowering, ZERO};
use crate::ir::{Operation, TableShape, Value};
use crate::javascript::tree::Expression;
use crate::javascript::types::{Traits, Type};
use crate::source::Span;

/// A literal up to this length gets a table of just its size.
const LONGEST_EXACT: usize = 16;

/// The functions of `runtime/arrays.lm` for one representation.
pub(super) struct Representation {
    /// Makes such an array of a library array.
    wrap: &'static str,
    pub length: &'static str,
    pub get: &'static str,
    /// Gives its last argument where `get` would fault.
    pub get_or: &'static str,
    pub set: &'static str,
    /// Faults where `set` would append.
    pub replace: &'static str,
}

impl Representation {
    pub(super) const CONSTANT: Self = Self {
        get: "constant-element",
        get_or: "constant-element-or",
        ..Self::FIXED
    };
    const FIXED: Self = Self {
        wrap: "fixed",
        length: "fixed-length",
        get: "fixed-element",
        get_or: "fixed-element-or",
        set: "set-fixed-element!",
        replace: "set-fixed-element!",
    };
    const EXTENSIBLE: Self = Self {
        wrap: "extensible",
        length: "length",
        get: "extensible-element",
        get_or: "element-or",
        set: "set-extensible-element!",
        replace: "replace-element!",
    };
    pub(super) const RESIZABLE: Self = Self {
        wrap: "resizable",
        length: "resizable-length",
        get: "resizable-element",
        set: "set-resizable-element!",
        ..Self::EXTENSIBLE
    };

    /// The cheapest that allows all that is done to a family.
    fn of(traits: Traits) -> &'static Self {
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
    pub(super) fn representation(&self, array: Type) -> &'static Representation {
        Representation::of(self.typing.traits(array))
    }

    /// Makes an array of the library array `store`.
    pub(super) fn wrap(&mut self, store: Value, kind: &Representation, span: Span) -> Value {
        self.call_runtime(kind.wrap, &[store], span)
    }

    /// The library array of a literal's items.
    pub(super) fn literal_store(&mut self, items: &[&'a Expression], span: Span) -> Value {
        if !items.iter().any(|item| item.is_spread()) {
            let values = Vec::from_iter(items.iter().map(|item| self.value(item)));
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

    pub(super) fn list_of(&mut self, values: &[Value], span: Span) -> Value {
        values.iter().rfold(ZERO, |rest, &value| {
            self.operate(Operation::Cons, [value, rest], span)
        })
    }
}
