//! Types as a graph, which may have cycles, and their unification.
//!
//! A type holds what is known so far: the kinds of value that it may be, and the types of the parts
//! that have been used. So `p.x` makes `p` any object with an `x`, and `[1, true]` is a tuple until
//! something treats all its elements alike.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::family::{Families, Family, Traits};
use super::flow::{Flows, Qualifier};
use super::kinds::Kinds;
use crate::ir::identifier;
use crate::javascript::syntax::Name;
use crate::javascript::tree::Missing;
use crate::source::Span;

identifier! {
    /// One of the types in a [`TypeStore`].
    TypeId
}

/// An occurrence of a type. All those of one `id` are the same type.
#[derive(Clone, Copy)]
pub(in crate::javascript) struct Type {
    pub(super) id: TypeId,
    pub(super) qualifier: Qualifier,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::javascript) enum Part {
    Field(Rc<str>),
    /// One element of an array that has no `Item` yet.
    Position(usize),
    /// Every element of an array, or whatever else an iteration gives.
    Item,
    /// Every value of a map. The values of a set are its keys.
    Value,
    Parameter(usize),
    Result,
}

/// Something that the program does with a field of an object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FieldUse {
    /// It is a method that uses `this`, or a method of a class.
    Method,
    /// It is a method or a getter of a class.
    OfClass,
    /// Its value is kept, and not just called or tested.
    Read,
    /// It is in a literal that is given to `Object.freeze`.
    Frozen,
    Assigned,
}

#[derive(Clone, Copy)]
pub(super) enum SpreadObstacle {
    /// Node would not copy its private fields and its getters.
    Instance,
    /// Node would not copy the `undefined` that stands for the field.
    AbsentField,
}

/// One place for each use of each field.
pub(super) type FieldUses = BTreeMap<(Rc<str>, FieldUse), Span>;

#[derive(Clone)]
pub(super) struct Node {
    pub kinds: Kinds,
    pub parts: BTreeMap<Part, Type>,
    /// Whether it is an object that can have no further fields.
    pub is_closed: bool,
    /// A place where it is spread.
    pub spread: Option<Span>,
    /// Why it cannot be spread, if that is so.
    pub obstacle: Option<SpreadObstacle>,
    pub field_uses: FieldUses,
    /// The most arguments that any function of this type takes, and the fewest that any call gives.
    /// The machine ignores spare ones, as JavaScript does.
    pub most_parameters: usize,
    fewest_arguments: usize,
    pub family: Family,
    pub level: usize,
    parent: Option<TypeId>,
}

impl Node {
    /// The parts that Node compares. It skips private fields, and the methods of a class.
    pub(super) fn enumerable_parts(&self) -> impl Iterator<Item = (&Part, Type)> {
        let parts = self.parts.iter().map(|(part, &of)| (part, of));
        parts.filter(|(part, _)| !matches!(part, Part::Field(name) if name.contains('#') || self.is_of_class(name)))
    }

    pub(super) fn is_of_class(&self, name: &Rc<str>) -> bool {
        self.field_uses
            .contains_key(&(name.clone(), FieldUse::OfClass))
    }
}

/// Why two types cannot be unified.
pub(super) enum UnifyError {
    Kinds(Kinds, Kinds),
    Missing(Rc<str>),
    Arguments {
        most_parameters: usize,
        fewest_arguments: usize,
    },
}

#[derive(Default)]
pub(super) struct TypeStore {
    pub nodes: Vec<Node>,
    families: Families,
    pub flows: Flows,
    /// The fields that a closed object may turn out to lack.
    pub optional_fields: FxHashSet<Rc<str>>,
    /// Each object that lacks one, with the name and the type of the field.
    pub absent_fields: Vec<(Family, Rc<str>, Type)>,
    /// Each generic type that is not definite, with a copy of it.
    pub copies: Vec<(TypeId, TypeId)>,
    /// The kinds that the copies of each of those turn out to have.
    pub instance_kinds: FxHashMap<TypeId, Kinds>,
    /// The level of new types.
    pub level: usize,
    /// How many types and parts have been copied.
    pub work: usize,
    /// What the current unification has overwritten, so that a message can show the types intact.
    undo_log: Vec<(TypeId, Node)>,
}

impl TypeStore {
    pub(super) fn unknown(&mut self, kinds: Kinds) -> Type {
        self.with_parts(kinds, [])
    }

    pub(super) fn with_parts(
        &mut self,
        kinds: Kinds,
        parts: impl IntoIterator<Item = (Part, Type)>,
    ) -> Type {
        let (parts, level) = (BTreeMap::from_iter(parts), self.level);
        for (_, part) in parts.iter().filter(|(part, _)| **part != Part::Result) {
            self.flows.mark_shared(part.qualifier);
        }
        self.nodes.push(Node {
            kinds,
            parts,
            is_closed: false,
            spread: None,
            obstacle: None,
            field_uses: FieldUses::new(),
            most_parameters: 0,
            fewest_arguments: usize::MAX,
            family: self.families.add(),
            level,
            parent: None,
        });
        let (id, qualifier) = (TypeId::new(self.nodes.len() - 1), self.flows.add());
        self.mark_if_foreign(Type { id, qualifier }, kinds)
    }

    fn mark_if_foreign(&mut self, of: Type, kinds: Kinds) -> Type {
        match kinds == Kinds::FOREIGN || kinds == Kinds::LISP {
            true => self.mark(of, Traits::FROM_LISP),
            false => of,
        }
    }

    /// Another occurrence of a type, to which those missing values flow that are `passing`.
    pub(super) fn occurrence(&mut self, of: Type, passing: Missing) -> Type {
        let qualifier = self.flows.add();
        self.flows.connect(of.qualifier, qualifier, passing);
        Type { qualifier, ..of }
    }

    pub(super) fn array(&mut self, item: Type) -> Type {
        self.with_parts(Kinds::ARRAY, [(Part::Item, item)])
    }

    pub(super) fn tuple(&mut self, items: impl IntoIterator<Item = Type>) -> Type {
        self.with_parts(Kinds::ARRAY, (0..).map(Part::Position).zip(items))
    }

    /// The type of a function that needs these parameters.
    pub(super) fn function(&mut self, parameters: &[Type], result: Type) -> Type {
        let function = self.callable(parameters, result);
        self.nodes[function.id].most_parameters = parameters.len();
        function
    }

    /// The type of any function that can be given these arguments.
    pub(super) fn callee(&mut self, arguments: &[Type], result: Type) -> Type {
        let function = self.callable(arguments, result);
        self.nodes[function.id].fewest_arguments = arguments.len();
        function
    }

    fn callable(&mut self, parameters: &[Type], result: Type) -> Type {
        let parameters = (0..).map(Part::Parameter).zip(parameters.iter().copied());
        self.with_parts(Kinds::FUNCTION, parameters.chain([(Part::Result, result)]))
    }

    /// The parameters and the result, if it is known to be a function.
    pub(super) fn signature(&self, function: Type) -> Option<(Vec<Type>, Type)> {
        let parts = &self.node(function).parts;
        let result = *parts.get(&Part::Result)?;
        let parameters = parts.range(..Part::Result).map(|(_, &parameter)| parameter);
        Some((parameters.collect(), result))
    }

    pub(super) fn node(&self, of: Type) -> &Node {
        &self.nodes[self.root(of)]
    }

    pub(super) fn node_mut(&mut self, of: Type) -> &mut Node {
        let root = self.root(of);
        &mut self.nodes[root]
    }

    pub(super) fn kinds(&self, of: Type) -> Kinds {
        self.node(of).kinds
    }

    /// The names of an object's fields, as far as they are known.
    pub(super) fn fields(&self, object: Type) -> impl Iterator<Item = (&Rc<str>, Type)> {
        let parts = self.node(object).parts.iter();
        parts.filter_map(|(part, &field)| match part {
            Part::Field(name) => Some((name, field)),
            _ => None,
        })
    }

    pub(super) fn is_same(&self, one: Type, other: Type) -> bool {
        self.root(one) == self.root(other)
    }

    pub(super) fn root(&self, of: Type) -> TypeId {
        self.root_of(of.id)
    }

    pub(super) fn root_of(&self, mut id: TypeId) -> TypeId {
        while let Some(next) = self.nodes[id].parent {
            id = next;
        }
        id
    }

    /// Restricts a type to these kinds. If none would be left, it changes nothing and gives `false`.
    pub(super) fn narrow(&mut self, of: Type, kinds: Kinds) -> bool {
        let root = self.root(of);
        let node = &mut self.nodes[root];
        let left = node.kinds & kinds;
        if left == Kinds::LISP && !node.parts.is_empty() {
            let lisp = self.unknown(left);
            return self.unify(of, lisp).is_ok();
        }
        if !left.is_empty() {
            node.kinds = left;
            self.mark_if_foreign(of, kinds);
        }
        !left.is_empty()
    }

    pub(super) fn close(&mut self, of: Type) {
        self.node_mut(of).is_closed = true;
    }

    pub(super) fn record(&mut self, object: Type, field: &Name, field_use: FieldUse) {
        let key = (field.text.clone(), field_use);
        self.node_mut(object)
            .field_uses
            .entry(key)
            .or_insert(field.span);
    }

    /// Notes what may be true of a value of this type, and gives the type.
    pub(super) fn mark(&mut self, of: Type, traits: Traits) -> Type {
        self.families.mark(self.nodes[of.id].family, traits);
        of
    }

    pub(super) fn traits(&self, of: Type) -> Traits {
        self.families.traits(self.nodes[of.id].family)
    }

    /// What stands for all of a family.
    pub(super) fn family_root(&self, family: Family) -> Family {
        self.families.root(family)
    }

    pub(super) fn family(&self, of: Type) -> Family {
        self.family_root(self.nodes[of.id].family)
    }

    pub(super) fn join_families(&mut self, one: Type, other: Type) {
        (self.families).join(self.nodes[one.id].family, self.nodes[other.id].family);
    }

    /// Unifies the type of a value with that of the place where it goes. After an error, their
    /// structure is as it was.
    pub(super) fn unify(&mut self, found: Type, wanted: Type) -> Result<(), UnifyError> {
        self.flows
            .connect(found.qualifier, wanted.qualifier, Missing::all());
        let mut pending = Vec::new();
        let mut outcome = self.merge(found, wanted, &mut pending);
        while let (Some((one, other)), Ok(())) = (pending.pop(), &outcome) {
            // Parts are shared, so values flow both ways.
            self.flows
                .connect(one.qualifier, other.qualifier, Missing::all());
            self.flows
                .connect(other.qualifier, one.qualifier, Missing::all());
            outcome = self.merge(one, other, &mut pending);
        }
        for (root, node) in self.undo_log.drain(..).rev().filter(|_| outcome.is_err()) {
            self.nodes[root] = node;
        }
        outcome
    }

    fn merge(
        &mut self,
        one: Type,
        other: Type,
        pending: &mut Vec<(Type, Type)>,
    ) -> Result<(), UnifyError> {
        let (given, one, other) = ([one, other], self.root(one), self.root(other));
        if one == other {
            return Ok(());
        }
        let [first, second] = [one, other].map(|root| &self.nodes[root]);
        if !first.kinds.intersects(second.kinds) {
            return Err(UnifyError::Kinds(first.kinds, second.kinds));
        }
        let (spread, mut obstacle) = (
            first.spread.or(second.spread),
            first.obstacle.or(second.obstacle),
        );
        for (closed, wanting) in [(first, second), (second, first)] {
            for (part, &field) in wanting.parts.iter().take_while(|_| closed.is_closed) {
                match part {
                    Part::Field(name) if !closed.parts.contains_key(part) => {
                        if !self.optional_fields.contains(name) {
                            return Err(UnifyError::Missing(name.clone()));
                        }
                        self.absent_fields
                            .push((closed.family, name.clone(), field));
                        obstacle = Some(SpreadObstacle::AbsentField);
                    }
                    _ => {}
                }
            }
        }
        let most_parameters = first.most_parameters.max(second.most_parameters);
        let fewest_arguments = first.fewest_arguments.min(second.fewest_arguments);
        let kinds = first.kinds & second.kinds;
        let is_closed = first.is_closed || second.is_closed;
        if most_parameters > fewest_arguments {
            return Err(UnifyError::Arguments {
                most_parameters,
                fewest_arguments,
            });
        }
        let level = first.level.min(second.level);
        given
            .into_iter()
            .for_each(|side| self.lower_level(side, level));
        self.join_families(given[0], given[1]);

        // The older node becomes the root, which keeps the paths to the roots short.
        let (kept, merged) = (one.min(other), one.max(other));
        self.undo_log
            .extend([kept, merged].map(|root| (root, self.nodes[root].clone())));
        self.nodes[merged].parent = Some(kept);
        let parts = std::mem::take(&mut self.nodes[merged].parts);
        let field_uses = std::mem::take(&mut self.nodes[merged].field_uses);
        let node = &mut self.nodes[kept];
        (node.kinds, node.is_closed) = (kinds, is_closed);
        (node.spread, node.obstacle) = (spread, obstacle);
        node.field_uses.extend(field_uses);
        (node.most_parameters, node.fewest_arguments) = (most_parameters, fewest_arguments);
        for (part, given) in parts {
            match node.parts.entry(part) {
                Entry::Occupied(known) if kept == one => pending.push((*known.get(), given)),
                Entry::Occupied(known) => pending.push((given, *known.get())),
                Entry::Vacant(entry) => _ = entry.insert(given),
            }
        }
        if let Some(&item) = node.parts.get(&Part::Item) {
            let positions = node
                .parts
                .extract_if(Part::Position(0)..Part::Item, |_, _| true);
            pending.extend(positions.map(|(_, position)| (position, item)));
        }
        if kinds == Kinds::LISP {
            self.require_foreign_parts(kept, pending);
        }
        Ok(())
    }

    /// The items of a Lisp list are Lisp values, and the coordinates of a position are integers.
    fn require_foreign_parts(&mut self, lisp: TypeId, pending: &mut Vec<(Type, Type)>) {
        for (part, found) in self.nodes[lisp].parts.clone() {
            let kinds = if part == Part::Item {
                Kinds::FOREIGN
            } else {
                Kinds::INTEGER
            };
            if !kinds.contains(self.kinds(found)) {
                pending.push((self.unknown(kinds), found));
            }
            self.mark_if_foreign(found, kinds);
        }
    }
}
