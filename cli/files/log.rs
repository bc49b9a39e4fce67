//! An append-only text file, which stays readable if its writer is killed.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use encoding_rs::{Encoding, UTF_16LE};
use lambdaman_compiler::SourceFile;

use super::decode::{decode, utf16_of};
use super::input::{read_bytes, require_regular_file};
use super::paths::is_dash;
use crate::terminal::usage_error;

/// Millions of lines.
const MAX_BYTES: u64 = 1 << 30;

pub(crate) struct Log {
    path: PathBuf,
    file: File,
    /// An editor may have saved the file as UTF-16, and then we must carry on in that.
    utf16: Option<&'static Encoding>,
    ends_within_line: bool,
}

/// Reads a log without adding to it.
pub(crate) fn read_log(path: &Path) -> Result<SourceFile> {
    Ok(read(path)?.0)
}

fn read(path: &Path) -> Result<(SourceFile, Option<&'static Encoding>)> {
    let name = path.display().to_string();
    let bytes = read_bytes(path, MAX_BYTES)?;
    let text = decode(&bytes);
    Ok((SourceFile { name, text }, utf16_of(&bytes)))
}

impl Log {
    /// Opens or creates a log, and gives what it holds so far.
    pub(crate) fn open(path: &Path) -> Result<(Self, SourceFile)> {
        if is_dash(path) {
            return Err(usage_error(
                "`-` will not do for a file that is both read and added to",
            ));
        }
        let opened = require_regular_file(path)
            .and_then(|()| File::options().create(true).append(true).open(path));
        let file = opened.with_context(|| format!("cannot write {}", path.display()))?;
        let (old, utf16) = read(path)?;
        let log = Self {
            path: path.into(),
            file,
            utf16,
            ends_within_line: !old.text.is_empty() && !old.text.ends_with('\n'),
        };
        Ok((log, old))
    }

    /// Adds a line in a single write, so that several processes can share the file.
    pub(crate) fn append(&mut self, line: &str) -> Result<()> {
        let start = if self.ends_within_line { "\n" } else { "" };
        let written = self.write(&format!("{start}{line}\n"));
        self.ends_within_line = written.is_err();
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        let to_bytes = match self.utf16 {
            None => return self.file.write_all(text.as_bytes()),
            Some(encoding) if encoding == UTF_16LE => u16::to_le_bytes,
            Some(_) => u16::to_be_bytes,
        };
        self.file
            .write_all(&Vec::from_iter(text.encode_utf16().flat_map(to_bytes)))
    }
}
