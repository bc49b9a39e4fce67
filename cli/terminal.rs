//! Standard output for results, and standard error for everything else.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use lambdaman_compiler::{Diagnostic, Sources};

/// Writes to standard output, as it is: no newline is added.
pub(crate) fn print(text: impl Display) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    write!(out, "{text}")
        .and_then(|()| out.flush())
        .context("cannot write to standard output")
}

/// Writes one line of JSON to standard output.
pub(crate) fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(format_args!("{}\n", serde_json::to_string(value)?))
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub(crate) fn note(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

/// Whether to use colour on a stream: only on a terminal, and never under `NO_COLOR`.
pub(crate) fn has_colour(stream: &impl IsTerminal) -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    stream.is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
}

/// Shows errors or warnings on standard error.
pub(crate) fn show(sources: &Sources, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        note(render(sources, diagnostic));
    }
}

/// An error or a warning as standard error should get it, without a final newline.
pub(crate) fn render(sources: &Sources, diagnostic: &Diagnostic) -> String {
    let text = diagnostic.render(sources, has_colour(&io::stderr()));
    text.trim_end_matches('\n').to_owned()
}

/// The error for input with mistakes at known places.
#[derive(Debug)]
pub(crate) struct Rejected {
    pub(crate) sources: Sources,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Display for Rejected {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut each = self.diagnostics.iter();
        each.try_for_each(|diagnostic| out.write_str(&diagnostic.render(&self.sources, false)))
    }
}

impl std::error::Error for Rejected {}

/// The error for arguments that cannot be right, whatever the files hold.
pub(crate) fn usage_error(message: impl Display) -> anyhow::Error {
    clap::Error::raw(clap::error::ErrorKind::ValueValidation, message).into()
}

pub(crate) fn is_usage_error(error: &anyhow::Error) -> bool {
    error.is::<clap::Error>()
}

/// Shows the error that ended a command, and gives the exit status for it.
pub(crate) fn report(error: &anyhow::Error) -> ExitCode {
    let io_error = error.root_cause().downcast_ref::<io::Error>();
    if io_error.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        // The reader has all that it wants, as in `lman ... | head`.
        return ExitCode::SUCCESS;
    }
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        note(usage);
        return ExitCode::from(2);
    }
    match error.downcast_ref::<Rejected>() {
        Some(rejected) => show(&rejected.sources, &rejected.diagnostics),
        None => note(format_args!("error: {error:#}")),
    }
    ExitCode::FAILURE
}

/// A number with commas between its thousands.
pub(crate) fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// "1 move", "1,024 moves".
pub(crate) fn counted(number: u64, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", grouped(number))
}

/// Text from a file or its name, made unable to steer the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace('\t', " ")
        .replace(char::is_control, "\u{fffd}")
}
