//! Object literals, and the instances of classes.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Inference;
use super::kinds::Kinds;
use super::receiver::Constraint;
use super::results::ResultContext;
use super::store::{Part, Type};
use super::wording::Requirement;
use crate::javascript::syntax::Name;
use crate::javascript::tree::{Expression, ExpressionKind, Object, Property};

impl<'a> Inference<'a> {
    pub(super) fn object(&mut self, literal: &'a Expression, written: &'a Object) -> Type {
        let this = written.this;
        self.declare(this.as_slice());
        self.literals.push((literal, written));
        let infer = |property: &'a Property| match property {
            Property::Field(_, value) => (property, self.infer(value)),
            Property::Spread(source) => (property, self.operand(source, Requirement::Object)),
        };
        let properties = written.properties.iter().map(infer).collect();
        let object = self.constrain(Constraint::Literal(literal, properties));
        self.record_literal(object, written);
        let methods = written.class.iter().flat_map(|class| &class.methods);
        self.waiting_methods
            .extend(methods.map(|method| (method, object)));
        if let Some(this) = this {
            let target = "`this`, as its methods use it,";
            self.expect(object, self.variables[&this], target, literal.span);
        }
        object
    }

    pub(super) fn literal(
        &mut self,
        literal: &Expression,
        properties: &[(&Property, Type)],
    ) -> Type {
        let mut fields = BTreeMap::new();
        for &(property, found) in properties {
            match property {
                Property::Field(name, _) => _ = fields.insert(name.text.clone(), found),
                Property::Spread(source) => fields.extend(self.spread_fields(source, found)),
            }
        }
        let class = match &literal.kind {
            ExpressionKind::Object(object) => object.class.as_ref(),
            _ => None,
        };
        for method in class.iter().flat_map(|class| &class.methods) {
            fields.insert(method.name.text.clone(), self.any());
        }
        let names = fields.keys().cloned().collect();
        self.typing.fields.insert(literal.id, names);
        let parts = fields
            .into_iter()
            .map(|(name, field)| (Part::Field(name), self.copy(field)));
        let parts = Vec::from_iter(parts);
        let object = self.store.with_parts(Kinds::OBJECT, parts);
        if class.is_none_or(|class| !class.is_damaged) {
            self.store.close(object);
        }
        object
    }

    /// The fields that `...source` copies.
    fn spread_fields(&mut self, source: &Expression, object: Type) -> Vec<(Rc<str>, Type)> {
        let fields = self.store.fields(object);
        let fields: Vec<_> = fields.map(|(name, field)| (name.clone(), field)).collect();
        let names: Vec<_> = fields.iter().map(|(name, _)| name.clone()).collect();
        // If the type is still open, no literal has it. Closing it keeps the list of fields true.
        self.store.close(object);
        self.store.node_mut(object).spread = Some(source.span);
        self.typing.fields.insert(source.id, names);
        fields
    }

    /// Infers the methods that have waited since there were `first` others. The constructor has
    /// given the fields their types by now.
    pub(super) fn infer_methods(&mut self, first: usize) {
        for (method, object) in self.waiting_methods.split_off(first) {
            let Name { text, span } = &method.name;
            let this = self.present(object);
            let function = self.function_expression(method.lambda, &[this], ResultContext::Value);
            let Some((parameters, result)) = self.store.signature(function) else {
                continue;
            };
            let found = match method.is_getter {
                true => result,
                false => self.store.function(&parameters[1..], result),
            };
            let used = self.own_field(object, &method.name, *span);
            self.expect(
                found,
                used,
                &format!("`{text}`, as the class uses it,"),
                *span,
            );
        }
    }
}
