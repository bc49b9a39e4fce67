//! The record of every use of a macro, which hygiene and error messages both consult.

use std::iter;
use std::rc::Rc;

use super::Macro;
use crate::diagnostic::Diagnostic;
use crate::lisp::syntax::{Context, Place};

/// How many steps of a long trail are shown before skipping to its last.
const TRAIL: usize = 4;

pub(in crate::lisp) struct Expansion {
    pub of: Rc<Macro>,
    pub call: Place,
    /// The context that the names had in the template.
    pub outer: Context,
}

#[derive(Default)]
pub(in crate::lisp) struct History {
    expansions: Vec<Expansion>,
}

impl History {
    pub(super) fn record(&mut self, expansion: Expansion) -> Context {
        self.expansions.push(expansion);
        Context::Expansion(self.expansions.len() as u32 - 1)
    }

    pub(in crate::lisp) fn expansion(&self, context: Context) -> Option<&Expansion> {
        match context {
            Context::Source => None,
            Context::Expansion(index) => Some(&self.expansions[index as usize]),
        }
    }

    /// The expansions that led to a place, innermost first.
    pub(in crate::lisp) fn trail(&self, place: Place) -> impl Iterator<Item = &Expansion> {
        let innermost = self.expansion(place.context);
        iter::successors(innermost, |step| self.expansion(step.call.context))
    }

    /// An error that shows which uses of macros led to its place.
    pub(in crate::lisp) fn error(&self, place: Place, message: impl Into<String>) -> Diagnostic {
        self.with_trail(Diagnostic::error(place.span, message), place)
    }

    pub(in crate::lisp) fn with_trail(&self, problem: Diagnostic, place: Place) -> Diagnostic {
        let mut steps: Vec<_> = self
            .trail(place)
            .filter(|step| !step.of.is_library)
            .collect();
        steps.dedup_by_key(|step| step.call.span);
        if steps.len() > TRAIL {
            steps.drain(TRAIL..steps.len() - 1);
        }
        steps.into_iter().fold(problem, |problem, step| {
            let label = format!("in the expansion of `{}`", step.of.name);
            problem.with_related(step.call.span, label)
        })
    }
}
