//! What functions return, and whether any caller uses it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Inference;
use super::kinds::Kinds;
use super::store::Type;
use crate::diagnostic::Diagnostic;
use crate::javascript::tree::{Expression, ExpressionKind, LambdaId};
use crate::source::Span;

/// How a function's result is used. It is `Value`, except for a callback that is written directly in
/// the call of a method such as `filter` or `forEach`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::javascript) enum ResultContext {
    Value,
    Test,
    Effect,
}

#[derive(Default)]
pub(super) struct ResultUses {
    /// How often each function is mentioned, other than in a call whose result is dropped or returned.
    counts: FxHashMap<LambdaId, usize>,
    /// The functions whose results each function returns as its own.
    returned_calls: FxHashMap<LambdaId, Vec<LambdaId>>,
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
            pending.extend(self.returned_calls.remove(&lambda).into_iter().flatten());
        }
        used
    }
}

impl<'a> Inference<'a> {
    /// If the expression calls a function by name, takes back the use of the result that inferring it
    /// has counted, and gives that function.
    pub(super) fn uncount_result(&mut self, expression: &Expression) -> Option<LambdaId> {
        let ExpressionKind::Call(callee, _) = &expression.kind else {
            return None;
        };
        let lambda = self.tree.named_function(callee)?;
        let count = self.result_uses.counts.get_mut(&lambda)?;
        *count = count.saturating_sub(1);
        Some(lambda)
    }

    pub(super) fn return_statement(&mut self, value: &'a Expression) {
        let lambda = *self.open.last().expect("`return` is inside a function");
        let found = match self.typing.result_contexts[&lambda] {
            ResultContext::Value => self.infer(value),
            ResultContext::Test => {
                self.condition(value);
                self.store.unknown(Kinds::BOOLEAN)
            }
            ResultContext::Effect => return self.effect(value),
        };
        if let Some(callee) = self.uncount_result(value) {
            let returned_calls = self.result_uses.returned_calls.entry(lambda);
            returned_calls.or_default().push(callee);
        }
        let (kinds, result) = (self.store.kinds(found), self.typing.results[&lambda]);
        if let Some(error) = self.mismatch(found, result, "the function's result", value.span) {
            self.problems
                .add(self.with_conflicting_return(error, lambda, kinds));
        }
        let returns = self.returns.entry(lambda).or_default();
        returns.push((value.span, kinds));
    }

    /// Explains why an argument does not fit, if the function returns both it and something else.
    pub(super) fn mixed_returns(&self, lambda: LambdaId, argument: Type) -> Option<Diagnostic> {
        let (kinds, returns) = (self.store.kinds(argument), self.returns.get(&lambda)?);
        let may_be_argument = |(_, returned): &&(Span, Kinds)| returned.intersects(kinds);
        let &(span, _) = returns.iter().find(may_be_argument)?;
        returns.iter().find(|other| !may_be_argument(other))?;
        let message = format!(
            "this may be {}, but the function's result is {}",
            self.store.describe(argument),
            self.store.describe(self.typing.results[&lambda])
        );
        let hint =
            "a function has one type of result: return `undefined` or `null` where there is none";
        let error = Diagnostic::error(span, message).with_hint(hint);
        Some(self.with_conflicting_return(error, lambda, kinds))
    }

    /// Points at a `return` that rules out these kinds, if there is one.
    fn with_conflicting_return(
        &self,
        error: Diagnostic,
        lambda: LambdaId,
        kinds: Kinds,
    ) -> Diagnostic {
        let mut returns = self.returns.get(&lambda).into_iter().flatten();
        match returns.find(|(_, returned)| !returned.intersects(kinds)) {
            Some(&(span, _)) => error.with_related(span, "it also returns this"),
            None => error,
        }
    }
}
