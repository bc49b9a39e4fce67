//! Judges a player that is another program.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Result;
use lambdaman_solvers::bridge::{Command, Crossing};

use super::process::{Process, Reply};

/// How much of a nonsensical reply is quoted.
const MAX_QUOTED_CHARACTERS: usize = 40;

/// Clap waives `requires = "referee"` beside the options that exclude `--referee`.
const NOT_WITH_REFEREE: [&str; 3] = ["first", "dot", "player"];

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Limits {
    /// The referee's limit on the first reply, in milliseconds
    #[arg(long, value_name = "MS", default_value_t = 1000, requires = "referee")]
    #[arg(conflicts_with_all = NOT_WITH_REFEREE)]
    first_turn_time: u32,
    /// The referee's limit on each later reply, in milliseconds
    #[arg(long, value_name = "MS", default_value_t = 150, requires = "referee")]
    #[arg(conflicts_with_all = NOT_WITH_REFEREE)]
    turn_time: u32,
}

/// Runs the player to the end of the crossing. Gives its commands, and why it lost if it did.
pub(super) fn judge(
    start: &Crossing,
    player: &[OsString],
    limits: Limits,
) -> Result<(Vec<Command>, Option<String>)> {
    let mut player = Process::start(player)?;
    let (mut crossing, mut commands) = (start.clone(), Vec::new());
    let mut limit = limits.first_turn_time;
    player.send(crossing.opening_lines());
    while !crossing.is_over() {
        player.send(crossing.turn_lines());
        match parse_reply(player.reply(Duration::from_millis(limit.into()))?, limit) {
            Ok(command) => {
                crossing = crossing.after(command);
                commands.push(command);
            }
            Err(violation) => {
                let loss = format!("on turn {} the player {violation}", commands.len() + 1);
                return Ok((commands, Some(loss)));
            }
        }
        limit = limits.turn_time;
    }
    let loss = match crossing.survivors() < crossing.needed() {
        true => "too few bikes are left",
        false => "the turns ran out",
    };
    Ok((commands, (!crossing.is_won()).then(|| loss.into())))
}

/// The command in a reply, or what the player did instead.
fn parse_reply(reply: Reply, limit: u32) -> Result<Command, String> {
    match reply {
        Reply::Line(line) => line.trim().parse().map_err(|_| {
            let quoted: String = line.trim().chars().take(MAX_QUOTED_CHARACTERS).collect();
            format!("said {quoted:?}, which is not a command")
        }),
        Reply::Late => Err(format!("did not reply within {limit} ms")),
        Reply::Ended(Some(status)) => Err(format!("ended ({status})")),
        Reply::Ended(None) => Err("closed its output".into()),
    }
}
