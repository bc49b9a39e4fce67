//! The JavaScript front end. While its numbers stay 32-bit integers, a program gives Node's answer,
//! is refused, or faults.
//!
//! `reader` parses each file into `syntax`. `names` loads the imports and resolves the names, which
//! gives one `tree` for the whole program. `types` refuses whatever would need a type tag at run
//! time, and `lower` writes the IR. Operations that the machine lacks, such as those on arrays, are
//! written in Lisp in `runtime`, and `routines` gives their types.

mod errors;
mod index;
mod limits;
mod lower;
mod names;
mod reader;
mod routines;
mod syntax;
mod tree;
mod types;

use self::errors::refusal;
use self::lower::{Goal, Unit};
pub use self::names::spellings;
use self::tree::Tree;
use self::types::Kinds;
use crate::analysis::Analysis;
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::frontend::{Checked, Problems, no_such_function, on_large_stack};
use crate::ir::Program;
use crate::lisp::Test;
use crate::lisp::foreign::Modules;
use crate::source::{FileId, Loader, SourceFile, Sources, Span};

/// The parts of the runtime that a program may need. They make one Lisp module, so each file sees the
/// others' definitions.
fn runtime(tree: &Tree) -> String {
    let has = |kinds| tree.constructed.intersects(kinds);
    let files = [
        (include_str!("runtime/numbers.lm"), true),
        (include_str!("runtime/arrays.lm"), true),
        (include_str!("runtime/methods.lm"), true),
        (include_str!("runtime/sort.lm"), true),
        (include_str!("runtime/missing.lm"), true),
        (
            include_str!("runtime/positions.lm"),
            !tree.lisp_exports.is_empty(),
        ),
        (
            include_str!("runtime/typed-arrays.lm"),
            has(Kinds::TYPED_ARRAYS),
        ),
        (
            include_str!("runtime/collections.lm"),
            has(Kinds::COLLECTIONS) || tree.imports_node,
        ),
        (include_str!("runtime/testing.lm"), tree.imports_node),
    ];
    files
        .iter()
        .filter_map(|&(text, is_needed)| is_needed.then_some(text))
        .collect()
}

pub(crate) fn analyse(sources: &mut Sources, file: FileId, loader: &dyn Loader) -> Analysis {
    on_large_stack(|| {
        let (Ok((_, diagnostics)) | Err(diagnostics)) = check(sources, file, loader);
        Analysis {
            diagnostics,
            index: index::index(file, sources.text(file)),
            ghost: None,
        }
    })
}

/// The program that runs a file's top level, and then calls its `main`.
pub(crate) fn lower(sources: &mut Sources, file: FileId, loader: &dyn Loader) -> Checked<Program> {
    on_large_stack(|| {
        let (unit, warnings) = check(sources, file, loader)?;
        let start = Span::new(file, 0..0);
        if unit.tree.does_nothing() {
            let hint =
                "write `function main(world) { ... }` for a bot, or `function main() { ... }`";
            return Err(vec![refusal(start, "this program has no `main`", hint)]);
        }
        Ok((lower::program(&unit, sources, start, Goal::Main), warnings))
    })
}

/// The program that runs a file's top level, and then returns the function of this name.
pub(crate) fn lower_function(
    sources: &mut Sources,
    file: FileId,
    loader: &dyn Loader,
    name: &str,
) -> Checked<Program> {
    on_large_stack(|| {
        let (unit, warnings) = check(sources, file, loader)?;
        let functions = || unit.tree.top_level_functions();
        let Some((_, function)) = functions().filter(|&(own, _)| own == name).last() else {
            return Err(vec![no_such_function(
                file,
                name,
                functions().map(|(own, _)| own),
            )]);
        };
        let start = Span::new(file, 0..0);
        Ok((
            lower::program(&unit, sources, start, Goal::Return(function)),
            warnings,
        ))
    })
}

/// Each of a file's tests, as a program that runs the top level and then that test.
pub(crate) fn tests(
    sources: &mut Sources,
    file: FileId,
    loader: &dyn Loader,
) -> Checked<Vec<Test>> {
    on_large_stack(|| {
        let (unit, warnings) = check(sources, file, loader)?;
        let tests = unit
            .tree
            .tests
            .iter()
            .enumerate()
            .map(|(index, (name, span))| {
                Test::of_program(
                    name,
                    *span,
                    lower::program(&unit, sources, *span, Goal::Test(index)),
                )
            });
        Ok((tests.collect(), warnings))
    })
}

pub(crate) fn constants(
    sources: &mut Sources,
    file: FileId,
    loader: &dyn Loader,
) -> Result<Vec<Constant>, Vec<Diagnostic>> {
    on_large_stack(|| {
        let (unit, _) = check(sources, file, loader)?;
        Ok(unit
            .tree
            .constants()
            .chain(unit.library.constants())
            .collect())
    })
}

fn check(sources: &mut Sources, file: FileId, loader: &dyn Loader) -> Checked<Unit> {
    let mut problems = Problems::default();
    let mut modules = Modules::new(sources, loader);
    let tree = names::resolve(file, &mut modules, loader, &mut problems);
    let runtime = modules.embed(SourceFile::built_in("javascript.lm", &runtime(&tree)));
    let (library, found) = match modules.finish() {
        Ok((library, warnings)) => (Some(library), warnings),
        Err(errors) => (None, errors),
    };
    found
        .into_iter()
        .for_each(|problem| _ = problems.add(problem));
    let typing = (!problems.has_given_up()).then(|| types::infer(&tree, &mut problems));
    match (typing, library) {
        (Some(typing), Some(library)) if !problems.has_errors() => {
            let unit = Unit {
                tree,
                typing,
                library,
                runtime,
            };
            Ok((unit, problems.finish()))
        }
        _ => Err(problems.finish()),
    }
}
