//! Does a job again whenever a file that it read changes, or one that it missed appears.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use anyhow::{Result, bail};
use lambdaman_tooling::text::counted;

use super::input::{FILES_MISSED, files_read, withhold_stdin};
use crate::terminal;

/// Polling a handful of files is cheap, and works on network and container mounts too, where the
/// system's notifications do not.
const INTERVAL: Duration = Duration::from_millis(100);

/// When a file was last changed, and its length.
type Stamp = Option<(SystemTime, u64)>;

/// Goes on until the process is interrupted or nobody reads its output.
/// The job's errors are shown and outlived, unless they
/// leave nothing to watch or lie in the arguments.
pub(crate) fn repeat_on_change(mut job: impl FnMut() -> Result<()>) -> Result<()> {
    withhold_stdin("it cannot be watched");
    loop {
        let started = SystemTime::now();
        let mut stamps = stamps_now();
        let result = job();
        for (path, stamp) in stamps_now() {
            // A file that the job came to for the first time may have been saved since.
            stamps
                .entry(path)
                .or_insert(stamp.filter(|(modified, _)| *modified < started));
        }
        let count = files_read().len() as u64;
        if count == 0 || result.as_ref().is_err_and(terminal::is_usage_error) {
            result?;
            bail!(
                "there is no file to watch, only built-in examples; give --lambdaman, --ghost or --map"
            );
        }
        if let Err(error) = result {
            terminal::report(&error);
        }
        terminal::print("\n")?;
        if terminal::is_stdout_closed() {
            return Ok(());
        }
        let files = counted(count, "file");
        terminal::note(format_args!("Watching {files}; Ctrl-C stops."));
        wait_for_change(stamps);
    }
}

/// Returns once the files have changed and come to rest, as an editor may save in several steps.
fn wait_for_change(mut stamps: HashMap<PathBuf, Stamp>) {
    let mut has_changed = false;
    loop {
        thread::sleep(INTERVAL);
        let latest = stamps_now();
        if latest == stamps && has_changed {
            return;
        }
        has_changed |= latest != stamps;
        stamps = latest;
    }
}

fn stamps_now() -> HashMap<PathBuf, Stamp> {
    let stamped = |path: PathBuf| (path.clone(), stamp(&path));
    let paths = files_read().into_iter().chain(FILES_MISSED.to_vec());
    paths.map(stamped).collect()
}

fn stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
