//! The JavaScript front end. While its numbers stay 32-bit integers, a program gives Node's answer,
//! is refused, or faults.
//!
//! `reader` makes `syntax` of each file. `names` loads the imports and resolves the names, which
//! gives one `tree` for the whole program. `types` refuses whatever would need a tag at run time,
//! and `lower` writes the IR. What the machine lacks is written in Lisp, in `runtime`, and
//! `routines` gives those functions their types.

mod limits;
mod lower;
mod names;
mod reader;
mod routines;
mod syntax;
mod tree;
mod types;

use self::tree::Tree;
use self::types::Typing;
use crate::diagnostic::Diagnostic;
use crate::ir::Program;
use crate::lisp::foreign::{Exports, Library, Modules};
use crate::lisp::{Checked, on_large_stack};
use crate::problems::Problems;
use crate::source::{FileId, Loader, SourceFile, Sources, Span};

/// The files make one Lisp module, so each sees the others' definitions.
const RUNTIME: &str = concat!(
    include_str!("runtime/numbers.lm"),
    include_str!("runtime/arrays.lm"),
    include_str!("runtime/methods.lm"),
    include_str!("runtime/sort.lm"),
);

/// A file and its imports, in which nothing is wrong.
struct Unit {
    tree: Tree,
    typing: Typing,
    library: Library,
    runtime: Exports,
}

/// The errors and warnings of a `.js` file and its imports.
pub(crate) fn check(sources: &mut Sources, file: FileId, loader: &dyn Loader) -> Vec<Diagnostic> {
    on_large_stack(|| match analyse(sources, file, loader) {
        Ok((_, found)) | Err(found) => found,
    })
}

/// The program that runs a file's top level, and then calls its `main`.
pub(crate) fn lower(sources: &mut Sources, file: FileId, loader: &dyn Loader) -> Checked<Program> {
    on_large_stack(|| {
        let (unit, warnings) = analyse(sources, file, loader)?;
        let start = Span::new(file, 0..0);
        if unit.tree.does_nothing() {
            let hint =
                "write `function main(world) { ... }` for a bot, or `function main() { ... }`";
            return Err(vec![refusal(start, "this program has no `main`", hint)]);
        }
        Ok((lower::program(&unit, sources, start), warnings))
    })
}

fn analyse(sources: &mut Sources, file: FileId, loader: &dyn Loader) -> Checked<Unit> {
    let mut problems = Problems::default();
    let mut modules = Modules::new(sources, loader);
    let runtime = SourceFile::built_in("javascript.lm", RUNTIME);
    let runtime = modules.embed(runtime);
    let tree = names::resolve(file, &mut modules, loader, &mut problems);
    let (library, found) = match modules.finish() {
        Ok((library, warnings)) => (Some(library), warnings),
        Err(errors) => (None, errors),
    };
    found.into_iter().for_each(|each| _ = problems.add(each));
    let typing = (!problems.has_errors()).then(|| types::infer(&tree, &mut problems));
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

/// Every error of this front end has a hint.
fn refusal(span: Span, message: impl Into<String>, hint: impl Into<String>) -> Diagnostic {
    Diagnostic::error(span, message).with_hint(hint)
}

/// Refuses a part of JavaScript by its name.
fn unsupported(span: Span, feature: &str, hint: &str) -> Diagnostic {
    refusal(span, format!("{feature} cannot be used"), hint)
}
