//! Does a job again whenever a file that it read changes, or one that it missed appears.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use anyhow::{Result, bail};
use lambdaman_tooling::text::counted;

use super::input::{MISSING_FILES, files_read, reserve_stdin};
use crate::terminal;

/// Polling a handful of files is cheap, and works on network and container mounts too, where the
/// system's notifications do not.
const INTERVAL: Duration = Duration::from_millis(100);

/// When a file was last changed, and its length.
type FileVersion = Option<(SystemTime, u64)>;

/// Goes on until the process is interrupted, the job breaks, or nobody reads its output.
/// An error of the job is shown and the watch goes on, unless it is a usage error or no file was
/// read.
pub(crate) fn repeat_on_change(mut job: impl FnMut() -> Result<ControlFlow<()>>) -> Result<()> {
    reserve_stdin("it cannot be watched");
    loop {
        let started = SystemTime::now();
        let mut versions = current_versions();
        let result = job();
        if let Ok(ControlFlow::Break(())) = result {
            return Ok(());
        }
        for (path, version) in current_versions() {
            // A file that the job read for the first time may have been saved while it ran.
            versions
                .entry(path)
                .or_insert(version.filter(|(modified, _)| *modified < started));
        }
        let count = files_read().len() as u64;
        if count == 0 || result.as_ref().is_err_and(terminal::is_usage_error) {
            _ = result?;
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
        wait_for_change(versions);
    }
}

/// Returns once the files have changed and then stayed the same for one interval, since an editor
/// may save in several steps.
fn wait_for_change(mut versions: HashMap<PathBuf, FileVersion>) {
    let mut has_changed = false;
    loop {
        thread::sleep(INTERVAL);
        let latest = current_versions();
        if latest == versions && has_changed {
            return;
        }
        has_changed |= latest != versions;
        versions = latest;
    }
}

fn current_versions() -> HashMap<PathBuf, FileVersion> {
    let with_version = |path: PathBuf| (path.clone(), version(&path));
    let paths = files_read().into_iter().chain(MISSING_FILES.lock().clone());
    paths.map(with_version).collect()
}

fn version(path: &Path) -> FileVersion {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
