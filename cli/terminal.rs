//! Standard output for results, and standard error for everything else.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use lambdaman_compiler::{Diagnostic, Sources};

const CANNOT_PRINT: &str = "cannot write to standard output";

static STDOUT_CLOSED: AtomicBool = AtomicBool::new(false);

/// Standard output. Once the reader of its pipe has gone, as in `lman ... | head`, it discards what
/// it is given, so that the command still writes its files and ends with its own exit status.
pub(crate) struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !is_stdout_closed() {
            let mut out = io::stdout().lock();
            ignore_closed_pipe(out.write_all(bytes).and_then(|()| out.flush()))?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn ignore_closed_pipe(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            STDOUT_CLOSED.store(true, Ordering::Relaxed);
            Ok(())
        }
        other => other,
    }
}

/// Whether a write has found that nobody reads standard output. Work that only prints can stop.
pub(crate) fn is_stdout_closed() -> bool {
    STDOUT_CLOSED.load(Ordering::Relaxed)
}

/// Writes to standard output, with control characters replaced. No newline is added.
pub(crate) fn print(text: impl Display) -> Result<()> {
    print_styled(&without_controls(text))
}

/// The same, for text that has colours of ours, and whose other parts are [`printable`] already.
pub(crate) fn print_styled(text: &str) -> Result<()> {
    Stdout.write_all(text.as_bytes()).context(CANNOT_PRINT)
}

/// Writes one line of JSON to standard output.
pub(crate) fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print_styled(&(to_json(value)? + "\n"))
}

/// JSON on one line, with an escape also for those control characters that need none in JSON.
pub(crate) fn to_json(value: &impl serde::Serialize) -> Result<String> {
    let mut json = String::new();
    for character in serde_json::to_string(value)?.chars() {
        match character.is_control() {
            true => json += &format!("\\u{:04x}", u32::from(character)),
            false => json.push(character),
        }
    }
    Ok(json)
}

/// Writes a line to standard error, with control characters replaced.
pub(crate) fn note(text: impl Display) {
    note_styled(without_controls(text));
}

/// The same, for text that has colours of ours. If it fails, there is nowhere left to say so.
pub(crate) fn note_styled(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

/// Keeps line breaks and tabs. Text that must stay on its line goes through [`printable`] first.
fn without_controls(text: impl Display) -> String {
    let is_unsafe = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
    text.to_string().replace(is_unsafe, "\u{fffd}")
}

/// Whether to use colour on a stream: only on a terminal, and never under `NO_COLOR`.
pub(crate) fn has_colour(stream: &impl IsTerminal) -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    stream.is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
}

/// Shows errors or warnings on standard error.
pub(crate) fn show(sources: &Sources, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        note_styled(render(sources, diagnostic));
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
    clap::Error::raw(
        clap::error::ErrorKind::ValueValidation,
        printable(&message.to_string()),
    )
    .into()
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

/// Writes a warning of one line to standard error.
pub(crate) fn warn(message: impl Display) {
    note(printable(&format!("warning: {message:#}")));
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
