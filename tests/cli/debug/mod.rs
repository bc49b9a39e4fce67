//! `lman debug`, driven from a pipe.

mod game;
mod optimised;
mod run;

use std::fs::File;

use crate::support::{Finished, Scratch};

/// Runs the debugger on commands that are separated by `;`.
fn debug(scratch: &Scratch, arguments: &str, commands: &str) -> Finished {
    scratch.write("commands", commands.replace(';', "\n"));
    let input = File::open(scratch.path("commands")).unwrap();
    Finished::run(scratch.command(&format!("debug {arguments}")).stdin(input))
}

/// The line that each stop of a transcript shows.
fn lines(transcript: &str) -> Vec<u32> {
    let rows = transcript.lines().filter(|row| row.starts_with("  "));
    let numbers = rows.filter_map(|row| row.split_whitespace().next()?.parse().ok());
    numbers.collect()
}
