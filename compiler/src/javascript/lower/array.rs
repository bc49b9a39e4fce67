//! Array literals, and what can be spread into them.

use super::{Lowering, ZERO};
use crate::ir::{Operation, Value};
use crate::javascript::tree::Expression;
use crate::javascript::types::Kinds;
use crate::source::Span;

impl<'a> Lowering<'a, '_, '_> {
    pub(super) fn array(&mut self, items: &'a [Expression], span: Span) -> Value {
        let plain = items.iter().take_while(|item| !item.is_spread()).count();
        let values = self.values(&items[..plain]);
        let array = self.array_of(&values, span);
        for item in &items[plain..] {
            let value = self.value(item);
            let routine = if item.is_spread() { "push-all" } else { "push" };
            self.call_runtime(routine, &[array, value], item.span);
        }
        array
    }

    /// An array to iterate over. A Lisp list is copied into one.
    pub(super) fn iterable(&mut self, items: &'a Expression) -> Value {
        let value = self.value(items);
        if self.typing.lists.contains(&items.id) {
            return self.call_runtime("from-list", &[value], items.span);
        }
        self.check_not_null(value, Kinds::ARRAY, items.span);
        value
    }

    pub(super) fn array_of(&mut self, values: &[Value], span: Span) -> Value {
        let list = self.list_of(values, span);
        let length = Value::integer(values.len() as i32);
        self.call_runtime("literal", &[list, length], span)
    }

    pub(super) fn list_of(&mut self, values: &[Value], span: Span) -> Value {
        values.iter().rfold(ZERO, |rest, &value| {
            self.operate(Operation::Cons, [value, rest], span)
        })
    }
}
