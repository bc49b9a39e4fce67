//! Catches Ctrl-C and termination signals, for work that must clean up before it ends.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

/// A request to stop, which may come at any time.
pub(super) struct Interruption(Arc<AtomicBool>);

impl Interruption {
    /// From now on, such a signal no longer ends the process.
    pub(super) fn watch() -> Result<Self> {
        let flag = Arc::default();
        for signal in [
            SIGINT,
            SIGTERM,
            #[cfg(unix)]
            signal_hook::consts::SIGHUP,
        ] {
            signal_hook::flag::register(signal, Arc::clone(&flag))
                .context("cannot watch for signals")?;
        }
        Ok(Self(flag))
    }

    pub(super) fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
