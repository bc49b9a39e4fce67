//! What the program does to the arrays and objects that may flow to the same places.
//!
//! Every type belongs to a *family*, and unifying two types joins their families. The copy of a
//! generic type stays in the original's family, since each function is compiled only once. So all the
//! values that one instruction can meet are of one family, and may share a representation.

use crate::ir::identifier;

identifier! {
    /// A member of a family, which stands for all of it.
    Family
}

bitflags::bitflags! {
    /// What may be true of some value of a family.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(in crate::javascript) struct Traits: u8 {
        /// It comes from Lisp, so it may be a pair even where it is used as an integer.
        const FROM_LISP = 1;
        /// It is written as `[]`.
        const STARTS_EMPTY = 2;
        /// An element that exists is changed.
        const UPDATED = 4;
        /// An element is assigned, which makes the array longer if the index is its length.
        const ASSIGNED = 8;
        /// Its length is changed in any other way, or it has holes.
        const RESIZED = 16;
        /// It is an object that lacks one of its type's fields.
        const LACKS_FIELD = 32;
        /// Not all of the family are made by one class, nor all by literals.
        const CLASSES_DIFFER = 64;
    }
}

/// A union-find structure. Only a root's size and traits are up to date.
#[derive(Default)]
pub(super) struct Families(Vec<Member>);

#[derive(Clone, Copy)]
struct Member {
    parent: Option<Family>,
    size: usize,
    traits: Traits,
}

impl Families {
    pub(super) fn add(&mut self) -> Family {
        self.0.push(Member {
            parent: None,
            size: 1,
            traits: Traits::empty(),
        });
        Family::new(self.0.len() - 1)
    }

    pub(super) fn join(&mut self, one: Family, other: Family) {
        let mut roots = [one, other].map(|family| self.root(family));
        roots.sort_by_key(|&root| self.0[root].size);
        let [smaller, larger] = roots;
        if smaller != larger {
            let Member { size, traits, .. } = self.0[smaller];
            self.0[smaller].parent = Some(larger);
            self.0[larger].size += size;
            self.0[larger].traits |= traits;
        }
    }

    pub(super) fn mark(&mut self, family: Family, traits: Traits) {
        let root = self.root(family);
        self.0[root].traits |= traits;
    }

    pub(super) fn traits(&self, family: Family) -> Traits {
        self.0[self.root(family)].traits
    }

    pub(super) fn root(&self, mut family: Family) -> Family {
        while let Some(parent) = self.0[family].parent {
            family = parent;
        }
        family
    }
}
