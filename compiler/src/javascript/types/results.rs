//! What functions return, and whether anything looks at it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Inference;
use super::store::{Classes, Type};
use crate::diagnostic::Diagnostic;
use crate::javascript::tree::{Expression, Kind, LambdaId};

/// What the caller of a function wants of its result. Only of a callback that is written in its
/// place can less be wanted than the value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::javascript) enum Purpose {
    Value,
    Test,
    Effect,
}

#[derive(Default)]
pub(super) struct ResultUses {
    /// How often each function is mentioned, other than in a call whose result is dropped or returned.
    counts: FxHashMap<LambdaId, usize>,
    /// The functions whose results each function returns as its own.
    relayed: FxHashMap<LambdaId, Vec<LambdaId>>,
}

impl ResultUses {
    pub(super) fn add(&mut self, lambda: LambdaId) {
        *self.counts.entry(lambda).or_default() += 1;
    }

    /// The functions of which some call may use the result.
    pub(super) fn finish(mut self) -> FxHashSet<LambdaId> {
        self.counts.retain(|_, count| *count > 0);
        let mut pending: Vec<_> = self.counts.into_keys().collect();
        let mut used = FxHashSet::default();
        while let Some(lambda) = pending.pop() {
            used.insert(lambda);
            pending.extend(self.relayed.remove(&lambda).into_iter().flatten());
        }
        used
    }
}

impl<'a> Inference<'a> {
    /// Notes that nothing here looks at an inferred expression's value. Gives the function that it
    /// calls, if it calls one by name.
    pub(super) fn discount(&mut self, expression: &Expression) -> Option<LambdaId> {
        let Kind::Call(callee, _) = &expression.kind else {
            return None;
        };
        let lambda = self.tree.named_function(callee)?;
        let count = self.result_uses.counts.get_mut(&lambda)?;
        *count = count.saturating_sub(1);
        Some(lambda)
    }

    pub(super) fn return_statement(&mut self, value: &'a Expression) {
        let lambda = *self.open.last().expect("`return` is inside a function");
        let found = match self.typing.purpose(lambda) {
            Purpose::Value => self.infer(value),
            Purpose::Test => {
                self.condition(value);
                self.store.unknown(Classes::BOOLEAN)
            }
            Purpose::Effect => return self.effect(value),
        };
        if let Some(callee) = self.discount(value) {
            let relayed = self.result_uses.relayed.entry(lambda);
            relayed.or_default().push(callee);
        }
        let (classes, result) = (self.store.classes(found), self.typing.results[&lambda]);
        if let Some(error) = self.mismatch(found, result, "the function's result", value.span) {
            self.problems
                .add(self.with_rival_return(error, lambda, classes));
        }
        self.returns
            .entry(lambda)
            .or_default()
            .push((value.span, classes));
    }

    /// Explains why an argument does not fit, if the function returns both it and something else.
    pub(super) fn mixed_returns(&self, lambda: LambdaId, argument: Type) -> Option<Diagnostic> {
        let (classes, returns) = (self.store.classes(argument), self.returns.get(&lambda)?);
        let &(span, _) = returns.iter().find(|(_, each)| each.meets(classes))?;
        returns.iter().find(|(_, each)| !each.meets(classes))?;
        let message = format!(
            "this may be {}, but the function's result is {}",
            self.store.describe(argument),
            self.store.describe(self.typing.results[&lambda])
        );
        let hint = "a function has one type of result: let -1 stand for no number, and `null` for no object";
        let error = Diagnostic::error(span, message).with_hint(hint);
        Some(self.with_rival_return(error, lambda, classes))
    }

    /// Points at a `return` that rules out these classes, if there is one.
    fn with_rival_return(
        &self,
        error: Diagnostic,
        lambda: LambdaId,
        classes: Classes,
    ) -> Diagnostic {
        let mut returns = self.returns.get(&lambda).into_iter().flatten();
        match returns.find(|(_, each)| !each.meets(classes)) {
            Some(&(span, _)) => error.with_related(span, "it also returns this"),
            None => error,
        }
    }
}
