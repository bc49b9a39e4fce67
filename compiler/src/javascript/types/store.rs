//! Types as a graph, which may have cycles, and their unification.
//!
//! A type holds what is known so far: the kinds of value that it may be, and the types of the parts
//! that have been used. So `p.x` makes `p` any object with an `x`, and `[1, true]` is a tuple until
//! something treats all its elements alike.
//!
//! Generalisation uses levels, as in ML. A type's level is that of the outermost function being
//! inferred that can reach it. When a function is finished, the types of deeper levels are generic.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::family::{Families, Family, Traits};
use crate::ir::identifier;
use crate::javascript::syntax::Name;
use crate::source::Span;

identifier! {
    /// One of the types in a [`TypeStore`].
    Type
}

bitflags::bitflags! {
    /// A set of the kinds of value.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(in crate::javascript) struct Kinds: u8 {
        const INTEGER = 1;
        const BOOLEAN = 2;
        const UNDEFINED = 4;
        const LISP = 8;
        const ARRAY = 16;
        const OBJECT = 32;
        const FUNCTION = 64;

        const SCALAR = Self::INTEGER.bits() | Self::BOOLEAN.bits();
        /// What comes from Lisp, which may turn out to be used as an integer.
        const FOREIGN = Self::INTEGER.bits() | Self::LISP.bits();
        /// What can be passed to Lisp, and what can be returned to it.
        const FOR_LISP = Self::FOREIGN.bits() | Self::BOOLEAN.bits();
        const RESULT_FOR_LISP = Self::FOR_LISP.bits() | Self::UNDEFINED.bits();
        /// What may be `null`, which is the integer 0 to the machine.
        const REFERENCE = Self::ARRAY.bits() | Self::OBJECT.bits() | Self::FUNCTION.bits();
        /// What may be a condition, in a program that has `null`.
        const TESTABLE = Self::SCALAR.bits() | Self::OBJECT.bits() | Self::FUNCTION.bits();
        const ANY = 127;
        const DEFINED = Self::ANY.bits() & !Self::UNDEFINED.bits();
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Field(Rc<str>),
    /// One element of an array that has no `Item` yet.
    Position(usize),
    /// Every element of an array.
    Item,
    Parameter(usize),
    Result,
}

/// Something that the program does with a field of an object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FieldUse {
    /// A literal gives it a method that uses `this`.
    Method,
    /// Its value is kept, and not just called or tested.
    Read,
    Spread,
    /// It is in a literal that is given to `Object.freeze`.
    Frozen,
    Assigned,
}

/// One place for each use of each field.
pub(super) type FieldUses = BTreeMap<(Rc<str>, FieldUse), Span>;

#[derive(Clone)]
pub(super) struct Node {
    pub kinds: Kinds,
    pub parts: BTreeMap<Part, Type>,
    /// Whether it is an object that can have no further fields.
    pub is_closed: bool,
    field_uses: FieldUses,
    /// The most arguments that any function of this type takes, and the fewest that any call gives.
    /// The machine ignores spare ones, as JavaScript does.
    pub most_parameters: usize,
    fewest_arguments: usize,
    family: Family,
    level: usize,
    parent: Option<Type>,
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
    nodes: Vec<Node>,
    families: Families,
    /// The level of new types.
    pub level: usize,
    /// How many types and parts have been copied.
    pub work: usize,
    /// What the current unification has overwritten, so that a message can show the types intact.
    undo_log: Vec<(Type, Node)>,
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
        let (parts, level) = (parts.into_iter().collect(), self.level);
        self.nodes.push(Node {
            kinds,
            parts,
            is_closed: false,
            field_uses: FieldUses::new(),
            most_parameters: 0,
            fewest_arguments: usize::MAX,
            family: self.families.add(),
            level,
            parent: None,
        });
        Type::new(self.nodes.len() - 1)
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
        self.nodes[function].most_parameters = parameters.len();
        function
    }

    /// The type of any function that can be given these arguments.
    pub(super) fn callee(&mut self, arguments: &[Type], result: Type) -> Type {
        let function = self.callable(arguments, result);
        self.nodes[function].fewest_arguments = arguments.len();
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

    pub(super) fn root(&self, mut of: Type) -> Type {
        while let Some(next) = self.nodes[of].parent {
            of = next;
        }
        of
    }

    /// Restricts a type to these kinds. If none would be left, it changes nothing and gives `false`.
    pub(super) fn narrow(&mut self, of: Type, kinds: Kinds) -> bool {
        let root = self.root(of);
        let node = &mut self.nodes[root];
        let is_possible = node.kinds.intersects(kinds);
        if is_possible {
            node.kinds &= kinds;
        }
        is_possible
    }

    pub(super) fn close(&mut self, of: Type) {
        let root = self.root(of);
        self.nodes[root].is_closed = true;
    }

    pub(super) fn record(&mut self, object: Type, field: &Name, field_use: FieldUse) {
        let root = self.root(object);
        let key = (field.text.clone(), field_use);
        self.nodes[root].field_uses.entry(key).or_insert(field.span);
    }

    /// What has been recorded, for each type.
    pub(super) fn field_uses(&self) -> impl Iterator<Item = &FieldUses> {
        self.nodes.iter().map(|node| &node.field_uses)
    }

    /// Notes what may be true of a value of this type, and gives the type.
    pub(super) fn mark(&mut self, of: Type, traits: Traits) -> Type {
        self.families.mark(self.nodes[of].family, traits);
        of
    }

    pub(super) fn traits(&self, of: Type) -> Traits {
        self.families.traits(self.nodes[of].family)
    }

    pub(super) fn join_families(&mut self, one: Type, other: Type) {
        (self.families).join(self.nodes[one].family, self.nodes[other].family);
    }

    /// Unifies two types. After an error, their structure is as it was.
    pub(super) fn unify(&mut self, one: Type, other: Type) -> Result<(), UnifyError> {
        let mut pending = vec![(one, other)];
        let mut outcome = Ok(());
        while let (Some((one, other)), Ok(())) = (pending.pop(), &outcome) {
            outcome = self.merge(self.root(one), self.root(other), &mut pending);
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
        if one == other {
            return Ok(());
        }
        let [first, second] = [one, other].map(|root| &self.nodes[root]);
        if !first.kinds.intersects(second.kinds) {
            return Err(UnifyError::Kinds(first.kinds, second.kinds));
        }
        for (closed, wanting) in [(first, second), (second, first)] {
            let mut wanted = wanting.parts.keys().take_while(|_| closed.is_closed);
            if let Some(Part::Field(name)) = wanted.find(|part| !closed.parts.contains_key(part)) {
                return Err(UnifyError::Missing(name.clone()));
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
        self.lower_level(one, level);
        self.lower_level(other, level);
        self.join_families(one, other);

        // The older node becomes the root, which keeps the paths to the roots short.
        let (kept, merged) = (one.min(other), one.max(other));
        self.undo_log
            .extend([kept, merged].map(|root| (root, self.nodes[root].clone())));
        self.nodes[merged].parent = Some(kept);
        let parts = std::mem::take(&mut self.nodes[merged].parts);
        let field_uses = std::mem::take(&mut self.nodes[merged].field_uses);
        let node = &mut self.nodes[kept];
        (node.kinds, node.is_closed) = (kinds, is_closed);
        node.field_uses.extend(field_uses);
        (node.most_parameters, node.fewest_arguments) = (most_parameters, fewest_arguments);
        for (part, given) in parts {
            match node.parts.entry(part) {
                Entry::Occupied(known) if kept == one => pending.push((*known.get(), given)),
                Entry::Occupied(known) => pending.push((given, *known.get())),
                Entry::Vacant(entry) => _ = entry.insert(given),
            }
        }
        if let Some(item) = node.parts.remove(&Part::Item) {
            let positions = std::mem::replace(&mut node.parts, [(Part::Item, item)].into());
            pending.extend(positions.into_values().map(|position| (position, item)));
        }
        Ok(())
    }

    /// Lowers the level of a type, and of all its parts, to at most `level`.
    pub(super) fn lower_level(&mut self, of: Type, level: usize) {
        let mut pending = vec![of];
        while let Some(next) = pending.pop() {
            let root = self.root(next);
            let node = &mut self.nodes[root];
            if node.level > level {
                node.level = level;
                pending.extend(node.parts.values());
            }
        }
    }

    /// A copy that shares only the types of the given level and below.
    pub(super) fn instantiate(&mut self, general: Type, shared: usize) -> Type {
        let mut copies = FxHashMap::default();
        let mut pending = vec![general];
        while let Some(next) = pending.pop() {
            let root = self.root(next);
            if self.nodes[root].level > shared && !copies.contains_key(&root) {
                let copy = Node {
                    level: self.level,
                    ..self.nodes[root].clone()
                };
                self.work += 1 + copy.parts.len();
                pending.extend(copy.parts.values());
                copies.insert(root, Type::new(self.nodes.len()));
                self.nodes.push(copy);
            }
        }
        let copy_of = |store: &Self, part| *copies.get(&store.root(part)).unwrap_or(&part);
        for &copy in copies.values() {
            let mut parts = std::mem::take(&mut self.nodes[copy].parts);
            parts
                .values_mut()
                .for_each(|part| *part = copy_of(self, *part));
            self.nodes[copy].parts = parts;
        }
        copy_of(self, general)
    }
}
