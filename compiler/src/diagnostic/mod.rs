//! Errors and warnings as data, and the one place that renders them.

mod excerpt;

use codespan_reporting::diagnostic::{self as codespan, Label, LabelStyle, Severity};
use codespan_reporting::term::{self, termcolor::Buffer};
use lambdaman_emulator::ReadError;

use self::excerpt::{Excerpts, abridged};
use crate::source::{FileId, Sources, Span};

/// An error or a warning: what is wrong, where, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    is_error: bool,
    message: String,
    span: Span,
    label: String,
    related: Vec<(Span, String)>,
    hint: Option<Box<str>>,
    mistake: Option<Box<Mistake>>,
}

/// A kind of mistake that an editor can offer to mend.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Mistake {
    /// A name that means nothing.
    Unknown {
        /// What was written.
        name: String,
        /// The name that was probably meant.
        suggestion: Option<String>,
    },
    /// A variable or function that is never used.
    UnusedName,
    /// An import from which nothing is used.
    UnusedImport,
}

impl Diagnostic {
    /// A mistake that stops the build.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self {
            is_error: true,
            message: message.into(),
            span,
            label: String::new(),
            related: Vec::new(),
            hint: None,
            mistake: None,
        }
    }

    /// A likely mistake that lets the build go on.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self {
            is_error: false,
            ..Self::error(span, message)
        }
    }

    /// The error that one of the emulator's readers found in `file`.
    pub fn of_read_error(file: FileId, error: &ReadError) -> Self {
        Self {
            hint: error.hint().map(Box::from),
            ..Self::error(Span::new(file, error.bytes()), error.to_string())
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
        self.hint = Some(hint.into().into());
        self
    }

    pub(crate) fn with_mistake(mut self, mistake: Mistake) -> Self {
        self.mistake = Some(Box::new(mistake));
        self
    }

    /// Says that the text is an unknown name, and hints at the `suggestion`, if there is one.
    pub(crate) fn of_unknown(self, name: &str, suggestion: Option<&str>) -> Self {
        let mistake = Mistake::Unknown {
            name: name.to_owned(),
            suggestion: suggestion.map(str::to_owned),
        };
        match suggestion {
            Some(near) if self.hint.is_none() => self.with_hint(format!("did you mean `{near}`?")),
            _ => self,
        }
        .with_mistake(mistake)
    }

    /// This is shared with `lambdaman-tooling`, and is not part of the stable API.
    #[doc(hidden)]
    pub fn mistake(&self) -> Option<&Mistake> {
        self.mistake.as_deref()
    }

    /// Whether this stops the build.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where it is wrong.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The other places that matter, each with its label.
    pub fn related(&self) -> impl Iterator<Item = (Span, &str)> {
        self.related.iter().map(|(span, label)| (*span, &**label))
    }

    /// Advice on how to mend the mistake.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// The message with its source lines, for a terminal.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let mut spans = vec![self.span];
        spans.extend(self.related().map(|(span, _)| span));
        let excerpts = Excerpts::new(sources, &spans);
        let label = |style, span: Span, text| {
            Label::new(style, span.file(), excerpts.bytes(span)).with_message(abridged(text))
        };
        let related = (self.related()).map(|(span, text)| label(LabelStyle::Secondary, span, text));
        let severity = if self.is_error {
            Severity::Error
        } else {
            Severity::Warning
        };
        let report = codespan::Diagnostic::new(severity)
            .with_message(abridged(&self.message))
            .with_label(label(LabelStyle::Primary, self.span, &self.label))
            .with_labels_iter(related)
            .with_notes_iter(self.hint().map(|hint| format!("hint: {}", abridged(hint))));
        let mut buffer = if colour {
            Buffer::ansi()
        } else {
            Buffer::no_color()
        };
        let config = term::Config::default();
        match term::emit_to_write_style(&mut buffer, &config, &excerpts, &report) {
            Ok(()) => String::from_utf8_lossy(buffer.as_slice()).into_owned(),
            Err(_) => format!("{}\n", abridged(&self.message)),
        }
    }
}
