//! The fewest and the most cycles of each procedure, and of a turn of each of its loops.

use lambdaman_emulator::gcc::Address;

use super::Code;
use super::flow::{self, Flow, Node};
use crate::backend::assembler::Unit;
use crate::ir::CallGraph;

/// The cycles of the paths through some code, other than those that fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// Those of the shortest path.
    pub least: u64,
    /// Those of the longest.
    pub most: u64,
    /// Whether a path also calls a closure, a recursion or a function with a loop.
    pub omits_calls: bool,
    /// Whether a path uses an array, whose cost depends on its length.
    pub omits_arrays: bool,
    /// Whether a path passes an inner loop, whose turns are not counted.
    pub omits_loops: bool,
}

pub(crate) struct ProcedureCost {
    pub(crate) start: Address,
    /// Without any turn of a loop. `None` if it never returns.
    pub(crate) call: Option<Cost>,
    /// Each with the addresses of the loop's branches and jumps.
    pub(crate) turns: Vec<(Vec<Address>, Cost)>,
}

impl Cost {
    fn then(self, next: Self) -> Self {
        Self {
            least: self.least.saturating_add(next.least),
            most: self.most.saturating_add(next.most),
            ..self.or(next)
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
            omits_calls: self.omits_calls || other.omits_calls,
            omits_arrays: self.omits_arrays || other.omits_arrays,
            omits_loops: self.omits_loops || other.omits_loops,
        }
    }
}

/// The costs of the functions that closures enter.
pub(in crate::backend) fn costs(code: Code) -> Vec<ProcedureCost> {
    let procedures = flow::procedures(code);
    let calls = CallGraph::new(procedures.iter().map(|own| own.callees.clone()).collect());
    // What a call of each adds to its caller's cost, if that is bounded.
    let mut bounded = vec![None; procedures.len()];
    let mut found = Vec::new();
    for &id in calls.groups.iter().flatten() {
        let flow = &procedures[id].flow;
        let own_cost = |node: &Node| {
            let callee = node.callee.map_or(Some(Cost::default()), |id| bounded[id]);
            let own = Cost {
                least: node.cycles as u64,
                most: node.cycles as u64,
                omits_calls: callee.is_none(),
                omits_arrays: node.uses_table,
                omits_loops: false,
            };
            own.then(callee.unwrap_or_default())
        };
        let paths = Paths::new(flow, flow.nodes.iter().map(own_cost).collect());
        let onward = paths.onward(None);
        let call = flow
            .entries
            .iter()
            .filter_map(|&entry| onward[entry])
            .reduce(Cost::or);
        bounded[id] = call.filter(|_| paths.headers.is_empty() && !calls.is_recursive(id));
        if procedures[id].is_closure && matches!(procedures[id].unit, Some(Unit::Function(_))) {
            let turn = |&header: &usize| {
                let onward = paths.onward(Some(header));
                let is_inside = |&node: &usize| {
                    onward[node].is_some() && paths.rank[node] <= paths.rank[header]
                };
                let inside = (0..flow.nodes.len())
                    .filter(is_inside)
                    .map(|node| &flow.nodes[node]);
                let branches = inside
                    .filter(|node| node.edges.len() > 1 || node.edges[0].target == Some(header));
                let addresses = branches
                    .filter_map(|node| Some(node.start + (node.cycles as Address).checked_sub(1)?));
                Some((addresses.collect(), onward[header]?))
            };
            found.push(ProcedureCost {
                start: flow.nodes[flow.entries[0]].start,
                call,
                turns: paths.headers.iter().filter_map(turn).collect(),
            });
        }
    }
    found
}

struct Paths<'a> {
    flow: &'a Flow,
    costs: Vec<Cost>,
    /// Each node's position in the postorder. Only a back edge does not lower it.
    rank: Vec<usize>,
    /// The targets of the back edges, in order.
    headers: Vec<usize>,
}

impl<'a> Paths<'a> {
    fn new(flow: &'a Flow, costs: Vec<Cost>) -> Self {
        let mut rank = vec![0; flow.nodes.len()];
        for (position, &node) in flow.postorder.iter().enumerate() {
            rank[node] = position;
        }
        let mut headers = Vec::new();
        for (index, node) in flow.nodes.iter().enumerate() {
            let targets = node.edges.iter().filter_map(|edge| edge.target);
            headers.extend(targets.filter(|&target| rank[target] >= rank[index]));
        }
        headers.sort_unstable();
        headers.dedup();
        Self {
            flow,
            costs,
            rank,
            headers,
        }
    }

    /// For each node, the paths from it to an edge into `end`, which is `None` for the return.
    fn onward(&self, end: Option<usize>) -> Vec<Option<Cost>> {
        let mut onward: Vec<Option<Cost>> = vec![None; self.costs.len()];
        for &node in &self.flow.postorder {
            let sides = self.flow.nodes[node].edges.iter();
            let sides = sides.filter_map(|edge| match edge.target {
                target if target == end => Some(Cost::default()),
                Some(target) if self.rank[target] < self.rank[node] => onward[target],
                _ => None,
            });
            let own = Cost {
                omits_loops: Some(node) != end && self.headers.binary_search(&node).is_ok(),
                ..self.costs[node]
            };
            onward[node] = sides.reduce(Cost::or).map(|rest| own.then(rest));
        }
        onward
    }
}
