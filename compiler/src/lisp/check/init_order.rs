//! Warns where a top-level value has to be computed out of its turn, and the program could tell.

use rustc_hash::FxHashSet;

use crate::diagnostic::Diagnostic;
use crate::frontend::Problems;
use crate::lisp::reach::reach;
use crate::lisp::tree::{Expression, Kind, Tree};

/// `order` holds the users' values, as they are scheduled.
pub(super) fn check(tree: &Tree, order: &[usize], problems: &mut Problems) {
    if order.is_sorted() {
        return;
    }
    let is_stateful = tree.stateful_values();
    let writes = |index: usize| {
        let mut expressions = tree.statements[index].value.descendants();
        expressions.any(|expression| may_write(tree, expression))
    };
    let writer = tree.last_reached(writes, |index| !tree.is_value(index));
    for (position, &moved) in order.iter().enumerate() {
        if !is_stateful[moved] {
            continue;
        }
        let mut rivals = order[position..]
            .iter()
            .filter(|&&other| other < moved && writer[other].or(writer[moved]).is_some())
            .peekable();
        if rivals.peek().is_none() {
            continue;
        }
        let mut used = FxHashSet::default();
        reach(&tree.statements, [moved], &mut used);
        let mut seen = FxHashSet::from_iter([moved]);
        let conflict = rivals.find_map(|&rival| {
            let mut reached = reach(&tree.statements, [rival], &mut seen).into_iter();
            let shared =
                reached.find(|&variable| is_stateful[variable] && used.contains(&variable))?;
            Some((rival, shared))
        });
        if let Some((rival, shared)) = conflict {
            problems.add(warning(tree, moved, rival, shared));
        }
    }
}

/// A function that was computed, such as a counter, may have variables of its own to change.
fn may_write(tree: &Tree, expression: &Expression) -> bool {
    match &expression.kind {
        Kind::Primitive(primitive, _) => primitive.is_store(),
        Kind::Assign(variable, _) => tree.top_level_home(*variable).is_some(),
        Kind::Call(callee, _) => matches!(callee.kind, Kind::Variable(variable)
            if tree.top_level_home(variable).is_some_and(|home| tree.is_value(home))),
        _ => false,
    }
}

fn warning(tree: &Tree, moved: usize, rival: usize, shared: usize) -> Diagnostic {
    let span = |index: usize| tree.statements[index].value.place.span;
    let name = |index: usize| match tree.statements[index].pattern.variables().first() {
        Some(&variable) => format!("`{}`", tree.variables[variable].name),
        None => "this".to_owned(),
    };
    let message = format!(
        "{} is computed earlier than it is written, and {} may change in between",
        name(moved),
        name(shared)
    );
    Diagnostic::warning(span(moved), message)
        .with_related(span(rival), "this runs after it")
        .with_hint(
            "a value is computed before whatever may need it: move what mentions it below it",
        )
}
