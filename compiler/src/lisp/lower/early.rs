//! Values that code can refer to before they are computed.
//!
//! Each starts as 0, and is then assigned. If such code may also run by then, the value has a flag
//! beside it, which every use tests.

use rustc_hash::FxHashSet;

use crate::lisp::reach::reach;
use crate::lisp::tree::{Statement, Tree, VariableId};

/// The values that a closure may refer to before they are computed, if that is in the given order.
pub(super) fn mentioned_early(
    tree: &Tree,
    statements: &[Statement],
    order: &[usize],
) -> Vec<usize> {
    let mut seen = FxHashSet::default();
    let mut early = Vec::new();
    for &current in order {
        let mut pending = statements[current].mentions.clone();
        while let Some(index) = pending.pop() {
            match tree.function(&statements[index]) {
                _ if !seen.insert(index) => {}
                Some(_) => pending.extend(&statements[index].mentions),
                None => early.push(index),
            }
        }
        seen.insert(current);
    }
    early
}

/// The variables that may be used before they are computed, if that is in the given order.
pub(super) fn used_early(
    tree: &Tree,
    statements: &[Statement],
    order: &[usize],
) -> Vec<VariableId> {
    let defined = |index: usize| statements[index].pattern.variables();
    let mut awaited: FxHashSet<_> = order.iter().copied().flat_map(defined).collect();
    let mut seen = FxHashSet::default();
    let mut early = Vec::new();
    for &current in order {
        let Statement {
            value, mentions, ..
        } = &statements[current];
        if !mentions.is_empty() {
            let used = tree.data_inputs(value).unwrap_or_else(|| {
                let reached = reach(statements, mentions.iter().copied(), &mut seen);
                reached.into_iter().flat_map(defined).collect()
            });
            early.extend(used.into_iter().filter(|variable| awaited.remove(variable)));
        }
        for variable in defined(current) {
            awaited.remove(&variable);
        }
    }
    early
}
