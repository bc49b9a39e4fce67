//! Assignment and destructuring. A target's object and index are computed before the value is.

use super::Lowering;
use super::array::Representation;
use crate::ir::{Operation, Value};
use crate::javascript::syntax::Name;
use crate::javascript::tree::{
    ArrayPattern, Expression, ExpressionKind, LValue, Pattern, VariableId,
};
use crate::javascript::types::{Kinds, Traits};
use crate::source::Span;

const PAST_THE_END: Value = Value::integer(i32::MAX);

/// An lvalue whose object and index have been computed.
#[derive(Clone, Copy)]
pub(super) enum Reference<'a> {
    Variable(VariableId, Span),
    Field(Value, &'a Name),
    Length(Value, &'static Representation, Span),
    Element(Value, Value, &'static Representation, Span),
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
                let [array, index] = parts.each_ref().map(|part| self.value(part));
                let traits = self.typing.traits(&parts[0]);
                self.check_not_null(array, Kinds::ARRAY, traits, parts[0].span);
                Reference::Element(array, index, Representation::of(traits), *span)
            }
        }
    }

    pub(super) fn member(&mut self, owner: Value, name: &'a Name) -> Reference<'a> {
        let traits = self.typing.traits_of_owner(name.span);
        let (kind, reference) = match self.typing.lengths.contains(&name.span) {
            true => (
                Kinds::ARRAY,
                Reference::Length(owner, Representation::of(traits), name.span),
            ),
            false => (Kinds::OBJECT, Reference::Field(owner, name)),
        };
        self.check_not_null(owner, kind, traits, name.span);
        reference
    }

    /// The machine would fault too, but without a message, and not if the result is unused.
    pub(super) fn check_not_null(&mut self, value: Value, kind: Kinds, traits: Traits, span: Span) {
        if self.typing.nullable.intersects(kind) && traits.contains(Traits::NULL) {
            let is_null = self.operate(Operation::Atom, [value], span);
            self.when(is_null, span, |this| {
                this.builder().fail("this is null", None, span)
            });
        }
    }

    pub(super) fn load(&mut self, reference: Reference) -> Value {
        match reference {
            Reference::Variable(variable, span) => self.read_variable(variable, span),
            Reference::Field(object, name) => self.read_field(object, &name.text, name.span),
            Reference::Length(array, kind, span) => self.call_runtime(kind.length, &[array], span),
            Reference::Element(array, index, kind, span) => {
                self.call_runtime(kind.get, &[array, index], span)
            }
        }
    }

    pub(super) fn store(&mut self, reference: Reference, value: Value) {
        match reference {
            Reference::Variable(variable, span) => self.assign_variable(variable, value, span),
            Reference::Field(object, name) => self.assign_field(object, name, value),
            Reference::Length(array, _, span) => {
                _ = self.call_runtime("set-length!", &[array, value], span)
            }
            Reference::Element(array, index, kind, span) => {
                _ = self.call_runtime(kind.set, &[array, index, value], span)
            }
        }
    }

    pub(super) fn assign(&mut self, pattern: &'a Pattern, value: &'a Expression) -> Value {
        self.assign_from(pattern, |this| this.value(value))
    }

    /// `[a, b] = [b, a]` needs no array, unless its own value is used.
    pub(super) fn assign_without_result(&mut self, pattern: &'a Pattern, value: &'a Expression) {
        if let (Pattern::Array(array), ExpressionKind::Array(items)) = (pattern, &value.kind)
            && array.takes_at_most(items.len())
            && !items.iter().any(Expression::is_spread)
        {
            let values = self.values(items);
            self.destructure_each(&array.items, &values);
        } else {
            self.assign(pattern, value);
        }
    }

    pub(super) fn destructure_each(&mut self, patterns: &'a [Option<Pattern>], values: &[Value]) {
        for (pattern, &value) in patterns.iter().zip(values) {
            pattern
                .iter()
                .for_each(|pattern| self.destructure(pattern, value));
        }
    }

    pub(super) fn destructure(&mut self, pattern: &'a Pattern, value: Value) {
        self.assign_from(pattern, |_| value);
    }

    /// Puts the value that `source` computes into a pattern, and gives that value.
    fn assign_from(
        &mut self,
        pattern: &'a Pattern,
        source: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if let Pattern::Assign(lvalue) = pattern {
            let (reference, value) = (self.reference_to(lvalue), source(self));
            self.store(reference, value);
            return value;
        }
        let value = source(self);
        match pattern {
            Pattern::Declare(variable) => self.initialise(*variable, value),
            Pattern::Assign(_) => unreachable!("an lvalue is assigned above"),
            Pattern::Array(array) => self.destructure_array(array, value),
            Pattern::Object(fields, span) => self.destructure_object(fields, value, *span),
        }
        value
    }

    fn destructure_object(&mut self, fields: &'a [(Name, Pattern)], object: Value, span: Span) {
        if fields.is_empty() {
            let traits = self.typing.traits_of_owner(span);
            self.check_not_null(object, Kinds::OBJECT, traits, span);
        }
        for (name, part) in fields {
            let field = self.member(object, name);
            self.assign_from(part, |this| this.load(field));
        }
    }

    /// The index from which `target` is filled, after the `earlier` items of an array pattern.
    ///
    /// A skipped element may lie past the end. JavaScript then takes no more elements, even if
    /// computing the target's object or index makes the array longer.
    fn next_index(
        &mut self,
        array: Value,
        earlier: &[Option<Pattern>],
        target: &Pattern,
        span: Span,
    ) -> Value {
        let index = Value::integer(earlier.len() as i32);
        let runs_code = matches!(
            target,
            Pattern::Assign(LValue::Field(..) | LValue::Element(..))
        );
        if !runs_code || !matches!(earlier.last(), Some(None)) {
            return index;
        }
        let length = self.call_runtime("length", &[array], span);
        let is_inside = self.operate(Operation::GreaterOrEqual, [length, index], span);
        self.unless(is_inside, index, span, |_| PAST_THE_END)
    }

    fn destructure_array(&mut self, pattern: &'a ArrayPattern, array: Value) {
        let (items, span) = (&pattern.items, pattern.span);
        let traits = self.typing.traits_of_owner(span);
        self.check_not_null(array, Kinds::ARRAY, traits, span);
        for (position, item) in items.iter().enumerate() {
            if let Some(item) = item {
                let index = self.next_index(array, &items[..position], item, span);
                let element = Reference::Element(array, index, Representation::of(traits), span);
                self.assign_from(item, |this| this.load(element));
            }
        }
        if let Some(rest) = &pattern.rest {
            let start = self.next_index(array, items, rest, span);
            let range = [array, start, PAST_THE_END];
            self.assign_from(rest, |this| {
                let store = this.call_runtime("slice", &range, span);
                this.wrap(store, &Representation::RESIZABLE, span)
            });
        }
    }
}
