//! The entries of a read-eval-print loop.
//!
//! Machine code cannot be added to a running program, so each entry becomes a whole program that
//! first repeats what the earlier entries defined and changed.

use lambdaman_emulator::gcc::ValueView;
use rustc_hash::FxHashSet;

use super::expand::Expander;
use super::reach::reach;
use super::reader;
use super::tree::{Kind, Pattern, Statement, Tree};
use super::unit::{self, Unit};
use crate::build::{self, Build, Options};
use crate::diagnostic::Diagnostic;
use crate::frontend::{Checked, on_large_stack};
use crate::ir::{Program, Value};
use crate::source::{FileId, Loader, Sources, Span};
use crate::source_map::SourceValue;

/// The entries that have been kept so far, which together are one module.
#[derive(Clone, Debug, Default)]
pub struct Session {
    kept: Vec<FileId>,
}

/// The code for one entry.
#[derive(Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Running this restores the session, and gives a closure of no arguments that runs the entry.
    pub build: Build,
    /// Whether the entry ends in an expression, whose value that closure gives.
    pub has_value: bool,
    /// What the checks found in this entry.
    pub warnings: Vec<Diagnostic>,
    expression: Option<Span>,
}

impl Entry {
    /// The value that the entry has given, in the terms of the source.
    pub fn value<'a>(&'a self, result: ValueView<'a>) -> SourceValue<'a> {
        self.build.source_map().value(result, self.expression)
    }
}

impl Session {
    /// Whether a text stops inside a bracket or a comment, so that the prompt should read on.
    pub fn is_unfinished(text: &str) -> bool {
        reader::is_unfinished(text)
    }

    /// Compiles `file` as the next entry. `sources` must hold the entries that have been kept.
    pub fn compile(
        &self,
        sources: &mut Sources,
        file: FileId,
        loader: &dyn Loader,
        options: &Options,
    ) -> Result<Entry, Vec<Diagnostic>> {
        let ((program, expression), warnings) =
            on_large_stack(|| self.lower(sources, file, loader))?;
        let build = build::generate(program, sources, options).map_err(|error| vec![error])?;
        Ok(Entry {
            build,
            has_value: expression.is_some(),
            warnings,
            expression,
        })
    }

    /// Makes an entry that has run without a fault part of the session.
    pub fn keep(&mut self, file: FileId) {
        self.kept.push(file);
    }

    /// Also gives the place of the expression that the entry ends in, if it does.
    fn lower(
        &self,
        sources: &mut Sources,
        file: FileId,
        loader: &dyn Loader,
    ) -> Checked<(Program, Option<Span>)> {
        let mut expander = Expander::new(sources, loader);
        let (mut first, mut has_value) = (0, false);
        for &entry in self.kept.iter().chain([&file]) {
            first = expander.tree.statements.len();
            has_value = expander.entry(entry);
            replace_functions(&mut expander.tree, expander.sources, first);
        }
        // A new definition may not suit an old caller, which the user is about to replace too.
        for &entry in &self.kept {
            let whole = Span::new(entry, 0..expander.sources.text(entry).len());
            expander.problems.suppress_within(whole);
        }
        let unit = Unit::checked(expander);
        unit.then(|tree| {
            let mut program = program(tree, sources, first, has_value, Span::new(file, 0..0));
            program.debug.shapes = super::shapes::infer(tree, sources).into();
            let last = tree.statements.last().filter(|_| has_value);
            (program, last.map(|last| last.value.place.span))
        })
    }
}

fn program(tree: &Tree, sources: &Sources, first: usize, has_value: bool, span: Span) -> Program {
    let new: Vec<_> = tree
        .own_values(sources)
        .filter(|&index| index >= first)
        .collect();
    unit::program(tree, unit::TOP_LEVEL, 0, span, |lowering, _| {
        let roots = statements_to_replay(tree, sources, first)
            .into_iter()
            .chain(new.iter().copied());
        let mut statements =
            lowering.top_level_except(roots, |index| new.binary_search(&index).is_ok());
        let last = statements.pop_if(|_| has_value);
        let entry = lowering.builder.declare_function("entry", span);
        lowering.builder.begin_function(entry, 0);
        statements
            .into_iter()
            .for_each(|statement| lowering.statement(statement));
        let value = last.map_or(Value::integer(0), |last| lowering.value(&last.value));
        lowering.builder.end_function(value, span);
        lowering.builder.closure(entry, span)
    })
}

fn needed(tree: &Tree, roots: impl IntoIterator<Item = usize>) -> Vec<usize> {
    reach(&tree.statements, roots, &mut FxHashSet::default())
}

/// The statements before `end` that must be repeated: they define a value, or may change one.
fn statements_to_replay(tree: &Tree, sources: &Sources, end: usize) -> Vec<usize> {
    let writes = |index: usize| {
        let mut expressions = tree.statements[index].value.descendants();
        expressions.any(|expression| match expression.kind {
            Kind::Primitive(primitive, _) => primitive.is_store(),
            _ => matches!(expression.kind, Kind::Assign(..)),
        })
    };
    let lasts = |&index: &usize| {
        !matches!(tree.statements[index].pattern, Pattern::Ignore)
            || needed(tree, [index]).into_iter().any(writes)
    };
    tree.own_values(sources)
        .take_while(|&index| index < end)
        .filter(lasts)
        .collect()
}

/// Defining a name again assigns to it, which makes a function dearer to call and hides its arity.
/// So where no repeated statement has used the old function, the new one simply takes its place.
fn replace_functions(tree: &mut Tree, sources: &Sources, first: usize) {
    for index in first..tree.statements.len() {
        let old = replaced_function(tree, &tree.statements[index]);
        let is_unneeded =
            |old: &usize| !needed(tree, statements_to_replay(tree, sources, index)).contains(old);
        let Some(old) = old.filter(|old| *old < first && is_unneeded(old)) else {
            continue;
        };
        let nothing = Kind::Integer(0).at(tree.statements[index].value.place);
        let new = std::mem::replace(
            &mut tree.statements[index],
            Statement::sequential(Pattern::Ignore, nothing),
        );
        if let Kind::Assign(variable, function) = new.value.kind {
            tree.variables[variable].assignments = 0;
            tree.variables[variable].name.place = function.place;
            tree.statements[old].value = *function;
            tree.statements[old].mentions = new.mentions;
        }
    }
}

/// The definition of a function to which only this statement assigns, and assigns a function.
fn replaced_function(tree: &Tree, statement: &Statement) -> Option<usize> {
    let (Pattern::Ignore, Kind::Assign(variable, new)) =
        (&statement.pattern, &statement.value.kind)
    else {
        return None;
    };
    let old = tree.top_level_home(*variable)?;
    let functions =
        [&tree.statements[old].value, new].map(|value| matches!(value.kind, Kind::Lambda(_)));
    (functions == [true; 2] && tree.variables[*variable].assignments == 1).then_some(old)
}
