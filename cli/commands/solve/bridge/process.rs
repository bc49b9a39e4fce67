//! A child process that exchanges lines of text with us. Every wait for it has a deadline.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::files;
use crate::terminal::Interruption;

/// Longer lines come in parts, so that endless output cannot fill the memory.
const MAX_LINE_BYTES: u64 = 1 << 16;
/// How often a wait checks for an interruption, or for the end of the process.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

pub(super) enum Reply {
    Line(String),
    Late,
    /// Its output is closed. It has no status if it is still running.
    Ended(Option<ExitStatus>),
}

/// Dropping it kills the program, and on Unix those that it has started.
pub(super) struct Process {
    child: Child,
    input: Sender<String>,
    output: Receiver<String>,
    /// Ctrl-C does not reach the child's process group, so we catch it and kill the child
    /// ourselves.
    interruption: Interruption,
}

impl Process {
    /// `words` are the program and its arguments. No shell sees them.
    pub(super) fn start(words: &[OsString]) -> Result<Self> {
        let words = split_command(words)?;
        let program = words.first().context("the player's command is empty")?;
        let mut command = Command::new(program);
        command.args(&words[1..]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        // A player is often a script around the real program, and a process group lets us end both.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let interruption = Interruption::watch()?;
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot run {}", program.display()))?;

        let pipes = child.stdin.take().zip(child.stdout.take());
        let (mut stdin, stdout) = pipes.context("the player has no pipes")?;
        let (input, texts) = mpsc::channel::<String>();
        thread::spawn(move || {
            texts
                .iter()
                .try_for_each(|text| stdin.write_all(text.as_bytes()))
        });
        let (lines, output) = mpsc::sync_channel(1);
        thread::spawn(move || {
            let mut stdout = BufReader::new(stdout);
            std::iter::from_fn(|| next_line(&mut stdout).ok()?)
                .try_for_each(|line| lines.send(line))
        });
        Ok(Self {
            child,
            input,
            output,
            interruption,
        })
    }

    /// Errors are ignored, since the program may have closed its input.
    pub(super) fn send(&self, text: String) {
        let _ = self.input.send(text);
    }

    /// Waits for its next line. Fails only if we are interrupted.
    pub(super) fn reply(&mut self, limit: Duration) -> Result<Reply> {
        let deadline = Instant::now() + limit;
        loop {
            ensure!(!self.interruption.is_requested(), "interrupted");
            let left = deadline.saturating_duration_since(Instant::now());
            match self.output.recv_timeout(left.min(POLL_INTERVAL)) {
                Ok(line) => return Ok(Reply::Line(line)),
                Err(RecvTimeoutError::Timeout) if left.is_zero() => return Ok(Reply::Late),
                Err(RecvTimeoutError::Timeout) => {}
                // The pipe closes a moment before the status is known.
                Err(RecvTimeoutError::Disconnected) => match self.child.try_wait()? {
                    None if !left.is_zero() => thread::sleep(POLL_INTERVAL),
                    status => return Ok(Reply::Ended(status)),
                },
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // These fail only if it has gone already.
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A whole command in one word, like `"python3 player.py"`, is split as a shell would split it.
fn split_command(words: &[OsString]) -> Result<Vec<OsString>> {
    if let [word] = words
        && let Some(line) = word.to_str()
        && !Path::new(word).is_file()
    {
        let words = shell_words::split(line).context("cannot read the player's command")?;
        return Ok(words.into_iter().map(OsString::from).collect());
    }
    Ok(words.to_vec())
}

/// The next line, in whatever bytes, unless the input has ended.
pub(super) fn next_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    Ok((!line.is_empty()).then(|| files::decode(&line)))
}
