//! Catches Ctrl-C and termination signals, for work that must clean up or report before it ends.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

const CANNOT_WATCH: &str = "cannot watch for signals";

/// A request to stop, which may come at any time.
pub(crate) struct Interruption(Arc<AtomicBool>);

impl Interruption {
    /// From now on, such a signal no longer ends the process.
    pub(crate) fn watch() -> Result<Self> {
        let flag = Arc::default();
        for signal in [
            SIGINT,
            SIGTERM,
            #[cfg(unix)]
            signal_hook::consts::SIGHUP,
        ] {
            signal_hook::flag::register(signal, Arc::clone(&flag)).context(CANNOT_WATCH)?;
        }
        Ok(Self(flag))
    }

    /// Catches one Ctrl-C. A second ends the process, and so does one after this is dropped.
    pub(crate) fn of_first_ctrl_c() -> Result<Self> {
        static FLAG: OnceLock<Arc<AtomicBool>> = OnceLock::new();
        let is_first_use = FLAG.get().is_none();
        let flag = FLAG.get_or_init(Arc::default);
        flag.store(false, Ordering::Relaxed);
        if is_first_use {
            signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(flag))
                .and_then(|_| signal_hook::flag::register(SIGINT, Arc::clone(flag)))
                .context(CANNOT_WATCH)?;
        }
        Ok(Self(Arc::clone(flag)))
    }

    pub(crate) fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Drop for Interruption {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
