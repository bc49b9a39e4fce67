//! Generic types, and what their copies turn out to be.
//!
//! Generalisation uses levels, as in ML. A type's level is that of the outermost function being
//! inferred that can reach it. When a function is finished, the types of deeper levels are generic.

use rustc_hash::FxHashMap;

use super::kinds::Kinds;
use super::store::{Type, TypeId, TypeStore};

impl TypeStore {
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
                let (mut copy, id) = (self.nodes[root].clone(), TypeId::new(self.nodes.len()));
                copy.level = self.level;
                self.copies
                    .extend((!copy.kinds.is_definite()).then_some((root, id)));
                self.work += 1 + copy.parts.len();
                pending.extend(copy.parts.values());
                copies.insert(root, id);
                self.nodes.push(copy);
            }
        }
        let copy_of = |store: &Self, part| Type {
            id: *copies.get(&store.root(part)).unwrap_or(&part.id),
            ..part
        };
        for &copy in copies.values() {
            let mut parts = std::mem::take(&mut self.nodes[copy].parts);
            parts
                .values_mut()
                .for_each(|part| *part = copy_of(self, *part));
            self.nodes[copy].parts = parts;
        }
        copy_of(self, general)
    }

    /// Works out the [`possible_kinds`](Self::possible_kinds), once all types are inferred.
    pub(super) fn gather_instance_kinds(&mut self) {
        let mut originals: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &(original, copy) in &self.copies {
            let original = self.root_of(original);
            if !self.nodes[original].kinds.is_definite() {
                originals
                    .entry(self.root_of(copy))
                    .or_default()
                    .push(original);
                self.instance_kinds.insert(original, Kinds::empty());
            }
        }
        let last_copies = originals
            .keys()
            .filter(|copy| !self.instance_kinds.contains_key(copy));
        let mut pending = Vec::from_iter(
            last_copies.map(|&copy| (copy, self.nodes[copy].kinds.representative())),
        );
        while let Some((copy, kinds)) = pending.pop() {
            for &original in originals.get(&copy).into_iter().flatten() {
                let known = self.instance_kinds.entry(original).or_default();
                if !known.contains(kinds) {
                    *known |= kinds;
                    pending.push((original, kinds));
                }
            }
        }
    }

    /// The kinds that a value of this type may have at run time.
    pub(super) fn possible_kinds(&self, of: Type) -> Kinds {
        let instances = self.instance_kinds.get(&self.root(of)).copied();
        instances
            .filter(|kinds| !kinds.is_empty())
            .unwrap_or_else(|| self.kinds(of).representative())
    }
}
