//! A file and its imports, expanded and checked, from which programs can be lowered.

use super::check::{check, warn_of_unused_variables};
use super::expand::Expander;
use super::lower::Lowering;
use super::tree::{Tree, VariableId};
use crate::analysis::Index;
use crate::diagnostic::Diagnostic;
use crate::frontend::{Checked, Problems};
use crate::ir::{Builder, Program, Value};
use crate::source::{FileId, Loader, Sources, Span};

/// What profiles and call stacks call the code that computes the top-level values.
pub(super) const TOP_LEVEL: &str = "top level";

pub(super) struct Unit {
    pub tree: Tree,
    pub problems: Problems,
    pub main: Option<VariableId>,
}

impl Unit {
    pub(super) fn new(sources: &mut Sources, file: FileId, loader: &dyn Loader) -> Self {
        Self::indexed(Expander::new(sources, loader), file).0
    }

    /// The index is empty unless the expander has an indexer.
    pub(super) fn indexed(mut expander: Expander, file: FileId) -> (Self, Index) {
        let main = expander.root(file);
        let index = expander.take_index();
        // An error may have hidden a use.
        if !expander.problems.has_errors() {
            expander.warn_of_unused_imports();
            let (tree, problems) = (&expander.tree, &mut expander.problems);
            warn_of_unused_variables(tree, main, expander.sources, problems);
        }
        let mut unit = Self {
            main,
            ..Self::checked(expander)
        };
        if let Some(main) = main.filter(|&main| {
            unit.tree.top_level_function(main).is_none() && !unit.problems.has_errors()
        }) {
            let span = unit.tree.variables[main].name.place.span;
            unit.refuse_main(span, "`main` must be a function, and never be assigned");
        }
        (unit, index)
    }

    pub(super) fn checked(expander: Expander) -> Self {
        let Expander {
            sources,
            tree,
            history,
            mut problems,
            ..
        } = expander;
        check(&tree, sources, &history, &mut problems);
        Self {
            tree,
            problems,
            main: None,
        }
    }

    pub(super) fn refuse_main(&mut self, span: Span, message: &str) {
        let hint = "write `(define (main world ghosts) ...)` for a bot, or `(define (main) ...)`";
        self.problems
            .add(Diagnostic::error(span, message).with_hint(hint));
    }

    /// What `work` makes of a tree, if it has no errors.
    pub(super) fn then<T>(self, work: impl FnOnce(&Tree) -> T) -> Checked<T> {
        match self.problems.has_errors() {
            true => Err(self.problems.finish()),
            false => Ok((work(&self.tree), self.problems.finish())),
        }
    }
}

/// A program whose entry takes `arity` arguments, and gives what `body` makes of them.
pub(super) fn program<'a>(
    tree: &'a Tree,
    name: &str,
    arity: usize,
    span: Span,
    body: impl FnOnce(&mut Lowering<'a>, &[Value]) -> Value,
) -> Program {
    let mut builder = Builder::default();
    let entry = builder.declare_function(name, span);
    let arguments = builder.begin_function(entry, arity);
    let mut lowering = Lowering::new(tree, builder);
    let result = body(&mut lowering, &arguments);
    let mut builder = lowering.finish();
    builder.end_function(result, span);
    builder.finish(entry)
}
