//! Shows errors and warnings, and chooses the exit status for them.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use lambdaman_compiler::{Diagnostic, Sources};
use lambdaman_emulator::gcc::{Fault, Machine};
use lambdaman_tooling::fault::{self, Failures};
use lambdaman_tooling::program::{LambdaMan, Rejected};
use lambdaman_tooling::symbols::Symbols;
use lambdaman_tooling::text::printable;
use parking_lot::Mutex;

use super::streams::{CANNOT_PRINT, has_colour, ignore_closed_pipe, note, note_styled};

/// Shows errors or warnings on standard error.
pub(crate) fn show(sources: &Sources, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        note_styled(render(sources, diagnostic));
    }
}

/// The same, but not those that it has shown before, as when several files import a faulty one.
pub(crate) fn show_new(sources: &Sources, diagnostics: &[Diagnostic]) {
    static SHOWN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let texts = diagnostics
        .iter()
        .map(|diagnostic| render(sources, diagnostic));
    texts
        .filter(|text| SHOWN.lock().insert(text.clone()))
        .for_each(note_styled);
}

/// An error or a warning as standard error should get it, without a final newline.
fn render(sources: &Sources, diagnostic: &Diagnostic) -> String {
    let text = diagnostic.render(sources, has_colour(&io::stderr()));
    text.trim_end_matches('\n').to_owned()
}

/// A fault with its place, its value and its callers, as standard error should get it.
pub(crate) fn render_fault(fault: &Fault, machine: &Machine, symbols: &Symbols) -> String {
    fault::report(fault, machine, symbols, has_colour(&io::stderr()))
}

pub(crate) fn show_fault(fault: &Fault, machine: &Machine, symbols: &Symbols) {
    note_styled(render_fault(fault, machine, symbols));
}

/// Starts to collect a game's failed moves, with the full reports that [`show_failures`] needs.
pub(crate) fn failures_to_show(lambda_man: &LambdaMan, explains_all: bool) -> Failures<'_> {
    Failures::new(lambda_man, explains_all).with_reports(has_colour(&io::stderr()))
}

pub(crate) fn show_failures(failures: &Failures) {
    failures.reports().for_each(note_styled);
}

/// The error for arguments that cannot be right, whatever the files hold.
pub(crate) fn usage_error(message: impl Display) -> anyhow::Error {
    let message = printable(&message.to_string());
    clap::Error::raw(clap::error::ErrorKind::ValueValidation, message).into()
}

/// Fails with a [`usage_error`] if `is_wrong`.
pub(crate) fn refuse_if(is_wrong: bool, message: impl Display) -> Result<()> {
    match is_wrong {
        true => Err(usage_error(message)),
        false => Ok(()),
    }
}

pub(crate) fn is_usage_error(error: &anyhow::Error) -> bool {
    error.is::<clap::Error>()
}

/// Shows the help, the version or the mistake in the arguments, and gives the exit status for it.
pub(crate) fn report_arguments(error: &clap::Error) -> Result<ExitCode> {
    let has_controls = |word: std::ffi::OsString| word.to_string_lossy().contains(char::is_control);
    if error.use_stderr() && std::env::args_os().any(has_controls) {
        note(error.to_string().trim_end());
    } else if error.use_stderr() {
        _ = error.print();
    } else {
        let printed = error.print().and_then(|()| io::stdout().flush());
        ignore_closed_pipe(printed).context(CANNOT_PRINT)?;
    }
    Ok(ExitCode::from(error.exit_code() as u8))
}

/// Shows the error that ended a command, and gives the exit status for it.
pub(crate) fn report(error: &anyhow::Error) -> ExitCode {
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        note(usage);
        return ExitCode::from(2);
    }
    match error.downcast_ref::<Rejected>() {
        Some(rejected) => show(&rejected.sources, &rejected.diagnostics),
        None => note(printable(&format!("error: {error:#}"))),
    }
    ExitCode::FAILURE
}
