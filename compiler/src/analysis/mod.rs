//! What an editor needs to know of a program: its mistakes, its names, its tokens and its costs.
//!
//! This is shared with `lambdaman-tooling`, and is not part of the stable API.

#![allow(
    missing_docs,
    reason = "items are public for `lambdaman-tooling` alone"
)]

mod cost;
mod index;
mod token;

pub use self::cost::{Cost, FunctionCost, costs};
pub use self::index::{Index, Module, Occurrence, Symbol, SymbolId, SymbolKind};
pub use self::token::{TokenKind, syntax_errors, tokens};
use crate::assembler::{self, GhostAssembly};
use crate::diagnostic::Diagnostic;
pub use crate::diagnostic::Mistake;
pub use crate::frontend::{closest, on_large_stack};
pub use crate::javascript::spellings as javascript_spellings;
use crate::language::Language;
use crate::source::{FileId, Loader, Sources};
use crate::{Options, javascript, lisp, translate};

#[derive(Default)]
pub struct Analysis {
    pub diagnostics: Vec<Diagnostic>,
    pub index: Index,
    /// Present if the file is a ghost without errors.
    pub ghost: Option<GhostAssembly>,
}

/// Checks a file and its imports, and indexes as much of them as can be read.
pub fn analyse(sources: &mut Sources, file: FileId, loader: &dyn Loader) -> Analysis {
    let mut analysis = match Language::of(sources.name(file), sources.text(file), Language::Lisp) {
        Language::Lisp => lisp::analyse(sources, file, loader),
        Language::JavaScript => javascript::analyse(sources, file, loader),
        Language::GhostAssembly | Language::Ghc => assembler::analyse(sources, file, loader),
        Language::Gcc => Analysis {
            diagnostics: translate(
                sources,
                file,
                Language::Gcc,
                loader,
                &Options::default(),
                &[],
            )
            .map_or_else(|errors| errors, |code| code.warnings().to_vec()),
            ..Analysis::default()
        },
    };
    analysis.index.occurrences.sort_unstable();
    analysis.index.occurrences.dedup();
    analysis
}
