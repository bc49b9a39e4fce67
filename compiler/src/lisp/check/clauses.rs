//! Warns of clauses of a `case` or a `cond` that earlier ones leave nothing for.

use rustc_hash::FxHashSet;

use crate::diagnostic::Diagnostic;
use crate::frontend::Problems;
use crate::lisp::syntax::Context;
use crate::lisp::tree::{
    Clause, Comparison, Expression, Kind, Primitive, Statement, Tree, VariableId,
};

pub(super) fn check(tree: &Tree, statements: &[&Statement], problems: &mut Problems) {
    for expression in statements
        .iter()
        .flat_map(|statement| statement.value.descendants())
    {
        if let Kind::Cond(clauses, _) = &expression.kind {
            check_clauses(tree, clauses, problems);
        }
    }
}

fn check_clauses(tree: &Tree, clauses: &[Clause], problems: &mut Problems) {
    let mut taken = FxHashSet::default();
    let mut is_after_else = false;
    for clause in clauses.iter().filter(|clause| clause.conjunct().is_none()) {
        let Some(body) = &clause.body else {
            continue;
        };
        let keys = keys(tree, &clause.test).unwrap_or_default();
        let is_repeated = !keys.is_empty() && keys.iter().all(|key| taken.contains(key));
        let is_written = |inner: &Expression| inner.place.context == Context::Source;
        if (is_after_else || is_repeated) && body.descendants().any(is_written) {
            let warning = Diagnostic::warning(body.place.span, "this clause is never reached");
            problems.add(warning.with_hint(match is_after_else {
                true => "a clause above takes every value; put that one last",
                false => "the clauses above take all of its keys",
            }));
        }
        taken.extend(keys);
        is_after_else |= matches!(clause.test.kind, Kind::Integer(value) if value != 0);
    }
}

/// The comparisons of a test that only compares unchanging variables with numbers, as `case` does.
fn keys(tree: &Tree, test: &Expression) -> Option<Vec<(VariableId, i32)>> {
    match &test.kind {
        Kind::Primitive(Primitive::Compare(Comparison::Equal), operands) => {
            match (&operands[0].kind, &operands[1].kind) {
                (&Kind::Variable(subject), &Kind::Integer(key)) => {
                    (tree.variables[subject].assignments == 0).then(|| vec![(subject, key)])
                }
                _ => None,
            }
        }
        Kind::Cond(clauses, last) if clauses.iter().all(|clause| clause.body.is_none()) => {
            let tests = clauses.iter().map(|clause| &clause.test).chain([&**last]);
            let all: Option<Vec<_>> = tests.map(|test| keys(tree, test)).collect();
            Some(all?.concat())
        }
        _ => None,
    }
}
