//! Standard output for results, and standard error for everything else.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use lambdaman_tooling::text::printable;

pub(super) const CANNOT_PRINT: &str = "cannot write to standard output";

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

pub(super) fn ignore_closed_pipe(written: io::Result<()>) -> io::Result<()> {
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

/// The same at a terminal. A file or a pipe gets the text exactly, since it may replace its source.
pub(crate) fn print_source(text: &str) -> Result<()> {
    match io::stdout().is_terminal() {
        true => print(text),
        false => print_styled(text),
    }
}

/// Writes text that has colours of ours, and whose other parts are [`printable`] already.
pub(crate) fn print_styled(text: &str) -> Result<()> {
    Stdout.write_all(text.as_bytes()).context(CANNOT_PRINT)
}

/// Writes one line of JSON to standard output. It escapes even those control characters that JSON
/// allows as they are.
pub(crate) fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let mut json = String::new();
    for character in serde_json::to_string(value)?.chars() {
        match character.is_control() {
            true => json += &format!("\\u{:04x}", u32::from(character)),
            false => json.push(character),
        }
    }
    print_styled(&(json + "\n"))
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

/// Writes a warning of one line to standard error.
pub(crate) fn warn(message: impl Display) {
    note(printable(&format!("warning: {message:#}")));
}
