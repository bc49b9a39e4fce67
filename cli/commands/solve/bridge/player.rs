//! Plays by the protocol.

use std::io;

use anyhow::{Context, Result};
use lambdaman_solvers::bridge::{Command, Crossing, Listener};

use super::planner::Planner;
use super::process::next_line;
use crate::terminal;

/// Answers each turn until standard input ends, or standard output is closed.
pub(super) fn play(mut planner: Planner) -> Result<()> {
    let mut listener = Listener::default();
    let mut plan = Vec::new().into_iter();
    let mut expected = None;
    let mut input = io::stdin().lock();
    while let Some(line) = next_line(&mut input).context("cannot read standard input")? {
        let Some(crossing) = listener.hear(&line)? else {
            continue;
        };
        // Plan on the first turn, which has the most time, and again only if the position is not
        // the predicted one.
        if expected != Some(position(&crossing)) {
            plan = planner.plan(&crossing)?.unwrap_or_default().into_iter();
        }
        let command = plan.next().unwrap_or(Command::Jump);
        expected = Some(position(&crossing.after(command)));
        terminal::print(format_args!("{command}\n"))?;
        if terminal::is_stdout_closed() {
            break;
        }
    }
    Ok(())
}

/// All that a plan depends on.
fn position(crossing: &Crossing) -> (usize, usize, Vec<usize>) {
    (crossing.x(), crossing.speed(), crossing.bikes().collect())
}
