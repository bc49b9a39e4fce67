//! Follows which named variables the slots hold, for debuggers.
//!
//! A variable can be shown from its store until its slot is overwritten, even after its last use.

use rustc_hash::FxHashMap;

use super::liveness::Liveness;
use super::slots::Slots;
use super::stack::{Action, Step};
use crate::ir::{Function, Graph, Named, Variable};

/// Beyond this many variables at once the oldest are forgotten, to keep source maps in proportion.
const MAX_HELD: usize = 48;

/// The names of a variable. The function's variables must have been renumbered.
pub(super) fn names(function: &Function, variable: Variable) -> impl Iterator<Item = Named> {
    let all = &function.variable_names;
    let first = all.partition_point(|named| named.variable < variable);
    all[first..]
        .iter()
        .copied()
        .take_while(move |named| named.variable == variable)
}

/// The variables that are held at the start of each block.
pub(super) fn held(
    function: &Function,
    graph: &Graph,
    steps: &[Vec<Step>],
    slots: &Slots,
    liveness: &Liveness,
) -> Vec<Vec<Variable>> {
    let mut variable_counts = FxHashMap::default();
    for variable in function.variable_ids() {
        *variable_counts.entry(slots.of(variable)).or_insert(0) += 1;
    }
    let is_reentered = |step: &Step| matches!(step.action, Action::Operate { reenters: true, .. });
    let recursive = steps.iter().flatten().any(is_reentered);
    let is_safe = |variable| {
        variable_counts[&slots.of(variable)] == 1
            && (!recursive || slots.survives_recursion(variable))
    };
    let (mut at_start, mut at_end) = (Vec::new(), Vec::<Vec<Variable>>::new());
    for id in function.block_ids() {
        let mut earlier = graph.predecessors[id].iter().filter(|&&from| from < id);
        let mut held = earlier
            .next()
            .map(|&from| at_end[from].clone())
            .unwrap_or_default();
        for &from in earlier {
            held.retain(|variable| at_end[from].contains(variable));
        }
        if graph.is_header(id) {
            held.retain(|&variable| is_safe(variable) || liveness.is_live_in(id, variable));
        }
        for &parameter in &function.blocks[id].parameters {
            advance(&mut held, Action::Store(parameter), function, slots);
        }
        at_start.push(held.clone());
        for step in &steps[id] {
            advance(&mut held, step.action, function, slots);
        }
        at_end.push(held);
    }
    at_start
}

/// Brings the variables that are held up to date with one more action.
pub(super) fn advance(
    held: &mut Vec<Variable>,
    action: Action,
    function: &Function,
    slots: &Slots,
) {
    match action {
        Action::Store(variable) if slots.of(variable).is_some() => {
            held.retain(|&other| slots.of(other) != slots.of(variable));
            held.extend(names(function, variable).next().map(|named| named.variable));
            held.drain(..held.len().saturating_sub(MAX_HELD));
        }
        Action::Operate { reenters: true, .. } => {
            held.retain(|&variable| slots.survives_recursion(variable))
        }
        _ => {}
    }
}
