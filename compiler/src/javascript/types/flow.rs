//! Where values can go: a graph with an edge for each assignment, argument, result and the like.
//!
//! Each occurrence of a type has a *qualifier*, which is a node of this graph. Unification ignores
//! qualifiers, so a variable that may be `undefined` does not make its sources so. See Foster,
//! Fähndrich and Aiken, "A Theory of Type Qualifiers" (1999).

use super::kinds::Kinds;
use crate::ir::identifier;
use crate::javascript::tree::Missing;

identifier! {
    /// A node of the [`Flows`].
    Qualifier
}

#[derive(Default)]
pub(super) struct Flows {
    /// For each qualifier, whether it is that of a field, an element or a parameter.
    is_shared: Vec<bool>,
    /// From where, to where, and which missing values can pass.
    edges: Vec<(Qualifier, Qualifier, Missing)>,
}

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Forward,
    Backward,
    /// Backward through variables and results, but not through fields, elements or parameters.
    BackwardNearby,
}

/// For each qualifier, the kinds of all the starts that lead to it.
#[derive(Default)]
pub(super) struct Reached(Vec<Kinds>);

impl Reached {
    pub(super) fn at(&self, qualifier: Qualifier) -> Kinds {
        self.0.get(qualifier.index()).copied().unwrap_or_default()
    }
}

impl Flows {
    pub(super) fn add(&mut self) -> Qualifier {
        self.is_shared.push(false);
        Qualifier::new(self.is_shared.len() - 1)
    }

    pub(super) fn mark_shared(&mut self, qualifier: Qualifier) {
        self.is_shared[qualifier] = true;
    }

    pub(super) fn connect(&mut self, from: Qualifier, to: Qualifier, passing: Missing) {
        self.edges.push((from, to, passing));
    }

    /// Follows the edges that a missing value can pass.
    pub(super) fn search(
        &self,
        starts: impl IntoIterator<Item = (Qualifier, Kinds)>,
        value: Missing,
        direction: Direction,
    ) -> Reached {
        let mut pending = Vec::from_iter(starts);
        if pending.is_empty() {
            return Reached::default();
        }
        let open = self
            .edges
            .iter()
            .filter(|(.., passing)| passing.contains(value));
        let mut edges = Vec::from_iter(open.filter_map(|&(from, to, _)| match direction {
            Direction::Forward => Some((from, to)),
            Direction::BackwardNearby if self.is_shared[to] => None,
            Direction::Backward | Direction::BackwardNearby => Some((to, from)),
        }));
        edges.sort_unstable();
        let mut reached = vec![Kinds::empty(); self.is_shared.len()];
        while let Some((qualifier, kinds)) = pending.pop() {
            if !reached[qualifier].contains(kinds) {
                reached[qualifier] |= kinds;
                let first = edges.partition_point(|&(from, _)| from < qualifier);
                let leaving = edges[first..]
                    .iter()
                    .take_while(|&&(from, _)| from == qualifier);
                pending.extend(leaving.map(|&(_, to)| (to, kinds)));
            }
        }
        Reached(reached)
    }
}
