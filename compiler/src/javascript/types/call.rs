//! Calls: of the program's functions, of routines, and into Lisp.

use std::ops::RangeInclusive;

use super::Inference;
use super::store::{Classes, Part, Type};
use super::wording::Need;
use crate::diagnostic::counted;
use crate::javascript::routines::{self, METHODS, Routine, Term};
use crate::javascript::syntax::Name;
use crate::javascript::tree::{Expression, Kind, LispRole, LispValue, Place};
use crate::source::Span;

#[derive(Clone, Copy)]
pub(super) struct Argument<'a> {
    pub expression: &'a Expression,
    /// That of each item, if it is spread.
    pub found: Type,
}

/// The free types of one call of a routine.
#[derive(Clone, Copy)]
struct Free {
    item: Type,
    other: Type,
}

impl<'a> Inference<'a> {
    pub(super) fn argument(&mut self, expression: &'a Expression) -> Argument<'a> {
        let found = match &expression.kind {
            Kind::Spread(items) => {
                let found = self.infer(items);
                self.item_of_iterable(items, found)
            }
            _ => self.infer(expression),
        };
        Argument { expression, found }
    }

    pub(super) fn arguments(&mut self, expressions: &'a [Expression]) -> Vec<Argument<'a>> {
        expressions.iter().map(|each| self.argument(each)).collect()
    }

    pub(super) fn call(
        &mut self,
        call: &'a Expression,
        callee: &'a Expression,
        arguments: &'a [Expression],
    ) -> Type {
        let name = match &callee.kind {
            Kind::Read(Place::Field(receiver, name)) if routines::is_method(&name.text) => {
                let mut all = vec![self.argument(receiver)];
                all.extend(self.arguments(arguments));
                return self.method(call, name, all);
            }
            Kind::Lisp(value) if matches!(value.role, LispRole::Plain | LispRole::Predicate) => {
                return self.lisp_call(*value, arguments, call.span);
            }
            Kind::Read(Place::Variable(variable, _)) => &self.tree.variables[*variable].name.text,
            Kind::Read(Place::Field(_, name)) => &name.text,
            _ => "",
        };
        let function = self.infer(callee);
        let arguments = self.arguments(arguments);
        let Some(lambda) = self
            .tree
            .named_function(callee)
            .map(|lambda| &self.tree.lambdas[lambda])
        else {
            return self.apply(function, &arguments, name, call.span);
        };
        self.are_single(&arguments);
        self.check_count(
            arguments.len(),
            lambda.required()..=lambda.parameters.len(),
            name,
            call.span,
        );
        self.pass(function, &arguments, name)
    }

    /// Calls a function that is known only by its type.
    pub(super) fn apply(
        &mut self,
        function: Type,
        arguments: &[Argument],
        name: &str,
        span: Span,
    ) -> Type {
        if !self.are_single(arguments) || !self.require(function, Need::Function, span) {
            return self.any();
        }
        let (parameters, result) = (
            arguments.iter().map(|_| self.any()).collect::<Vec<_>>(),
            self.any(),
        );
        let callee = self.store.callee(&parameters, result);
        if self.store.unify(function, callee).is_err() {
            let takes = self.store.node(function).takes;
            self.check_count(arguments.len(), takes..=takes, name, span);
        }
        self.pass(function, arguments, name)
    }

    /// Gives the result.
    fn pass(&mut self, function: Type, arguments: &[Argument], name: &str) -> Type {
        let Some((parameters, result)) = self.store.signature(function) else {
            return self.any();
        };
        for (argument, parameter) in arguments.iter().zip(parameters) {
            self.expect(
                argument.found,
                parameter,
                &format!("the parameter of {}", title(name)),
                argument.expression.span,
            );
        }
        result
    }

    fn are_single(&mut self, arguments: &[Argument]) -> bool {
        let spread = arguments.iter().find(|each| each.expression.is_spread());
        spread
            .inspect(|spread| self.refuse_spread(spread.expression.span))
            .is_none()
    }

    pub(super) fn refuse_spread(&mut self, span: Span) {
        self.refuse(
            span,
            "`...` cannot be used in this call",
            "pass each argument by itself, or the whole array",
        );
    }

    fn check_count(&mut self, given: usize, counts: RangeInclusive<usize>, name: &str, span: Span) {
        let (wanted, hint) = match given {
            _ if given > *counts.end() => (*counts.end(), "remove the spare ones"),
            _ if given < *counts.start() => (
                *counts.start(),
                "a missing one would be `undefined`; a default counts only in a call by the function's own name",
            ),
            _ => return,
        };
        self.refuse(
            span,
            format!(
                "{} takes {}, but gets {given}",
                title(name),
                counted(wanted, "argument")
            ),
            hint,
        );
    }

    /// The array is the first argument.
    pub(super) fn array_method(
        &mut self,
        call: &Expression,
        name: &Name,
        arguments: &[Argument],
    ) -> Type {
        let spreads: Vec<_> = arguments
            .iter()
            .map(|each| each.expression.is_spread())
            .collect();
        let Some(routine) = routines::choose(METHODS, &name.text, &spreads) else {
            let message = format!("`{}` cannot take these arguments", name.text);
            self.refuse(call.span, message, routines::usage(METHODS, &name.text, 1));
            return self.any();
        };
        self.typing.methods.insert(call.id, routine);
        self.routine(routine, arguments)
    }

    pub(super) fn routine(&mut self, routine: &Routine, arguments: &[Argument]) -> Type {
        let free = Free {
            item: self.any(),
            other: self.any(),
        };
        let (single, rest) = routine.split_rest();
        if !self.are_single(if rest.is_some() { &[] } else { arguments }) {
            return self.any();
        }
        let terms = single.iter().copied().chain(rest.into_iter().cycle());
        for (index, (&Argument { expression, found }, term)) in
            arguments.iter().zip(terms).enumerate()
        {
            let (span, place) = (expression.span, format!("what `{}` takes", routine.name));
            match term {
                Term::Scalar => _ = self.require(found, Need::Number, span),
                Term::Printable => _ = self.require(found, Need::Printable, span),
                Term::ComparableItem if !self.require(found, Need::Comparable, span) => {}
                Term::Iterable => {
                    let item = self.item_of_iterable(expression, found);
                    self.expect(item, free.item, &place, span);
                }
                Term::Items if index == 0 => {
                    let item = self.element(found, Part::Item, span);
                    self.expect(item, free.item, &place, span);
                }
                _ => {
                    let wanted = self.term(term, free);
                    self.expect(found, wanted, &place, span);
                }
            }
        }
        self.term(routine.result, free)
    }

    fn term(&mut self, term: Term, free: Free) -> Type {
        match term {
            Term::Integer => self.store.unknown(Classes::INTEGER),
            Term::Boolean => self.store.unknown(Classes::BOOLEAN),
            Term::Nothing => self.store.unknown(Classes::NOTHING),
            Term::Scalar => self.store.unknown(Classes::SCALAR),
            Term::Printable => self.store.unknown(Classes::FOREIGN),
            Term::Item | Term::ComparableItem => free.item,
            Term::Items | Term::Iterable => self.store.array(free.item),
            Term::Other => free.other,
            Term::ArrayOf(item) | Term::Rest(item) => {
                let item = self.term(*item, free);
                self.store.array(item)
            }
            Term::Callback(parameters, result) => {
                let parameters: Vec<_> = parameters
                    .iter()
                    .map(|&each| self.term(each, free))
                    .collect();
                let result = self.term(*result, free);
                self.store.callee(&parameters, result)
            }
        }
    }

    pub(super) fn lisp_value(&mut self, value: LispValue) -> Type {
        let opaque = self.store.unknown(Classes::FOREIGN);
        let second = match (value.role, value.export.arity) {
            (LispRole::MakeMove, _) => self.store.unknown(Classes::INTEGER),
            (LispRole::MakeBot, _) => {
                let next = self.store.unknown(Classes::LISP);
                self.store.callee(&[self.state, opaque], next)
            }
            (_, None) => return opaque,
            (_, Some(arity)) => {
                let parameters: Vec<_> = (0..arity)
                    .map(|_| self.store.unknown(Classes::FOREIGN | Classes::BOOLEAN))
                    .collect();
                let result = self.lisp_result(value);
                return self.store.function(&parameters, result);
            }
        };
        let move_or_bot = self.store.unknown(Classes::LISP);
        self.store.function(&[self.state, second], move_or_bot)
    }

    fn lisp_result(&mut self, value: LispValue) -> Type {
        self.store.unknown(if value.is_predicate() {
            Classes::BOOLEAN
        } else {
            Classes::FOREIGN
        })
    }

    fn lisp_call(&mut self, callee: LispValue, arguments: &'a [Expression], span: Span) -> Type {
        if let Some(arity) = callee.export.arity {
            self.check_count(arguments.len(), arity..=arity, "", span);
        }
        for argument in arguments {
            let found = self.infer(argument);
            let Some((parameters, result)) = self.store.signature(found) else {
                self.require(found, Need::ForLisp, argument.span);
                continue;
            };
            let fits = parameters
                .iter()
                .all(|&parameter| self.store.narrow(parameter, Classes::FOREIGN))
                && self.store.narrow(
                    result,
                    Classes::FOREIGN | Classes::BOOLEAN | Classes::NOTHING,
                );
            if !fits {
                self.require(found, Need::ForLisp, argument.span);
            }
        }
        self.lisp_result(callee)
    }
}

fn title(name: &str) -> String {
    if name.is_empty() {
        "the function".to_owned()
    } else {
        format!("`{name}`")
    }
}
