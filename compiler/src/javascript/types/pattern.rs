//! Patterns, and their defaults.

use super::Inference;
use super::checks::Check;
use super::family::Traits;
use super::kinds::Kinds;
use super::missing::{Source, Test};
use super::store::{FieldUse, Part, Type};
use super::wording::Requirement;
use crate::javascript::tree::{ArrayPattern, LValue, Missing, Pattern, PatternPart};
use crate::source::Span;

impl<'a> Inference<'a> {
    /// Puts the value at `span` into a pattern.
    pub(super) fn pattern(&mut self, pattern: &'a Pattern, found: Type, span: Span) {
        match pattern {
            Pattern::Declare(variable) => {
                let name = &self.tree.variables[*variable].name.text;
                let target = format!("`{name}`, as it is used elsewhere,");
                self.expect(found, self.variables[variable], &target, span);
            }
            Pattern::Assign(lvalue) => self.assign(lvalue, found, span),
            Pattern::Array(array) => self.array_pattern(array, found),
            Pattern::Object(fields, span) => {
                if fields.is_empty() {
                    self.note_owner(found, *span);
                    self.require(found, Requirement::Object, *span);
                }
                for (name, part) in fields {
                    let field = self.field(found, name, *span);
                    self.store.record(found, name, FieldUse::Read);
                    self.pattern_part(part, field, Test::Undefined, name.span);
                }
            }
            Pattern::Invalid => self.sites.invalid.push(found),
        }
    }

    /// If the part has a default, that is a test of this sort.
    pub(super) fn pattern_part(
        &mut self,
        part: &'a PatternPart,
        mut found: Type,
        test: Test,
        span: Span,
    ) {
        self.typing.types.insert(part.id, found);
        if let Some(default) = &part.default {
            self.sites.tests.push((found, test, default.span));
            found = self.store.occurrence(found, Missing::NULL);
            self.typing.defaulted.insert(part.id, found);
            self.check(default, found, "what it is the default of");
            if test == Test::Undefined {
                self.require(found, Requirement::Value, default.span);
            }
        }
        self.pattern(&part.pattern, found, span);
    }

    fn assign(&mut self, lvalue: &'a LValue, found: Type, span: Span) {
        let wanted = self.lvalue(lvalue);
        self.record_assignment(lvalue, Check::Stored(Traits::ASSIGNED));
        // A typed array makes a number of a boolean.
        let is_converted = matches!(lvalue, LValue::Element(parts, _)
            if Kinds::TYPED_ARRAYS.contains(self.store.kinds(self.typing.types[&parts[0].id])));
        if is_converted && self.store.kinds(found) == Kinds::BOOLEAN {
            self.store
                .flows
                .connect(found.qualifier, wanted.qualifier, Missing::all());
        } else {
            self.expect(found, wanted, &self.name_of(lvalue), span);
        }
    }

    fn array_pattern(
        &mut self,
        &ArrayPattern {
            ref items,
            ref rest,
            span,
        }: &'a ArrayPattern,
        found: Type,
    ) {
        let is_array = self.require(found, Requirement::Array, span);
        let found = if is_array { found } else { self.any() };
        self.note_owner(found, span);
        for (position, item) in items.iter().enumerate() {
            if let Some(item) = item {
                let element = self.element(found, Part::Position(position), span);
                let element = self.optional_result(element, Source::Element, item.id, span);
                self.pattern_part(item, element, Test::Undefined, span);
            }
        }
        if let Some(rest) = rest {
            let item = self.element(found, Part::Item, span);
            let others = self.store.array(item);
            self.store.mark(others, Traits::RESIZED);
            self.pattern(rest, others, span);
        }
    }
}
