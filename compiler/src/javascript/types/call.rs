//! Calls of the program's functions, and into Lisp.

use std::ops::RangeInclusive;

use super::Inference;
use super::checks::Check;
use super::kinds::Kinds;
use super::store::Type;
use super::wording::Requirement;
use crate::diagnostic::Diagnostic;
use crate::frontend::counted;
use crate::javascript::errors::refusal;
use crate::javascript::tree::{
    Expression, ExpressionKind, LValue, LambdaId, LispRole, LispValue, Missing,
};
use crate::source::Span;

#[derive(Clone, Copy)]
pub(super) struct Argument<'a> {
    pub expression: &'a Expression,
    /// Its type, or the type of its items if it is spread.
    pub found: Type,
}

impl<'a> Inference<'a> {
    pub(super) fn argument(&mut self, expression: &'a Expression) -> Argument<'a> {
        let found = match &expression.kind {
            ExpressionKind::Spread(items) => {
                let found = self.infer(items);
                let item = self.item_of_iterable(items, found);
                self.typing.types.insert(expression.id, item);
                item
            }
            _ => self.infer(expression),
        };
        Argument { expression, found }
    }

    pub(super) fn arguments(&mut self, expressions: &'a [Expression]) -> Vec<Argument<'a>> {
        expressions
            .iter()
            .map(|expression| self.argument(expression))
            .collect()
    }

    pub(super) fn call(
        &mut self,
        call: &'a Expression,
        callee: &'a Expression,
        arguments: &'a [Expression],
    ) -> Type {
        let name = match &callee.kind {
            ExpressionKind::Read(LValue::Field(receiver, name))
                if self.may_be_built_in(call, name) =>
            {
                return self.method([call, callee, receiver], name, arguments);
            }
            ExpressionKind::Lisp(value) => match value.role {
                LispRole::MakeBot => "makeBot",
                LispRole::MakeMove => "makeMove",
                _ => return self.lisp_call(*value, arguments, call.span),
            },
            ExpressionKind::Read(LValue::Variable(variable, _)) => {
                &self.tree.variables[*variable].name.text
            }
            ExpressionKind::Read(LValue::Field(_, name)) => &name.text,
            ExpressionKind::Optional(callee)
                if let Some(LValue::Field(_, name)) = callee.lvalue() =>
            {
                &name.text
            }
            _ => "",
        };
        let function = match callee.lvalue() {
            Some(_) => self.infer_transient(callee),
            None => self.infer(callee),
        };
        let mut arguments = self.arguments(arguments);
        if let (ExpressionKind::Lisp(value), [_, step]) = (&callee.kind, &arguments[..])
            && value.role == LispRole::MakeBot
            && !self.check_step(step)
        {
            return self.any();
        }
        let Some(id) = self.tree.named_function(callee) else {
            return self.apply(function, &arguments, name, call);
        };
        let lambda = &self.tree.lambdas[id];
        if lambda.is_damaged {
            return self
                .store
                .signature(function)
                .map_or(function, |(_, result)| result);
        }
        let counts = lambda.required()..=lambda.parameters.len();
        if self.require_no_spread(&arguments)
            && let Some(error) = count_error(arguments.len(), counts, name, call.span)
        {
            match arguments.len() < lambda.required() {
                true => self.omit(&mut arguments, lambda.required(), call, Some(error)),
                false => _ = self.problems.add(error),
            }
        }
        self.pass(function, Some(id), &arguments, name)
    }

    /// Says whether the result of a bot's step function may be a move.
    fn check_step(&mut self, step: &Argument) -> bool {
        let result = self.store.signature(step.found).map(|(_, result)| result);
        let Some(wrong) = result.filter(|&result| !self.store.narrow(result, Kinds::LISP)) else {
            return true;
        };
        let wrong = self.store.describe(wrong);
        let message = format!("this step function returns {wrong}, not a move");
        let hint = "return `makeMove(state, direction)`";
        self.refuse(step.expression.span, message, hint);
        false
    }

    /// Calls a function that is known only by its type.
    pub(super) fn apply(
        &mut self,
        function: Type,
        arguments: &[Argument],
        name: &str,
        call: &Expression,
    ) -> Type {
        let (given, span) = (arguments.len(), call.span);
        if !self.require_no_spread(arguments)
            || !self.require(function, Requirement::Function, span)
        {
            return self.any();
        }
        let mut arguments = arguments.to_vec();
        if let Some(&[fewest, most]) = self.tree.method_arities.get(name)
            && fewest <= given
        {
            self.omit(&mut arguments, most, call, None);
        }
        let wanted = self.store.node(function).most_parameters;
        self.omit(
            &mut arguments,
            wanted,
            call,
            count_error(given, wanted..=wanted, name, span),
        );
        let parameters: Vec<_> = arguments.iter().map(|_| self.any()).collect();
        let result = self.any();
        let callee = self.store.callee(&parameters, result);
        self.expect(function, callee, "what is called here", span);
        self.pass(function, None, &arguments, name)
    }

    /// Adds `undefined` until there are `count` arguments. If the function does not test for it,
    /// that is the `error`.
    fn omit<'e>(
        &mut self,
        arguments: &mut Vec<Argument<'e>>,
        count: usize,
        call: &'e Expression,
        error: Option<Diagnostic>,
    ) {
        while arguments.len() < count {
            let found = self.missing_value(Missing::UNDEFINED, call.span);
            arguments.push(Argument {
                expression: call,
                found,
            });
            self.typing.omitted.entry(call.id).or_default().push(found);
            let check = error.clone().map(|error| Check::Omitted(Box::new(error)));
            self.checks
                .extend(check.map(|check| (check, found, call.span)));
        }
    }

    /// Gives the result. `lambda` is the function, if it is called by its name.
    fn pass(
        &mut self,
        function: Type,
        lambda: Option<LambdaId>,
        arguments: &[Argument],
        name: &str,
    ) -> Type {
        let Some((parameters, mut result)) = self.store.signature(function) else {
            return self.any();
        };
        let target = format!("the parameter of {}", function_label(name));
        for (&Argument { expression, found }, parameter) in arguments.iter().zip(parameters) {
            let Some(error) = self.mismatch(found, parameter, &target, expression.span) else {
                continue;
            };
            let returning = lambda.filter(|_| self.store.is_same(parameter, result));
            let error = match returning.and_then(|lambda| self.mixed_returns(lambda, found)) {
                Some(cause) => cause.with_related(expression.span, "it gets this"),
                None => self.with_spread_of(parameter, error),
            };
            self.problems.add(error);
            result = self.any();
        }
        result
    }

    pub(super) fn require_no_spread(&mut self, arguments: &[Argument]) -> bool {
        let mut expressions = arguments.iter().map(|argument| argument.expression);
        let Some(spread) = expressions.find(|expression| expression.is_spread()) else {
            return true;
        };
        self.refuse_spread(spread.span);
        false
    }

    pub(super) fn refuse_spread(&mut self, span: Span) {
        let hint = "pass each argument by itself, or the whole array";
        self.refuse(span, "`...` cannot be used in this call", hint);
    }

    pub(super) fn lisp_value(&mut self, value: LispValue) -> Type {
        let opaque = self.store.unknown(Kinds::FOREIGN);
        let second = match (value.role, value.export.arity) {
            (LispRole::MakeMove, _) => self.store.unknown(Kinds::INTEGER),
            (LispRole::MakeBot, _) => {
                let next = self.store.unknown(Kinds::LISP);
                self.store.callee(&[self.state, opaque], next)
            }
            _ if value.export.is_integer() => return self.store.unknown(Kinds::INTEGER),
            (_, None) => return opaque,
            (_, Some(arity)) => {
                let parameters =
                    Vec::from_iter((0..arity).map(|_| self.store.unknown(Kinds::FOR_LISP)));
                let result = self.lisp_result(value);
                return self.store.function(&parameters, result);
            }
        };
        let move_or_bot = self.store.unknown(Kinds::LISP);
        self.store.function(&[self.state, second], move_or_bot)
    }

    fn lisp_result(&mut self, value: LispValue) -> Type {
        self.store.unknown(if value.is_predicate() {
            Kinds::BOOLEAN
        } else {
            Kinds::FOREIGN
        })
    }

    fn lisp_call(&mut self, callee: LispValue, arguments: &'a [Expression], span: Span) -> Type {
        if let Some(arity) = callee.export.arity
            && let Some(error) = count_error(arguments.len(), arity..=arity, "", span)
        {
            self.problems.add(error);
        }
        for argument in arguments {
            let found = self.infer(argument);
            if !self.is_callback_for_lisp(found) {
                self.require(found, Requirement::ForLisp, argument.span);
            }
        }
        self.lisp_result(callee)
    }

    fn is_callback_for_lisp(&mut self, function: Type) -> bool {
        let Some((parameters, result)) = self.store.signature(function) else {
            return false;
        };
        let is_foreign = |parameter| self.store.narrow(parameter, Kinds::FOREIGN);
        parameters.into_iter().all(is_foreign) && self.store.narrow(result, Kinds::RESULT_FOR_LISP)
    }
}

fn count_error(
    given: usize,
    counts: RangeInclusive<usize>,
    name: &str,
    span: Span,
) -> Option<Diagnostic> {
    let (wanted, hint) = match given {
        _ if given > *counts.end() => (*counts.end(), "remove the spare ones"),
        _ if given < *counts.start() => (
            *counts.start(),
            "pass them all, or give the parameter a default",
        ),
        _ => return None,
    };
    let (function, wanted) = (function_label(name), counted(wanted, "argument"));
    Some(refusal(
        span,
        format!("{function} takes {wanted}, but gets {given}"),
        hint,
    ))
}

fn function_label(name: &str) -> String {
    if name.is_empty() {
        "the function".to_owned()
    } else {
        format!("`{name}`")
    }
}
