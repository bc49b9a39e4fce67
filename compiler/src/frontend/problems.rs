//! Collects the errors and warnings of one run.

use rustc_hash::FxHashSet;

use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// How many errors one run reports, and how many warnings.
const MAX_REPORTS: usize = 100;

/// A result and the warnings; or else the errors and the warnings.
pub(crate) type Checked<T> = Result<(T, Vec<Diagnostic>), Vec<Diagnostic>>;

/// Proof that an error has been reported, so the caller need not report another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported;

#[derive(Default)]
pub(crate) struct Problems {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// A macro may copy a mistake, which is still reported once.
    seen: FxHashSet<Diagnostic>,
    suppressed: Vec<Span>,
    /// How many errors have been found, shown or not.
    found: usize,
    given_up: bool,
}

impl Problems {
    pub(crate) fn add(&mut self, problem: Diagnostic) -> Reported {
        self.found += usize::from(problem.is_error());
        let list = match problem.is_error() {
            true => &mut self.errors,
            false => &mut self.warnings,
        };
        let is_wanted = !self.given_up
            && list.len() < MAX_REPORTS
            && !(self.suppressed.iter()).any(|span| span.contains(problem.span()));
        if is_wanted && self.seen.insert(problem.clone()) {
            list.push(problem);
        }
        Reported
    }

    /// Like [`add`](Self::add), but only counts an error at a place that already has one.
    pub(crate) fn add_first_at_span(&mut self, error: Diagnostic) {
        match self.errors.iter().any(|known| known.span() == error.span()) {
            true => self.found += 1,
            false => _ = self.add(error),
        }
    }

    /// Reports a fatal error. Later ones are dropped, since they would only follow from it.
    pub(crate) fn give_up(&mut self, error: Diagnostic) -> Reported {
        if !self.given_up {
            self.errors.push(error);
            self.given_up = true;
        }
        Reported
    }

    /// Whether to stop working, because no further error would be shown.
    pub(crate) fn has_given_up(&self) -> bool {
        let has_too_many = self.has_errors() && self.found >= 10 * MAX_REPORTS;
        self.given_up || has_too_many || self.errors.len() >= MAX_REPORTS
    }

    /// Ignores later problems in text whose structure had to be guessed.
    pub(crate) fn suppress_within(&mut self, span: Span) {
        if !self.has_given_up() {
            self.suppressed.push(span);
        }
    }

    pub(crate) fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub(crate) fn error_count(&self) -> usize {
        self.found
    }

    /// The errors, in the order in which they were found.
    pub(crate) fn into_errors(self) -> Vec<Diagnostic> {
        self.errors
    }

    /// Everything found, in the order of the source.
    pub(crate) fn finish(self) -> Vec<Diagnostic> {
        let mut all = self.errors;
        all.extend(self.warnings);
        all.sort_by_key(Diagnostic::span);
        all
    }
}
