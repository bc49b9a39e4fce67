//! The integer constants of a program, which tools may replace to try other values.

use crate::diagnostic::Diagnostic;
use crate::language::Language;
use crate::source::{FileId, Loader, Sources, Span};
use crate::{assembler, javascript, lisp};

/// A top-level name that is never assigned, and whose value is arithmetic on integers and on other
/// constants.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Constant {
    /// Its name.
    pub name: String,
    /// The expression that gives its value.
    pub expression: Span,
    /// That value.
    pub value: i64,
}

/// The constants of `file` and its imports, in any language, without the standard library's.
///
/// # Errors
///
/// The mistakes that keep the names from being resolved.
pub fn constants(
    sources: &mut Sources,
    file: FileId,
    loader: &dyn Loader,
) -> Result<Vec<Constant>, Vec<Diagnostic>> {
    let mut constants = match Language::of(sources.name(file), sources.text(file), Language::Lisp) {
        Language::Lisp => lisp::constants(sources, file, loader),
        Language::JavaScript => javascript::constants(sources, file, loader),
        language => assembler::constants(sources, file, loader, language),
    }?;
    constants.retain(|constant| !sources.is_library(constant.expression.file()));
    Ok(constants)
}
