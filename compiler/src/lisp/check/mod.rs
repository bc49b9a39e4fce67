//! The checks that need a whole expanded program.

mod arms;
mod clauses;
mod discarded;
mod early_use;
mod faults;
mod init_order;
mod shape;
mod unused;

pub(super) use self::unused::warn_of_unused_variables;
use super::macros::History;
use super::schedule::schedule;
use super::tree::Tree;
use crate::frontend::Problems;
use crate::source::Sources;

/// Checks the users' files, and as much of the library as they use.
pub(super) fn check(tree: &Tree, sources: &Sources, history: &History, problems: &mut Problems) {
    if problems.has_given_up() {
        return;
    }
    let tested = tree
        .tests
        .iter()
        .flat_map(|test| test.body.mentions.clone());
    // The values go first, which gives them the order that they will run in.
    let values: Vec<_> = tree.own_values(sources).collect();
    let others = tree.own_statements(sources).chain(tested);
    let mut order = schedule(tree, values.iter().copied().chain(others));
    let statements: Vec<_> = order.iter().map(|&index| &tree.statements[index]).collect();
    // A test that is meant to fault may do so as plainly as it likes.
    let tests = tree.tests.iter().filter(|test| !test.expects_fault);
    let all: Vec<_> = statements
        .into_iter()
        .chain(tests.map(|test| &test.body))
        .collect();
    early_use::check(tree, &all, history, problems);
    faults::check(tree, &all, history, problems);
    arms::check(&all, problems);
    clauses::check(tree, &all, problems);
    discarded::check(tree, problems);
    order.retain(|index| values.binary_search(index).is_ok());
    init_order::check(tree, &order, problems);
}
