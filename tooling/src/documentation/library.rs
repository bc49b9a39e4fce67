//! The standard library, analysed once, and the measured costs of its functions.

use std::sync::{Arc, LazyLock};

use lambdaman_compiler::analysis::{Module, SymbolKind};
use lambdaman_compiler::{Language, SourceFile};

use crate::analysed::Analysed;

/// The module, the expression and the cycles of each `;; cost` line. The test of the library's manual
/// measures them again, and writes this file.
const COSTS: &str = include_str!("costs.tsv");

static LISP: LazyLock<Arc<Analysed>> = LazyLock::new(|| {
    let modules = lambdaman_stdlib::names().filter_map(|name| name.strip_suffix(".lm"));
    analyse(
        "library.lm",
        format!("(import {})", Vec::from_iter(modules).join(" ")),
    )
});

/// It calls every routine, so that each has a size.
static GHOST: LazyLock<Arc<Analysed>> = LazyLock::new(|| {
    let mut text = ".include \"ghost.gasm\"\n".to_owned();
    let symbols = &analyse("library.gasm", text.clone()).index.symbols;
    let routines = symbols
        .iter()
        .filter(|symbol| symbol.kind == SymbolKind::Routine);
    text.extend(routines.map(|routine| format!("call {}\n", routine.name)));
    analyse("library.gasm", text)
});

fn analyse(name: &str, text: String) -> Arc<Analysed> {
    Arc::new(Analysed::new(
        SourceFile {
            name: name.into(),
            text,
        },
        &(),
    ))
}

/// A program that imports all of the library that a language can use.
pub fn analysed(language: Language) -> &'static Arc<Analysed> {
    if language.is_for_ghosts() {
        &GHOST
    } else {
        &LISP
    }
}

/// Its modules, each with the name that imports or includes it.
pub fn modules(language: Language) -> impl Iterator<Item = (&'static str, &'static Module)> {
    let library = analysed(language);
    let modules = library.index.modules.iter();
    modules
        .filter(|module| module.file != library.root)
        .map(|module| (module_name(library.sources.name(module.file)), module))
}

/// The name that imports or includes a file of the library.
pub(crate) fn module_name(file: &str) -> &str {
    file.rsplit('/')
        .next()
        .unwrap_or(file)
        .trim_end_matches(".lm")
}

pub(super) fn cycles(module: &str, expression: &str) -> Option<u64> {
    let start = format!("{module}\t{expression}\t");
    COSTS
        .lines()
        .find_map(|line| line.strip_prefix(&start)?.parse().ok())
}
