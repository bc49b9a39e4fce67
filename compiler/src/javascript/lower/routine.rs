//! Calls of the runtime's routines. Their arguments are checked and converted here, so that the
//! runtime need not know how a missing value is encoded, or which arrays are typed.

use super::array::Representation;
use super::{Lowering, ZERO};
use crate::ir::Value;
use crate::javascript::routines::{COLLECT, Routine, Term};
use crate::javascript::tree::{Comparison, Expression, ExpressionKind, Missing};
use crate::javascript::types::{Kinds, Part, Type};
use crate::source::Span;

impl<'a> Lowering<'a, '_, '_> {
    /// A method's receiver is the first of the arguments.
    pub(super) fn routine(
        &mut self,
        call: &Expression,
        routine: &Routine,
        arguments: &[&'a Expression],
    ) -> Value {
        let result = match routine.runtime_name {
            COLLECT => self.array_from(call, routine, arguments),
            _ => self.call_routine(call, routine, arguments),
        };
        self.unwind_if_thrown(call.span);
        match routine.result {
            Term::New(kinds) if Kinds::COLLECTIONS.contains(kinds) => result,
            Term::Items | Term::Similar | Term::Rearranged | Term::ArrayOf(_) | Term::New(_) => {
                self.wrap(result, self.representation(self.type_of(call)), call.span)
            }
            _ => result,
        }
    }

    fn call_routine(
        &mut self,
        call: &Expression,
        routine: &Routine,
        arguments: &[&'a Expression],
    ) -> Value {
        let span = call.span;
        let (single, rest) = routine.split_rest();
        let (given, others) = arguments.split_at(arguments.len().min(single.len()));
        let first = given.first().map(|first| self.type_of(first));
        let argument = |(&argument, &term)| {
            self.argument(argument, term, first.expect("there is an argument"))
        };
        let mut values = Vec::from_iter(given.iter().zip(single).map(argument));
        let left_out = &routine.defaults[routine.defaults.len() - (single.len() - values.len())..];
        values.extend(left_out.iter().copied().map(Value::integer));
        if let Some(term) = rest {
            values.push(self.rest(others, term, span));
        }
        let mut name = routine.runtime_name.to_owned();
        let item = first.and_then(|array| self.typing.part(array, &Part::Item));
        if let Some(result) = self.typing.optional_result(call.id) {
            values.push(self.undefined(result, span));
            name += "-or";
        } else if let Some(item) = item.filter(|&item| self.may_be_missing(item)) {
            if matches!(single.get(1), Some(Term::ComparableItem)) {
                values.push(self.wrapper(2, span, |this, pair| {
                    this.compare([pair[0], pair[1]], [item; 2], Comparison::STRICT, span)
                }));
                name += "-by";
            } else if matches!(routine.name, "sort" | "toSorted") {
                // Node would move them to the end, without comparing them.
                self.check_items(values[0], item, Missing::UNDEFINED, span);
            }
        }
        self.call_runtime(&name, &values, span)
    }

    /// `first` is the type of the first argument.
    fn argument(&mut self, argument: &'a Expression, term: Term, first: Type) -> Value {
        let span = argument.span;
        match term {
            Term::Callback(parameters, &result) => {
                self.callback(argument, parameters.len(), result, first)
            }
            Term::Iterable(_) => self.as_array(argument),
            Term::Item | Term::ComparableItem | Term::Other => self.value(argument),
            Term::Stored => {
                let value = self.value(argument);
                self.converted(value, self.type_of(argument), first, span)
            }
            Term::AllStored => {
                let iterable = self.iterable(argument);
                let converter = self.converter(iterable.item, first, span);
                let store = self.collect(iterable, Some(converter), span);
                self.wrap(store, &Representation::CONSTANT, span)
            }
            _ => self.present(argument),
        }
    }

    /// The array of the arguments that a routine takes any number of.
    fn rest(&mut self, arguments: &[&'a Expression], term: Term, span: Span) -> Value {
        let store = self.literal_store(arguments, span);
        let array = self.wrap(store, &Representation::CONSTANT, span);
        if !matches!(term, Term::Item) {
            for argument in arguments {
                self.check_items(array, self.type_of(argument), Missing::all(), argument.span);
            }
        }
        array
    }

    /// Faults if an array has one of these missing values.
    fn check_items(&mut self, array: Value, item: Type, refused: Missing, span: Span) {
        if self.typing.missing_values(item).intersects(refused) {
            let check = self.wrapper(3, span, |this, arguments| {
                this.check_is_not(refused, arguments[0], item, span);
                ZERO
            });
            self.call_runtime("forEach", &[array, check], span);
        }
    }

    /// `Array.from`, and its like for typed arrays.
    fn array_from(
        &mut self,
        call: &Expression,
        routine: &Routine,
        arguments: &[&'a Expression],
    ) -> Value {
        let (iterable, array) = (self.iterable(arguments[0]), self.type_of(call));
        let is_typed = matches!(routine.result, Term::New(_));
        let mapper = match arguments.get(1) {
            Some(mapper) => Some(self.callback(
                mapper,
                2,
                if is_typed { Term::Stored } else { Term::Other },
                array,
            )),
            None => is_typed.then(|| self.converter(iterable.item, array, call.span)),
        };
        self.collect(iterable, mapper, call.span)
    }

    /// A function of an item and its index, which converts the item for a typed array.
    fn converter(&mut self, item: Option<Type>, array: Type, span: Span) -> Value {
        self.wrapper(2, span, |this, arguments| {
            this.converted(arguments[0], item.unwrap_or(array), array, span)
        })
    }

    /// A function that is called with `given` arguments, and whose result is of this term. If that is
    /// `Stored`, it goes into `array`.
    ///
    /// A known function that takes fewer arguments is wrapped. It would run without the wrapper too,
    /// but a call with spare arguments cannot be inlined.
    fn callback(
        &mut self,
        function: &'a Expression,
        given: usize,
        term: Term,
        array: Type,
    ) -> Value {
        let (value, span) = (self.present(function), function.span);
        let known = match function.kind {
            ExpressionKind::Lambda(lambda) => Some(lambda),
            _ => self.tree.named_function(function),
        };
        let taken = known.map_or(given, |lambda| {
            self.tree.lambdas[lambda].parameters.len().min(given)
        });
        let result = self
            .typing
            .part(self.type_of(function), &Part::Result)
            .filter(|&of| match term {
                Term::Truth => {
                    self.may_be_missing(of) || !Kinds::FOR_LISP.contains(self.typing.kinds(of))
                }
                Term::Scalar | Term::ArrayOf(_) => self.may_be_missing(of),
                _ => matches!(term, Term::Stored),
            });
        if taken == given && result.is_none() {
            return value;
        }
        self.wrapper(given, span, |this, all| {
            let value = this.builder().call(value, &all[..taken], span);
            this.unwind_if_thrown(span);
            match (result, term) {
                (None, _) => value,
                (Some(of), Term::Truth) => this.truth(value, of, span),
                (Some(of), Term::Stored) => this.converted(value, of, array, span),
                (Some(of), _) => this.check_present(value, of, span),
            }
        })
    }
}
