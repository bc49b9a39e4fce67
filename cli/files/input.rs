//! Reads files, within a limit on their size.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use lambdaman_compiler::{Loader, SourceFile};

use super::decode::decode;
use super::examples;

/// Room for the longest GCC program with a comment on each line.
pub(super) const MAX_BYTES: u64 = 64 << 20;

static FILES_READ: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Reads a text file, standard input for `-`, or a built-in example for `example:NAME`.
pub(crate) fn read(path: &Path) -> Result<SourceFile> {
    let name = path.to_string_lossy();
    if let Some(example) = name.strip_prefix(examples::PREFIX) {
        return examples::named(example);
    }
    if name == "-" {
        let bytes =
            read_limited(io::stdin().lock(), MAX_BYTES).context("cannot read standard input")?;
        return Ok(SourceFile {
            name: "<stdin>".into(),
            text: decode(&bytes),
        });
    }
    read_text(path).with_context(|| format!("cannot read {name}"))
}

/// The paths in a folder, sorted, without the hidden ones.
pub(crate) fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        paths.with_context(|| format!("cannot read {}", folder.display()))?;
    paths.retain(|path| !file_name(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

/// The last part of a path, as text.
pub(crate) fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

/// The canonical paths of all files that have been read so far, imported ones too.
pub(crate) fn files_read() -> Vec<PathBuf> {
    paths_read().iter().cloned().collect()
}

/// Whether [`files_read`] has this canonical path.
pub(super) fn was_read(path: &Path) -> bool {
    paths_read().contains(path)
}

fn paths_read() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    FILES_READ.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Finds imported and included files on disk, or among the examples for an example.
pub(crate) struct Disk;

impl Loader for Disk {
    fn load(&self, beside: &str, path: &str) -> Result<Option<SourceFile>, String> {
        if let Some(example) = beside.strip_prefix(examples::PREFIX) {
            return Ok(examples::at(&name_beside(example, path)));
        }
        match read_text(&sibling(beside, path)) {
            Ok(file) => Ok(Some(file)),
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory => Ok(None),
                _ => Err(error.to_string()),
            },
        }
    }
}

/// The name of `path` relative to the folder of `beside`, among files that are held in memory.
pub(crate) fn name_beside(beside: &str, path: &str) -> String {
    tidy(&sibling(beside, path)).replace('\\', "/")
}

fn sibling(beside: &str, path: &str) -> PathBuf {
    Path::new(beside).with_file_name("").join(path)
}

fn read_text(path: &Path) -> io::Result<SourceFile> {
    Ok(SourceFile {
        text: decode(&read_bytes(path, MAX_BYTES)?),
        name: tidy(path),
    })
}

/// Reads a file as it is, unless it has more than `limit` bytes.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    if let Ok(path) = path.canonicalize() {
        paths_read().insert(path);
    }
    read_limited(file, limit)
}

fn read_limited(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        let cause = format!("it is larger than the limit of {} MiB", limit >> 20);
        return Err(io::Error::new(ErrorKind::FileTooLarge, cause));
    }
    Ok(bytes)
}

/// Takes `.` and `..` out of a path, since the compiler knows a file by its name.
fn tidy(path: &Path) -> String {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() && !tidy.is_symlink() => {
                tidy.pop();
            }
            _ => tidy.push(component),
        }
    }
    tidy.to_string_lossy().into_owned()
}
