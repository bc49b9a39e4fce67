//! Chooses the edges of one procedure that get an increment.
//!
//! The busiest edges form a spanning tree, which fixes the potentials so that none of its edges
//! needs an increment (Ball and Larus, "Optimally profiling and tracing programs", 1994). Each other
//! edge adds what its ends then differ by. If that is a little less than nothing it is left out too,
//! and the dearer way is counted for the cheaper.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::INCREMENT;
use super::flow::{Edge, Flow, Place, Spot};
use crate::ir::{BlockId, FunctionId};

/// The cycles of the jump that follows an increment on a [`Spot::Side`].
const JUMP: i64 = 2;

pub(super) struct Placement {
    pub(super) increments: Vec<(Place, i64)>,
    /// At the start of each node.
    pub(super) potentials: Vec<i64>,
    pub(super) price: i64,
    /// For each counted loop, by its header.
    pub(super) turn_prices: FxHashMap<BlockId, i64>,
}

/// `price` is the procedure's own, if that is fixed already. `settles` tells the callees before
/// which the lag must be no more than it was at the start: else it would grow with the recursion.
pub(super) fn place(
    flow: &Flow,
    price: Option<i64>,
    prices: &[i64],
    settles: &dyn Fn(FunctionId) -> bool,
) -> Placement {
    let mut tree = Tree::new(flow);
    let exit = tree.exit;
    if let Some(price) = price {
        tree.join(tree.root, exit, price);
        for (index, node) in flow.nodes.iter().enumerate() {
            if let Some(callee) = node.callee.filter(|&callee| settles(callee)) {
                let is_tail_call = node.edges[0].place.is_none();
                let room = if is_tail_call {
                    price - prices[callee]
                } else {
                    0
                };
                tree.join(tree.root, index, room.min(0) - node.cycles);
            }
        }
    }
    let (mut increments, mut turn_prices) = (Vec::new(), FxHashMap::default());
    for (source, edge, cycles) in by_priority(flow, &|callee| Some(prices[callee])) {
        let excess = tree.join(source, edge.target.unwrap_or(exit), cycles);
        let paid = edge
            .turn
            .map(|header| *turn_prices.entry(header).or_insert(excess));
        let excess = excess - paid.unwrap_or(0);
        if let Some(place) = edge
            .place
            .filter(|&place| !(-overhead(place)..=0).contains(&excess))
        {
            increments.push((place, excess + overhead(place)));
        }
    }
    Placement {
        increments,
        turn_prices,
        potentials: (0..flow.nodes.len())
            .filter_map(|node| tree.potential(node))
            .collect(),
        price: tree.potential(exit).unwrap_or(0),
    }
}

/// The price of the likeliest way through, past no callee that is without one.
pub(super) fn price_without_recursion(
    flow: &Flow,
    price: &dyn Fn(FunctionId) -> Option<i64>,
) -> i64 {
    let mut tree = Tree::new(flow);
    for (source, edge, cycles) in by_priority(flow, price) {
        tree.join(source, edge.target.unwrap_or(tree.exit), cycles);
    }
    tree.potential(tree.exit).unwrap_or(0)
}

fn overhead((_, spot): Place) -> i64 {
    INCREMENT + if let Spot::Side(_) = spot { JUMP } else { 0 }
}

/// The edges, each with its source and the cycles of that, in the order in which they join the tree.
fn by_priority(flow: &Flow, price: &dyn Fn(FunctionId) -> Option<i64>) -> Vec<(usize, Edge, i64)> {
    // The most cycles from each node to a return or to the end of a turn.
    let mut remaining = vec![0; flow.nodes.len()];
    let mut edges = Vec::new();
    for &source in &flow.postorder {
        let node = &flow.nodes[source];
        let Some(cycles) = node
            .callee
            .map_or(Some(0), price)
            .map(|price| price + node.cycles)
        else {
            continue;
        };
        let after = |edge: &Edge| edge.target.map_or(0, |target| remaining[target]);
        let most = node.edges.iter().map(after).max().unwrap_or(0);
        // Of two sides that are equally likely the dearer goes first, unless the other would then
        // need an increment with a jump.
        let mut sides = node.edges.clone();
        sides.sort_by_key(|edge| {
            let is_costly =
                matches!(edge.place, Some((_, Spot::Side(_)))) && most - after(edge) > INCREMENT;
            Reverse((is_costly, after(edge)))
        });
        edges.extend(sides.into_iter().map(|edge| (source, edge, cycles)));
        remaining[source] = most + cycles;
    }
    let weight = |edge: &Edge| match edge {
        Edge { place: None, .. } => f64::INFINITY,
        Edge { turn: Some(_), .. } => -1.0,
        _ => edge.frequency,
    };
    edges.sort_by(|(_, one, _), (_, other, _)| weight(other).total_cmp(&weight(one)));
    edges
}

/// A union-find structure that knows how the potentials within each set differ.
struct Tree {
    /// Each node's parent, and by how much its potential exceeds that one's.
    parents: Vec<(usize, i64)>,
    /// Has the potential 0, as the entries do.
    root: usize,
    exit: usize,
}

impl Tree {
    fn new(flow: &Flow) -> Self {
        let (root, exit) = (flow.nodes.len(), flow.nodes.len() + 1);
        let parents = (0..=exit).map(|node| (node, 0)).collect();
        let mut tree = Self {
            parents,
            root,
            exit,
        };
        for &entry in &flow.entries {
            tree.join(root, entry, 0);
        }
        tree
    }

    /// The node that stands for the set, and by how much this one's potential exceeds its.
    fn find(&mut self, mut node: usize) -> (usize, i64) {
        let mut total = 0;
        while self.parents[node].0 != node {
            let (parent, near) = self.parents[node];
            let (grandparent, far) = self.parents[parent];
            self.parents[node] = (grandparent, near + far);
            (node, total) = (grandparent, total + near + far);
        }
        (node, total)
    }

    /// Makes the target's potential exceed the source's by `cycles`. If their difference is fixed
    /// already, gives how much it falls short of that.
    fn join(&mut self, source: usize, target: usize, cycles: i64) -> i64 {
        let ((from, before), (to, after)) = (self.find(source), self.find(target));
        let excess = before + cycles - after;
        if from == to {
            return excess;
        }
        self.parents[to] = (from, excess);
        0
    }

    /// `None` if no entry leads to the node.
    fn potential(&mut self, node: usize) -> Option<i64> {
        let ((origin, zero), (set, own)) = (self.find(self.root), self.find(node));
        (origin == set).then_some(own - zero)
    }
}
