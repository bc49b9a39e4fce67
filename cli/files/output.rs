//! Writes a file wholly or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::input::was_read;

/// A file that is being written. Until [`commit`](Self::commit), any old one stays as it was.
///
/// `-` is standard output. That, a pipe or a device is written to directly.
pub(crate) struct Output {
    path: PathBuf,
    sink: BufWriter<Sink>,
}

enum Sink {
    Stream(Box<dyn Write>),
    /// The draft has no name, so that even a killed process leaves nothing behind.
    Draft {
        draft: File,
        target: PathBuf,
    },
}

impl Output {
    /// Fails at once if the file could not be written, or if this run has read it.
    pub(crate) fn create(path: &Path) -> Result<Self> {
        Ok(Self {
            sink: BufWriter::new(Sink::open(path).with_context(|| cannot_write(path))?),
            path: path.into(),
        })
    }

    /// Adds to the file.
    pub(crate) fn write(&mut self, contents: impl AsRef<[u8]>) -> Result<()> {
        let written = self.sink.write_all(contents.as_ref());
        written.with_context(|| cannot_write(&self.path))
    }

    /// Puts the file in its place.
    pub(crate) fn commit(self) -> Result<()> {
        let sink = self.sink.into_inner().map_err(|error| error.into_error());
        sink.and_then(Sink::commit)
            .with_context(|| cannot_write(&self.path))
    }
}

/// Writes a whole file, or to standard output for `-`.
pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let mut output = Output::create(path)?;
    output.write(contents)?;
    output.commit()
}

/// Writes files into a folder, which is made if need be. If any of them exists, none is written.
pub(crate) fn write_new(folder: &Path, files: &[(&str, String)]) -> Result<()> {
    let mut paths = files.iter().map(|(name, _)| folder.join(name));
    if let Some(taken) = paths.find(|path| path.symlink_metadata().is_ok()) {
        bail!("{} already exists, so nothing was written", taken.display());
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut each = files.iter();
    each.try_for_each(|(name, contents)| write(&folder.join(name), contents))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        // Replacing the file behind `/dev/stdout` would cut it off from the rest of our output.
        if path == Path::new("-") || path == Path::new("/dev/stdout") {
            return Ok(Self::Stream(Box::new(io::stdout())));
        }
        if path == Path::new("/dev/stderr") {
            return Ok(Self::Stream(Box::new(io::stderr())));
        }
        let target = match fs::metadata(path) {
            Ok(old) if !old.is_file() => return Ok(Self::Stream(Box::new(File::create(path)?))),
            Ok(old) if old.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            Ok(_) => path.canonicalize()?,
            Err(_) => std::path::absolute(path)?,
        };
        if was_read(&target) {
            return Err(io::Error::other("it is also an input"));
        }
        // The second error would name a temporary file, which means nothing to the user.
        fs::metadata(folder_of(&target))?;
        let draft = tempfile::tempfile_in(folder_of(&target)).map_err(|error| error.kind())?;
        Ok(Self::Draft { draft, target })
    }

    fn commit(self) -> io::Result<()> {
        let (mut draft, target) = match self {
            Self::Stream(mut stream) => return stream.flush(),
            Self::Draft { draft, target } => (draft, target),
        };
        let mut named = tempfile::Builder::new()
            .prefix(".lman")
            .make_in(folder_of(&target), |path| File::create_new(path))?;
        draft.rewind()?;
        io::copy(&mut draft, named.as_file_mut())?;
        if let Ok(old) = fs::metadata(&target) {
            named.as_file().set_permissions(old.permissions())?;
        }
        named.persist(target)?;
        Ok(())
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stream(stream) => stream,
            Self::Draft { draft, .. } => draft,
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

fn folder_of(absolute: &Path) -> &Path {
    absolute.parent().unwrap_or(absolute)
}
