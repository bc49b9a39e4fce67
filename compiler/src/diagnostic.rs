//! Errors and warnings as data, and the one place that renders them.

use codespan_reporting::diagnostic::{self as codespan, Label, Severity};
use codespan_reporting::term::{self, termcolor::Buffer};

use crate::source::{Sources, Span};

/// An error or a warning: what is wrong, where, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    severity: Severity,
    message: String,
    span: Span,
    label: String,
    related: Vec<(Span, String)>,
    hint: Option<String>,
}

impl Diagnostic {
    /// A mistake that stops the build.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            span,
            label: String::new(),
            related: Vec::new(),
            hint: None,
        }
    }

    /// A likely mistake that lets the build go on.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(span, message)
        }
    }

    /// Adds a few words beside the place itself.
    pub fn with_label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }

    /// Adds another place that matters, such as a definition or a step of an expansion.
    pub fn with_related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    /// Adds advice on how to mend the mistake.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Whether this stops the build.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message with its source lines, for a terminal.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let primary = Label::primary(self.span.file().index(), self.span.bytes());
        let related = self.related.iter().map(|(span, label)| {
            Label::secondary(span.file().index(), span.bytes()).with_message(label)
        });
        let report = codespan::Diagnostic::new(self.severity)
            .with_message(&self.message)
            .with_label(primary.with_message(&self.label))
            .with_labels_iter(related)
            .with_notes_iter(self.hint.iter().map(|hint| format!("hint: {hint}")));
        let mut buffer = if colour {
            Buffer::ansi()
        } else {
            Buffer::no_color()
        };
        let config = term::Config::default();
        match term::emit_to_write_style(&mut buffer, &config, &sources.files, &report) {
            Ok(()) => String::from_utf8_lossy(buffer.as_slice()).into_owned(),
            Err(_) => format!("{}\n", self.message),
        }
    }
}
