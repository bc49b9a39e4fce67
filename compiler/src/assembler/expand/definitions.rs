//! Statements that add something to the unit: names, labels, variables and sections.

use std::rc::Rc;
use std::sync::Arc;

use lambdaman_emulator::ghc::DATA_BYTES;

use super::{Context, Expander, Failure};
use crate::assembler::problem::Problem;
use crate::assembler::symbols::{Scope, SymbolKind};
use crate::assembler::syntax::{Expression, Name, Processor, Statement};
use crate::assembler::unit::{DataDeclaration, Item, MAIN, Section, SectionKind};
use crate::source::Span;

impl Expander<'_, '_> {
    pub(super) fn define(
        &mut self,
        name: &Name,
        kind: SymbolKind,
        context: &Context,
    ) -> Result<Arc<str>, Problem> {
        let origin = context.trail.at(name.span);
        self.unit.symbols.define(name, context.scope, origin, kind)
    }

    pub(super) fn is_overridden(&self, name: &Name, context: &Context) -> bool {
        context.scope.without_local_labels() == Scope::PROGRAM
            && self.unit.overrides().any(|other| other.name == name.text)
    }

    pub(super) fn label(&mut self, name: &Name, context: &mut Context) -> Result<(), Problem> {
        let id = self.unit.symbols.new_address_id();
        let defined = self.define(name, SymbolKind::Address(id), context)?;
        if !name.text.starts_with('@') {
            context.scope.start_local_label_group();
        }
        self.push(Item::Label(id, defined), context);
        Ok(())
    }

    pub(super) fn push(&mut self, item: Item, context: &Context) {
        self.unit.sections[context.section].items.push(item);
    }

    pub(super) fn variable(
        &mut self,
        name: &Name,
        size: Option<&Rc<Expression>>,
        context: &Context,
    ) -> Result<(), Problem> {
        self.require_ghost("variables", name.span)?;
        let size = match size.map(|size| self.constant(size, context)).transpose()? {
            None => 1,
            Some(size) if (1..=DATA_BYTES as i64).contains(&size) => size as usize,
            Some(size) => {
                let message = format!("an array has 1 to {DATA_BYTES} bytes, not {size}");
                return Err(Problem::new(name.span, message));
            }
        };
        let id = self.unit.symbols.new_address_id();
        let origin = context.trail.at(name.span);
        let name = self.define(name, SymbolKind::Address(id), context)?;
        let declaration = DataDeclaration {
            name,
            id,
            size,
            origin,
        };
        self.unit.sections[context.section].data.push(declaration);
        Ok(())
    }

    fn require_ghost(&self, things: &str, span: Span) -> Result<(), Problem> {
        if self.files.processor == Processor::Ghc {
            return Ok(());
        }
        let message = format!("only a ghost can have {things}");
        Err(Problem::new(span, message))
    }

    pub(super) fn comment(
        &mut self,
        text: &str,
        span: Span,
        context: &Context,
    ) -> Result<(), Problem> {
        if self.files.processor == Processor::Ghc {
            return Err(Problem::new(span, "only GCC code can keep a comment"));
        }
        self.push(Item::Comment(text.to_owned()), context);
        Ok(())
    }

    pub(super) fn row(&mut self, row: &str, span: Span, context: &Context) -> Result<(), Problem> {
        if self.unit.sections[context.section].kind != SectionKind::Test {
            let problem = Problem::new(span, "a row of a map belongs in a `.test`");
            return Err(problem.with_hint("a comment starts with `;`"));
        }
        self.push(Item::Row(row.to_owned(), span), context);
        Ok(())
    }

    pub(super) fn section(
        &mut self,
        section: Section,
        body: &[Statement],
        context: &Context,
    ) -> Result<(), Failure> {
        let (span, index) = (section.origin.span, self.unit.sections.len());
        self.unit.sections.push(section);
        self.require_ghost("routines and tests", span)?;
        if context.section != MAIN {
            let message = "this cannot stand inside a routine or a test";
            Err(Problem::new(span, message))?;
        }
        let mut inner = Context {
            scope: self.unit.symbols.scope_inside(context.scope),
            section: index,
            ..context.clone()
        };
        Ok(self.block(body, &mut inner)?)
    }
}
