//! Predecessors and dominators of a tidy function's blocks.

use smallvec::SmallVec;

use super::{BlockId, Function, START};

/// The shape of a function. A block *dominates* another if every path to that one passes it.
pub(crate) struct Graph {
    /// In ascending order, so jumps back come last.
    pub(crate) predecessors: Vec<SmallVec<[BlockId; 4]>>,
    /// The nearest other block that dominates each.
    pub(crate) dominator: Vec<BlockId>,
    /// A walk of the dominator tree. Each block comes after all that reach it without going back.
    pub(crate) preorder: Vec<BlockId>,
    /// The part of `preorder` that each block dominates.
    subtree: Vec<std::ops::Range<usize>>,
}

impl Graph {
    pub(crate) fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let mut predecessors: Vec<SmallVec<_>> = vec![SmallVec::new(); count];
        for id in function.block_ids() {
            for target in function.blocks[id].successors() {
                predecessors[target].push(id);
            }
        }
        let mut dominator = vec![START; count];
        for id in function.block_ids().skip(1) {
            // Latest first, so that a long `cond` climbs its chain of tests once.
            let forward = predecessors[id].iter().rev().filter(|&&from| from < id);
            let meet = |mut one: BlockId, mut other: BlockId| {
                while one != other {
                    (one, other) = (one.min(other), dominator[one.max(other)]);
                }
                one
            };
            dominator[id] = forward.copied().reduce(meet).unwrap_or(START);
        }

        let mut sizes = vec![1; count];
        for id in function.block_ids().rev().filter(|&id| id != START) {
            sizes[dominator[id]] += sizes[id];
        }
        let mut subtree = vec![0..count; count];
        let mut next_child = vec![1; count];
        let mut preorder = vec![START; count];
        for id in function.block_ids().skip(1) {
            let start = next_child[dominator[id]];
            next_child[dominator[id]] += sizes[id];
            next_child[id] = start + 1;
            subtree[id] = start..start + sizes[id];
            preorder[start] = id;
        }
        Self {
            predecessors,
            dominator,
            preorder,
            subtree,
        }
    }

    /// A block dominates itself.
    pub(crate) fn dominates(&self, upper: BlockId, lower: BlockId) -> bool {
        self.subtree[upper].contains(&self.subtree[lower].start)
    }

    /// The nearest block that dominates both.
    pub(crate) fn common_dominator(&self, one: BlockId, other: BlockId) -> BlockId {
        let (mut earlier, later) = (one.min(other), one.max(other));
        while !self.dominates(earlier, later) {
            earlier = self.dominator[earlier];
        }
        earlier
    }

    /// The block that jumps into a loop, if only one does.
    pub(crate) fn sole_entry(&self, header: BlockId) -> Option<BlockId> {
        let [entry, next, ..] = self.predecessors[header][..] else {
            return None;
        };
        (next >= header).then_some(entry)
    }

    /// Whether something jumps back to the block.
    pub(crate) fn is_header(&self, block: BlockId) -> bool {
        self.predecessors[block]
            .last()
            .is_some_and(|&from| from >= block)
    }
}

/// Notes taken on a walk in [`Graph::preorder`], each of which lasts while its block dominates.
pub(crate) struct Scopes<T>(Vec<(BlockId, T)>);

impl<T> Scopes<T> {
    pub(crate) fn new() -> Self {
        Self(Vec::new())
    }

    pub(crate) fn note(&mut self, block: BlockId, note: T) {
        self.0.push((block, note));
    }

    /// Takes out the notes that lapse on going to `block`, latest first.
    pub(crate) fn lapsed(&mut self, block: BlockId, graph: &Graph) -> impl Iterator<Item = T> {
        let lapses = move |(home, _): &mut (BlockId, T)| !graph.dominates(*home, block);
        std::iter::from_fn(move || self.0.pop_if(lapses).map(|(_, note)| note))
    }
}
