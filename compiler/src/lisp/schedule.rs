//! The order in which top-level statements run.
//!
//! They run as written, except that a definition comes before whatever mentions it, directly or
//! through functions. Statements that mention each other in a ring keep their written order. So
//! does a value that depends on state, if what mentions it only stores a function for later.

use std::cell::LazyCell;

use super::tree::{Statement, Tree};

/// The given statements and all that they mention, in the order in which they must run.
pub(super) fn schedule(tree: &Tree, roots: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let count = tree.statements.len();
    let mut search = Search {
        statements: &tree.statements,
        marks: vec![Mark::Unseen; count],
        stack: Vec::new(),
        is_placed: vec![false; count],
        order: Vec::new(),
    };
    let last_stateful = LazyCell::new(|| {
        let is_stateful = tree.stateful_values();
        tree.last_reached(|index| is_stateful[index], |_| true)
    });
    let mut unexplored = Vec::new();
    for root in roots {
        let statement = &tree.statements[root];
        let data_inputs = (tree.data_inputs(&statement.value)).filter(|_| {
            tree.is_value(root)
                && !statement.mentions.is_empty()
                && last_stateful[root] > Some(root)
        });
        let Some(data_inputs) = data_inputs else {
            search.visit(root);
            continue;
        };
        for home in data_inputs
            .into_iter()
            .filter_map(|variable| tree.top_level_home(variable))
        {
            if tree.is_value(home) && !search.is_placed[home] {
                search.visit(home);
            }
        }
        search.place(root);
        unexplored.push(root);
    }
    for root in unexplored {
        search.visit(root);
    }
    search.order
}

#[derive(Clone, Copy)]
enum Mark {
    Unseen,
    Stacked(usize),
    Explored,
}

/// Tarjan's search for strongly connected components.
struct Search<'a> {
    statements: &'a [Statement],
    marks: Vec<Mark>,
    stack: Vec<usize>,
    is_placed: Vec<bool>,
    order: Vec<usize>,
}

/// A statement whose mentions are being explored.
struct Call<'a> {
    mentions: std::slice::Iter<'a, usize>,
    position: usize,
    /// The lowest position on the stack that it leads to.
    lowest: usize,
}

impl<'a> Search<'a> {
    /// It keeps its own stack of calls, since a chain of definitions has no limit.
    fn visit(&mut self, root: usize) {
        let mut calls = Vec::from_iter(self.enter(root));
        while let Some(call) = calls.last_mut() {
            if let Some(&mentioned) = call.mentions.next() {
                if let Mark::Stacked(position) = self.marks[mentioned] {
                    call.lowest = call.lowest.min(position);
                }
                calls.extend(self.enter(mentioned));
                continue;
            }
            let (position, lowest) = (call.position, call.lowest);
            calls.pop();
            if let Some(caller) = calls.last_mut() {
                caller.lowest = caller.lowest.min(lowest);
            }
            if lowest == position {
                let mut ring = self.stack.split_off(position);
                ring.sort_unstable();
                for member in ring {
                    self.marks[member] = Mark::Explored;
                    self.place(member);
                }
            }
        }
    }

    /// Puts a statement on the stack, unless it has been seen.
    fn enter(&mut self, statement: usize) -> Option<Call<'a>> {
        let (Mark::Unseen, position) = (self.marks[statement], self.stack.len()) else {
            return None;
        };
        self.marks[statement] = Mark::Stacked(position);
        self.stack.push(statement);
        Some(Call {
            mentions: self.statements[statement].mentions.iter(),
            position,
            lowest: position,
        })
    }

    fn place(&mut self, statement: usize) {
        if !std::mem::replace(&mut self.is_placed[statement], true) {
            self.order.push(statement);
        }
    }
}
