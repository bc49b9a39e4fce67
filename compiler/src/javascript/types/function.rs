//! Functions. One that never changes is inferred at its first use, and is generic from then on.

use super::Inference;
use super::store::{Classes, Type};
use super::wording::Need;
use crate::javascript::tree::{LambdaId, Statement};
use crate::source::Span;

#[derive(Clone, Copy)]
pub(super) enum Progress {
    /// Its recursive uses all have this one type.
    UnderWay(Type),
    /// Each use has a copy of the types above this level.
    Generic(Type, usize),
}

impl Inference<'_> {
    /// The type of one use of a function that never changes.
    pub(super) fn generic(&mut self, lambda: LambdaId, span: Span) -> Type {
        self.generalise(lambda);
        let progress = self.functions[&lambda];
        match progress {
            Progress::UnderWay(function) => function,
            Progress::Generic(..) if self.is_exhausted(span) => self.any(),
            Progress::Generic(function, shared) => self.store.instantiate(function, shared),
        }
    }

    pub(super) fn generalise(&mut self, lambda: LambdaId) {
        if self.functions.contains_key(&lambda) {
            return;
        }
        let (shared, inner) = (self.store.level, self.finished.len());
        self.store.level += 1;
        let function = self.lambda(lambda);
        self.store.level -= 1;
        self.functions
            .insert(lambda, Progress::Generic(function, shared));
        self.finished.push(lambda);
        // Those that call this one shared its types until now.
        for other in &self.finished[inner..] {
            if let Some(Progress::Generic(_, level)) = self.functions.get_mut(other) {
                *level = shared;
            }
        }
    }

    pub(super) fn lambda(&mut self, id: LambdaId) -> Type {
        let lambda = &self.tree.lambdas[id];
        let parameters: Vec<_> = lambda.parameters.iter().map(|_| self.any()).collect();
        let result = self.any();
        let function = self.store.function(&parameters, result);
        self.functions.insert(id, Progress::UnderWay(function));
        self.typing.results.insert(id, result);
        self.declare(&lambda.variables);
        for ((pattern, default), &parameter) in lambda.parameters.iter().zip(&parameters) {
            if let Some(default) = default {
                self.check(default, parameter, "the parameter");
            }
            self.pattern(pattern, parameter, lambda.span);
        }
        self.results.push(result);
        self.block(&lambda.body);
        self.results.pop();
        // If it has any other result, reaching the end faults.
        if lambda.may_reach_end && !lambda.returns_value {
            self.store.narrow(result, Classes::NOTHING);
        }
        function
    }

    /// The machine passes integers or the world, and shows the result or takes it for a bot.
    pub(super) fn main(&mut self, main: LambdaId) {
        let span = self.tree.lambdas[main].span;
        let function = self.generic(main, span);
        let Some((parameters, result)) = self.store.signature(function) else {
            return;
        };
        for parameter in parameters {
            if !self.store.narrow(parameter, Classes::FOREIGN) {
                let message = format!(
                    "a parameter of `main` is used as {}",
                    self.store.describe(parameter)
                );
                self.refuse(
                    span,
                    message,
                    "`main` gets integers, or the world: read that with the functions of \"game\"",
                );
            }
        }
        let last_result = self.tree.lambdas[main]
            .body
            .statements
            .iter()
            .rev()
            .find_map(|statement| match statement {
                Statement::Return(value) => Some(value.span),
                _ => None,
            });
        self.require(result, Need::ResultOfMain, last_result.unwrap_or(span));
    }
}
