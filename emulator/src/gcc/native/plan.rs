//! What a region is to hold.
//!
//! A region is a graph of straight runs of instructions. A run appears once for each *context*,
//! the control entries that are being kept out of memory, so following a call inlines it and its
//! return is a plain jump. A recursive call writes its context out, and goes on with an empty one.

use std::ops::Range;
use std::sync::Arc;

use super::table::Table;
use crate::gcc::limits::LARGE_DUMMY;
use crate::gcc::{Address, Instruction};

/// An instruction that walks more frames or takes more arguments is left to the interpreter.
const LARGEST_OPERAND: u32 = 1024;

/// Slots past this one have offsets that do not fit in an instruction, and no frame has them.
const LARGEST_SLOT: u32 = 1 << 26;

/// What a region may take for granted, and bail if it is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Daring {
    /// Only that the program does not fault.
    None,
    /// Also that jumps go only where they have gone before.
    Jumps,
    /// Also that `ATOM` meets no closure, and that a frame has the slots that any branch uses.
    Shapes,
}

impl Daring {
    /// The daring for a region that has been compiled that often already.
    pub(super) fn after(versions: u32) -> Self {
        match versions {
            0..3 => Self::Shapes,
            3..8 => Self::Jumps,
            _ => Self::None,
        }
    }
}

pub(super) struct Plan {
    /// The root is the first.
    pub(super) nodes: Vec<Node>,
    /// The cycles in all nodes. No path is longer without passing the head of a loop.
    pub(super) size: u32,
    pub(super) daring: Daring,
}

pub(super) struct Node {
    pub(super) address: Address,
    /// The tree at its address, if any, in which case the run is the leaf.
    pub(super) table: Option<Arc<Table>>,
    /// Only the last instruction may jump. It is empty at an unsupported instruction.
    pub(super) run: Range<Address>,
    /// The addresses that it is expected to go to, likeliest first.
    pub(super) edges: Vec<(Address, Edge)>,
    /// What to do at any other address.
    pub(super) otherwise: Edge,
    pub(super) context: Context,
    /// How likely a run of the region is to get here.
    pub(super) weight: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Edge {
    Node(usize),
    /// Writes out the state, and jumps to the address's own region.
    Exit,
    /// Writes out the state for the interpreter.
    Unsupported,
    Bail,
}

/// The addresses in control entries, innermost last.
pub(super) type Context = Vec<Address>;

pub(super) fn is_supported(instruction: Instruction) -> bool {
    use Instruction::*;
    match instruction {
        Stop | Dbug | Dum(LARGE_DUMMY..) => false,
        Ld(depth, slot) | St(depth, slot) => depth <= LARGEST_OPERAND && slot <= LARGEST_SLOT,
        Ap(count) | Tap(count) | Rap(count) | Trap(count) => count <= LARGEST_OPERAND,
        _ => true,
    }
}

impl Node {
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
    pub(super) fn exits(&self) -> Vec<Address> {
        let exits = self.edges.iter().filter(|edge| edge.1 == Edge::Exit);
        exits.map(|edge| edge.0).collect()
    }
}

impl Plan {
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

    /// The nodes in reverse postorder, each with whether a later one jumps back to it.
    pub(super) fn order(&self) -> Vec<(usize, bool)> {
        let mut order = Vec::new();
        let mut open: Vec<Option<bool>> = vec![None; self.nodes.len()];
        let mut heads_loop = vec![false; self.nodes.len()];
        let mut path = vec![(0, self.nodes[0].edges.iter().rev())];
        open[0] = Some(true);
        while let Some((node, edges)) = path.last_mut() {
            match edges.next() {
                Some(&(_, Edge::Node(next))) => match open[next] {
                    Some(is_open) => heads_loop[next] |= is_open,
                    None => {
                        open[next] = Some(true);
                        path.push((next, self.nodes[next].edges.iter().rev()));
                    }
                },
                Some(_) => {}
                None => {
                    open[*node] = Some(false);
                    order.push((*node, heads_loop[*node]));
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }
}
