//! Loop peeling: gives the first turn of a small loop its own copy of the nodes.
//!
//! The later turns then start with all that the first has found out, so they repeat none of its guards
//! and loads. Their frame is one that the region has made, and so can stay in registers.

use super::plan::{Edge, Plan, Role};

/// A loop is peeled if it has no inner loop, and at most this many instructions.
const MAX_PEELED_SIZE: u32 = 100;

pub(super) fn peel_loops(plan: &mut Plan) {
    let order = plan.reverse_postorder();
    for (position, &(header, _)) in order.iter().enumerate().filter(|(_, node)| node.1) {
        let later = &order[position..];
        let mut is_inside = vec![false; plan.nodes.len()];
        is_inside[header] = true;
        let mut body = vec![header];
        for &(node, _) in later[1..].iter().rev() {
            let mut edges = plan.nodes[node].edges.iter();
            is_inside[node] =
                edges.any(|&(_, edge)| matches!(edge, Edge::Node(next) if is_inside[next]));
            body.extend(is_inside[node].then_some(node));
        }
        let size: u32 = body.iter().map(|&node| plan.nodes[node].size()).sum();
        let has_inner_loop = later[1..]
            .iter()
            .any(|&(node, is_header)| is_header && is_inside[node]);
        if size <= MAX_PEELED_SIZE && !has_inner_loop {
            peel(plan, &body);
            plan.size += size;
        }
    }
}

/// The nodes of `body`, whose first is the header, become the first turn.
fn peel(plan: &mut Plan, body: &[usize]) {
    let first_copy = plan.nodes.len();
    for &node in body {
        let mut copy = plan.nodes[node].clone();
        for ((_, copied), (_, original)) in copy.edges.iter_mut().zip(&mut plan.nodes[node].edges) {
            if let Some(position) = body.iter().position(|&own| *original == Edge::Node(own)) {
                *copied = Edge::Node(first_copy + position);
                if position == 0 {
                    *original = *copied;
                }
            }
        }
        plan.nodes.push(copy);
    }
    plan.nodes[body[0]].role = Role::FirstTurn(first_copy);
    plan.nodes[first_copy].role = Role::LaterTurns;
}
