//! Statements that stand for other statements: uses of macros, repetitions and includes.

use std::sync::Arc;

use super::{Context, Expander, Failure};
use crate::assembler::origin::Cause;
use crate::assembler::problem::Problem;
use crate::assembler::symbols::{Meaning, Scope, Scoped};
use crate::assembler::syntax::{Name, Sequence, Statement};
use crate::assembler::unit::{Item, MAIN, Step};
use crate::source::Span;

impl Expander<'_, '_> {
    pub(super) fn instruction(&mut self, step: Step, context: &Context) -> Result<(), Failure> {
        let Some(definition) = self
            .unit
            .symbols
            .find_macro(&step.mnemonic.text, step.scope)
        else {
            self.unit.sections[context.section]
                .items
                .push(Item::Step(step));
            return Ok(());
        };
        if definition.parameters.len() != step.operands.len() {
            let problem = step.miscounted(definition.parameters.len());
            Err(problem.with_related(definition.name.span, "defined here"))?;
        }
        let cause = Cause::Macro(Arc::clone(&definition.name.text));
        let mut inner = self.expansion(cause, step.origin.span, definition.scope, context);
        for (parameter, argument) in definition.parameters.iter().zip(step.operands()) {
            self.bind(parameter, Meaning::Argument(argument), &inner)?;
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
        let argument = |item| Meaning::Argument(Scoped::new(item, context.scope));
        let meanings: Box<dyn Iterator<Item = Meaning>> = match sequence {
            Sequence::List(items) => Box::new(items.iter().map(argument)),
            Sequence::Range(start, end) => {
                let range = self.known(start, context)?..self.known(end, context)?;
                Box::new(range.map(Meaning::Counter))
            }
        };
        for (round, meaning) in (1..).zip(meanings) {
            let cause = Cause::Repetition(Arc::clone(&name.text), round);
            let mut inner = self.expansion(cause, span, context.scope, context);
            // A round is not free even if its body is empty: it is as dear as `.for name in item`.
            self.charge(4, span, &inner)?;
            self.bind(name, meaning, &inner)?;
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

    fn bind(&mut self, name: &Name, meaning: Meaning, context: &Context) -> Result<(), Problem> {
        let origin = context.trail.at(name.span);
        self.unit.symbols.bind(name, context.scope, origin, meaning)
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
        let has_defined = |scope: Scope| self.defining_files.contains(&(file, scope.whole()));
        if !self.unit.symbols.outwards(inner.scope).any(has_defined) {
            self.file(file, &mut inner)?;
        }
        if !is_library {
            context.scope = inner.scope;
        }
        Ok(())
    }
}
