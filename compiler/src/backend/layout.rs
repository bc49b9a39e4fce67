//! Puts a function's blocks in order, so that it seldom has to jump.
//!
//! `TSEL` names both its targets, so a branch costs the same wherever they are, but a plain jump
//! costs two cycles. A block follows its busiest predecessor, and the others get a copy of it if it
//! is short. That is how a loop comes to be tested at the bottom:
//!
//! ```text
//! head: test; TSEL body exit      head: test; TSEL body exit
//! body: work; jump head           body: work; test; TSEL body exit
//! ```

use super::{AllocatedFunction, Settings};
use crate::ir::{BlockId, Function, START, Transfer};

/// The most steps that are copied to save one jump, outside and inside a loop or recursion.
const MAX_COPY: [usize; 2] = [8, 40];
/// Copies may add this many steps to a function, and a quarter of its own.
const COPY_ALLOWANCE: usize = 48;

/// A block, or a copy of one, at its position in the code.
pub(super) struct PlacedBlock {
    pub(super) block: BlockId,
    /// Whether branches or jumps come here.
    pub(super) is_target: bool,
    /// Whether the block's jump has to be written, because its target is not the next block.
    pub(super) jumps: bool,
}

pub(super) struct Layout {
    pub(super) placed_blocks: Vec<PlacedBlock>,
    /// Where going to each block really leads, past any that are empty.
    pub(super) destination: Vec<BlockId>,
}

impl Layout {
    pub(super) fn new(
        function: &Function,
        allocated: &AllocatedFunction,
        settings: Settings,
    ) -> Self {
        let mut planner = Planner {
            function,
            allocated,
            destination: function.block_ids().collect(),
        };
        for id in function.block_ids().rev().filter(|&id| id != START) {
            if let Some(next) = planner.next(id).filter(|_| allocated.steps[id].is_empty()) {
                planner.destination[id] = next;
            }
        }
        let mut placed_blocks = planner.placed_blocks(settings);
        let mut is_target = vec![false; function.blocks.len()];
        let branches = function
            .block_ids()
            .filter(|&id| planner.next(id).is_none());
        let jumps = placed_blocks.iter().filter(|placed| placed.jumps);
        for id in branches.chain(jumps.map(|placed| placed.block)) {
            let targets = function.blocks[id].successors();
            targets.for_each(|target| is_target[planner.destination[target]] = true);
        }
        for placed in &mut placed_blocks {
            placed.is_target &= is_target[placed.block];
        }
        Self {
            placed_blocks,
            destination: planner.destination,
        }
    }
}

struct Planner<'a> {
    function: &'a Function,
    allocated: &'a AllocatedFunction,
    destination: Vec<BlockId>,
}

impl Planner<'_> {
    fn placed_blocks(&self, settings: Settings) -> Vec<PlacedBlock> {
        let count = self.function.blocks.len();
        let used = self.used();
        let mut jumpers: Vec<_> = used
            .iter()
            .filter_map(|&id| Some((id, self.next(id)?)))
            .collect();
        let frequency = &self.allocated.frequency;
        jumpers.sort_by(|one, other| frequency[other.0].total_cmp(&frequency[one.0]));

        let own: usize = self.allocated.steps.iter().map(Vec::len).sum();
        let mut budget = if settings.copy_blocks {
            COPY_ALLOWANCE + own / 4
        } else {
            0
        };
        let (mut leader, mut copies) = (vec![None; count], vec![None; count]);
        // A short loop header stays at the top, where it also serves the way in.
        let copy = |from: BlockId, to| self.copy(from, to).filter(|&(_, size)| size <= budget);
        let mut rotated = vec![false; count];
        jumpers
            .iter()
            .for_each(|&(from, to)| rotated[from] = to <= from && copy(from, to).is_some());
        for &(from, to) in &jumpers {
            if leader[to].is_none() && from != to && !rotated[from] {
                leader[to] = Some(from);
            } else if let Some((path, size)) =
                self.copy(from, to).filter(|&(_, size)| size <= budget)
            {
                budget -= size;
                copies[from] = Some(path);
            }
        }

        let mut placed_blocks = Vec::new();
        let mut placed = vec![false; count];
        let heads = used.iter().filter(|&&id| leader[id].is_none());
        // Blocks that no chain has reached by then form a cycle of jumps.
        for &head in heads.chain(&used) {
            let mut turn = Some(head).filter(|&head| !placed[head]);
            while let Some(block) = turn {
                placed[block] = true;
                let next = self.next(block);
                turn = next.filter(|&next| leader[next] == Some(block) && !placed[next]);
                let jumps = next.is_some() && turn.is_none() && copies[block].is_none();
                placed_blocks.push(PlacedBlock {
                    block,
                    is_target: true,
                    jumps,
                });
                let copied = copies[block].iter().flatten();
                placed_blocks.extend(copied.map(|&block| PlacedBlock {
                    block,
                    is_target: false,
                    jumps: false,
                }));
            }
        }
        placed_blocks
    }

    /// The blocks that control can reach, in order.
    fn used(&self) -> Vec<BlockId> {
        let targets = |id: BlockId| self.function.blocks[id].successors();
        let opening_test = self.allocated.opening_test.as_ref();
        let mut pending = match opening_test.and_then(|path| path.last()) {
            Some(&test) => targets(test).collect(),
            None => vec![START],
        };
        let mut used = vec![false; self.function.blocks.len()];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut used[self.destination[id]], true) {
                pending.extend(targets(self.destination[id]));
            }
        }
        self.function.block_ids().filter(|&id| used[id]).collect()
    }

    /// The blocks that a jump would have to copy to reach a branch or a return, and their size.
    fn copy(&self, from: BlockId, to: BlockId) -> Option<(Vec<BlockId>, usize)> {
        let hot = self.allocated.frequency[from] > 1.0 || self.allocated.convention.recursive;
        let (mut path, mut size) = (Vec::new(), 0);
        for block in std::iter::successors(Some(to), |&block| self.next(block)) {
            path.push(block);
            size += self.allocated.steps[block].len().max(1);
            if size > MAX_COPY[usize::from(hot)] {
                return None;
            }
        }
        Some((path, size))
    }

    fn next(&self, block: BlockId) -> Option<BlockId> {
        match self.function.blocks[block].exit.transfer {
            Transfer::Jump(target) => Some(self.destination[target]),
            _ => None,
        }
    }
}
