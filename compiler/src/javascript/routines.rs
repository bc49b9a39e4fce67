//! The built-in functions and array methods that the runtime implements, with their types.

use std::ops::RangeInclusive;

use self::Term::*;
use super::types::Traits;

/// A part of a routine's type.
#[derive(Clone, Copy)]
pub(super) enum Term {
    Integer,
    Boolean,
    Undefined,
    /// An integer or a boolean.
    Scalar,
    /// An integer or a Lisp value.
    Printable,
    /// The type of the array's elements, and an array of them.
    Item,
    Items,
    /// The array whose method is called.
    Receiver,
    /// A new array of items that is resizable already. Any other comes as a library array.
    Holes,
    /// A new array of items that the routine changes after making it, so that it is no constant.
    Rearranged,
    /// An item that `===` can compare.
    ComparableItem,
    /// An array, or a Lisp list that the routine gets as one.
    Iterable,
    /// A second type variable, such as the result of the callback of `map`.
    Other,
    /// The result of a callback, of which only the truth matters.
    Truth,
    /// The result of a callback, which is thrown away.
    Ignored,
    ArrayOf(&'static Term),
    /// A function, which may leave out the last of these parameters.
    Callback(&'static [Term], &'static Term),
    /// Any number of arguments, which the routine gets as an array.
    Rest(&'static Term),
}

pub(super) struct Routine {
    /// What JavaScript calls it.
    pub name: &'static str,
    /// What the runtime calls it.
    pub runtime_name: &'static str,
    /// For a method, the first parameter is the array.
    pub parameters: &'static [Term],
    /// Default values of the last parameters before any `Rest`.
    pub defaults: &'static [i32],
    pub result: Term,
    /// What a method does to its array.
    pub effect: Traits,
}

const fn routine(name: &'static str, parameters: &'static [Term], result: Term) -> Routine {
    Routine {
        name,
        runtime_name: name,
        parameters,
        defaults: &[],
        result,
        effect: Traits::empty(),
    }
}

impl Routine {
    const fn implemented_by(self, runtime_name: &'static str) -> Self {
        Self {
            runtime_name,
            ..self
        }
    }

    const fn with_defaults(self, defaults: &'static [i32]) -> Self {
        Self { defaults, ..self }
    }

    const fn updating(self) -> Self {
        let effect = Traits::UPDATED;
        Self { effect, ..self }
    }

    const fn resizing(self) -> Self {
        let effect = Traits::RESIZED;
        Self { effect, ..self }
    }

    /// The parameters that take one argument each, and the type of any further arguments.
    pub(super) fn split_rest(&self) -> (&'static [Term], Option<Term>) {
        match self.parameters {
            [single @ .., Rest(term)] => (single, Some(**term)),
            all => (all, None),
        }
    }

    /// How many arguments it takes.
    pub(super) fn counts(&self) -> RangeInclusive<usize> {
        let (single, rest) = self.split_rest();
        single.len() - self.defaults.len()..=rest.map_or(single.len(), |_| usize::MAX)
    }
}

/// The first routine of this name that fits a call, given whether each argument is spread.
pub(super) fn choose(
    routines: &'static [Routine],
    name: &str,
    spreads: &[bool],
) -> Option<&'static Routine> {
    routines.iter().find(|routine| {
        let mut single = spreads.iter().take(routine.split_rest().0.len());
        routine.name == name
            && routine.counts().contains(&spreads.len())
            && single.all(|spread| !spread)
    })
}

pub(super) const TRUNCATE: Routine =
    routine("Math.trunc", TWO_SCALARS, Integer).implemented_by("divide-truncating");
pub(super) const CEILING: Routine =
    routine("Math.ceil", TWO_SCALARS, Integer).implemented_by("divide-up");
pub(super) const ROUND: Routine =
    routine("Math.round", TWO_SCALARS, Integer).implemented_by("divide-nearest");
pub(super) const ROOT: Routine =
    routine("Math.sqrt", &[Scalar], Integer).implemented_by("square-root");
pub(super) const ROOT_UP: Routine =
    routine("Math.sqrt", &[Scalar], Integer).implemented_by("square-root-up");
pub(super) const WRAPPING_SHIFT: Routine =
    routine(">>>", TWO_SCALARS, Integer).implemented_by(">>>-wrapping");
pub(super) const FILLED: Routine =
    routine("fill", &[Integer, Item], Items).implemented_by("filled");
pub(super) const TO_LENGTH: Routine =
    routine("Array.from", &[Integer], Integer).implemented_by("to-length");
pub(super) const KEYS: Routine = routine("keys", &[Items], ArrayOf(&Integer));
pub(super) const EMPTY: Routine = routine("Array", &[Integer], Holes).implemented_by("with-holes");

const TWO_SCALARS: &[Term] = &[Scalar, Scalar];
const WHOLE_RANGE: &[i32] = &[0, i32::MAX];
const OTHERS: Term = ArrayOf(&Other);
const CALLBACK_ARGUMENTS: &[Term] = &[Item, Integer, Receiver];
const FOR_EACH: &[Term] = &[Items, Callback(CALLBACK_ARGUMENTS, &Ignored)];
const MAP: &[Term] = &[Items, Callback(CALLBACK_ARGUMENTS, &Other)];
const FLAT_MAP: &[Term] = &[Items, Callback(CALLBACK_ARGUMENTS, &OTHERS)];
const MAP_ITERABLE: &[Term] = &[Iterable, Callback(&[Item, Integer], &Other)];
const REDUCER: Term = Callback(&[Other, Item, Integer, Receiver], &Other);
const ITEM_REDUCER: Term = Callback(&[Item, Item, Integer, Receiver], &Item);
const TEST: &[Term] = &[Items, Callback(CALLBACK_ARGUMENTS, &Truth)];
const COMPARE: &[Term] = &[Items, Callback(&[Item, Item], &Scalar)];

pub(super) const FUNCTIONS: &[Routine] = &[
    routine("console.log", &[Printable], Undefined).implemented_by("log"),
    routine("Math.abs", &[Scalar], Integer).implemented_by("abs"),
    routine("Math.sign", &[Scalar], Integer).implemented_by("sign"),
    routine("Math.pow", TWO_SCALARS, Integer).implemented_by("**"),
    routine("Math.clz32", &[Scalar], Integer).implemented_by("leading-zeros"),
    routine("Math.min", TWO_SCALARS, Integer).implemented_by("min"),
    routine("Math.min", &[Scalar, Scalar, Scalar], Integer).implemented_by("min-of-three"),
    routine("Math.min", &[Rest(&Scalar)], Integer).implemented_by("least"),
    routine("Math.max", TWO_SCALARS, Integer).implemented_by("max"),
    routine("Math.max", &[Scalar, Scalar, Scalar], Integer).implemented_by("max-of-three"),
    routine("Math.max", &[Rest(&Scalar)], Integer).implemented_by("greatest"),
    routine("Array.from", &[Iterable], Items).implemented_by("copy"),
    routine("Array.from", MAP_ITERABLE, OTHERS).implemented_by("collect"),
];

pub(super) const METHODS: &[Routine] = &[
    routine("push", &[Items, Item], Integer).resizing(),
    routine("push", &[Items, Rest(&Item)], Integer)
        .implemented_by("push-all")
        .resizing(),
    routine("pop", &[Items], Item).resizing(),
    routine("shift", &[Items], Item).resizing(),
    routine("unshift", &[Items, Rest(&Item)], Integer).resizing(),
    routine("splice", &[Items, Integer, Integer, Rest(&Item)], Items)
        .with_defaults(&[i32::MAX])
        .resizing(),
    routine("at", &[Items, Integer], Item),
    routine("fill", &[Items, Item, Integer, Integer], Receiver)
        .with_defaults(WHOLE_RANGE)
        .updating(),
    routine("slice", &[Items, Integer, Integer], Items).with_defaults(WHOLE_RANGE),
    routine("concat", &[Items, Rest(&Items)], Items),
    routine("flat", &[ArrayOf(&Items)], Items),
    routine("reverse", &[Items], Receiver).updating(),
    routine("toReversed", &[Items], Items),
    routine("sort", COMPARE, Receiver).updating(),
    routine("toSorted", COMPARE, Rearranged),
    routine("indexOf", &[Items, ComparableItem, Integer], Integer).with_defaults(&[0]),
    routine("lastIndexOf", &[Items, ComparableItem], Integer),
    routine("includes", &[Items, ComparableItem], Boolean),
    routine("find", TEST, Item),
    routine("findIndex", TEST, Integer),
    routine("some", TEST, Boolean),
    routine("every", TEST, Boolean),
    routine("filter", TEST, Items),
    routine("forEach", FOR_EACH, Undefined),
    routine("map", MAP, OTHERS),
    routine("flatMap", FLAT_MAP, OTHERS),
    routine("reduce", &[Items, REDUCER, Other], Other),
    routine("reduce", &[Items, ITEM_REDUCER], Item).implemented_by("reduce-from-first"),
];

/// Whether arrays have a method of this name.
pub(super) fn is_method(name: &str) -> bool {
    METHODS.iter().any(|method| method.name == name)
}

/// The hint for a call that fits no routine of this name. The first `hidden` parameters, such as a
/// method's array, are not written as arguments.
pub(super) fn usage(routines: &[Routine], name: &str, hidden: usize) -> String {
    let (mut fewest, mut most) = (usize::MAX, 0);
    for routine in routines.iter().filter(|routine| routine.name == name) {
        fewest = fewest.min(routine.counts().start() - hidden);
        most = most.max(routine.counts().end() - hidden);
    }
    match name {
        "console.log" => "a trace is one number: log each in a call of its own".to_owned(),
        "sort" | "toSorted" => {
            "without a function it would compare strings: pass `(a, b) => a - b`".to_owned()
        }
        _ if fewest == most => format!("it takes {fewest}, without `...`"),
        _ if most > super::limits::ARGUMENTS_OR_FIELDS => {
            format!("it takes at least {fewest}, and `...` only after those")
        }
        _ => format!("it takes from {fewest} to {most}, without `...`"),
    }
}
