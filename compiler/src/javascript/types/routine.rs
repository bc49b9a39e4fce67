//! Calls of the runtime's routines, among which are the built-in methods.
//!
//! A callback that is written in the call is inferred last, when the types of its arguments are
//! known. So in `rows.map((row) => [...row])` it is clear whether `row` is an array or a Lisp list.

use super::Inference;
use super::call::Argument;
use super::checks::Check;
use super::family::Traits;
use super::kinds::Kinds;
use super::results::ResultContext;
use super::store::{Part, Type};
use super::wording::Requirement;
use crate::javascript::routines::{Routine, Term};
use crate::javascript::tree::{Expression, ExpressionKind};

/// The type variables of one call of a routine.
#[derive(Clone, Copy)]
struct TypeVariables {
    item: Type,
    other: Type,
    /// The first argument, if it is a method's receiver.
    receiver: Option<Type>,
}

impl<'a> Inference<'a> {
    /// The receiver is the first of the arguments that have been `inferred`, and the `others` follow.
    pub(super) fn built_in_method(
        &mut self,
        call: &Expression,
        routine: &'static Routine,
        inferred: &[Argument<'a>],
        others: &'a [Expression],
    ) -> Type {
        self.typing.methods.insert(call.id, routine);
        if routine.view.is_some() && !self.tree.iterated.contains(&call.id) {
            let hint = format!(
                "go through it with `for...of`, or make an array: `[...items.{}()]`",
                routine.name
            );
            self.refuse(call.span, "an iterator must be used at once", hint);
            return self.any();
        }
        self.routine(call, routine, inferred, others)
    }

    pub(super) fn routine(
        &mut self,
        call: &Expression,
        routine: &Routine,
        inferred: &[Argument<'a>],
        others: &'a [Expression],
    ) -> Type {
        let receiver = inferred
            .first()
            .filter(|_| matches!(routine.parameters[0], Term::Receiver));
        let variables = TypeVariables {
            item: match receiver {
                Some(&Argument { found, .. })
                    if Kinds::COLLECTIONS.contains(self.store.kinds(found)) =>
                {
                    self.value_of_collection(found)
                }
                Some(&Argument { expression, found }) => {
                    self.element(found, Part::Item, expression.span)
                }
                None => self.any(),
            },
            other: self.any(),
            receiver: receiver.map(|receiver| self.store.mark(receiver.found, routine.effect)),
        };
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
            self.typing.types.insert(expression.id, found);
            let term = Term::Callback(parameters, result);
            self.check_argument(Argument { expression, found }, term, variables, routine);
        }
        let result = self.term(routine.result, variables);
        match routine.absence {
            Some(source) => self.optional_result(result, source, call.id, call.span),
            None => result,
        }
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
            Term::ComparableItem if !expression.is_missing_literal() => {
                Some(Requirement::Comparable)
            }
            _ => None,
        };
        if requirement.is_some_and(|requirement| !self.require(found, requirement, span)) {
            return;
        }
        let (found, wanted) = match term {
            Term::Receiver => return,
            Term::Iterable(item) => (
                self.item_of_iterable(expression, found),
                self.term(*item, variables),
            ),
            Term::AllStored => (
                self.element(found, Part::Item, span),
                self.term(Term::Scalar, variables),
            ),
            Term::Stored if let Some(array) = variables.receiver => {
                self.checks
                    .push((Check::Stored(Traits::UPDATED), array, span));
                (found, self.term(term, variables))
            }
            Term::Items => {
                self.element(found, Part::Item, span);
                (found, self.term(term, variables))
            }
            _ => (found, self.term(term, variables)),
        };
        let target = format!("what `{}` takes", routine.name);
        if let Some(error) = self.mismatch(found, wanted, &target, span) {
            self.problems.add(error);
        } else if let (Term::Callback(_, Term::Truth), Some((_, result))) =
            (term, self.store.signature(found))
        {
            self.test_truth(result, span);
        }
    }

    fn terms(&mut self, terms: &[Term], variables: TypeVariables) -> Vec<Type> {
        Vec::from_iter(terms.iter().map(|&term| self.term(term, variables)))
    }

    fn term(&mut self, term: Term, variables: TypeVariables) -> Type {
        let receiver = || variables.receiver.expect("only a method has this term");
        match term {
            Term::Integer => self.store.unknown(Kinds::INTEGER),
            Term::Boolean => self.store.unknown(Kinds::BOOLEAN),
            Term::Undefined => self.store.unknown(Kinds::VOID),
            Term::Scalar => self.store.unknown(Kinds::SCALAR),
            Term::Truth => self.store.unknown(Kinds::DEFINED),
            Term::LengthOrList => self.store.unknown(Kinds::FOREIGN),
            Term::Stored if Kinds::TYPED_ARRAYS.contains(self.store.kinds(receiver())) => {
                self.store.unknown(Kinds::SCALAR)
            }
            Term::Item | Term::ComparableItem | Term::Stored => variables.item,
            Term::Items | Term::Iterable(_) | Term::AllStored => self.store.array(variables.item),
            Term::Receiver => self.present(receiver()),
            Term::Similar => self
                .store
                .with_parts(self.store.kinds(receiver()), [(Part::Item, variables.item)]),
            Term::Rearranged => {
                let array = self.term(Term::Similar, variables);
                self.store.mark(array, Traits::UPDATED)
            }
            Term::Entry => {
                let parts = [self.store.unknown(Kinds::INTEGER), variables.item];
                self.store.tuple(parts)
            }
            Term::New(Kinds::MAP) => {
                let entry = self.term(Term::Entry, variables);
                self.store.with_parts(
                    Kinds::MAP,
                    [(Part::Item, entry), (Part::Value, variables.item)],
                )
            }
            Term::New(kinds) => {
                let integer = self.store.unknown(Kinds::INTEGER);
                let value = (kinds == Kinds::SET).then_some((Part::Value, integer));
                self.store
                    .with_parts(kinds, [(Part::Item, integer)].into_iter().chain(value))
            }
            Term::Holes => {
                let array = self.store.array(variables.item);
                self.store.mark(array, Traits::RESIZED)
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
