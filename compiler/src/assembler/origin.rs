//! Where an instruction came from: its line, and the expansions that led there.

use std::fmt;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::source::{Sources, Span};

/// A diagnostic shows this many expansions from each end of a long trail.
const EXPANSIONS_SHOWN: usize = 3;

/// The source of one assembled instruction.
#[derive(Clone, Debug)]
pub struct Origin {
    pub(super) span: Span,
    pub(super) trail: Trail,
}

/// One step of a trail: a use of a macro, an include or one round of a repetition.
///
/// It displays as a label for its [`span`](Self::span).
#[derive(Debug)]
pub struct Expansion {
    cause: Cause,
    span: Span,
    outer: Trail,
}

#[derive(Debug)]
pub(super) enum Cause {
    Macro(Arc<str>),
    Include,
    /// The repetition's variable, and which round this is, counted from 1.
    Repetition(Arc<str>, usize),
}

/// The stack of expansions in progress, as a linked list with the innermost first.
#[derive(Clone, Debug, Default)]
pub(super) struct Trail(Option<Arc<Expansion>>);

impl Origin {
    /// The statement that became the instruction.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The expansions that led to the statement, innermost first.
    pub fn trail(&self) -> impl Iterator<Item = &Expansion> {
        self.trail.expansions()
    }

    /// A line of text with the statement's place and text, and the macros that led there.
    pub fn describe(&self, sources: &Sources) -> String {
        let place = file_and_line(self.span, sources);
        format!("{place}: {}", self.statement(sources))
    }

    pub(super) fn statement(&self, sources: &Sources) -> String {
        let text = sources.text(self.span.file()).get(self.span.bytes());
        let uses = self.trail().filter_map(|expansion| {
            let name = expansion.macro_name()?;
            let place = file_and_line(expansion.span, sources);
            Some(format!("  <- {name} at {place}"))
        });
        text.map(str::to_owned).into_iter().chain(uses).collect()
    }

    pub(super) fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.trail.annotate(Diagnostic::error(self.span, message))
    }

    /// A warning at the statement, with its trail.
    pub fn warning(&self, message: impl Into<String>) -> Diagnostic {
        self.trail.annotate(Diagnostic::warning(self.span, message))
    }
}

/// `file:line`, without the file's folders.
pub(super) fn file_and_line(span: Span, sources: &Sources) -> String {
    let file = sources.name(span.file()).rsplit(['/', '\\']).next();
    let (line, _) = sources.line_and_column(span);
    format!("{}:{line}", file.unwrap_or_default())
}

impl Expansion {
    /// The statement that was expanded.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The macro's name, if this is a use of one.
    pub fn macro_name(&self) -> Option<&str> {
        match &self.cause {
            Cause::Macro(name) => Some(name),
            Cause::Include | Cause::Repetition(..) => None,
        }
    }
}

impl fmt::Display for Expansion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cause {
            Cause::Macro(name) => write!(out, "in this use of `{name}`"),
            Cause::Include => write!(out, "included here"),
            Cause::Repetition(name, round) => write!(out, "in round {round} for `{name}`"),
        }
    }
}

impl Trail {
    pub(super) fn extended(&self, cause: Cause, span: Span) -> Self {
        let outer = self.clone();
        Self(Some(Arc::new(Expansion { cause, span, outer })))
    }

    pub(super) fn expansions(&self) -> impl Iterator<Item = &Expansion> {
        std::iter::successors(self.0.as_deref(), |expansion| expansion.outer.0.as_deref())
    }

    pub(super) fn at(&self, span: Span) -> Origin {
        let trail = self.clone();
        Origin { span, trail }
    }

    /// Adds the expansions to a diagnostic as related spans. A recursive macro is shown once.
    pub(super) fn annotate(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        let mut expansions: Vec<&Expansion> = Vec::new();
        for expansion in self.expansions() {
            if expansions.iter().all(|shown| shown.span != expansion.span) {
                expansions.push(expansion);
            }
        }
        if expansions.len() > 2 * EXPANSIONS_SHOWN {
            expansions.drain(EXPANSIONS_SHOWN..expansions.len() - EXPANSIONS_SHOWN);
        }
        for expansion in expansions {
            diagnostic = diagnostic.with_related(expansion.span, expansion.to_string());
        }
        diagnostic
    }
}
