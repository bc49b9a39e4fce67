//! Makes the errors of this front end.

use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// An error. Every one has a hint.
pub(super) fn refusal(
    span: Span,
    message: impl Into<String>,
    hint: impl Into<String>,
) -> Diagnostic {
    Diagnostic::error(span, message).with_hint(hint)
}

/// The error for a feature of JavaScript that is not supported.
pub(super) fn unsupported(span: Span, feature: &str, hint: &str) -> Diagnostic {
    refusal(span, format!("{feature} cannot be used"), hint)
}
