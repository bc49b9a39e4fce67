//! Follows the calls between routines: which are needed, and whether any is recursive.

use super::lower::Body;
use crate::assembler::origin::Origin;
use crate::assembler::problem::{Errors, Problem, Stopped};
use crate::assembler::unit::{MAIN, Section};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    NotBegun,
    Begun,
    Done,
}

/// The sections that the main code needs, itself included, in the order of their definitions.
pub(super) fn needed(
    sections: &[Section],
    bodies: &[Body],
    errors: &mut Errors,
) -> Result<Vec<usize>, Stopped> {
    let mut visits = vec![Visit::NotBegun; bodies.len()];
    let mut needed = Vec::new();
    for root in 0..bodies.len() {
        if let Err(cycle) = visit(root, bodies, &mut visits) {
            return Err(report(&cycle, sections, errors));
        }
        if root == MAIN {
            needed.extend((0..bodies.len()).filter(|&index| visits[index] == Visit::Done));
        }
    }
    Ok(needed)
}

/// A call: the section that it enters, and where it stands.
type Call<'a> = &'a (usize, Origin);

/// Searches depth first, without recursing. Fails with the calls that make up a cycle.
fn visit<'a>(root: usize, bodies: &'a [Body], visits: &mut [Visit]) -> Result<(), Vec<Call<'a>>> {
    let mut stack = vec![(root, bodies[root].calls.iter())];
    let mut path: Vec<Call> = Vec::new();
    visits[root] = Visit::Begun;
    while let Some((section, calls)) = stack.last_mut() {
        let Some(call @ &(callee, _)) = calls.next() else {
            visits[*section] = Visit::Done;
            stack.pop();
            path.pop();
            continue;
        };
        match visits[callee] {
            Visit::Done => {}
            Visit::NotBegun => {
                visits[callee] = Visit::Begun;
                stack.push((callee, bodies[callee].calls.iter()));
                path.push(call);
            }
            Visit::Begun => {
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
    let problem = earlier.iter().take(8).fold(
        Problem::new(origin.span, message),
        |problem, (callee, call)| {
            problem.with_related(call.span, format!("by way of `{}`", sections[*callee].name))
        },
    );
    let hint = "a routine has one byte for its return address, so use a loop";
    errors.stop(problem.with_hint(hint), &origin.trail)
}
