//! The assembler's errors. Each is found at a span, and is reported with the expansions that led there.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::origin::Trail;
use crate::diagnostic::{Diagnostic, Mistake};
use crate::frontend::{Problems, closest};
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
        let near = closest(unknown, known.into_iter());
        Self(Box::new(self.0.of_unknown(unknown, near)))
    }
}

/// The errors so far. A span is reported once, however often it is expanded.
#[derive(Default)]
pub(super) struct Errors {
    problems: Problems,
    /// The names on lines that could not be read, any of which such a line might have defined.
    skipped_names: FxHashSet<Arc<str>>,
    /// Whether there has been an error other than one of syntax.
    has_failed: bool,
}

/// Assembly has stopped, and [`Errors`] says why.
pub(super) struct Stopped;

impl Errors {
    /// Records an error, and stops the assembly if there have been too many.
    pub(super) fn report(&mut self, problem: Problem, trail: &Trail) -> Result<(), Stopped> {
        self.has_failed = true;
        match problem.0.mistake() {
            Some(Mistake::Unknown { name, .. }) if self.skipped_names.contains(&**name) => Ok(()),
            _ => self.add(problem, trail),
        }
    }

    /// Records the lines of a file that could not be read. Assembly goes on without them.
    pub(super) fn report_syntax(
        &mut self,
        problems: Vec<Problem>,
        names: Vec<Arc<str>>,
        trail: &Trail,
    ) -> Result<(), Stopped> {
        self.skipped_names.extend(names);
        problems
            .into_iter()
            .try_for_each(|problem| self.add(problem, trail))
    }

    fn add(&mut self, problem: Problem, trail: &Trail) -> Result<(), Stopped> {
        self.problems.add_first_at_span(trail.annotate(*problem.0));
        let may_go_on = self.problems.error_count() < MAX_ERRORS;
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
        (!self.has_failed).then_some(()).ok_or(Stopped)
    }

    /// The result, unless there has been an error of any kind.
    pub(super) fn finish<T>(self, result: Result<T, Stopped>) -> Result<T, Vec<Diagnostic>> {
        let result = result.ok().filter(|_| !self.problems.has_errors());
        result.ok_or_else(|| self.problems.into_errors())
    }
}
