//! Functions and calls. A function with defaults has one more parameter, for the number of arguments.

use super::array::Representation;
use super::{Lowering, ZERO};
use crate::ir::{Operation, Value};
use crate::javascript::routines::{Routine, Term};
use crate::javascript::tree::{Expression, ExpressionKind, LValue, Lambda, LambdaId, LispValue};
use crate::javascript::types::{Kinds, Traits};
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
        self.enter_scope(&lambda.variables);
        for (index, (pattern, default)) in lambda.parameters.iter().enumerate() {
            let value = match default {
                Some(default) if self.typing.kinds(default) == Kinds::UNDEFINED => {
                    self.value(default)
                }
                Some(default) if index >= lambda.required() => {
                    let counts = [arguments[count], Value::integer(index as i32)];
                    let is_given = self.operate(Operation::Greater, counts, span);
                    self.unless(is_given, arguments[index], span, |this| this.value(default))
                }
                _ => arguments[index],
            };
            self.destructure(pattern, value);
        }
        let outer = std::mem::replace(&mut self.result_context, self.typing.result_context(id));
        self.block(&lambda.body);
        self.result_context = outer;
        let end = Span::new(span.file(), span.bytes().end - 1..span.bytes().end);
        if lambda.may_reach_end && self.typing.must_return(id) {
            let message = format!("`{}` ends without returning a value", lambda.name);
            self.builder().fail(&message, None, end);
        }
        self.builder()
            .end_function(ZERO, if lambda.may_reach_end { end } else { span });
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
        if lambda.has_defaults() {
            arguments.resize(lambda.parameters.len(), ZERO);
            arguments.push(Value::integer(given as i32));
        }
        let function = self.closure(id, span);
        self.builder().call(function, &arguments, span)
    }

    /// A generated function whose code is what `body` emits.
    fn wrapper(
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

    pub(super) fn lisp_value(&mut self, value: LispValue, span: Span) -> Value {
        match value.export.arity.filter(|_| value.is_predicate()) {
            Some(arity) => self.wrapper(arity, span, |this, arguments| {
                this.call_lisp(value, &arguments, span)
            }),
            None => self.linker.read(value.export, span),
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
        let method = self.typing.methods.get(&call.id);
        match (&callee.kind, self.tree.named_function(callee), method) {
            (ExpressionKind::Read(LValue::Field(array, _)), _, Some(method)) => {
                let receiver = self.value(array);
                let traits = self.typing.traits(array);
                self.check_not_null(receiver, Kinds::ARRAY, traits, array.span);
                self.routine(call, method, vec![receiver], arguments)
            }
            (&ExpressionKind::Read(LValue::Variable(variable, _)), Some(lambda), _) => {
                self.check_declared(variable, callee.span);
                let arguments = self.values(arguments);
                self.call_lambda(lambda, arguments, span)
            }
            (&ExpressionKind::Lisp(callee), ..) => {
                let arguments = self.values(arguments);
                self.call_lisp(callee, &arguments, span)
            }
            _ => {
                let (function, arguments) = (self.value(callee), self.values(arguments));
                self.call_value(function, &arguments, span)
            }
        }
    }

    pub(super) fn call_value(&mut self, function: Value, arguments: &[Value], span: Span) -> Value {
        self.check_not_null(function, Kinds::FUNCTION, Traits::NULL, span);
        self.builder().call(function, arguments, span)
    }

    /// Calls a routine with `values`, which have been computed, followed by `arguments`.
    pub(super) fn routine(
        &mut self,
        call: &Expression,
        routine: &Routine,
        mut values: Vec<Value>,
        arguments: &'a [Expression],
    ) -> Value {
        let span = call.span;
        let (single, rest) = routine.split_rest();
        let (given, others) = arguments.split_at(arguments.len().min(single.len() - values.len()));
        for argument in given {
            values.push(match single[values.len()] {
                Term::Callback(parameters, _) => self.callback(argument, parameters.len()),
                Term::Iterable => self.iterable(argument).0,
                _ => self.value(argument),
            });
        }
        let missing = &routine.defaults[routine.defaults.len() - (single.len() - values.len())..];
        values.extend(missing.iter().copied().map(Value::integer));
        if rest.is_some() {
            let store = self.literal_store(others, span);
            values.push(self.wrap(store, &Representation::CONSTANT, span));
        }
        let result = self.call_runtime(routine.runtime_name, &values, span);
        match routine.result {
            Term::Items | Term::Rearranged | Term::ArrayOf(_) => {
                self.wrap(result, Representation::of(self.typing.traits(call)), span)
            }
            _ => result,
        }
    }

    pub(super) fn values(&mut self, expressions: &'a [Expression]) -> Vec<Value> {
        expressions
            .iter()
            .map(|expression| self.value(expression))
            .collect()
    }

    /// Wraps a known function that takes fewer than `given` arguments. It would run without the
    /// wrapper too, but a call with spare arguments cannot be inlined.
    fn callback(&mut self, function: &'a Expression, given: usize) -> Value {
        let (value, span) = (self.value(function), function.span);
        let known = match function.kind {
            ExpressionKind::Lambda(lambda) => Some(lambda),
            _ => self.tree.named_function(function),
        };
        match known.map(|lambda| self.tree.lambdas[lambda].parameters.len()) {
            Some(taken) if taken < given => self.wrapper(given, span, |this, all| {
                this.builder().call(value, &all[..taken], span)
            }),
            _ => {
                self.check_not_null(value, Kinds::FUNCTION, Traits::NULL, span);
                value
            }
        }
    }
}
