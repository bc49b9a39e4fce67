//! `lman`, the command line of the lambdaman toolchain.

// These macros panic on a closed pipe or a full disk; `terminal` has ways that do not.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod commands;
mod files;
mod options;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let result = match commands::Command::try_parse() {
        Ok(command) => command.execute(),
        Err(error) => terminal::report_arguments(&error),
    };
    result.unwrap_or_else(|error| terminal::report(&error))
}
