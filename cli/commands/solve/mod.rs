//! `lman solve`: four puzzles, solved natively or by their sample programs.

mod bridge;
mod cups;
mod interruption;
mod rush;
mod sample;
mod twenty48;

use std::process::ExitCode;

use anyhow::Result;
use lambdaman_compiler::{Diagnostic, SourceFile, Span};
use lambdaman_solvers::Error;
use lambdaman_tooling::program;
use lambdaman_tooling::text::counted;

use crate::terminal;

/// Solve a puzzle, natively or with its sample program on the emulator
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman solve cups 389125467
  lman solve 2048 --watch
  lman solve rush example:jam --show
  lman solve bridge example:road --on gcc")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    puzzle: Puzzle,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Puzzle {
    Cups(cups::Arguments),
    #[command(name = "2048")]
    Twenty48(twenty48::Arguments),
    Rush(rush::Arguments),
    Bridge(bridge::Arguments),
}

/// The options of all four puzzles.
#[derive(Clone, Copy, clap::Args)]
struct Common {
    /// What solves it
    #[arg(long, global = true, value_enum, default_value_t, display_order = 100)]
    on: Solver,
    /// Print each answer as a line of JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Solver {
    /// The solver that is built in
    #[default]
    Native,
    /// The sample program, on the emulator
    Gcc,
}

pub(crate) fn execute(Arguments { puzzle, common }: Arguments) -> Result<ExitCode> {
    match puzzle {
        Puzzle::Cups(arguments) => cups::execute(arguments, common),
        Puzzle::Twenty48(arguments) => twenty48::execute(arguments, common),
        Puzzle::Rush(arguments) => rush::execute(arguments, common),
        Puzzle::Bridge(arguments) => bridge::execute(arguments, common),
    }
}

impl Common {
    /// Prints an answer in the form that was asked for, with its cycles if a sample gave it.
    fn answer(self, text: &str, mut json: serde_json::Value, cycles: Option<u64>) -> Result<()> {
        if self.json {
            if let Some(cycles) = cycles {
                json["cycles"] = cycles.into();
            }
            return terminal::print_json(&json);
        }
        terminal::print(text)?;
        if let Some(cycles) = cycles {
            terminal::note(counted(cycles, "cycle"));
        }
        Ok(())
    }

    /// Refuses `--json` beside an option that prints text. Clap cannot, if `--json` comes before the
    /// puzzle's name.
    fn refuse_json_with(self, option: &str, is_given: bool) -> Result<()> {
        refuse_if(
            self.json && is_given,
            format_args!("{option} cannot be used with --json"),
        )
    }

    /// Refuses `--on gcc` beside an option that no sample serves.
    fn require_native(self, option: &str) -> Result<()> {
        refuse_if(
            self.on == Solver::Gcc,
            format_args!("{option} cannot be used with --on gcc"),
        )
    }
}

fn refuse_if(is_wrong: bool, message: impl std::fmt::Display) -> Result<()> {
    match is_wrong {
        true => Err(terminal::usage_error(message)),
        false => Ok(()),
    }
}

/// Runs one of the solvers' readers, and shows its error like the compiler's.
fn read_with<T>(file: SourceFile, read: impl FnOnce(&str) -> Result<T, Error>) -> Result<T> {
    let result = read(&file.text);
    let (_, value) = program::with_sources(file, |_, file| {
        result.map_err(|error| {
            let span = Span::new(file, error.bytes().unwrap_or_default());
            vec![Diagnostic::error(span, error.reason())]
        })
    })?;
    Ok(value)
}

/// The items with a blank between each two.
fn spaced(items: impl IntoIterator<Item = impl ToString>) -> String {
    let words: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    words.join(" ")
}
