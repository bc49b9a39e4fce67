//! Reads files, within a limit on their size.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};
use lambdaman_compiler::SourceFile;
use parking_lot::Mutex;

use super::archive::ArchiveFormat;
use super::decode::{decode, is_binary};
use super::examples;
use super::loader::{FileLoader, FileSystem, normalise};
use crate::terminal::usage_error;

/// Room for the longest GCC program with a comment on each line.
pub(super) const MAX_BYTES: u64 = 64 << 20;

/// Paths that the whole process keeps track of.
pub(super) type PathSet = Mutex<BTreeSet<PathBuf>>;

pub(super) static FILES_READ: PathSet = Mutex::new(BTreeSet::new());

/// The files that were wanted and could not be opened.
pub(super) static MISSING_FILES: PathSet = Mutex::new(BTreeSet::new());

/// Why standard input is not to be read as a file, or not again.
static STDIN_RESERVED: OnceLock<&str> = OnceLock::new();

/// Whether a path is `-`, which stands for standard input or output.
pub(crate) fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Reads a text file, standard input for `-`, or a built-in example for `example:NAME`.
pub(crate) fn read(path: &Path) -> Result<SourceFile> {
    if let Some(example) = path.to_string_lossy().strip_prefix(examples::PREFIX) {
        return examples::named(example);
    }
    let name = if is_dash(path) {
        "<stdin>".into()
    } else {
        normalise(path, Path::is_symlink).display().to_string()
    };
    let bytes = read_bytes(path, MAX_BYTES)?;
    if ArchiveFormat::of_contents(&bytes).is_some() {
        bail!(
            "{name} is an archive, not text; an entry's name ends in .zip, .tar.gz or .tgz, and only commands that play take one"
        );
    }
    let text = decode(&bytes);
    if is_binary(&text) {
        bail!("{name} is not a text file");
    }
    Ok(SourceFile { name, text })
}

/// Reads a file, or standard input for `-`, as it is, unless it has more than `limit` bytes.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    if !is_dash(path) {
        return read_file(path, limit).with_context(|| format!("cannot read {}", path.display()));
    }
    if STDIN_RESERVED.set("it can be read only once").is_err() {
        let reason = STDIN_RESERVED.wait();
        return Err(usage_error(format!(
            "`-` cannot stand for standard input here: {reason}"
        )));
    }
    read_limited(io::stdin().lock(), limit).context("cannot read standard input")
}

/// Refuses `-` as a file to read from now on.
pub(crate) fn reserve_stdin(reason: &'static str) {
    STDIN_RESERVED.get_or_init(|| reason);
}

/// Refuses named pipes and devices, whose reading could block for ever. This is for files that the
/// user did not name on the command line.
pub(crate) fn require_regular_file(path: &Path) -> io::Result<()> {
    match path.exists() && !path.is_file() {
        true => Err(io::Error::other("it is not a plain file")),
        false => Ok(()),
    }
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
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into()
}

/// The canonical paths of all files that have been read so far, imported ones too.
pub(crate) fn files_read() -> BTreeSet<PathBuf> {
    FILES_READ.lock().clone()
}

/// The files on disk.
struct Disk;

/// A loader for a program on disk, or of a built-in example.
pub(crate) fn loader() -> FileLoader {
    FileLoader::new(Arc::new(Disk))
}

impl FileSystem for Disk {
    fn read_text(&self, path: &Path) -> Result<Option<String>, String> {
        match require_regular_file(path).and_then(|()| read_file(path, MAX_BYTES)) {
            Ok(bytes) => Ok(Some(decode(&bytes))),
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory => Ok(None),
                _ => Err(error.to_string()),
            },
        }
    }

    /// It is relative if it is below the working folder, since it may become a name in messages.
    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        let absolute = path.canonicalize().ok()?;
        let working_folder = std::env::current_dir().unwrap_or_default();
        let relative = absolute.strip_prefix(working_folder).unwrap_or(&absolute);
        Some(relative.into())
    }

    fn is_symlink(&self, path: &Path) -> bool {
        path.is_symlink()
    }
}

fn read_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path).inspect_err(|_| _ = MISSING_FILES.lock().insert(path.into()))?;
    if let Ok(path) = path.canonicalize() {
        FILES_READ.lock().insert(path);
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
