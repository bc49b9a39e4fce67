//! The built-in functions and methods that the runtime implements, with their types.

mod table;

use std::ops::RangeInclusive;

use self::Term::Rest;
pub(super) use self::table::*;
use super::types::{Kinds, Source, Traits};

/// A part of a routine's type.
#[derive(Clone, Copy)]
pub(super) enum Term {
    Integer,
    Boolean,
    Undefined,
    /// An integer or a boolean.
    Scalar,
    /// An integer, or a Lisp list of them.
    LengthOrList,
    /// The type of an array's elements or of a map's values, and a plain array of them.
    Item,
    Items,
    /// What the method is called on.
    Receiver,
    /// A new array of items, of the receiver's kind.
    Similar,
    /// A new typed array or collection of this kind.
    New(Kinds),
    /// An item that is stored, which a typed array converts.
    Stored,
    /// An array whose items are stored.
    AllStored,
    /// An integer and an item, as an array.
    Entry,
    /// A new array of items that is resizable already. Any other comes as a library array.
    Holes,
    /// Like `Similar`, but the routine changes it after making it, so that it is no constant.
    Rearranged,
    /// An item that `===` can compare.
    ComparableItem,
    /// Anything that `for...of` takes. The routine gets it as an array.
    Iterable(&'static Term),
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

/// What an iteration gives of each item.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum View {
    Keys,
    Values,
    Entries,
}

pub(super) struct Routine {
    /// What JavaScript calls it.
    pub name: &'static str,
    /// What the runtime calls it.
    pub runtime_name: &'static str,
    /// For a method, the kinds that it can be called on. A call must settle on one of these sets.
    pub receivers: &'static [Kinds],
    /// For a method, the first parameter is the receiver.
    pub parameters: &'static [Term],
    /// Default values of the last parameters before any `Rest`.
    pub defaults: &'static [i32],
    pub result: Term,
    /// What a method does to its array.
    pub effect: Traits,
    /// Set if there may be no result. Where the program can take `undefined`, the runtime's function
    /// has `-or` after its name, and takes that value as one more argument.
    pub absence: Option<Source>,
    /// Set for a method that gives an iterator. The runtime has no function for it.
    pub view: Option<View>,
}

const fn routine(name: &'static str, parameters: &'static [Term], result: Term) -> Routine {
    Routine {
        name,
        runtime_name: name,
        receivers: &[Kinds::ARRAYS],
        parameters,
        defaults: &[],
        result,
        effect: Traits::empty(),
        absence: None,
        view: None,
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
        Self {
            effect,
            ..self.on(&[Kinds::ARRAY])
        }
    }

    const fn on(self, receivers: &'static [Kinds]) -> Self {
        Self { receivers, ..self }
    }

    const fn or_undefined(self, source: Source) -> Self {
        let absence = Some(source);
        Self { absence, ..self }
    }

    const fn iterating(self, view: View) -> Self {
        let (view, receivers) = (Some(view), &[Kinds::ARRAYS, Kinds::COLLECTIONS]);
        Self {
            view,
            receivers,
            ..self
        }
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

/// The routines of this name that fit a call, given whether each argument is spread.
pub(super) fn fitting(
    routines: &'static [Routine],
    name: &str,
    spreads: &[bool],
) -> impl Iterator<Item = &'static Routine> {
    routines.iter().filter(move |routine| {
        let mut single = spreads.iter().take(routine.split_rest().0.len());
        routine.name == name
            && routine.counts().contains(&spreads.len())
            && single.all(|spread| !spread)
    })
}

/// The names of the methods and properties that any of these kinds has.
pub(super) fn members<'a>(kinds: Kinds) -> impl Iterator<Item = &'a str> {
    let methods = METHODS
        .iter()
        .map(|method| (method.name, method.receivers.iter().copied().collect()));
    let all = methods.chain(PROPERTIES);
    all.filter_map(move |(name, owners)| owners.intersects(kinds).then_some(name))
}

/// The hint for a call that fits no routine of this name. The first `hidden` parameters, such as a
/// method's receiver, are not written as arguments.
pub(super) fn usage(routines: &[Routine], name: &str, hidden: usize) -> String {
    let (mut fewest, mut most) = (usize::MAX, 0);
    for routine in routines.iter().filter(|routine| routine.name == name) {
        fewest = fewest.min(routine.counts().start() - hidden);
        most = most.max(routine.counts().end() - hidden);
    }
    match name {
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
