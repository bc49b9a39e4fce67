//! `lman lsp`: carries messages between an editor and the language server, and runs its jobs.

use std::process::ExitCode;
use std::sync::{Arc, mpsc};
use std::thread;

use anyhow::Result;
use lambdaman_tooling::lsp::{Finished, Server};

use crate::files::EditorFiles;
use crate::terminal::{self, Incoming};

/// The main thread has as much on Linux, and the assembler's limits count on it.
const STACK_BYTES: usize = 8 << 20;

/// Serve an editor, by the Language Server Protocol on standard input and output
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman lsp --stdio

An editor starts this itself. docs/editors.md has the settings for VS Code, Neovim and Helix.")]
pub(crate) struct Arguments {
    /// Changes nothing; some editors always pass it
    #[arg(long)]
    stdio: bool,
}

enum Event {
    Message(Incoming),
    Finished(Finished),
    EndOfInput,
}

pub(crate) fn execute(_: Arguments) -> Result<ExitCode> {
    let mut server = Server::new(Arc::new(EditorFiles::new()));
    let (sender, events) = mpsc::channel();
    let reader = sender.clone();
    thread::spawn(move || {
        let messages = std::iter::from_fn(terminal::read_message).map(Event::Message);
        messages
            .chain([Event::EndOfInput])
            .try_for_each(|event| reader.send(event))
    });
    loop {
        // Checks wait until no message does, so a burst of edits is checked once.
        let event = match events.try_recv() {
            Err(_) if server.check_next() => None,
            Err(_) => Some(events.recv()?),
            Ok(event) => Some(event),
        };
        match event {
            Some(Event::Message(Ok(message))) => server.handle(message),
            Some(Event::Message(Err(refusal))) => terminal::write_message(refusal)?,
            Some(Event::Finished(finished)) => server.finish(finished),
            Some(Event::EndOfInput) => server.exit = Some(true),
            None => {}
        }
        server
            .outbox
            .drain(..)
            .try_for_each(terminal::write_message)?;
        for job in server.jobs.drain(..) {
            let sender = sender.clone();
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn(move || _ = sender.send(Event::Finished(job())))?;
        }
        if let Some(was_shut_down) = server.exit {
            return Ok(ExitCode::from(u8::from(!was_shut_down)));
        }
    }
}
