//! Collects the errors and warnings of one run.

use rustc_hash::FxHashSet;

use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// How many errors one run reports, and how many warnings.
const REPORTS: usize = 100;

/// Proof that an error has been reported, so the caller need only carry on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported;

#[derive(Default)]
pub(crate) struct Problems {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// A macro may copy a mistake, which is still one mistake.
    seen: FxHashSet<Diagnostic>,
    distrusted: Vec<Span>,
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
            && list.len() < REPORTS
            && !(self.distrusted.iter()).any(|span| span.contains(problem.span()));
        if is_wanted && self.seen.insert(problem.clone()) {
            list.push(problem);
        }
        Reported
    }

    /// Reports an error after which any other would be a mere consequence.
    pub(crate) fn give_up(&mut self, error: Diagnostic) -> Reported {
        if !self.given_up {
            self.errors.push(error);
            self.given_up = true;
        }
        Reported
    }

    /// Whether to stop working, because no further error would be shown.
    pub(crate) fn has_given_up(&self) -> bool {
        let is_flooded = self.has_errors() && self.found >= 10 * REPORTS;
        self.given_up || is_flooded || self.errors.len() >= REPORTS
    }

    /// Ignores later problems in text whose structure had to be guessed.
    pub(crate) fn distrust(&mut self, span: Span) {
        if !self.has_given_up() {
            self.distrusted.push(span);
        }
    }

    pub(crate) fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Everything found, in the order of the source.
    pub(crate) fn finish(self) -> Vec<Diagnostic> {
        let mut all = self.errors;
        all.extend(self.warnings);
        all.sort_by_key(Diagnostic::span);
        all
    }
}
