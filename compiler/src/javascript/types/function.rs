//! Functions. One that never changes is inferred at its first use, and is generic from then on.

use super::Inference;
use super::results::ResultContext;
use super::store::{Kinds, Type};
use super::wording::Requirement;
use crate::javascript::tree::LambdaId;
use crate::source::Span;

#[derive(Clone, Copy)]
pub(super) enum FunctionState {
    /// Its recursive uses all have this one type.
    InProgress(Type),
    /// Each use gets a fresh copy of the types whose level is above this one.
    Generic(Type, usize),
}

impl Inference<'_> {
    /// The type of one use of a function that never changes.
    pub(super) fn generic(&mut self, lambda: LambdaId, span: Span) -> Type {
        self.generalise(lambda);
        self.result_uses.add(lambda);
        let state = self.functions[&lambda];
        match state {
            FunctionState::InProgress(function) => function,
            FunctionState::Generic(..) if self.is_exhausted(span) => self.any(),
            FunctionState::Generic(function, shared) => self.store.instantiate(function, shared),
        }
    }

    pub(super) fn generalise(&mut self, lambda: LambdaId) {
        if self.functions.contains_key(&lambda) {
            return;
        }
        let (shared, inner) = (self.store.level, self.finished.len());
        self.store.level += 1;
        let function = self.lambda(lambda, &[], ResultContext::Value);
        self.store.level -= 1;
        self.functions
            .insert(lambda, FunctionState::Generic(function, shared));
        self.finished.push(lambda);
        // Functions that are mutually recursive with this one shared its types, and become generic too.
        for other in &self.finished[inner..] {
            if let Some(FunctionState::Generic(_, level)) = self.functions.get_mut(other) {
                *level = shared;
            }
        }
    }

    /// A function in an expression, with the types of as many arguments as are known.
    pub(super) fn function_expression(
        &mut self,
        id: LambdaId,
        given: &[Type],
        result_context: ResultContext,
    ) -> Type {
        if result_context == ResultContext::Value {
            self.result_uses.add(id);
        }
        self.lambda(id, given, result_context)
    }

    fn lambda(&mut self, id: LambdaId, given: &[Type], result_context: ResultContext) -> Type {
        let lambda = &self.tree.lambdas[id];
        let parameters: Vec<_> = (0..lambda.parameters.len())
            .map(|index| given.get(index).copied().unwrap_or_else(|| self.any()))
            .collect();
        let result = self.any();
        let function = self.store.function(&parameters, result);
        self.functions
            .insert(id, FunctionState::InProgress(function));
        self.typing.results.insert(id, result);
        self.typing.result_contexts.insert(id, result_context);
        self.declare(&lambda.variables);
        for ((pattern, default), &parameter) in lambda.parameters.iter().zip(&parameters) {
            if let Some(default) = default {
                self.check(default, parameter, "the parameter");
            }
            self.pattern(pattern, parameter, lambda.span);
        }
        self.open.push(id);
        self.block(&lambda.body);
        self.open.pop();
        // If it has any other result, reaching the end faults.
        if lambda.may_reach_end && !lambda.returns_value {
            self.store.narrow(result, Kinds::UNDEFINED);
        }
        // `undefined` selects the default, and the machine cannot tell it from 0. So a parameter with
        // a default is either always `undefined` or never.
        for ((_, default), &parameter) in lambda.parameters.iter().zip(&parameters) {
            if default.is_some() {
                self.store.narrow(parameter, Kinds::DEFINED);
            }
        }
        function
    }

    /// `main` gets integers or the world. It returns a value to print, or a bot.
    pub(super) fn main(&mut self, main: LambdaId) {
        let span = self.tree.lambdas[main].span;
        let function = self.generic(main, span);
        let Some((parameters, result)) = self.store.signature(function) else {
            return;
        };
        for parameter in parameters {
            if !self.store.narrow(parameter, Kinds::FOREIGN) {
                let usage = self.store.describe(parameter);
                let message = format!("a parameter of `main` is used as {usage}");
                let hint =
                    "`main` gets integers, or the world: read that with the functions of \"game\"";
                self.refuse(span, message, hint);
            }
        }
        let last_return = self.returns.get(&main).and_then(|returns| returns.last());
        let span = last_return.map_or(span, |&(span, _)| span);
        self.require(result, Requirement::ResultOfMain, span);
    }
}
