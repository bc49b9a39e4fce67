//! Another program, spoken to in lines. Nothing that it does can make us wait past a deadline.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// Longer lines come in parts, so that endless output cannot fill the memory.
const MAX_LINE_BYTES: u64 = 1 << 16;
/// How often a wait looks up to see whether it is still needed.
const GLANCE: Duration = Duration::from_millis(5);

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
    interrupted: Arc<AtomicBool>,
}

impl Process {
    /// `words` are the program and its arguments. No shell sees them.
    pub(super) fn start(words: &[OsString]) -> Result<Self> {
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let interrupted = Arc::default();
        #[cfg(unix)]
        group::isolate(&mut command, &interrupted)?;
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot run {}", words[0].display()))?;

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
            interrupted,
        })
    }

    /// A program need not listen, so this cannot fail.
    pub(super) fn send(&self, text: String) {
        let _ = self.input.send(text);
    }

    /// Waits for its next line. Fails only if we are interrupted.
    pub(super) fn reply(&mut self, limit: Duration) -> Result<Reply> {
        let deadline = Instant::now() + limit;
        loop {
            ensure!(!self.interrupted.load(Ordering::Relaxed), "interrupted");
            let left = deadline.saturating_duration_since(Instant::now());
            match self.output.recv_timeout(left.min(GLANCE)) {
                Ok(line) => return Ok(Reply::Line(line)),
                Err(RecvTimeoutError::Timeout) if left.is_zero() => return Ok(Reply::Late),
                Err(RecvTimeoutError::Timeout) => {}
                // The pipe closes a moment before the status is known.
                Err(RecvTimeoutError::Disconnected) => match self.child.try_wait()? {
                    None if !left.is_zero() => thread::sleep(GLANCE),
                    status => return Ok(Reply::Ended(status)),
                },
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        #[cfg(unix)]
        group::kill(&self.child);
        // These fail only if it has gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The next line, in whatever bytes, unless the input has ended.
pub(super) fn next_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    Ok((!line.is_empty()).then(|| String::from_utf8_lossy(&line).into_owned()))
}

/// A player is often a script around the real program, and a process group lets us end both.
#[cfg(unix)]
mod group {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Pid, Signal, kill_process_group};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    use super::{Arc, AtomicBool, Child, Command, io};

    /// Ctrl-C no longer reaches the program, so we must outlive it to end the group.
    pub(super) fn isolate(command: &mut Command, interrupted: &Arc<AtomicBool>) -> io::Result<()> {
        command.process_group(0);
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, interrupted.clone())?;
        }
        Ok(())
    }

    pub(super) fn kill(leader: &Child) {
        let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
    }
}
