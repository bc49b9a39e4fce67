//! The checks that wait until every use of each generic function is known. A function is compiled
//! once, so an operation that differs between two kinds must meet only one of them.

use rustc_hash::FxHashSet;

use super::Inference;
use super::family::Traits;
use super::kinds::Kinds;
use super::store::Type;
use super::wording::Requirement;
use crate::diagnostic::Diagnostic;
use crate::javascript::syntax::Name;
use crate::javascript::tree::NodeId;
use crate::source::Span;

/// What is done to a value.
pub(super) enum Check<'a> {
    Condition,
    Iterated,
    /// Its `x` or `y` is used.
    Coordinate,
    Printed,
    DeeplyCompared,
    /// An element is stored. If that may append one, the array's family gets this trait.
    Stored(Traits),
    /// An element is read by this node, and then stored.
    Updated(NodeId),
    Assigned(&'a Name),
    /// It is an argument that is left out, which is this error unless the function tests for it.
    Omitted(Box<Diagnostic>),
}

const ONE_KIND: &str = "a function is compiled once for all its calls: write a copy of it for each";

impl Inference<'_> {
    pub(super) fn run_checks(&mut self) {
        for (check, of, span) in std::mem::take(&mut self.checks) {
            let kinds = self.store.possible_kinds(of);
            let is_mixed = |groups: &[Kinds]| !kinds.is_within_one_of(groups);
            let (message, hint) = match check {
                Check::Condition => {
                    self.check_condition(of, span);
                    continue;
                }
                Check::Iterated
                    if is_mixed(&[Kinds::ARRAYS, Kinds::MAP, Kinds::SET, Kinds::LISP]) =>
                {
                    (
                        "this goes through different kinds of collection in different calls",
                        "pass an array in each call: `[...items]`",
                    )
                }
                Check::Coordinate if is_mixed(&[Kinds::OBJECT, Kinds::LISP]) => (
                    "this is of a position in some calls, and of an object in others",
                    "pass an object in each call: `{ x: position.x, y: position.y }`",
                ),
                Check::Printed if kinds.contains(Kinds::BOOLEAN) && kinds != Kinds::BOOLEAN => (
                    "this is a boolean in only some calls, so it cannot be shown",
                    ONE_KIND,
                ),
                Check::DeeplyCompared if let Some(cause) = self.obstacle_to_comparing(of) => {
                    ("these cannot be compared deeply", cause)
                }
                Check::Stored(_) | Check::Updated(_)
                    if is_mixed(&[Kinds::UINT8_ARRAY, !Kinds::UINT8_ARRAY]) =>
                {
                    (
                        "this is a `Uint8Array` in only some calls, so nothing can be stored in it",
                        ONE_KIND,
                    )
                }
                Check::Stored(traits) => {
                    self.mark_stored(of, traits);
                    continue;
                }
                Check::Updated(read) => {
                    let may_append = self.typing.optional_result(read).is_some();
                    self.mark_stored(
                        of,
                        if may_append {
                            Traits::ASSIGNED
                        } else {
                            Traits::UPDATED
                        },
                    );
                    continue;
                }
                Check::Assigned(name)
                    if !(Kinds::OBJECT | Kinds::ARRAY).contains(kinds)
                        && self.has_built_in(kinds, name) =>
                {
                    (
                        "this cannot be assigned",
                        "a position, the `size` of a collection and the `length` of a typed array are read-only",
                    )
                }
                Check::Omitted(error) if !self.typing.missing.is_tested(of) => {
                    self.problems.add(*error);
                    continue;
                }
                _ => continue,
            };
            self.refuse(span, message, hint);
        }
    }

    /// Whether a member that has been accepted is built in. Any other has been refused already.
    fn has_built_in(&self, kinds: Kinds, name: &Name) -> bool {
        match &*name.text {
            "x" | "y" => kinds.contains(Kinds::LISP),
            "size" => kinds.intersects(Kinds::COLLECTIONS),
            "length" => kinds.intersects(Kinds::ARRAYS),
            _ => false,
        }
    }

    /// A typed array never grows.
    fn mark_stored(&mut self, array: Type, traits: Traits) {
        let is_typed = self
            .store
            .possible_kinds(array)
            .intersects(Kinds::TYPED_ARRAYS);
        self.store
            .mark(array, if is_typed { Traits::UPDATED } else { traits });
    }

    /// Refuses a test that is always true. A program with `null` may test objects that never are.
    fn check_condition(&mut self, of: Type, span: Span) {
        let kinds = self.store.kinds(of);
        let is_excused = self.tree.has_null && !Kinds::CONTAINERS.contains(kinds);
        let is_always_true = Kinds::REFERENCE.contains(kinds)
            && self.typing.missing.values(of, &self.store).is_empty();
        if is_always_true && !is_excused && self.tree.skipped_names.is_empty() {
            self.refuse_unsuitable(of, Requirement::Condition, span);
        }
    }

    /// Why no function can be written that compares two values of this type, if that is so.
    fn obstacle_to_comparing(&self, of: Type) -> Option<&'static str> {
        let (mut pending, mut seen) = (vec![of], FxHashSet::default());
        while let Some(of) = pending.pop() {
            let (node, kinds) = (self.store.node(of), self.store.possible_kinds(of));
            if !seen.insert(self.store.root(of)) || Kinds::RESULT_FOR_LISP.contains(kinds) {
                continue;
            }
            let is_generic = self.store.instance_kinds.contains_key(&self.store.root(of));
            if kinds == Kinds::FUNCTION {
                return Some("they hold functions, which cannot be compared");
            } else if is_generic || node.kinds == Kinds::OBJECT && !node.is_closed {
                return Some("their type is not known here: compare them in the test itself");
            } else if self
                .store
                .traits(of)
                .intersects(Traits::LACKS_FIELD | Traits::CLASSES_DIFFER)
            {
                return Some(
                    "they hold objects that differ in their class or their fields: compare the fields",
                );
            }
            pending.extend(node.enumerable_parts().map(|(_, part)| part));
        }
        None
    }
}
