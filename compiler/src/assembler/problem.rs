//! Errors on their way out: found at a place, then given the trail that led there.

use super::origin::Trail;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// The assembler gives up after this many errors.
pub(super) const MAX_ERRORS: usize = 20;

/// An error that lacks its trail. It is boxed to keep the frames of deep recursions small.
#[derive(Debug)]
pub(super) struct Problem {
    span: Span,
    diagnostic: Box<Diagnostic>,
}

impl Problem {
    pub(super) fn new(span: Span, message: impl Into<String>) -> Self {
        let diagnostic = Box::new(Diagnostic::error(span, message));
        Self { span, diagnostic }
    }

    pub(super) fn with_hint(mut self, hint: impl Into<String>) -> Self {
        *self.diagnostic = self.diagnostic.with_hint(hint);
        self
    }

    pub(super) fn with_related(mut self, span: Span, label: impl Into<String>) -> Self {
        *self.diagnostic = self.diagnostic.with_related(span, label);
        self
    }

    /// Hints at the known word that `unknown` most resembles, if any comes close.
    pub(super) fn suggesting<'a>(
        self,
        unknown: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let unknown = unknown.to_lowercase();
        let tolerance = (unknown.len() / 3).clamp(1, 3);
        let nearest = known
            .into_iter()
            .filter(|word| word.len() < 100 && word.len().abs_diff(unknown.len()) <= tolerance)
            .map(|word| (strsim::osa_distance(&unknown, &word.to_lowercase()), word))
            .min();
        match nearest {
            Some((distance, word)) if distance <= tolerance => {
                self.with_hint(format!("did you mean `{word}`?"))
            }
            _ => self,
        }
    }
}

/// The errors so far. A place is reported once, however often it is expanded.
#[derive(Default)]
pub(super) struct Errors {
    reported: Vec<(Span, Diagnostic)>,
    count: usize,
}

/// Assembly has stopped, and [`Errors`] says why.
pub(super) struct Stopped;

impl Errors {
    /// Records an error, and stops the assembly if there have been too many.
    pub(super) fn report(&mut self, problem: Problem, trail: &Trail) -> Result<(), Stopped> {
        if self.reported.iter().all(|(span, _)| *span != problem.span) {
            let diagnostic = trail.annotate(*problem.diagnostic);
            self.reported.push((problem.span, diagnostic));
        }
        self.count += 1;
        if self.count < MAX_ERRORS {
            Ok(())
        } else {
            Err(Stopped)
        }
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

    /// Records an error after which there is no going on.
    pub(super) fn stop(&mut self, problem: Problem, trail: &Trail) -> Stopped {
        self.report(problem, trail).err().unwrap_or(Stopped)
    }

    /// Ends a phase: the next one would only trip over the errors of this one.
    pub(super) fn checkpoint(&self) -> Result<(), Stopped> {
        if self.count == 0 {
            Ok(())
        } else {
            Err(Stopped)
        }
    }

    pub(super) fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.reported.into_iter().map(|(_, error)| error).collect()
    }
}
