//! Assignment and destructuring. A place's object and index are computed before the value is.

use super::Lowering;
use crate::ir::{Operation, Value};
use crate::javascript::syntax::Name;
use crate::javascript::tree::{Expression, Kind, Pattern, Place, VariableId};
use crate::javascript::types::Classes;
use crate::source::Span;

const PAST_THE_END: Value = Value::integer(i32::MAX);

/// A place whose parts have been computed.
#[derive(Clone, Copy)]
pub(super) enum Location<'a> {
    Variable(VariableId, Span),
    Field(Value, &'a Name),
    Length(Value, Span),
    Element(Value, Value, Span),
}

impl<'a> Lowering<'a, '_, '_> {
    pub(super) fn locate(&mut self, place: &'a Place) -> Location<'a> {
        match place {
            Place::Variable(variable, span) => Location::Variable(*variable, *span),
            Place::Field(object, name) => {
                let object = self.value(object);
                self.member(object, name)
            }
            Place::Element(parts, span) => {
                let [array, index] = parts.each_ref().map(|part| self.value(part));
                self.check_not_null(array, Classes::ARRAY, parts[0].span);
                Location::Element(array, index, *span)
            }
        }
    }

    pub(super) fn member(&mut self, owner: Value, name: &'a Name) -> Location<'a> {
        let (class, location) = match self.typing.lengths.contains(&name.span) {
            true => (Classes::ARRAY, Location::Length(owner, name.span)),
            false => (Classes::OBJECT, Location::Field(owner, name)),
        };
        self.check_not_null(owner, class, name.span);
        location
    }

    /// The machine would fault too, but without a message, and not if the result is unused.
    pub(super) fn check_not_null(&mut self, value: Value, class: Classes, span: Span) {
        if self.typing.nullable.meets(class) {
            let is_null = self.operate(Operation::Atom, [value], span);
            self.when(is_null, span, |this| {
                this.builder().fail("this is null", None, span)
            });
        }
    }

    pub(super) fn load(&mut self, location: Location) -> Value {
        match location {
            Location::Variable(variable, span) => self.read_variable(variable, span),
            Location::Field(object, name) => self.read_field(object, &name.text, name.span),
            Location::Length(array, span) => self.run("length", &[array], span),
            Location::Element(array, index, span) => self.run("element", &[array, index], span),
        }
    }

    pub(super) fn store(&mut self, location: Location, value: Value) {
        match location {
            Location::Variable(variable, span) => self.assign_variable(variable, value, span),
            Location::Field(object, name) => self.assign_field(object, name, value),
            Location::Length(array, span) => _ = self.run("set-length!", &[array, value], span),
            Location::Element(array, index, span) => {
                _ = self.run("set-element!", &[array, index, value], span)
            }
        }
    }

    pub(super) fn assign(&mut self, pattern: &'a Pattern, value: &'a Expression) -> Value {
        self.fill(pattern, |this| this.value(value))
    }

    /// `[a, b] = [b, a]` needs no array, unless its own value is used.
    pub(super) fn assign_without_result(&mut self, pattern: &'a Pattern, value: &'a Expression) {
        match (pattern, &value.kind) {
            (
                Pattern::Array {
                    items: patterns,
                    rest: None,
                    ..
                },
                Kind::Array(items),
            ) if patterns.len() <= items.len() && !items.iter().any(Expression::is_spread) => {
                let values = self.values(items);
                self.destructure_each(patterns, &values);
            }
            _ => _ = self.assign(pattern, value),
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
        self.fill(pattern, |_| value);
    }

    /// Puts the value that `source` computes into a pattern, and gives that value.
    fn fill(&mut self, pattern: &'a Pattern, source: impl FnOnce(&mut Self) -> Value) -> Value {
        if let Pattern::Place(place) = pattern {
            let (location, value) = (self.locate(place), source(self));
            self.store(location, value);
            return value;
        }
        let value = source(self);
        self.take_apart(pattern, value);
        value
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
            Pattern::Place(Place::Field(..) | Place::Element(..))
        );
        if !runs_code || !matches!(earlier.last(), Some(None)) {
            return index;
        }
        let length = self.run("length", &[array], span);
        let is_inside = self.operate(Operation::GreaterOrEqual, [length, index], span);
        self.unless(is_inside, index, span, |_| PAST_THE_END)
    }

    fn take_apart(&mut self, pattern: &'a Pattern, value: Value) {
        match pattern {
            Pattern::Declare(variable) => self.initialise(*variable, value),
            Pattern::Place(_) => self.destructure(pattern, value),
            &Pattern::Array {
                ref items,
                ref rest,
                span,
            } => {
                self.check_not_null(value, Classes::ARRAY, span);
                for (position, item) in items.iter().enumerate() {
                    if let Some(item) = item {
                        let index = self.next_index(value, &items[..position], item, span);
                        self.fill(item, |this| {
                            this.load(Location::Element(value, index, span))
                        });
                    }
                }
                if let Some(rest) = rest {
                    let range = [
                        value,
                        self.next_index(value, items, rest, span),
                        PAST_THE_END,
                    ];
                    self.fill(rest, |this| this.run("slice", &range, span));
                }
            }
            Pattern::Object(fields, span) => {
                if fields.is_empty() {
                    self.check_not_null(value, Classes::OBJECT, *span);
                }
                for (name, part) in fields {
                    let field = self.member(value, name);
                    self.fill(part, |this| this.load(field));
                }
            }
        }
    }
}
