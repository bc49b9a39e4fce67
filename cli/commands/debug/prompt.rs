//! Where commands come from: a terminal with editing, or a pipe.

use std::collections::VecDeque;
use std::io::{self, BufRead, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use lambdaman_tooling::debug::Console;
use lambdaman_tooling::text::printable;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use signal_hook::consts::SIGINT;

use crate::files;
use crate::terminal;

const PROMPT: &str = "(lman) ";
const GREETING: &str = "`help` lists the commands. Ctrl-C stops the program, and Ctrl-D leaves.";

/// A script whose output nobody reads goes on this long to find its exit status. It may be endless.
const MAX_UNREAD_LINES: u32 = 1000;

#[derive(Default)]
pub(super) struct Prompt {
    /// A pipe has none.
    editor: Option<DefaultEditor>,
    pending: VecDeque<String>,
    /// What an empty line stands for at a terminal.
    repeatable: String,
    interrupted: Arc<AtomicBool>,
    has_refused: bool,
    /// How many lines have come since standard output was closed.
    unread_lines: u32,
}

impl Prompt {
    pub(super) fn open() -> Result<Self> {
        let mut prompt = Self::default();
        if io::stdin().is_terminal() {
            terminal::note(GREETING);
            prompt.editor = Some(DefaultEditor::new().context("cannot open the terminal")?);
            signal_hook::flag::register(SIGINT, Arc::clone(&prompt.interrupted))?;
        }
        Ok(prompt)
    }

    /// Whether a script had a mistake in it. A slip at a terminal is no failure.
    pub(super) fn has_failed(&self) -> bool {
        self.has_refused && self.editor.is_none()
    }
}

impl Console for Prompt {
    fn read_line(&mut self) -> Result<Option<String>> {
        loop {
            self.unread_lines += u32::from(terminal::is_stdout_closed());
            if self.unread_lines > MAX_UNREAD_LINES {
                return Ok(None);
            }
            let line = match &mut self.editor {
                Some(editor) => typed(editor, &self.repeatable),
                None => piped(&mut self.pending),
            };
            match line.context("cannot read a command")? {
                Some(line) if line.is_empty() || line.starts_with(['#', ';']) => {}
                Some(line) => {
                    if self.editor.is_none() {
                        // With its commands, the output reads as it would have at a terminal.
                        terminal::print(format_args!("{PROMPT}{}\n", printable(&line)))?;
                    }
                    self.repeatable.clear();
                    self.interrupted.store(false, Ordering::Relaxed);
                    return Ok(Some(line));
                }
                None => return Ok(None),
            }
        }
    }

    fn allow_repeat(&mut self, line: String) {
        self.repeatable = line;
    }

    fn print(&self, text: &str) -> Result<()> {
        terminal::print_styled(text)
    }

    fn is_closed(&self) -> bool {
        terminal::is_stdout_closed()
    }

    fn has_colour(&self) -> bool {
        terminal::has_colour(&io::stdout())
    }

    fn report(&mut self, error: &anyhow::Error) {
        self.has_refused = true;
        terminal::note(format_args!("error: {}", printable(&format!("{error:#}"))));
    }

    fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}

fn typed(editor: &mut DefaultEditor, repeatable: &str) -> Result<Option<String>> {
    match editor.readline(PROMPT) {
        Ok(line) if line.trim().is_empty() => Ok(Some(repeatable.into())),
        Ok(line) => {
            editor.add_history_entry(line.trim())?;
            Ok(Some(line.trim().into()))
        }
        Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
        Err(ReadlineError::Eof) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// One read gives several lines if they end in CR alone, so the later ones wait in `pending`.
fn piped(pending: &mut VecDeque<String>) -> Result<Option<String>> {
    let mut bytes = Vec::new();
    while pending.is_empty() && io::stdin().lock().read_until(b'\n', &mut bytes)? > 0 {
        pending.extend(files::decode(&bytes).lines().map(|line| line.trim().into()));
        bytes.clear();
    }
    Ok(pending.pop_front())
}
