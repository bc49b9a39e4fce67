//! Walks the call graph, to find the reachable routines and to reject recursion.

use super::lower::Body;
use crate::assembler::origin::Origin;
use crate::assembler::problem::{Errors, Problem, Stopped};
use crate::assembler::unit::{MAIN, Section};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Unvisited,
    InProgress,
    Done,
}

/// The main section and the routines reachable from it, in the order of their definitions.
pub(super) fn reachable(
    sections: &[Section],
    bodies: &[Body],
    errors: &mut Errors,
) -> Result<Vec<usize>, Stopped> {
    let mut visits = vec![Visit::Unvisited; bodies.len()];
    let mut reachable = Vec::new();
    for root in 0..bodies.len() {
        if let Err(cycle) = visit(root, bodies, &mut visits) {
            return Err(report(&cycle, sections, errors));
        }
        if root == MAIN {
            reachable.extend((0..bodies.len()).filter(|&index| visits[index] == Visit::Done));
        }
    }
    Ok(reachable)
}

/// The index of the callee's section, and the origin of the call.
type Call<'a> = &'a (usize, Origin);

/// Searches depth first, without recursing. Fails with the calls that make up a cycle.
fn visit<'a>(root: usize, bodies: &'a [Body], visits: &mut [Visit]) -> Result<(), Vec<Call<'a>>> {
    let mut stack = vec![(root, bodies[root].calls.iter())];
    let mut path: Vec<Call> = Vec::new();
    visits[root] = Visit::InProgress;
    while let Some((section, calls)) = stack.last_mut() {
        let Some(call @ &(callee, _)) = calls.next() else {
            visits[*section] = Visit::Done;
            stack.pop();
            path.pop();
            continue;
        };
        match visits[callee] {
            Visit::Done => {}
            Visit::Unvisited => {
                visits[callee] = Visit::InProgress;
                stack.push((callee, bodies[callee].calls.iter()));
                path.push(call);
            }
            Visit::InProgress => {
                path.push(call);
                let start = stack.iter().position(|(section, _)| *section == callee);
                return Err(path.split_off(start.unwrap_or(0)));
            }
        }
    }
    Ok(())
}

fn report(cycle: &[Call], sections: &[Section], errors: &mut Errors) -> Stopped {
    let [earlier @ .., (routine, origin)] = cycle else {
        return Stopped;
    };
    let message = format!("`{}` is recursive", sections[*routine].name);
    let mut problem = Problem::new(origin.span, message);
    for (callee, call) in earlier.iter().take(8) {
        let label = format!("by way of `{}`", sections[*callee].name);
        problem = problem.with_related(call.span, label);
    }
    let hint = "a routine has one byte for its return address, so use a loop";
    errors.stop(problem.with_hint(hint), &origin.trail)
}
