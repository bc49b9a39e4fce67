//! What lowering needs to know of the types.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::family::{Family, Traits};
use super::kinds::Kinds;
use super::layout::Member;
use super::missing::MissingValues;
use super::results::ResultContext;
use super::store::{Part, Type, TypeId, TypeStore};
use crate::javascript::routines::Routine;
use crate::javascript::tree::{LambdaId, Missing, NodeId, VariableId};
use crate::source::Span;

#[derive(Default)]
pub(in crate::javascript) struct Typing {
    pub(super) store: TypeStore,
    pub(super) missing: MissingValues,
    /// For a spread, the type of its items.
    pub types: FxHashMap<NodeId, Type>,
    /// The reads of elements and the calls of methods that may have no result.
    pub(super) sources: FxHashMap<NodeId, Type>,
    /// What each part of a pattern holds once its default has been applied.
    pub defaulted: FxHashMap<NodeId, Type>,
    pub variables: FxHashMap<VariableId, Type>,
    /// What each field is taken from, and what each pattern takes apart.
    pub owners: FxHashMap<Span, Type>,
    pub results: FxHashMap<LambdaId, Type>,
    pub result_contexts: FxHashMap<LambdaId, ResultContext>,
    /// The functions of which some call may use the result.
    pub(super) used_results: FxHashSet<LambdaId>,
    /// The calls that are of built-in methods.
    pub methods: FxHashMap<NodeId, &'static Routine>,
    /// The arguments that each call leaves out, and that are passed as `undefined`.
    pub omitted: FxHashMap<NodeId, Vec<Type>>,
    /// The fields that each new object stores, and those of each object that is spread into one.
    pub fields: FxHashMap<NodeId, Vec<Rc<str>>>,
    /// Those of a new object's fields that it lacks, and stores as `undefined`.
    pub absent_fields: FxHashMap<NodeId, Vec<(Rc<str>, Type)>>,
    pub(super) members: FxHashMap<(Family, Rc<str>), Member>,
    /// The place of each log or failure, and the values that it shows.
    pub(super) reports: Vec<(Span, Vec<Type>)>,
}

impl Typing {
    /// The kinds that a value of this type may have at run time.
    pub(in crate::javascript) fn kinds(&self, of: Type) -> Kinds {
        self.store.possible_kinds(of)
    }

    /// Whether it is the result of a function that never returns a value, in every use.
    pub(in crate::javascript) fn is_void(&self, of: Type) -> bool {
        self.store.kinds(of) == Kinds::VOID
    }

    pub(in crate::javascript) fn most_parameters(&self, function: Type) -> usize {
        self.store.node(function).most_parameters
    }

    pub(in crate::javascript) fn traits(&self, of: Type) -> Traits {
        self.store.traits(of)
    }

    pub(in crate::javascript) fn identity(&self, of: Type) -> TypeId {
        self.store.root(of)
    }

    /// Its parts, without the fields that are private and the methods of its class.
    pub(in crate::javascript) fn parts(&self, of: Type) -> impl Iterator<Item = (&Part, Type)> {
        self.store.node(of).enumerable_parts()
    }

    pub(in crate::javascript) fn part(&self, of: Type, part: &Part) -> Option<Type> {
        self.store.node(of).parts.get(part).copied()
    }

    pub(in crate::javascript) fn member(&self, object: Type, name: &Rc<str>) -> Member {
        let key = (self.store.family(object), name.clone());
        self.members.get(&key).copied().unwrap_or(Member::Field)
    }

    /// The missing values that something of this type may be.
    pub(in crate::javascript) fn missing_values(&self, of: Type) -> Missing {
        self.missing.values(of, &self.store)
    }

    /// The same, without a `null` that is encoded as 0.
    pub(in crate::javascript) fn nonzero_missing_values(&self, of: Type) -> Missing {
        self.missing.nonzero_values(of, &self.store)
    }

    /// Whether the missing values of this type are integers. Otherwise they are pairs.
    pub(in crate::javascript) fn is_integer_encoded(&self, of: Type) -> bool {
        self.missing.is_integer_encoded(self.kinds(of))
    }

    /// Whether a variable without a value, or the end of a function with this result, gives
    /// `undefined`. Otherwise it faults.
    pub(in crate::javascript) fn gives_undefined(&self, source: Type) -> bool {
        self.missing.is_active(source)
    }

    /// The type of an element's read or of a method's call, if it gives `undefined` for no result.
    pub(in crate::javascript) fn optional_result(&self, node: NodeId) -> Option<Type> {
        self.sources
            .get(&node)
            .copied()
            .filter(|&source| self.gives_undefined(source))
    }

    /// Whether a caller could mistake the 0 at a function's end for a value.
    pub(in crate::javascript) fn must_return(&self, lambda: LambdaId) -> bool {
        self.used_results.contains(&lambda) && !self.is_void(self.results[&lambda])
    }
}
