//! The Lisp front end: text, syntax, an expanded and checked tree, and from that the IR.
//!
//! `reader` makes `syntax` of each file. `expand` loads the imports, applies the `macros` and
//! resolves the names, which gives one `tree` for the whole program. After `check`, `lower` writes
//! the part of it that an entry point can reach: `main`, one test, or one entry of a session.
//!
//! Every stage reports its problems and carries on, so that one run finds several errors.

mod check;
mod constants;
mod expand;
pub(crate) mod foreign;
mod limits;
mod lower;
mod macros;
mod print;
mod question;
mod reach;
mod reader;
mod schedule;
mod session;
mod shapes;
mod syntax;
mod testing;
mod tree;
mod unit;

use self::expand::{Expander, Indexer};
pub(crate) use self::reader::token_kinds;
pub use self::session::{Entry, Session};
pub(crate) use self::testing::tests;
pub use self::testing::{Test, TestSuite};
use self::tree::{Kind, Tree, VariableId};
use self::unit::Unit;
use crate::analysis::Analysis;
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::frontend::{Checked, Problems, no_such_function, on_large_stack};
use crate::ir::{Operation, Program, Value};
use crate::source::{FileId, Loader, Sources, Span};

pub(crate) fn analyse(sources: &mut Sources, file: FileId, loader: &dyn Loader) -> Analysis {
    on_large_stack(|| {
        let expander = Expander::with_indexer(sources, loader, Some(Indexer::default()));
        let (unit, index) = Unit::indexed(expander, file);
        Analysis {
            diagnostics: unit.problems.finish(),
            index,
            ghost: None,
        }
    })
}

pub(crate) fn syntax_errors(file: FileId, text: &str) -> Vec<Diagnostic> {
    on_large_stack(|| {
        let mut problems = Problems::default();
        reader::read(file, text, &mut problems);
        problems.finish()
    })
}

/// The program that calls a file's `main`.
pub(crate) fn lower(sources: &mut Sources, file: FileId, loader: &dyn Loader) -> Checked<Program> {
    on_large_stack(|| {
        let mut unit = Unit::new(sources, file, loader);
        let Some(main) = unit.main else {
            if !unit.problems.has_errors() {
                unit.refuse_main(Span::new(file, 0..0), "this program has no `main`");
            }
            return Err(unit.problems.finish());
        };
        unit.then(|tree| {
            let mut program = call_of_main(tree, sources, main);
            program.debug.shapes = shapes::infer(tree, sources).into();
            program
        })
    })
}

/// The program that only returns the top-level function of this name.
pub(crate) fn lower_function(
    sources: &mut Sources,
    file: FileId,
    loader: &dyn Loader,
    name: &str,
) -> Checked<Program> {
    on_large_stack(|| {
        let (program, warnings) = Unit::new(sources, file, loader).then(|tree| {
            let functions = || {
                tree.statements
                    .iter()
                    .filter_map(|statement| tree.function(statement))
            };
            let name_of = |variable: VariableId| &tree.variables[variable].name;
            // Imports come first, so the last is the one that hides the others.
            let Some((function, _)) = functions().rfind(|&(id, _)| &*name_of(id).name == name)
            else {
                let names = functions().map(|(id, _)| &*name_of(id).name);
                return Err(vec![no_such_function(file, name, names)]);
            };
            let span = name_of(function).place.span;
            Ok(unit::program(
                tree,
                unit::TOP_LEVEL,
                0,
                span,
                |lowering, _| {
                    lowering.top_level(
                        tree.own_values(sources)
                            .chain(tree.top_level_home(function)),
                    );
                    lowering.read(function, span)
                },
            ))
        })?;
        Ok((program?, warnings))
    })
}

/// The program that only returns a list of the file's top-level functions. It also has those of other
/// modules that assign to a global, which would otherwise pass for a constant.
pub(crate) fn lower_all_functions(
    sources: &mut Sources,
    file: FileId,
    loader: &dyn Loader,
) -> Checked<Program> {
    on_large_stack(|| {
        Unit::new(sources, file, loader).then(|tree| {
            let is_wanted = |&index: &usize| {
                let value = &tree.statements[index].value;
                let assigns = |kind: &Kind| matches!(kind, &Kind::Assign(id, _) if tree.top_level_home(id).is_some());
                value.place.span.file() == file || value.descendants().any(|inner| assigns(&inner.kind))
            };
            let wanted = Vec::from_iter(tree.own_statements(sources).filter(is_wanted));
            let span = Span::new(file, 0..0);
            unit::program(tree, unit::TOP_LEVEL, 0, span, |lowering, _| {
                lowering.top_level(tree.own_values(sources).chain(wanted.iter().copied()));
                let functions = wanted.iter().filter_map(|&index| tree.function(&tree.statements[index]));
                functions.fold(Value::integer(0), |rest, (function, _)| {
                    let function = lowering.read(function, span);
                    lowering.builder.operate(Operation::Cons, &[function, rest], span)
                })
            })
        })
    })
}

/// The user's files after their macros are expanded, or just the definitions of one name.
pub(crate) fn expanded(
    sources: &mut Sources,
    file: FileId,
    loader: &dyn Loader,
    name: Option<&str>,
) -> Checked<String> {
    on_large_stack(|| {
        Unit::new(sources, file, loader).then(|tree| print::text(tree, sources, name))
    })
}

pub(crate) fn constants(
    sources: &mut Sources,
    file: FileId,
    loader: &dyn Loader,
) -> Result<Vec<Constant>, Vec<Diagnostic>> {
    on_large_stack(|| Ok(Unit::new(sources, file, loader).then(Tree::constants)?.0))
}

fn call_of_main(tree: &Tree, sources: &Sources, main: VariableId) -> Program {
    let span = tree.variables[main].name.place.span;
    let arity = tree
        .top_level_function(main)
        .map_or(0, |main| main.parameters.len());
    unit::program(tree, unit::TOP_LEVEL, arity, span, |lowering, arguments| {
        lowering.top_level(tree.own_values(sources).chain(tree.top_level_home(main)));
        let main = lowering.read(main, span);
        lowering.builder.call(main, arguments, span)
    })
}
