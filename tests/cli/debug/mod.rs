//! `lman debug`, driven from a pipe.

mod game;
mod optimised;
mod run;
mod values;

use crate::support::{Finished, Scratch};

/// Runs the debugger on commands that are separated by `;`.
fn debug(scratch: &Scratch, arguments: &str, commands: &str) -> Finished {
    scratch.lman_reading(&format!("debug {arguments}"), &commands.replace(';', "\n"))
}

/// The line that each stop of a transcript shows.
fn lines(transcript: &str) -> Vec<u32> {
    let rows = transcript.lines().filter(|row| row.starts_with("  "));
    let numbers = rows.filter_map(|row| row.split_whitespace().next()?.parse().ok());
    numbers.collect()
}
