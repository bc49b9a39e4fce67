//! The control-flow graph of a region, before translation.
//!
//! Each node is a basic block. A block appears once for each [`InlineContext`]: the control entries
//! that are kept out of memory. So following a call inlines it, and its return becomes a plain
//! jump. A recursive call writes its context to memory, and continues with an empty one.

use std::ops::Range;
use std::sync::Arc;

use super::profile::Profile;
use super::table::Table;
use super::tuning::Tuning;
use crate::gcc::{Address, Instruction};

/// What a region is compiled from.
#[derive(Clone, Copy)]
pub(super) struct CompilerInput<'a> {
    pub(super) program: &'a [Instruction],
    pub(super) profile: &'a Profile,
    pub(super) tuning: Tuning,
}

/// What a region may assume. It bails out if an assumption is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Speculation {
    /// Only that the program does not fault.
    None,
    /// Also that jumps go only where they have gone before.
    Branches,
    /// Also that `ATOM` meets no closure, that a frame has the slots that any branch uses, and that a
    /// table's index is within its rows.
    Shapes,
}

impl Speculation {
    /// The level for a region that has been compiled that often already.
    pub(super) fn after(versions: u32) -> Self {
        match versions {
            0..3 => Self::Shapes,
            3..8 => Self::Branches,
            _ => Self::None,
        }
    }
}

pub(super) struct Plan {
    /// The root is the first.
    pub(super) nodes: Vec<Node>,
    /// The cycles in all nodes. A path that passes no loop header cannot be longer.
    pub(super) size: u32,
    pub(super) speculation: Speculation,
}

#[derive(Clone)]
pub(super) struct Node {
    pub(super) address: Address,
    /// The decision tree at its address, if there is one. `instructions` is then the tree's leaf.
    pub(super) table: Option<Arc<Table>>,
    /// Only the last instruction may jump. It is empty at an unsupported instruction.
    pub(super) instructions: Range<Address>,
    /// The addresses that it is expected to go to, likeliest first.
    pub(super) edges: Vec<(Address, Edge)>,
    /// What to do at any other address.
    pub(super) otherwise: Edge,
    pub(super) context: InlineContext,
    /// How likely a run of the region is to get here.
    pub(super) weight: f32,
    pub(super) role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Edge {
    Node(usize),
    /// Flushes the state, and jumps to the address's own region.
    Exit,
    /// Flushes the state, and returns to the interpreter.
    Unsupported,
    Bail,
}

/// What a node is to a loop whose first turn has been peeled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    None,
    /// It starts the first turn, and this node starts the others.
    FirstTurn(usize),
    LaterTurns,
}

/// The return and join addresses of the inlined calls and `SEL`s, innermost last.
pub(super) type InlineContext = smallvec::SmallVec<[Address; 6]>;

impl Node {
    /// The most cycles that it takes.
    pub(super) fn size(&self) -> u32 {
        let comparisons = self.table.as_ref().map_or(0, |table| *table.cycles.end());
        self.instructions.len().max(1) as u32 + comparisons as u32
    }

    pub(super) fn edge_to(&self, address: Address) -> Edge {
        let edge = self.edges.iter().find(|edge| edge.0 == address);
        edge.map_or(self.otherwise, |edge| edge.1)
    }

    /// The edges that stay in the region.
    pub(super) fn inlined(&self) -> impl Iterator<Item = (Address, Edge)> {
        self.edges
            .iter()
            .copied()
            .filter(|edge| edge.1 != Edge::Exit)
    }

    /// The expected addresses outside the region.
    pub(super) fn exits(&self) -> impl Iterator<Item = Address> {
        let exits = self.edges.iter().filter(|edge| edge.1 == Edge::Exit);
        exits.map(|edge| edge.0)
    }
}

impl Plan {
    /// The addresses at which it exits without a jump.
    pub(super) fn continuations(&self, program: &[Instruction]) -> impl Iterator<Item = Address> {
        let falls_through = |node: &&Node| {
            !node.instructions.is_empty()
                && !program[node.instructions.end as usize - 1].transfers_control()
        };
        self.nodes
            .iter()
            .filter(falls_through)
            .flat_map(Node::exits)
    }

    pub(super) fn is_in_loop(&self, start: usize) -> bool {
        let (mut pending, mut seen) = (vec![start], vec![false; self.nodes.len()]);
        while let Some(node) = pending.pop() {
            for &(_, edge) in &self.nodes[node].edges {
                if let Edge::Node(next) = edge
                    && !std::mem::replace(&mut seen[next], true)
                {
                    pending.push(next);
                }
            }
        }
        seen[start]
    }

    /// The nodes in reverse postorder, each with whether it is a loop header.
    pub(super) fn reverse_postorder(&self) -> Vec<(usize, bool)> {
        let mut order = Vec::new();
        let mut open: Vec<Option<bool>> = vec![None; self.nodes.len()];
        let mut is_loop_header = vec![false; self.nodes.len()];
        let mut path = vec![(0, self.nodes[0].edges.iter().rev())];
        open[0] = Some(true);
        while let Some((node, edges)) = path.last_mut() {
            match edges.next() {
                Some(&(_, Edge::Node(next))) => match open[next] {
                    Some(is_open) => is_loop_header[next] |= is_open,
                    None => {
                        open[next] = Some(true);
                        path.push((next, self.nodes[next].edges.iter().rev()));
                    }
                },
                Some(_) => {}
                None => {
                    open[*node] = Some(false);
                    order.push((*node, is_loop_header[*node]));
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }
}
