//! The tokens of a text, comments too, for those who print or colour it.

use std::ops::Range;

use crate::diagnostic::Diagnostic;
use crate::language::Language;
use crate::source::{FileId, Sources};
use crate::{assembler, lisp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A bracket of Lisp. Those of assembly are punctuation.
    Open,
    Close,
    /// `'` or `#;`, which belong to the next item.
    Prefix,
    Punctuation,
    Name,
    Number,
    String,
    Comment,
    Directive,
    /// A row of a map that a ghost's test draws.
    Row,
    Invalid,
}

/// All that is not blank in a `.lm` or `.gasm` text. Other languages give nothing.
pub fn tokens(language: Language, text: &str) -> Vec<(TokenKind, Range<usize>)> {
    match language {
        Language::Lisp => lisp::token_kinds(text),
        Language::GhostAssembly => assembler::token_kinds(text),
        _ => Vec::new(),
    }
}

/// The mistakes that the reader of a `.lm` or `.gasm` file finds, without its imports.
pub fn syntax_errors(language: Language, sources: &Sources, file: FileId) -> Vec<Diagnostic> {
    match language {
        Language::Lisp => lisp::syntax_errors(file, sources.text(file)),
        _ => assembler::syntax_errors(sources, file),
    }
}
