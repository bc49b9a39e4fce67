//! The options, output and error messages that all four puzzles share.

use anyhow::Result;
use lambdaman_compiler::{Diagnostic, SourceFile, Span};
use lambdaman_solvers::Error;
use lambdaman_tooling::program;
use lambdaman_tooling::text::counted;

use crate::terminal::{self, refuse_if};

/// The options of all four puzzles.
#[derive(Clone, Copy, clap::Args)]
pub(super) struct CommonOptions {
    /// What solves it
    #[arg(long, global = true, value_enum, default_value_t, display_order = 100)]
    pub(super) on: Solver,
    /// Print each answer as a line of JSON
    #[arg(long, global = true, display_order = 100)]
    pub(super) json: bool,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub(super) enum Solver {
    /// The solver that is built in
    #[default]
    Native,
    /// The sample program, on the emulator
    Gcc,
}

impl CommonOptions {
    /// Prints an answer in the form that was asked for, with its cycles if a sample gave it.
    pub(super) fn print_answer(
        self,
        text: &str,
        mut json: serde_json::Value,
        cycles: Option<u64>,
    ) -> Result<()> {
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
    pub(super) fn refuse_json_with(self, option: &str, is_given: bool) -> Result<()> {
        let message = format!("{option} cannot be used with --json");
        refuse_if(self.json && is_given, message)
    }

    /// Refuses `--on gcc` with an option that only the native solver supports.
    pub(super) fn require_native(self, option: &str) -> Result<()> {
        let message = format!("{option} cannot be used with --on gcc");
        refuse_if(self.on == Solver::Gcc, message)
    }
}

/// Runs one of the solvers' readers, and shows its error like the compiler's.
pub(super) fn read_with<T>(
    file: SourceFile,
    read: impl FnOnce(&str) -> Result<T, Error>,
) -> Result<T> {
    let (_, value) = program::with_sources(file, |sources, file| {
        read(sources.text(file)).map_err(|error| {
            let span = Span::new(file, error.bytes().unwrap_or_default());
            vec![Diagnostic::error(span, error.reason())]
        })
    })?;
    Ok(value)
}

/// The items with a blank between each two.
pub(super) fn join_words(items: impl IntoIterator<Item = impl ToString>) -> String {
    let words: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    words.join(" ")
}
