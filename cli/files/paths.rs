//! What reading and writing both need to know about paths.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Whether a path is `-`, which stands for standard input or output.
pub(crate) fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Paths that the whole process keeps track of.
pub(super) struct PathSet(Mutex<BTreeSet<PathBuf>>);

impl PathSet {
    pub(super) const fn new() -> Self {
        Self(Mutex::new(BTreeSet::new()))
    }

    /// Says whether the path is new.
    pub(super) fn insert(&self, path: PathBuf) -> bool {
        self.paths().insert(path)
    }

    pub(super) fn remove(&self, path: &Path) {
        self.paths().remove(path);
    }

    pub(super) fn contains(&self, path: &Path) -> bool {
        self.paths().contains(path)
    }

    pub(super) fn to_vec(&self) -> Vec<PathBuf> {
        self.paths().iter().cloned().collect()
    }

    fn paths(&self) -> MutexGuard<'_, BTreeSet<PathBuf>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
