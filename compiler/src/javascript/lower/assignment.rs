//! Assignment and destructuring. A target's object and index are computed before the value is.

use super::array::Representation;
use super::reference::Reference;
use super::{Lowering, ONE, ZERO};
use crate::ir::{Operation, Value};
use crate::javascript::syntax::Name;
use crate::javascript::tree::{
    ArrayPattern, Expression, ExpressionKind, LValue, Missing, Pattern, PatternPart,
};
use crate::javascript::types::Type;
use crate::source::Span;

const PAST_THE_END: Value = Value::integer(i32::MAX);

impl<'a> Lowering<'a, '_, '_> {
    pub(super) fn assign(&mut self, pattern: &'a Pattern, value: &'a Expression) -> Value {
        self.assign_from(pattern, self.type_of(value), |this| this.value(value))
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

    pub(super) fn destructure_each(&mut self, parts: &'a [Option<PatternPart>], values: &[Value]) {
        for (part, &value) in parts.iter().zip(values) {
            part.iter()
                .for_each(|part| self.fill(part, ZERO, |_| value));
        }
    }

    /// Puts the value that `source` computes into a part of a pattern. Its default is taken if that
    /// is `undefined`, or if `is_omitted` is not 0.
    pub(super) fn fill(
        &mut self,
        part: &'a PatternPart,
        is_omitted: Value,
        source: impl FnOnce(&mut Self) -> Value,
    ) {
        let of = self.typing.types[&part.id];
        let Some(default) = &part.default else {
            self.assign_from(&part.pattern, of, source);
            return;
        };
        let (span, stored) = (default.span, self.typing.defaulted[&part.id]);
        self.assign_from(&part.pattern, stored, |this| {
            let value = source(this);
            let needs_default = this.unless(is_omitted, ONE, span, |this| {
                this.is_missing(value, of, Missing::UNDEFINED, span)
            });
            this.choose(needs_default, span, |this| this.value(default), |_| value)
        });
    }

    /// Puts the value of the type `of` that `source` computes into a pattern, and gives that value.
    pub(super) fn assign_from(
        &mut self,
        pattern: &'a Pattern,
        of: Type,
        source: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if let Pattern::Assign(lvalue) = pattern {
            let (reference, value) = (self.reference_to(lvalue), source(self));
            self.store(reference, value, of);
            return value;
        }
        let value = source(self);
        match pattern {
            Pattern::Declare(variable) => self.initialise(*variable, value),
            Pattern::Assign(_) => unreachable!("an lvalue is assigned above"),
            Pattern::Array(array) => self.destructure_array(array, value),
            Pattern::Object(fields, span) => self.destructure_object(fields, value, *span),
            Pattern::Invalid => unreachable!("a program with errors is not lowered"),
        }
        value
    }

    fn destructure_object(&mut self, fields: &'a [(Name, PatternPart)], object: Value, span: Span) {
        if fields.is_empty() {
            self.check_present(object, self.typing.owners[&span], span);
        }
        for (name, part) in fields {
            let field = self.member(object, name);
            self.fill(part, ZERO, |this| this.load(field, part.id));
        }
    }

    fn destructure_array(&mut self, pattern: &'a ArrayPattern, array: Value) {
        let (span, of) = (pattern.span, self.typing.owners[&pattern.span]);
        self.check_present(array, of, span);
        // Once JavaScript has passed the end, it takes no more elements, even if a later target or
        // default makes the array longer.
        let is_tracked = self.may_grow_after_end(pattern);
        let mut has_ended = ZERO;
        let mut index = |this: &mut Self, position: usize| {
            let index = Value::integer(position as i32);
            if is_tracked {
                has_ended = this.unless(has_ended, ONE, span, |this| {
                    let length = this.call_runtime("length", &[array], span);
                    this.operate(Operation::GreaterOrEqual, [index, length], span)
                });
            }
            this.unless(has_ended, PAST_THE_END, span, |_| index)
        };
        for (position, item) in pattern.items.iter().enumerate() {
            match item {
                Some(item) => self.fill(item, ZERO, |this| {
                    let element = Reference::Element([array, index(this, position)], of, span);
                    this.load(element, item.id)
                }),
                None => _ = index(self, position),
            }
        }
        if let Some(rest) = &pattern.rest {
            self.assign_from(rest, of, |this| {
                let range = [array, index(this, pattern.items.len()), PAST_THE_END];
                let store = this.call_runtime("slice", &range, span);
                this.wrap(store, &Representation::RESIZABLE, span)
            });
        }
    }

    /// Whether a pattern can pass the end of its array without a fault, and also runs code.
    fn may_grow_after_end(&self, pattern: &ArrayPattern) -> bool {
        let may_pass_end = |item: &Option<PatternPart>| {
            item.as_ref()
                .is_none_or(|item| self.typing.optional_result(item.id).is_some())
        };
        let runs_code = |target: &Pattern| {
            !matches!(
                target,
                Pattern::Declare(_) | Pattern::Assign(LValue::Variable(..))
            )
        };
        let has_default = |item: &PatternPart| {
            item.default
                .as_ref()
                .is_some_and(|default| self.tree.constant(default).is_none())
        };
        let mut later = pattern
            .items
            .iter()
            .skip_while(|item| !may_pass_end(item))
            .peekable();
        later.peek().is_some()
            && (later
                .flatten()
                .any(|item| has_default(item) || runs_code(&item.pattern))
                || pattern.rest.as_deref().is_some_and(runs_code))
    }
}
