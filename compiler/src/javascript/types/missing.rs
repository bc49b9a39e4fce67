//! Finds which values may be `undefined` or `null`, and chooses how to encode those.
//!
//! `a.pop()`, `a[i]` and their like give `undefined` only if it can reach a test for it. Otherwise they
//! fault at once, so that nothing downstream needs a check.
//!
//! `ATOM` tells an integer from a pair. So a missing object is an integer, and a missing number is a
//! pair. If one generic function makes or tests both, missing objects are pairs too, throughout the
//! program. A missing function is always an integer, since no instruction tells a closure from a pair.

use rustc_hash::FxHashSet;

use super::flow::{Direction, Qualifier, Reached};
use super::kinds::Kinds;
use super::store::{Type, TypeStore};
use crate::javascript::tree::Missing;
use crate::source::Span;

/// Where a missing value comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::javascript) enum Source {
    /// It is written, or it is that of `?.` or of a field that an object lacks.
    Always(Missing),
    /// The `get` of a map.
    Lookup,
    /// `pop`, `shift`, `find`, a variable without a value, or the end of a function.
    Result,
    /// An index that is out of range, or a hole.
    Element,
}

/// What looks whether a value is missing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Test {
    /// `??`, `?.`, a comparison with `undefined`, or a default inside a pattern.
    Undefined,
    Null,
    Condition,
    /// A log, an assertion, or a parameter's default.
    Other,
}

/// What inference has recorded.
#[derive(Default)]
pub(super) struct Sites {
    pub sources: Vec<(Type, Source, Span)>,
    pub tests: Vec<(Type, Test, Span)>,
    /// The results that are dropped or compared where they are made.
    pub harmless: FxHashSet<Qualifier>,
    /// The types of refused expressions, which may have been either a source or a test.
    pub invalid: Vec<Type>,
}

#[derive(Default)]
pub(super) struct MissingValues {
    undefined: Reached,
    null: Reached,
    /// What leads to a test.
    tested: Reached,
    /// The sources that give `undefined`, and do not fault.
    active: FxHashSet<Qualifier>,
    /// The kinds whose missing values are integers.
    integer_encoded: Kinds,
}

impl MissingValues {
    /// Also gives the places for which no encoding will do.
    pub(super) fn new(sites: &Sites, store: &TypeStore) -> (Self, Vec<Span>) {
        let mut conflicts = Vec::new();
        for may_activate in [true, false] {
            let mut found = Self::propagate(sites, store, may_activate);
            for integer_encoded in [Kinds::REFERENCE, Kinds::FUNCTION] {
                found.integer_encoded = integer_encoded;
                conflicts = found.conflicts(sites, store);
                if conflicts.is_empty() {
                    return (found, conflicts);
                }
            }
        }
        (Self::propagate(sites, store, true), conflicts)
    }

    /// Unless it `may_activate` them, the sources that can fault all do.
    fn propagate(sites: &Sites, store: &TypeStore, may_activate: bool) -> Self {
        let start = |of: Type| (of.qualifier, store.possible_kinds(of) - Kinds::VOID);
        let invalid = || sites.invalid.iter().map(|&of| start(of));
        let nulls = sites
            .sources
            .iter()
            .filter(|&&(_, source, _)| source == Source::Always(Missing::NULL));
        let null = store.flows.search(
            nulls.map(|&(of, ..)| start(of)),
            Missing::NULL,
            Direction::Forward,
        );

        let tests = sites
            .tests
            .iter()
            .filter(|&&(_, test, _)| test != Test::Null);
        let starts = tests.map(|&(of, ..)| start(of)).chain(invalid());
        let tested = store
            .flows
            .search(starts, Missing::UNDEFINED, Direction::Backward);
        // What leads to a test for `undefined`, or to another test of one of the kinds that `limit` gives.
        let from_tests = |direction, limit: &dyn Fn(Test, Qualifier) -> Kinds| {
            let starts = sites.tests.iter().map(|&(of, test, _)| {
                let (qualifier, kinds) = start(of);
                match test {
                    Test::Undefined => (qualifier, kinds),
                    Test::Null => (qualifier, Kinds::empty()),
                    _ => (qualifier, kinds & limit(test, qualifier)),
                }
            });
            store.flows.search(starts, Missing::UNDEFINED, direction)
        };
        // A number in a condition is mostly tested for 0, and an object for `null` if there can be one.
        let results = [
            from_tests(Direction::Backward, &|_, _| Kinds::REFERENCE),
            from_tests(Direction::BackwardNearby, &|_, _| Kinds::ANY),
        ];
        let elements = from_tests(Direction::Backward, &|test, qualifier| match test {
            Test::Condition => Kinds::REFERENCE - null.at(qualifier),
            _ => Kinds::empty(),
        });

        let gives_undefined = |&&(of, source, _): &&(Type, Source, Span)| {
            let (qualifier, kinds) = start(of);
            match source {
                Source::Always(value) => value == Missing::UNDEFINED,
                Source::Lookup => true,
                _ if !may_activate => false,
                Source::Result if sites.harmless.contains(&qualifier) => true,
                Source::Result => results
                    .iter()
                    .any(|reached| reached.at(qualifier).intersects(kinds)),
                Source::Element => elements.at(qualifier).intersects(kinds),
            }
        };
        let active = Vec::from_iter(
            sites
                .sources
                .iter()
                .filter(gives_undefined)
                .map(|&(of, ..)| start(of)),
        );
        let starts = active.iter().copied().chain(invalid());
        Self {
            undefined: store
                .flows
                .search(starts, Missing::UNDEFINED, Direction::Forward),
            null,
            tested,
            active: active.into_iter().map(|(qualifier, _)| qualifier).collect(),
            integer_encoded: Kinds::REFERENCE,
        }
    }

    /// The places that would have to make or test missing values of both encodings.
    fn conflicts(&self, sites: &Sites, store: &TypeStore) -> Vec<Span> {
        let made = sites.sources.iter().filter_map(|&(of, source, span)| {
            let is_made = matches!(source, Source::Always(_) | Source::Lookup)
                || self.is_active(of) && self.is_tested(of);
            is_made.then_some((of, span))
        });
        let tested = sites.tests.iter().filter_map(|&(of, test, span)| {
            let values = match test {
                Test::Condition => self.nonzero_values(of, store),
                _ => self.values(of, store),
            };
            (!values.is_empty()).then_some((of, span))
        });
        let has_conflict = |&(of, _): &(Type, Span)| {
            let kinds = store.possible_kinds(of) - Kinds::VOID;
            !kinds.is_within_one_of(&[self.integer_encoded, !self.integer_encoded])
        };
        made.chain(tested)
            .filter(has_conflict)
            .map(|(_, span)| span)
            .collect()
    }

    /// The missing values that something of this type may be.
    pub(super) fn values(&self, of: Type, store: &TypeStore) -> Missing {
        let kinds = store.possible_kinds(of);
        let mut values = Missing::empty();
        values.set(
            Missing::UNDEFINED,
            self.undefined.at(of.qualifier).intersects(kinds),
        );
        values.set(Missing::NULL, self.null.at(of.qualifier).intersects(kinds));
        values
    }

    /// The same, without a `null` that is encoded as 0.
    pub(super) fn nonzero_values(&self, of: Type, store: &TypeStore) -> Missing {
        let nullable = self.null.at(of.qualifier) & store.possible_kinds(of);
        match self.integer_encoded.contains(nullable) {
            true => self.values(of, store) - Missing::NULL,
            false => self.values(of, store),
        }
    }

    pub(super) fn is_active(&self, source: Type) -> bool {
        self.active.contains(&source.qualifier)
    }

    pub(super) fn is_tested(&self, of: Type) -> bool {
        !self.tested.at(of.qualifier).is_empty()
    }

    pub(super) fn is_integer_encoded(&self, kinds: Kinds) -> bool {
        self.integer_encoded.contains(kinds - Kinds::VOID)
    }
}
