//! Reads and stores of variables, fields and elements.

use super::Lowering;
use crate::ir::{Operation, Value};
use crate::javascript::syntax::Name;
use crate::javascript::tree::{LValue, NodeId, VariableId};
use crate::javascript::types::{Kinds, Type};
use crate::source::Span;

/// An lvalue whose object and index have been computed. Each type is that of the object or array.
#[derive(Clone, Copy)]
pub(super) enum Reference<'a> {
    Variable(VariableId, Span),
    Member(Value, Type, &'a Name),
    Element([Value; 2], Type, Span),
}

impl<'a> Lowering<'a, '_, '_> {
    pub(super) fn reference_to(&mut self, lvalue: &'a LValue) -> Reference<'a> {
        match lvalue {
            LValue::Variable(variable, span) => Reference::Variable(*variable, *span),
            LValue::Field(object, name) => {
                let object = self.value(object);
                self.member(object, name)
            }
            LValue::Element(parts, span) => {
                let values = parts.each_ref().map(|part| self.value(part));
                for (part, value) in parts.iter().zip(values) {
                    self.check_present(value, self.type_of(part), part.span);
                }
                Reference::Element(values, self.type_of(&parts[0]), *span)
            }
        }
    }

    pub(super) fn member(&mut self, owner: Value, name: &'a Name) -> Reference<'a> {
        let of = self.typing.owners[&name.span];
        Reference::Member(self.check_present(owner, of, name.span), of, name)
    }

    /// What the node `id` reads.
    pub(super) fn load(&mut self, reference: Reference, id: NodeId) -> Value {
        match reference {
            Reference::Variable(variable, span) => self.read_variable(variable, span),
            Reference::Member(owner, of, name) => {
                let routine = match self.typing.kinds(of) {
                    Kinds::LISP if *name.text == *"x" => "position-x",
                    Kinds::LISP => "position-y",
                    kinds if Kinds::COLLECTIONS.contains(kinds) => "size",
                    kinds if Kinds::ARRAYS.contains(kinds) => self.representation(of).length,
                    _ => return self.read_member(owner, of, name),
                };
                self.call_runtime(routine, &[owner], name.span)
            }
            Reference::Element([array, index], of, span) => match self.typing.optional_result(id) {
                Some(result) => {
                    let undefined = self.undefined(result, span);
                    self.call_runtime(
                        self.representation(of).get_or,
                        &[array, index, undefined],
                        span,
                    )
                }
                None => self.call_runtime(self.representation(of).get, &[array, index], span),
            },
        }
    }

    /// Stores a value of the type `stored`.
    pub(super) fn store(&mut self, reference: Reference, value: Value, stored: Type) {
        match reference {
            Reference::Variable(variable, span) => self.assign_variable(variable, value, span),
            Reference::Member(array, of, name) if self.typing.kinds(of) == Kinds::ARRAY => {
                self.check_present(value, stored, name.span);
                self.call_runtime("set-length!", &[array, value], name.span);
            }
            Reference::Member(object, _, name) => self.assign_field(object, name, value),
            Reference::Element([array, index], of, span) => {
                let set = match self.typing.kinds(of).intersects(Kinds::TYPED_ARRAYS) {
                    true => self.representation(of).replace,
                    false => self.representation(of).set,
                };
                let value = self.converted(value, stored, of, span);
                self.call_runtime(set, &[array, index, value], span);
            }
        }
    }

    /// What an array holds once a value of the type `stored` is put into it.
    pub(super) fn converted(
        &mut self,
        value: Value,
        stored: Type,
        array: Type,
        span: Span,
    ) -> Value {
        let kinds = self.typing.kinds(array);
        if kinds.intersects(Kinds::TYPED_ARRAYS) {
            self.check_present(value, stored, span);
        }
        match kinds {
            Kinds::UINT8_ARRAY => {
                self.operate(Operation::BitAnd, [value, Value::integer(255)], span)
            }
            _ => value,
        }
    }
}
