//! Full-screen mode for animations. The terminal is restored on every exit, signals included.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::style::Print;
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};
use signal_hook::consts::TERM_SIGNALS;

/// How often a wait for a key checks for a signal.
const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The terminal in raw mode, on its alternate screen, until this is dropped.
pub(crate) struct Screen {
    /// The signal that asked the process to end, or 0.
    signal: Arc<AtomicUsize>,
    /// Once this is set, signals have their usual effect again.
    closed: Arc<AtomicBool>,
}

impl Screen {
    /// Gives `None` if standard output is not a terminal.
    pub(crate) fn open() -> Result<Option<Self>> {
        if !io::stdout().is_terminal() {
            return Ok(None);
        }
        let screen = Self {
            signal: Arc::default(),
            closed: Arc::default(),
        };
        screen.enter().context("cannot take over the terminal")?;
        Ok(Some(screen))
    }

    fn enter(&self) -> io::Result<()> {
        #[cfg(unix)]
        let signals = TERM_SIGNALS.iter().chain(&[signal_hook::consts::SIGHUP]);
        #[cfg(not(unix))]
        let signals = TERM_SIGNALS.iter();
        for &signal in signals {
            signal_hook::flag::register_conditional_default(signal, self.closed.clone())?;
            signal_hook::flag::register_usize(signal, self.signal.clone(), signal as usize)?;
        }
        terminal::enable_raw_mode()?;
        execute!(
            io::stdout(),
            terminal::EnterAlternateScreen,
            terminal::DisableLineWrap,
            cursor::Hide
        )
    }

    /// The columns and rows.
    pub(crate) fn size(&self) -> (usize, usize) {
        match terminal::size() {
            Ok((columns @ 1.., rows @ 1..)) => (columns.into(), rows.into()),
            _ => (80, 24),
        }
    }

    /// Replaces what is shown, without flicker.
    pub(crate) fn draw(&self, text: &str) -> Result<()> {
        let mut frame = Vec::new();
        for (row, line) in (0..).zip(text.lines().take(self.size().1)) {
            queue!(frame, cursor::MoveTo(0, row), Print(line))?;
            queue!(frame, Clear(ClearType::UntilNewLine))?;
        }
        queue!(frame, Clear(ClearType::FromCursorDown))?;
        let mut out = io::stdout().lock();
        out.write_all(&frame)
            .and_then(|()| out.flush())
            .context("cannot write to the terminal")
    }

    /// Waits for a key, for at most `timeout` if one is given. A change of size ends the wait too.
    ///
    /// Ctrl-C counts as Esc. A signal restores the terminal and then ends the process, as it would have.
    pub(crate) fn key(&self, timeout: Option<Duration>) -> Result<Option<KeyCode>> {
        let deadline = timeout.map(|timeout| Instant::now() + timeout);
        loop {
            if let signal @ 1.. = self.signal.load(Ordering::Relaxed) {
                self.exit_by_signal(signal as i32)?;
            }
            let left = deadline.map_or(Duration::MAX, |at| {
                at.saturating_duration_since(Instant::now())
            });
            if !event::poll(left.min(SIGNAL_POLL_INTERVAL)).context("cannot read the keyboard")? {
                if left <= SIGNAL_POLL_INTERVAL {
                    return Ok(None);
                }
                continue;
            }
            match event::read().context("cannot read the keyboard")? {
                Event::Key(key) if key.kind == KeyEventKind::Release => {}
                Event::Key(key)
                    if key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL =>
                {
                    return Ok(Some(KeyCode::Esc));
                }
                Event::Key(key) => return Ok(Some(key.code)),
                Event::Resize(..) => return Ok(None),
                _ => {}
            }
        }
    }

    fn exit_by_signal(&self, signal: i32) -> io::Result<()> {
        self.restore();
        signal_hook::low_level::emulate_default_handler(signal)
    }

    /// Errors are ignored, since they mean that the terminal is gone.
    fn restore(&self) {
        let _ = execute!(
            io::stdout(),
            cursor::Show,
            terminal::EnableLineWrap,
            terminal::LeaveAlternateScreen
        );
        let _ = terminal::disable_raw_mode();
        self.closed.store(true, Ordering::Relaxed);
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.restore();
    }
}
