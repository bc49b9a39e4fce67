//! Calls of the runtime's routines, among which are the methods of arrays.
//!
//! A callback that is written in the call is inferred last, when the types of its arguments are
//! known. So in `rows.map((row) => [...row])` it is clear whether `row` is an array or a Lisp list.

use super::Inference;
use super::call::Argument;
use super::family::Traits;
use super::results::ResultContext;
use super::store::{Kinds, Part, Type};
use super::wording::Requirement;
use crate::javascript::routines::{self, METHODS, Routine, Term};
use crate::javascript::syntax::Name;
use crate::javascript::tree::{Expression, ExpressionKind};

/// The type variables of one call of a routine.
#[derive(Clone, Copy)]
struct TypeVariables {
    item: Type,
    other: Type,
    /// The first argument, if it is a method's array.
    receiver: Option<Type>,
}

impl<'a> Inference<'a> {
    /// The array is the first of the arguments that have been `inferred`, and the `others` follow.
    pub(super) fn array_method(
        &mut self,
        call: &Expression,
        name: &Name,
        inferred: &[Argument<'a>],
        others: &'a [Expression],
    ) -> Type {
        let expressions = inferred.iter().map(|argument| argument.expression);
        let spreads = Vec::from_iter(expressions.chain(others).map(Expression::is_spread));
        let Some(routine) = routines::choose(METHODS, &name.text, &spreads) else {
            let message = format!("`{}` cannot take these arguments", name.text);
            self.refuse(call.span, message, routines::usage(METHODS, &name.text, 1));
            self.arguments(others);
            return self.any();
        };
        self.typing.methods.insert(call.id, routine);
        self.routine(routine, inferred, others)
    }

    pub(super) fn routine(
        &mut self,
        routine: &Routine,
        inferred: &[Argument<'a>],
        others: &'a [Expression],
    ) -> Type {
        let variables = TypeVariables {
            item: self.any(),
            other: self.any(),
            receiver: inferred.first().map(|receiver| receiver.found),
        };
        if let Some(receiver) = variables.receiver {
            self.store.mark(receiver, routine.effect);
        }
        let (single, rest) = routine.split_rest();
        if rest.is_none() && others.iter().any(Expression::is_spread) {
            let arguments = self.arguments(others);
            self.require_no_spread(&arguments);
            return self.any();
        }
        let mut terms = single.iter().copied().chain(rest.into_iter().cycle());
        for (&argument, term) in inferred.iter().zip(&mut terms) {
            self.check_argument(argument, term, variables, routine);
        }
        let mut callbacks = Vec::new();
        for (expression, term) in others.iter().zip(terms) {
            match (&expression.kind, term) {
                (&ExpressionKind::Lambda(lambda), Term::Callback(parameters, result))
                    if !self.tree.lambdas[lambda].has_own_name =>
                {
                    callbacks.push((expression, lambda, parameters, result));
                }
                _ => {
                    let argument = self.argument(expression);
                    self.check_argument(argument, term, variables, routine);
                }
            }
        }
        for (expression, lambda, parameters, result) in callbacks {
            let given = self.terms(parameters, variables);
            let result_context = match result {
                Term::Truth => ResultContext::Test,
                Term::Ignored => ResultContext::Effect,
                _ => ResultContext::Value,
            };
            let found = self.function_expression(lambda, &given, result_context);
            let term = Term::Callback(parameters, result);
            self.check_argument(Argument { expression, found }, term, variables, routine);
        }
        self.term(routine.result, variables)
    }

    fn check_argument(
        &mut self,
        argument: Argument,
        term: Term,
        variables: TypeVariables,
        routine: &Routine,
    ) {
        let Argument { expression, found } = argument;
        let span = expression.span;
        let requirement = match term {
            Term::Scalar => Some(Requirement::Number),
            Term::Printable => Some(Requirement::Printable),
            Term::ComparableItem => Some(Requirement::Comparable),
            _ => None,
        };
        if requirement.is_some_and(|requirement| !self.require(found, requirement, span)) {
            return;
        }
        let (found, wanted) = match term {
            Term::Iterable => (self.item_of_iterable(expression, found), variables.item),
            Term::Items => (self.element(found, Part::Item, span), variables.item),
            _ => (found, self.term(term, variables)),
        };
        let target = format!("what `{}` takes", routine.name);
        self.expect(found, wanted, &target, span);
    }

    fn terms(&mut self, terms: &[Term], variables: TypeVariables) -> Vec<Type> {
        Vec::from_iter(terms.iter().map(|&term| self.term(term, variables)))
    }

    fn term(&mut self, term: Term, variables: TypeVariables) -> Type {
        match term {
            Term::Integer => self.store.unknown(Kinds::INTEGER),
            Term::Boolean => self.store.unknown(Kinds::BOOLEAN),
            Term::Undefined => self.store.unknown(Kinds::UNDEFINED),
            Term::Scalar | Term::Truth => self.store.unknown(Kinds::SCALAR),
            Term::Printable => self.store.unknown(Kinds::FOREIGN),
            Term::Item | Term::ComparableItem => variables.item,
            Term::Items | Term::Iterable => self.store.array(variables.item),
            Term::Receiver => {
                let array = self.store.array(variables.item);
                let receiver = variables.receiver.expect("only a method has this term");
                self.store.join_families(array, receiver);
                array
            }
            Term::Holes => {
                let array = self.store.array(variables.item);
                self.store.mark(array, Traits::RESIZED)
            }
            Term::Rearranged => {
                let array = self.store.array(variables.item);
                self.store.mark(array, Traits::UPDATED)
            }
            Term::Other | Term::Ignored => variables.other,
            Term::ArrayOf(item) | Term::Rest(item) => {
                let item = self.term(*item, variables);
                self.store.array(item)
            }
            Term::Callback(parameters, result) => {
                let parameters = self.terms(parameters, variables);
                let result = self.term(*result, variables);
                self.store.callee(&parameters, result)
            }
        }
    }
}
