//! The Lisp front end: text, syntax, an expanded and checked tree, and from that the IR.

mod expand;
mod limits;
mod lower;
mod macros;
mod problems;
mod reader;
mod schedule;
mod syntax;
mod tree;

use self::expand::Expander;
use self::lower::Lowering;
use self::tree::{Tree, VariableId};
use crate::diagnostic::Diagnostic;
use crate::ir::{self, Builder};
use crate::source::{FileId, Loader, Sources, Span};

/// The program that calls a file's `main`, and the warnings; or else the errors and warnings.
pub(crate) fn lower(
    sources: &mut Sources,
    file: FileId,
    loader: &dyn Loader,
) -> Result<(ir::Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    limits::on_large_stack(|| {
        let mut expander = Expander::new(sources, loader);
        let main = expander.root(file);
        let Expander {
            tree, mut problems, ..
        } = expander;
        let main = (!problems.has_errors())
            .then(|| signature(&tree, main, file).map_err(|error| problems.add(error)));
        match main {
            Some(Ok((main, arity))) => {
                Ok((program(&tree, sources, main, arity), problems.finish()))
            }
            _ => Err(problems.finish()),
        }
    })
}

/// `main`, and how many arguments it takes.
fn signature(
    tree: &Tree,
    main: Option<VariableId>,
    file: FileId,
) -> Result<(VariableId, usize), Diagnostic> {
    let hint = "write `(define (main world ghosts) ...)` for a bot, or `(define (main) ...)`";
    let Some(main) = main else {
        return Err(
            Diagnostic::error(Span::new(file, 0..0), "this program has no `main`").with_hint(hint),
        );
    };
    let definition = tree
        .top_level_home(main)
        .map(|index| &tree.statements[index]);
    match definition.and_then(|statement| tree.function(statement)) {
        Some((_, lambda)) => Ok((main, lambda.parameters.len())),
        None => {
            let span = tree.variables[main].name.place.span;
            Err(
                Diagnostic::error(span, "`main` must be a function that is never assigned")
                    .with_hint(hint),
            )
        }
    }
}

fn program(tree: &Tree, sources: &Sources, main: VariableId, arity: usize) -> ir::Program {
    let span = tree.variables[main].name.place.span;
    let mut builder = Builder::default();
    let entry = builder.declare_function("top level", span);
    let arguments = builder.begin_function(entry, arity);
    let mut lowering = Lowering::new(tree, &mut builder);
    lowering.top_level(effects(tree, sources).chain(tree.top_level_home(main)));
    let main = lowering.read(main, span);
    lowering.finish();
    let result = builder.call(main, &arguments, span);
    builder.end_function(result, span);
    builder.finish(entry)
}

/// The top-level statements that run whether or not anything needs them: all but the library's.
fn effects(tree: &Tree, sources: &Sources) -> impl Iterator<Item = usize> {
    (0..tree.statements.len()).filter(move |&index| {
        let statement = &tree.statements[index];
        tree.function(statement).is_none() && !sources.is_library(statement.value.place.span.file())
    })
}
