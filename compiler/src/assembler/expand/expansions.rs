//! Expands macro calls, `.for` and `.include`.

use std::sync::Arc;

use super::{Context, Expander, Failure};
use crate::assembler::origin::Cause;
use crate::assembler::problem::Problem;
use crate::assembler::symbols::{Scope, ScopedExpression, SymbolKind};
use crate::assembler::syntax::{Name, Sequence, Statement};
use crate::assembler::unit::{Item, MAIN, Operation};
use crate::source::Span;

impl Expander<'_, '_> {
    pub(super) fn instruction(
        &mut self,
        operation: Operation,
        context: &Context,
    ) -> Result<(), Failure> {
        let name = &operation.mnemonic.text;
        let Some(definition) = self.unit.symbols.find_macro(name, operation.scope) else {
            self.push(Item::Operation(operation), context);
            return Ok(());
        };
        if definition.parameters.len() != operation.operands.len() {
            let problem = operation.wrong_operand_count(definition.parameters.len());
            Err(problem.with_related(definition.name.span, "defined here"))?;
        }
        let cause = Cause::Macro(Arc::clone(&definition.name.text));
        let mut inner = self.expansion(cause, operation.origin.span, definition.scope, context);
        for (parameter, argument) in definition.parameters.iter().zip(operation.operands()) {
            self.bind(parameter, SymbolKind::Argument(argument), &inner)?;
        }
        Ok(self.block(&definition.body, &mut inner)?)
    }

    pub(super) fn repetition(
        &mut self,
        name: &Name,
        sequence: &Sequence,
        body: &[Statement],
        span: Span,
        context: &Context,
    ) -> Result<(), Failure> {
        let argument = |item| SymbolKind::Argument(ScopedExpression::new(item, context.scope));
        let bindings: Box<dyn Iterator<Item = SymbolKind>> = match sequence {
            Sequence::List(items) => Box::new(items.iter().map(argument)),
            Sequence::Range(start, end) => {
                let range = self.constant(start, context)?..self.constant(end, context)?;
                Box::new(range.map(SymbolKind::Counter))
            }
        };
        for (round, kind) in (1..).zip(bindings) {
            let cause = Cause::Repetition(Arc::clone(&name.text), round);
            let mut inner = self.expansion(cause, span, context.scope, context);
            // Each round counts as four tokens, so a loop with an empty body also reaches the limit.
            self.charge(4, span, &inner)?;
            self.bind(name, kind, &inner)?;
            self.block(body, &mut inner)?;
        }
        Ok(())
    }

    /// A context with a fresh scope inside `parent`.
    fn expansion(&mut self, cause: Cause, span: Span, parent: Scope, context: &Context) -> Context {
        Context {
            scope: self.unit.symbols.scope_inside(parent),
            trail: context.trail.extended(cause, span),
            repeats: true,
            ..*context
        }
    }

    fn bind(&mut self, name: &Name, kind: SymbolKind, context: &Context) -> Result<(), Problem> {
        let origin = context.trail.at(name.span);
        self.unit.symbols.bind(name, context.scope, origin, kind)
    }

    pub(super) fn include(
        &mut self,
        path: &str,
        span: Span,
        context: &mut Context,
    ) -> Result<(), Failure> {
        let file = self.files.find(path, span);
        let file = file.map_err(|problem| self.errors.stop(problem, &context.trail))?;
        if self.open_files.contains(&file) {
            let problem = Problem::new(span, format!("`{path}` includes itself"));
            Err(self.errors.stop(problem, &context.trail))?;
        }
        let mut inner = Context {
            trail: context.trail.extended(Cause::Include, span),
            repeats: context.repeats || self.files.is_parsed(file),
            ..*context
        };
        let is_library = self.files.is_library(file);
        if is_library {
            (inner.scope, inner.section) = (Scope::LIBRARY, MAIN);
        }
        let has_defined = |scope| self.defining_files.contains(&(file, scope));
        let scopes = self.unit.symbols.ancestors(inner.scope);
        if !scopes.map(Scope::without_local_labels).any(has_defined) {
            self.file(file, &mut inner)?;
        }
        if !is_library {
            context.scope = inner.scope;
        }
        Ok(())
    }
}
