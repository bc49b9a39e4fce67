//! Reads and appends to results files, which stay readable if their writer is killed.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_16LE};
use lambdaman_tooling::contest::results::{self, GameResult, Line};

use super::decode::{decode, utf16_of};
use super::input::{is_dash, read_bytes, require_regular_file};
use crate::terminal::{self, refuse_if};

/// Millions of lines.
const MAX_BYTES: u64 = 1 << 30;

/// The games whose results are known, and the file that keeps them, if there is one.
#[derive(Default)]
pub(crate) struct Results {
    records: HashMap<String, GameResult>,
    log: Option<Log>,
}

impl Results {
    /// Opens a results file to add to it, or creates it.
    pub(crate) fn resume(path: &Path) -> Result<Self> {
        let message = "`-` will not do for a file that is both read and added to";
        refuse_if(is_dash(path), message)?;
        let file = require_regular_file(path)
            .and_then(|()| File::options().create(true).append(true).open(path))
            .with_context(|| format!("cannot write {}", path.display()))?;
        let bytes = read_bytes(path, MAX_BYTES)?;
        let text = decode(&bytes);
        let mut log = Log {
            path: path.into(),
            file,
            utf16: utf16_of(&bytes),
            ends_within_line: !text.is_empty() && !text.ends_with('\n'),
        };
        let mut results = Self::default();
        if !results.read(path, &text)? {
            log.append(&results::header())?;
        }
        results.log = Some(log);
        Ok(results)
    }

    pub(crate) fn merge(&mut self, path: &Path) -> Result<()> {
        let text = decode(&read_bytes(path, MAX_BYTES)?);
        self.read(path, &text).map(drop)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&GameResult> {
        self.records.get(key)
    }

    pub(crate) fn add(&mut self, record: GameResult) -> Result<()> {
        if let Some(known) = self.get(&record.key) {
            let (old, new) = (known.score, record.score);
            ensure!(
                old == new,
                "this game has the score {new} here, but {old} elsewhere"
            );
            return Ok(());
        }
        if let Some(log) = &mut self.log {
            log.append(&serde_json::to_string(&record)?)?;
        }
        self.records.insert(record.key.clone(), record);
        Ok(())
    }

    /// Adds the games of a file, and says whether it has a header yet.
    fn read(&mut self, path: &Path, text: &str) -> Result<bool> {
        let mut has_header = false;
        let lines = (1..).zip(text.lines());
        for (number, part) in lines.flat_map(|(number, line)| {
            results::split_at_headers(line).map(move |part| (number, part))
        }) {
            let place = || format!("{}:{number}", path.display());
            match results::parse_line(part, has_header).with_context(place)? {
                Line::Blank => {}
                Line::Truncated => terminal::warn(format_args!(
                    "{}: this line was cut short, and is ignored",
                    place()
                )),
                Line::Header => has_header = true,
                Line::Game(record) => self.add(*record).with_context(place)?,
            }
        }
        Ok(has_header)
    }
}

/// A text file that is only added to.
struct Log {
    path: PathBuf,
    file: File,
    /// An editor may have saved the file as UTF-16, and then we must carry on in that.
    utf16: Option<&'static Encoding>,
    ends_within_line: bool,
}

impl Log {
    /// Adds a line in a single write, so that several processes can share the file.
    fn append(&mut self, line: &str) -> Result<()> {
        let start = if self.ends_within_line { "\n" } else { "" };
        let text = format!("{start}{line}\n");
        let bytes = match self.utf16.map(|encoding| encoding == UTF_16LE) {
            None => text.into_bytes(),
            Some(true) => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(false) => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        };
        let written = self.file.write_all(&bytes);
        self.ends_within_line = written.is_err();
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}
