//! `lman`, the command line of the lambdaman toolchain.

// These macros panic on a closed pipe or a full disk; `terminal` has ways that do not.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod board;
mod commands;
mod contest;
mod debug;
mod fault;
mod files;
mod html;
mod load;
mod options;
mod profile;
mod replay;
mod screen;
mod subject;
mod summary;
mod symbols;
mod terminal;
mod trace;
mod watch;

use std::process::ExitCode;

use clap::Parser;

/// Compiler, assembler and emulator for the Lambda-Man game of the ICFP 2014 contest
#[derive(Parser)]
#[command(name = "lman", version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

const AFTER_HELP: &str = "\
Examples:
  lman play                       Play a game with the built-in bot, ghosts and map
  lman play --lambdaman bot.lm    Play with a bot of your own

Wherever a file is read, `-` is standard input and `example:NAME` is a built-in example.
Exit status: 0 done (a lost game too), 1 bad input, a fault or a failed test, 2 wrong usage.";

fn main() -> ExitCode {
    let result = match Arguments::try_parse() {
        Ok(arguments) => arguments.command.execute(),
        Err(error) => terminal::report_arguments(&error),
    };
    result.unwrap_or_else(|error| terminal::report(&error))
}
