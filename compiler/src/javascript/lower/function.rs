//! Functions and calls. A function with defaults has one more parameter, for the number of arguments.

use super::reference::Reference;
use super::{Lowering, ONE, ZERO};
use crate::ir::{Operation, Value};
use crate::javascript::tree::{
    Expression, ExpressionKind, LValue, Lambda, LambdaId, LispRole, LispValue,
};
use crate::javascript::types::{Member, Part, ResultContext, Type};
use crate::source::Span;

impl Lambda {
    fn has_defaults(&self) -> bool {
        self.required() < self.parameters.len()
    }
}

impl<'a> Lowering<'a, '_, '_> {
    pub(super) fn lower_pending(&mut self) {
        while let Some(lambda) = self.pending.pop() {
            self.lambda_body(lambda);
        }
    }

    fn lambda_body(&mut self, id: LambdaId) {
        let (lambda, function) = (&self.tree.lambdas[id], self.functions[&id]);
        let (count, span) = (lambda.parameters.len(), lambda.span);
        let arity = count + usize::from(lambda.has_defaults());
        let arguments = self.builder().begin_function(function, arity);
        self.unwind_if_thrown(span);
        self.block(&lambda.prologue);
        self.enter_scope(&lambda.variables);
        for (index, part) in lambda.parameters.iter().enumerate() {
            let is_omitted = match &part.default {
                Some(default) if self.typing.is_void(self.type_of(default)) => ONE,
                Some(_) if index >= lambda.required() => {
                    let counts = [Value::integer(index as i32), arguments[count]];
                    self.operate(Operation::GreaterOrEqual, counts, span)
                }
                _ => ZERO,
            };
            self.fill(part, is_omitted, |_| arguments[index]);
        }
        let context = self.typing.result_contexts[&id];
        let outer = std::mem::replace(&mut self.result_context, context);
        self.block(&lambda.body);
        self.result_context = outer;
        if !lambda.may_reach_end {
            return self.builder().end_function(ZERO, span);
        }
        let end = Span::new(span.file(), span.bytes().end - 1..span.bytes().end);
        let (of, mut result) = (self.typing.results[&id], ZERO);
        if context == ResultContext::Value && self.typing.gives_undefined(of) {
            result = self.undefined(of, end);
        } else if self.typing.must_return(id) {
            let message = format!("`{}` ends without returning a value", lambda.name);
            self.builder().fail(&message, None, end);
        }
        self.builder().end_function(result, end);
    }

    pub(super) fn closure(&mut self, id: LambdaId, span: Span) -> Value {
        let lambda = &self.tree.lambdas[id];
        let function = *self.functions.entry(id).or_insert_with(|| {
            self.pending.push(id);
            self.linker
                .builder()
                .declare_function(&lambda.name, lambda.span)
        });
        self.builder().closure(function, span)
    }

    /// A function as a value, which takes all its parameters.
    pub(super) fn lambda_value(&mut self, id: LambdaId, span: Span) -> Value {
        let lambda = &self.tree.lambdas[id];
        match lambda.has_defaults() {
            true => self.wrapper(lambda.parameters.len(), span, |this, all| {
                this.call_lambda(id, all, span)
            }),
            false => self.closure(id, span),
        }
    }

    pub(super) fn call_lambda(
        &mut self,
        id: LambdaId,
        mut arguments: Vec<Value>,
        span: Span,
    ) -> Value {
        let (lambda, given) = (&self.tree.lambdas[id], arguments.len());
        arguments.resize(lambda.parameters.len(), ZERO);
        if lambda.has_defaults() {
            arguments.push(Value::integer(given as i32));
        }
        let function = self.closure(id, span);
        self.builder().call(function, &arguments, span)
    }

    /// A generated function whose code is what `body` emits.
    pub(super) fn wrapper(
        &mut self,
        arity: usize,
        span: Span,
        body: impl FnOnce(&mut Self, Vec<Value>) -> Value,
    ) -> Value {
        let function = self.builder().declare_function("callback", span);
        let arguments = self.builder().begin_function(function, arity);
        let result = body(self, arguments);
        self.builder().end_function(result, span);
        self.builder().closure(function, span)
    }

    /// An export of Lisp's, of the type `of`.
    pub(super) fn lisp_value(&mut self, value: LispValue, of: Type, span: Span) -> Value {
        let parameters =
            Vec::from_iter((0..).map_while(|index| self.typing.part(of, &Part::Parameter(index))));
        let needs_wrapper =
            value.is_predicate() || parameters.iter().any(|&of| self.may_be_missing(of));
        match value.export.arity.filter(|_| needs_wrapper) {
            Some(arity) => self.wrapper(arity, span, |this, arguments| {
                for (index, (&argument, of)) in arguments.iter().zip(parameters).enumerate() {
                    this.for_lisp(value, index, argument, of, span);
                }
                this.call_lisp(value, &arguments, span)
            }),
            None => self.linker.read(value.export, span),
        }
    }

    /// An argument of a Lisp function. No missing value may get there, but a bot's state is only carried.
    fn for_lisp(
        &mut self,
        callee: LispValue,
        index: usize,
        value: Value,
        of: Type,
        span: Span,
    ) -> Value {
        if index == 0 && matches!(callee.role, LispRole::MakeBot | LispRole::MakeMove) {
            return value;
        }
        self.check_present(value, of, span);
        match self
            .typing
            .part(of, &Part::Result)
            .filter(|&result| self.may_be_missing(result))
        {
            Some(result) => {
                self.wrapper(self.typing.most_parameters(of), span, |this, arguments| {
                    let returned = this.builder().call(value, &arguments, span);
                    this.check_present(returned, result, span)
                })
            }
            None => value,
        }
    }

    fn call_lisp(&mut self, callee: LispValue, arguments: &[Value], span: Span) -> Value {
        let function = self.linker.read(callee.export, span);
        let result = self.builder().call(function, arguments, span);
        if !callee.is_predicate() {
            return result;
        }
        // To Lisp any number but 0 is true.
        let opposite = self.not(result, span);
        self.not(opposite, span)
    }

    pub(super) fn call(
        &mut self,
        call: &Expression,
        callee: &'a Expression,
        arguments: &'a [Expression],
    ) -> Value {
        let span = call.span;
        let result = match (
            &callee.kind,
            self.tree.named_function(callee),
            self.typing.methods.get(&call.id),
        ) {
            (ExpressionKind::Read(LValue::Field(receiver, _)), _, Some(method)) => {
                let all = Vec::from_iter([&**receiver].into_iter().chain(arguments));
                return self.routine(call, method, &all);
            }
            (&ExpressionKind::Read(LValue::Variable(variable, _)), Some(lambda), _) => {
                self.check_declared(variable, callee.span);
                let arguments = self.arguments(call, arguments);
                self.call_lambda(lambda, arguments, span)
            }
            (&ExpressionKind::Lisp(callee), ..) => {
                let mut values = Vec::new();
                for (index, argument) in arguments.iter().enumerate() {
                    let value = self.value(argument);
                    values.push(self.for_lisp(
                        callee,
                        index,
                        value,
                        self.type_of(argument),
                        argument.span,
                    ));
                }
                self.call_lisp(callee, &values, span)
            }
            (ExpressionKind::Read(lvalue), ..) => match self.reference_to(lvalue) {
                Reference::Member(object, of, name)
                    if let Member::Method(method) = self.typing.member(of, &name.text) =>
                {
                    let all = [vec![object], self.arguments(call, arguments)].concat();
                    self.call_lambda(method, all, span)
                }
                reference => {
                    let function = self.load(reference, callee.id);
                    self.call_value(function, [call, callee], arguments)
                }
            },
            _ => {
                let function = self.value(callee);
                self.call_value(function, [call, callee], arguments)
            }
        };
        self.unwind_if_thrown(span);
        result
    }

    fn call_value(
        &mut self,
        function: Value,
        [call, callee]: [&Expression; 2],
        arguments: &'a [Expression],
    ) -> Value {
        let arguments = self.arguments(call, arguments);
        self.check_present(function, self.type_of(callee), call.span);
        self.builder().call(function, &arguments, call.span)
    }

    /// The arguments that are written, and `undefined` for those that are left out.
    fn arguments(&mut self, call: &Expression, written: &'a [Expression]) -> Vec<Value> {
        let mut values = self.values(written);
        for &omitted in self.typing.omitted.get(&call.id).into_iter().flatten() {
            values.push(self.undefined(omitted, call.span));
        }
        values
    }

    pub(super) fn values(&mut self, expressions: &'a [Expression]) -> Vec<Value> {
        expressions
            .iter()
            .map(|expression| self.value(expression))
            .collect()
    }
}
