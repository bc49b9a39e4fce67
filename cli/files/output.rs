//! Writes a file wholly or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;

use super::input::{FILES_READ, PathSet, is_dash};
use crate::terminal;

/// The files that open outputs will replace.
static RESERVED: PathSet = Mutex::new(BTreeSet::new());

/// A file that is being written. Until [`commit`](Self::commit), any old one stays as it was.
///
/// `-` is standard output. That, a pipe or a device is written to directly.
pub(crate) struct Output {
    path: PathBuf,
    writer: BufWriter<Box<dyn Write>>,
    /// The temporary file behind `writer`, and the one that it will replace. It has no name, so
    /// that even a killed process leaves nothing behind.
    replacement: Option<(File, Reservation)>,
}

/// A canonical path that no other output may write to until this is dropped.
struct Reservation(PathBuf);

impl Output {
    /// Fails at once if the file could not be written, or is another input or output of this run.
    pub(crate) fn create(path: &Path) -> Result<Self> {
        Self::open(path).with_context(|| cannot_write(path))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let (writer, replacement): (Box<dyn Write>, _) = match standard_stream(path) {
            Some(stream) => (stream, None),
            None if is_stream(path) => (Box::new(File::create(path)?), None),
            None => {
                let target = Reservation::new(path)?;
                // The error would name a temporary file, which means nothing to the user.
                let temporary =
                    tempfile::tempfile_in(folder_of(&target.0)).map_err(|error| error.kind())?;
                (Box::new(temporary.try_clone()?), Some((temporary, target)))
            }
        };
        Ok(Self {
            path: path.into(),
            writer: BufWriter::new(writer),
            replacement,
        })
    }

    /// The same, for a file that may not have been asked for.
    pub(crate) fn create_if(path: Option<&Path>) -> Result<Option<Self>> {
        path.map(Self::create).transpose()
    }

    /// Adds to the file.
    pub(crate) fn write(&mut self, contents: impl AsRef<[u8]>) -> Result<()> {
        let written = self.writer.write_all(contents.as_ref());
        self.check(written)
    }

    /// Adds the last of the file, and puts it in its place.
    pub(crate) fn finish(mut self, contents: impl AsRef<[u8]>) -> Result<()> {
        self.write(contents)?;
        self.commit()
    }

    /// Puts the file in its place.
    pub(crate) fn commit(mut self) -> Result<()> {
        let mut written = self.writer.flush();
        if let Some((temporary, target)) = self.replacement.take() {
            written = written.and_then(|()| target.replace_with(temporary));
        }
        self.check(written)
    }

    fn check(&self, written: io::Result<()>) -> Result<()> {
        match written {
            // The reader of this pipe has all that it wants, but other outputs may not.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.with_context(|| cannot_write(&self.path)),
        }
    }
}

/// Writes a whole file, or to standard output for `-`.
pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    Output::create(path)?.finish(contents)
}

/// Replaces a text file that has been read. It keeps its CRLF line ends, if it has them.
pub(crate) fn rewrite(path: &Path, text: &str) -> Result<()> {
    let has_crlf = fs::read(path)
        .with_context(|| cannot_write(path))?
        .windows(2)
        .any(|pair| pair == b"\r\n");
    FILES_READ.lock().remove(&path.canonicalize()?);
    write(
        path,
        if has_crlf {
            text.replace('\n', "\r\n")
        } else {
            text.into()
        },
    )
}

/// Whether writing to this path would leave no plain file there.
pub(crate) fn is_stream(path: &Path) -> bool {
    standard_stream(path).is_some() || fs::metadata(path).is_ok_and(|old| !old.is_file())
}

/// Replacing the file behind `/dev/stdout` would cut it off from the rest of our output.
fn standard_stream(path: &Path) -> Option<Box<dyn Write>> {
    match path.to_str()? {
        "-" | "/dev/stdout" => Some(Box::new(terminal::Stdout)),
        "/dev/stderr" => Some(Box::new(io::stderr())),
        _ => None,
    }
}

/// Writes files into a folder, which is made if need be. If any of them exists, none is written.
pub(crate) fn write_new(folder: &Path, files: &[(&str, String)]) -> Result<()> {
    let mut paths = files.iter().map(|(name, _)| folder.join(name));
    if let Some(taken) = paths.find(|path| path.symlink_metadata().is_ok()) {
        bail!("{} already exists, so nothing was written", taken.display());
    }
    create_folder(folder)?;
    files
        .iter()
        .try_for_each(|(name, contents)| write(&folder.join(name), contents))
}

pub(crate) fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
}

/// Creates a folder and its parents, unless it exists.
pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

fn cannot_write(path: &Path) -> String {
    match is_dash(path) {
        true => "cannot write to standard output".into(),
        false => format!("cannot write {}", path.display()),
    }
}

impl Reservation {
    fn new(path: &Path) -> io::Result<Self> {
        let path = match fs::metadata(path) {
            Ok(old) if old.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            Ok(_) => path.canonicalize()?,
            Err(error) => {
                let path = std::path::absolute(path)?;
                // With a slash at its end, the path asks for a folder.
                let is_folder = path.to_string_lossy().ends_with(std::path::is_separator);
                let name = path.file_name().filter(|_| !is_folder).ok_or(error)?;
                folder_of(&path).canonicalize()?.join(name)
            }
        };
        if FILES_READ.lock().contains(&path) {
            return Err(io::Error::other("it is also an input"));
        }
        match RESERVED.lock().insert(path.clone()) {
            true => Ok(Self(path)),
            false => Err(io::Error::other("another output goes to the same file")),
        }
    }

    fn replace_with(self, mut temporary: File) -> io::Result<()> {
        let mut named = tempfile::Builder::new()
            .prefix(".lman")
            .make_in(folder_of(&self.0), |path| File::create_new(path))?;
        temporary.rewind()?;
        io::copy(&mut temporary, named.as_file_mut())?;
        if let Ok(old) = fs::metadata(&self.0) {
            named.as_file().set_permissions(old.permissions())?;
        }
        named.persist(&self.0)?;
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        RESERVED.lock().remove(&self.0);
    }
}

fn folder_of(absolute: &Path) -> &Path {
    absolute.parent().unwrap_or(absolute)
}
