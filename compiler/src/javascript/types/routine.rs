//! Calls of the runtime's routines, among which are the methods of arrays.
//!
//! A callback that is written in its place is inferred last, when the types of its arguments are
//! known. So in `rows.map((row) => [...row])` it is clear whether `row` is an array or a Lisp list.

use super::Inference;
use super::call::Argument;
use super::results::Purpose;
use super::store::{Classes, Part, Type};
use super::wording::Need;
use crate::javascript::routines::{self, METHODS, Routine, Term};
use crate::javascript::syntax::Name;
use crate::javascript::tree::{Expression, Kind};

/// The free types of one call of a routine.
#[derive(Clone, Copy)]
struct Free {
    item: Type,
    other: Type,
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
        let all = inferred.iter().map(|each| each.expression).chain(others);
        let spreads: Vec<_> = all.map(Expression::is_spread).collect();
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
        let free = Free {
            item: self.any(),
            other: self.any(),
        };
        let (single, rest) = routine.split_rest();
        if rest.is_none() && others.iter().any(Expression::is_spread) {
            let arguments = self.arguments(others);
            self.are_single(&arguments);
            return self.any();
        }
        let mut terms = single.iter().copied().chain(rest.into_iter().cycle());
        for (&argument, term) in inferred.iter().zip(&mut terms) {
            self.fit(argument, term, free, routine);
        }
        let mut callbacks = Vec::new();
        for (expression, term) in others.iter().zip(terms) {
            match (&expression.kind, term) {
                (&Kind::Lambda(lambda), Term::Callback(parameters, result))
                    if !self.tree.lambdas[lambda].has_own_name =>
                {
                    callbacks.push((expression, lambda, parameters, result));
                }
                _ => {
                    let argument = self.argument(expression);
                    self.fit(argument, term, free, routine);
                }
            }
        }
        for (expression, lambda, parameters, result) in callbacks {
            let given: Vec<_> = parameters
                .iter()
                .map(|&each| self.term(each, free))
                .collect();
            let purpose = match result {
                Term::Truth => Purpose::Test,
                Term::Ignored => Purpose::Effect,
                _ => Purpose::Value,
            };
            let found = self.function_expression(lambda, &given, purpose);
            let term = Term::Callback(parameters, result);
            self.fit(Argument { expression, found }, term, free, routine);
        }
        self.term(routine.result, free)
    }

    fn fit(&mut self, argument: Argument, term: Term, free: Free, routine: &Routine) {
        let Argument { expression, found } = argument;
        let span = expression.span;
        let need = match term {
            Term::Scalar => Some(Need::Number),
            Term::Printable => Some(Need::Printable),
            Term::ComparableItem => Some(Need::Comparable),
            _ => None,
        };
        if need.is_some_and(|need| !self.require(found, need, span)) {
            return;
        }
        let (found, wanted) = match term {
            Term::Iterable => (self.item_of_iterable(expression, found), free.item),
            Term::Items => (self.element(found, Part::Item, span), free.item),
            _ => (found, self.term(term, free)),
        };
        self.expect(
            found,
            wanted,
            &format!("what `{}` takes", routine.name),
            span,
        );
    }

    fn term(&mut self, term: Term, free: Free) -> Type {
        match term {
            Term::Integer => self.store.unknown(Classes::INTEGER),
            Term::Boolean => self.store.unknown(Classes::BOOLEAN),
            Term::Nothing => self.store.unknown(Classes::NOTHING),
            Term::Scalar | Term::Truth => self.store.unknown(Classes::SCALAR),
            Term::Printable => self.store.unknown(Classes::FOREIGN),
            Term::Item | Term::ComparableItem => free.item,
            Term::Items | Term::Iterable => self.store.array(free.item),
            Term::Other | Term::Ignored => free.other,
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
}
