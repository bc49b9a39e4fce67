//! The order in which top-level statements run.
//!
//! They run as written, except that a definition comes before whatever mentions it, directly or
//! through functions. Statements that mention each other in a ring keep their written order.

use super::tree::Statement;

/// The given statements and all that they mention, in the order in which they must run.
pub(super) fn schedule(
    statements: &[Statement],
    roots: impl IntoIterator<Item = usize>,
) -> Vec<usize> {
    let mut search = Search {
        statements,
        marks: vec![Mark::Unseen; statements.len()],
        stack: Vec::new(),
        order: Vec::new(),
    };
    for root in roots {
        search.visit(root);
    }
    search.order
}

#[derive(Clone, Copy)]
enum Mark {
    Unseen,
    Stacked(usize),
    Placed,
}

/// Tarjan's search for strongly connected components.
struct Search<'a> {
    statements: &'a [Statement],
    marks: Vec<Mark>,
    stack: Vec<usize>,
    order: Vec<usize>,
}

impl Search<'_> {
    /// Gives the lowest position on the stack that the statement leads to.
    fn visit(&mut self, statement: usize) -> usize {
        let position = match self.marks[statement] {
            Mark::Unseen => self.stack.len(),
            Mark::Stacked(position) => return position,
            Mark::Placed => return usize::MAX,
        };
        self.marks[statement] = Mark::Stacked(position);
        self.stack.push(statement);
        let mut lowest = position;
        for &mentioned in &self.statements[statement].mentions {
            lowest = lowest.min(self.visit(mentioned));
        }
        if lowest == position {
            self.stack[position..].sort_unstable();
            for member in self.stack.drain(position..) {
                self.marks[member] = Mark::Placed;
                self.order.push(member);
            }
        }
        lowest
    }
}
