//! The assembler's errors. Each is found at a span, and is reported with the expansions that led there.

use super::origin::Trail;
use crate::diagnostic::Diagnostic;
use crate::frontend::{Problems, did_you_mean};
use crate::source::Span;

/// The assembler gives up after this many errors.
pub(super) const MAX_ERRORS: usize = 20;

/// An error that lacks its trail. It is boxed to keep the frames of deep recursions small.
#[derive(Debug)]
pub(super) struct Problem(Box<Diagnostic>);

impl Problem {
    pub(super) fn new(span: Span, message: impl Into<String>) -> Self {
        Self(Box::new(Diagnostic::error(span, message)))
    }

    pub(super) fn with_hint(self, hint: impl Into<String>) -> Self {
        Self(Box::new(self.0.with_hint(hint)))
    }

    pub(super) fn with_related(self, span: Span, label: impl Into<String>) -> Self {
        Self(Box::new(self.0.with_related(span, label)))
    }

    /// Hints at the known word that `unknown` most resembles, if any comes close.
    pub(super) fn suggesting<'a>(
        self,
        unknown: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        match did_you_mean(unknown, known.into_iter()) {
            Some(hint) => self.with_hint(hint),
            None => self,
        }
    }
}

/// The errors so far. A span is reported once, however often it is expanded.
#[derive(Default)]
pub(super) struct Errors(Problems);

/// Assembly has stopped, and [`Errors`] says why.
pub(super) struct Stopped;

impl Errors {
    /// Records an error, and stops the assembly if there have been too many.
    pub(super) fn report(&mut self, problem: Problem, trail: &Trail) -> Result<(), Stopped> {
        self.0.add_first_at_span(trail.annotate(*problem.0));
        let may_go_on = self.0.error_count() < MAX_ERRORS;
        may_go_on.then_some(()).ok_or(Stopped)
    }

    /// Gives the value, or records the error in its place.
    pub(super) fn catch<T>(
        &mut self,
        result: Result<T, Problem>,
        trail: &Trail,
    ) -> Result<Option<T>, Stopped> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(problem) => self.report(problem, trail).map(|()| None),
        }
    }

    /// Records an error that stops the assembly.
    pub(super) fn stop(&mut self, problem: Problem, trail: &Trail) -> Stopped {
        self.report(problem, trail).err().unwrap_or(Stopped)
    }

    /// Stops at the end of a phase that had errors, since they would cause more in the next.
    pub(super) fn checkpoint(&self) -> Result<(), Stopped> {
        (!self.0.has_errors()).then_some(()).ok_or(Stopped)
    }

    pub(super) fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.0.into_errors()
    }
}
