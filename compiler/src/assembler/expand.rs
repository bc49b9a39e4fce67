//! The preprocessor of both processors: defines names, and expands includes, macros, repetitions
//! and conditions.
//!
//! ```text
//! .macro face way
//!     mov a, way              mov a, way      ; in a scope where `way` is `turn`,
//! .endm                  =>                   ; inside one where `turn` is 0
//! .for turn in 0..2           mov a, way      ; likewise, with 1
//!     face turn
//! .endfor
//! ```
//!
//! Nothing is substituted: a step keeps its scope, and its operands are evaluated there later.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::files::Files;
use super::origin::{Cause, Origin, Trail};
use super::problem::{Errors, Problem, Stopped};
use super::symbols::{Macro, Meaning, Scope, Scoped, Symbols};
use super::syntax::{Expression, Header, Name, Sequence, Statement, StatementKind};
use super::unit::{Item, MAIN, Section, SectionKind, Step, Storage, Unit};
use super::{MAX_NESTING, Processor};
use crate::source::{FileId, Span};

/// How many tokens macros, repetitions and repeated includes may add to those of the files.
const MAX_EXPANDED_TOKENS: usize = 500_000;

pub(super) fn expand(
    mut files: Files,
    root: FileId,
    definitions: &[String],
    errors: &mut Errors,
) -> Result<Unit, Stopped> {
    let command_line = files.of_definitions(definitions);
    let start = Trail::default().at(Span::new(root, 0..0));
    let mut expander = Expander {
        unit: Unit {
            symbols: Symbols::new(files.processor),
            sections: vec![Section::new(SectionKind::Main, "main".into(), start)],
            overrides: Vec::new(),
        },
        files,
        errors,
        open_files: Vec::new(),
        defining_files: FxHashSet::default(),
        expanded_tokens: 0,
    };
    let mut context = Context {
        scope: Scope::PROGRAM,
        trail: Trail::default(),
        section: MAIN,
        depth: 0,
        repeats: false,
    };
    expander.file(command_line, &mut context)?;
    expander.unit.overrides = expander
        .unit
        .symbols
        .iter()
        .map(|symbol| symbol.name())
        .collect();
    expander.file(root, &mut context)?;
    expander.errors.checkpoint()?;
    expander.unit.symbols.refresh(expander.errors)?;
    Ok(expander.unit)
}

struct Expander<'a, 'b> {
    unit: Unit,
    files: Files<'a>,
    errors: &'b mut Errors,
    open_files: Vec<FileId>,
    /// The files that have defined names, each with the scope that holds them.
    defining_files: FxHashSet<(FileId, Scope)>,
    expanded_tokens: usize,
}

/// Where statements are being expanded.
#[derive(Clone)]
struct Context {
    scope: Scope,
    trail: Trail,
    section: usize,
    depth: usize,
    /// Whether these statements may have been expanded before, and so count towards the limit.
    repeats: bool,
}

/// Why a statement failed: through a fault of its own, or because assembly has stopped.
enum Failure {
    Problem(Problem),
    Stopped,
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

impl From<Stopped> for Failure {
    fn from(Stopped: Stopped) -> Self {
        Self::Stopped
    }
}

impl Expander<'_, '_> {
    fn file(&mut self, file: FileId, context: &mut Context) -> Result<(), Stopped> {
        let statements = match self.files.statements(file) {
            Ok(statements) => statements,
            Err(problems) => {
                for problem in problems {
                    self.errors.report(problem, &context.trail)?;
                }
                return Err(Stopped);
            }
        };
        if statements.iter().any(Statement::defines_a_name) {
            self.defining_files.insert((file, context.scope.whole()));
        }
        self.open_files.push(file);
        self.block(&statements, context)?;
        self.open_files.pop();
        Ok(())
    }

    fn block(&mut self, statements: &[Statement], context: &mut Context) -> Result<(), Stopped> {
        context.depth += 1;
        let mut branch_taken = false;
        for statement in statements {
            self.charge(statement.tokens, statement.span, context)?;
            match self.statement(statement, &mut branch_taken, context) {
                Ok(()) => {}
                Err(Failure::Problem(problem)) => self.errors.report(problem, &context.trail)?,
                Err(Failure::Stopped) => return Err(Stopped),
            }
        }
        context.depth -= 1;
        Ok(())
    }

    /// Stops a runaway expansion, whether it goes deep or wide.
    fn charge(&mut self, tokens: usize, span: Span, context: &Context) -> Result<(), Stopped> {
        self.expanded_tokens += if context.repeats { tokens } else { 0 };
        let message = if context.depth > MAX_NESTING {
            format!("expansions nest more than {MAX_NESTING} deep")
        } else if self.expanded_tokens > MAX_EXPANDED_TOKENS {
            format!("expansions produce more than {MAX_EXPANDED_TOKENS} tokens")
        } else {
            return Ok(());
        };
        let problem = Problem::new(span, message)
            .with_hint("look for a macro that uses itself, or a repetition that is too long");
        Err(self.errors.stop(problem, &context.trail))
    }

    fn statement(
        &mut self,
        statement: &Statement,
        branch_taken: &mut bool,
        context: &mut Context,
    ) -> Result<(), Failure> {
        let origin = context.trail.at(statement.span);
        match &statement.kind {
            StatementKind::Label(name) => self.label(name, context)?,
            StatementKind::Constant(name, _) if self.is_overridden(name, context) => {}
            StatementKind::Constant(name, value) => {
                let constant = Meaning::Constant(Scoped::new(value, context.scope));
                self.define(name, constant, context)?;
            }
            StatementKind::Alias(name, operand) => {
                let alias = Meaning::Alias(Scoped::new(operand, context.scope));
                self.define(name, alias, context)?;
            }
            StatementKind::Variables(variables) => {
                for (name, size) in variables {
                    self.variable(name, size.as_ref(), context)?;
                }
            }
            StatementKind::Instruction(name, operands) => self.instruction(
                Step {
                    mnemonic: name.clone(),
                    operands: Rc::clone(operands),
                    scope: context.scope,
                    origin,
                },
                context,
            )?,
            StatementKind::Include(path) => self.include(path, origin.span, context)?,
            StatementKind::Error(message) => Err(Problem::new(origin.span, message))?,
            StatementKind::Row(row) => self.row(row, origin, context)?,
            StatementKind::Block(header, body) => {
                self.compound(header, body, origin, branch_taken, context)?;
            }
        }
        Ok(())
    }

    fn compound(
        &mut self,
        header: &Header,
        body: &Rc<[Statement]>,
        origin: Origin,
        branch_taken: &mut bool,
        context: &mut Context,
    ) -> Result<(), Failure> {
        match header {
            Header::Macro(name, parameters) => self.unit.symbols.define_macro(Macro {
                name: name.clone(),
                parameters: Rc::clone(parameters),
                body: Rc::clone(body),
                scope: context.scope,
            })?,
            Header::Routine(name) => {
                let name =
                    self.define(name, Meaning::Routine(self.unit.sections.len()), context)?;
                self.section(
                    Section::new(SectionKind::Routine, name, origin),
                    body,
                    context,
                )?;
            }
            // A file's tests are written for that file as a whole program.
            Header::Test(_) if self.open_files.len() > 1 => {}
            Header::Test(title) => {
                let test = Section::new(SectionKind::Test, title.as_str().into(), origin);
                self.section(test, body, context)?;
            }
            Header::For(name, sequence) => {
                self.repetition(name, sequence, body, origin.span, context)?
            }
            Header::Else(_) if *branch_taken => {}
            Header::Else(None) => self.block(body, context)?,
            Header::If(condition) | Header::Else(Some(condition)) => {
                *branch_taken = self.known(condition, context)? != 0;
                if *branch_taken {
                    self.block(body, context)?;
                }
            }
        }
        Ok(())
    }

    fn known(&self, expression: &Rc<Expression>, context: &Context) -> Result<i64, Problem> {
        self.unit
            .symbols
            .known(&Scoped::new(expression, context.scope))
    }

    fn define(
        &mut self,
        name: &Name,
        meaning: Meaning,
        context: &Context,
    ) -> Result<Arc<str>, Problem> {
        let origin = context.trail.at(name.span);
        self.unit
            .symbols
            .define(name, context.scope, origin, meaning)
    }

    fn is_overridden(&self, name: &Name, context: &Context) -> bool {
        context.scope.whole() == Scope::PROGRAM
            && self
                .unit
                .overrides
                .iter()
                .any(|other| other.text == name.text)
    }

    fn label(&mut self, name: &Name, context: &mut Context) -> Result<(), Problem> {
        let place = self.unit.symbols.new_place();
        let defined = self.define(name, Meaning::Place(place), context)?;
        if !name.text.starts_with('@') {
            context.scope.begin_stretch();
        }
        self.unit.sections[context.section]
            .items
            .push(Item::Label(place, defined));
        Ok(())
    }

    fn variable(
        &mut self,
        name: &Name,
        size: Option<&Rc<Expression>>,
        context: &Context,
    ) -> Result<(), Problem> {
        self.for_ghosts("variables", name.span)?;
        let size = match size.map(|size| self.known(size, context)).transpose()? {
            None => 1,
            Some(size @ 1..=256) => size as usize,
            Some(size) => {
                let message = format!("an array has 1 to 256 bytes, not {size}");
                return Err(Problem::new(name.span, message));
            }
        };
        let place = self.unit.symbols.new_place();
        let origin = context.trail.at(name.span);
        let name = self.define(name, Meaning::Place(place), context)?;
        let storage = Storage {
            name,
            place,
            size,
            origin,
        };
        self.unit.sections[context.section].storage.push(storage);
        Ok(())
    }

    fn for_ghosts(&self, things: &str, span: Span) -> Result<(), Problem> {
        match self.files.processor {
            Processor::Ghc => Ok(()),
            Processor::Gcc => Err(Problem::new(
                span,
                format!("only a ghost can have {things}"),
            )),
        }
    }

    fn row(&mut self, row: &str, origin: Origin, context: &Context) -> Result<(), Problem> {
        let section = &mut self.unit.sections[context.section];
        if section.kind != SectionKind::Test {
            return Err(
                Problem::new(origin.span, "a row of a map belongs in a `.test`")
                    .with_hint("a comment starts with `;`"),
            );
        }
        section.items.push(Item::Row(row.to_owned(), origin));
        Ok(())
    }

    fn section(
        &mut self,
        section: Section,
        body: &[Statement],
        context: &Context,
    ) -> Result<(), Failure> {
        let (span, index) = (section.origin.span, self.unit.sections.len());
        self.unit.sections.push(section);
        self.for_ghosts("routines and tests", span)?;
        if context.section != MAIN {
            Err(Problem::new(
                span,
                "this cannot stand inside a routine or a test",
            ))?;
        }
        let mut inner = Context {
            scope: self.unit.symbols.scope_inside(context.scope),
            section: index,
            ..context.clone()
        };
        Ok(self.block(body, &mut inner)?)
    }

    fn instruction(&mut self, step: Step, context: &Context) -> Result<(), Failure> {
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

    fn repetition(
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

    fn include(&mut self, path: &str, span: Span, context: &mut Context) -> Result<(), Failure> {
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
