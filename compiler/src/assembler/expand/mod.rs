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
//! Nothing is substituted: an operation keeps its scope, and its operands are evaluated there later.

mod definitions;
mod expansions;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::files::Files;
use super::origin::{Origin, Trail};
use super::problem::{Errors, Problem, Stopped};
use super::symbols::{Macro, Scope, ScopedExpression, SymbolKind, Symbols};
use super::syntax::{Expression, Header, MAX_NESTING, Statement, StatementKind};
use super::unit::{MAIN, Operation, Section, SectionKind, Unit};
use crate::source::{FileId, Span};

/// How many tokens macros, repetitions and repeated includes may add to those of the files.
const MAX_EXPANDED_TOKENS: usize = 500_000;

/// Long names and rows are slow to copy and hash, so a statement's length also counts towards that limit.
const BYTES_PER_EXTRA_TOKEN: usize = 64;

pub(super) fn expand(
    files: &mut Files,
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
            override_count: 0,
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
    expander.unit.override_count = expander.unit.symbols.iter().count();
    expander.file(root, &mut context)?;
    let unit = expander.unit;
    errors.checkpoint()?;
    unit.symbols.evaluate_definitions(errors)?;
    Ok(unit)
}

struct Expander<'a, 'b> {
    unit: Unit,
    files: &'b mut Files<'a>,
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

/// Why a statement failed: it has an error to report, or assembly has already stopped.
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
        let statements = self.files.statements(file, &context.trail, self.errors)?;
        if statements.iter().any(Statement::defines_a_name) {
            self.defining_files
                .insert((file, context.scope.without_local_labels()));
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
            let cost = statement.tokens + statement.span.bytes().len() / BYTES_PER_EXTRA_TOKEN;
            self.charge(cost, statement.span, context)?;
            match self.statement(statement, &mut branch_taken, context) {
                Ok(()) => {}
                Err(Failure::Problem(problem)) => self.errors.report(problem, &context.trail)?,
                Err(Failure::Stopped) => return Err(Stopped),
            }
        }
        context.depth -= 1;
        Ok(())
    }

    /// Counts expanded tokens, and stops the assembly at the limit on tokens or on nesting.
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
            StatementKind::Constant(name, _) | StatementKind::Alias(name, _)
                if self.is_overridden(name, context) => {}
            StatementKind::Constant(name, value) => {
                let constant = SymbolKind::Constant(ScopedExpression::new(value, context.scope));
                self.define(name, constant, context)?;
            }
            StatementKind::Alias(name, operand) => {
                let alias = SymbolKind::Alias(ScopedExpression::new(operand, context.scope));
                self.define(name, alias, context)?;
            }
            StatementKind::Variables(variables) => {
                for (name, size) in variables {
                    self.variable(name, size.as_ref(), context)?;
                }
            }
            StatementKind::Instruction(name, operands) => {
                let operation = Operation {
                    mnemonic: name.clone(),
                    operands: Rc::clone(operands),
                    scope: context.scope,
                    origin,
                };
                self.instruction(operation, context)?;
            }
            StatementKind::Include(path) => self.include(path, origin.span, context)?,
            StatementKind::Comment(text) => self.comment(text, origin.span, context)?,
            StatementKind::Error(message) => Err(Problem::new(origin.span, message))?,
            StatementKind::Row(row) => self.row(row, origin.span, context)?,
            StatementKind::Block(header, body, _) => {
                self.block_statement(header, body, origin, branch_taken, context)?;
            }
        }
        Ok(())
    }

    fn block_statement(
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
                let symbol = SymbolKind::Routine(self.unit.sections.len());
                let name = self.define(name, symbol, context)?;
                let routine = Section::new(SectionKind::Routine, name, origin);
                self.section(routine, body, context)?;
            }
            // Tests in an included file are skipped: they assume that their file is the whole program.
            Header::Test(_) if self.open_files.len() > 1 => {}
            Header::Test(title) => {
                let test = Section::new(SectionKind::Test, title.as_str().into(), origin);
                self.section(test, body, context)?;
            }
            Header::For(name, sequence) => {
                self.repetition(name, sequence, body, origin.span, context)?
            }
            // No other branch is taken either, since it is not known which was meant.
            Header::Invalid(_) => *branch_taken = true,
            Header::Else(_) if *branch_taken => {}
            Header::Else(None) => self.block(body, context)?,
            Header::If(condition) | Header::Else(Some(condition)) => {
                *branch_taken = self.constant(condition, context)? != 0;
                if *branch_taken {
                    self.block(body, context)?;
                }
            }
        }
        Ok(())
    }

    fn constant(&self, expression: &Rc<Expression>, context: &Context) -> Result<i64, Problem> {
        let operand = ScopedExpression::new(expression, context.scope);
        self.unit.symbols.constant(&operand)
    }
}
