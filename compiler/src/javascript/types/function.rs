//! Functions. One that never changes is inferred at its first use, and is generic from then on.

use super::Inference;
use super::kinds::Kinds;
use super::missing::{Source, Test};
use super::results::ResultContext;
use super::store::Type;
use super::wording::Requirement;
use crate::javascript::tree::{LambdaId, Missing, Returns};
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
        let earlier_methods = self.waiting_methods.len();
        self.open.push(id);
        self.scoped(&lambda.prologue.variables, |this| {
            this.statements(&lambda.prologue.statements);
            this.declare(&lambda.variables);
            for (part, &parameter) in lambda.parameters.iter().zip(&parameters) {
                this.pattern_part(part, parameter, Test::Other, lambda.span);
            }
            this.block(&lambda.body);
        });
        self.open.pop();
        self.infer_methods(earlier_methods);
        self.function_end(id, result);
        // `undefined` selects the default, and the machine cannot tell that of a function without a
        // result from 0. So a parameter with a default is either always such a result or never.
        for (part, &parameter) in lambda.parameters.iter().zip(&parameters) {
            if part.default.is_some() {
                self.store.narrow(parameter, Kinds::DEFINED);
            }
        }
        function
    }

    /// What reaching the end of a function adds to its result.
    fn function_end(&mut self, id: LambdaId, result: Type) {
        let lambda = &self.tree.lambdas[id];
        let may_be_void = self.store.kinds(result).contains(Kinds::VOID);
        let source = match lambda.returns {
            _ if lambda.is_damaged => return self.sites.invalid.push(result),
            // A function that only throws may stand for any other.
            Returns::Nothing if lambda.may_reach_end || self.returns.contains_key(&id) => {
                self.store.narrow(result, Kinds::VOID);
                return;
            }
            Returns::Calls if may_be_void => Source::Always(Missing::UNDEFINED),
            _ => Source::Result,
        };
        if lambda.may_reach_end {
            self.sites.sources.push((result, source, lambda.span));
        }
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
