//! Results files: a header line, and then a line of JSON for each finished game.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use lambdaman_compiler::SourceFile;
use serde::{Deserialize, Serialize};

use crate::files::{self, Log};
use crate::terminal;

const FORMAT: &str = "lman results";
const VERSION: u64 = 1;
const HEADER_START: &str = r#"{"format":"lman results","#;

/// A finished game. The names are for people; only the key says which game it was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) map: String,
    pub(crate) lambdaman: String,
    pub(crate) ghosts: String,
    pub(crate) outcome: String,
    pub(crate) score: u64,
    pub(crate) lives: u8,
    pub(crate) tick: u32,
    pub(crate) cycles: u64,
    pub(crate) failed_moves: u64,
    pub(crate) key: String,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
}

/// The games whose results are known, and the file that keeps them, if there is one.
#[derive(Default)]
pub(super) struct Results {
    records: HashMap<String, Record>,
    log: Option<Log>,
}

impl Results {
    /// Takes up a file where an earlier run left it, or starts it.
    pub(super) fn resume(path: &Path) -> Result<Self> {
        let (mut log, old) = Log::open(path)?;
        let mut results = Self::default();
        if !results.read(&old)? {
            let header = Header {
                format: FORMAT.into(),
                version: VERSION,
            };
            log.append(&serde_json::to_string(&header)?)?;
        }
        results.log = Some(log);
        Ok(results)
    }

    pub(super) fn merge(&mut self, path: &Path) -> Result<()> {
        self.read(&files::read_log(path)?).map(drop)
    }

    pub(super) fn get(&self, key: &str) -> Option<&Record> {
        self.records.get(key)
    }

    pub(super) fn add(&mut self, record: Record) -> Result<()> {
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
    fn read(&mut self, file: &SourceFile) -> Result<bool> {
        let mut has_header = false;
        let lines = (1..).zip(file.text.lines());
        for (number, part) in
            lines.flat_map(|(number, line)| parts(line).map(move |part| (number, part)))
        {
            let place = || format!("{}:{number}", file.name);
            match parse(part, has_header).with_context(place)? {
                Line::Blank => {}
                Line::Torn => terminal::warn(format_args!(
                    "{}: this line was cut short, and is ignored",
                    place()
                )),
                Line::Header => has_header = true,
                Line::Game(record) => self.add(record).with_context(place)?,
            }
        }
        Ok(has_header)
    }
}

enum Line {
    Blank,
    /// Its writer was killed, or found the disk full.
    Torn,
    Header,
    Game(Record),
}

/// `cat` may have put a file's header straight after another's last line, whether whole or torn.
fn parts(line: &str) -> impl Iterator<Item = &str> {
    let headers = line.match_indices(HEADER_START).map(|(start, _)| start);
    let mut start = 0;
    headers.chain([line.len()]).map(move |end| {
        let part = &line[std::mem::replace(&mut start, end)..end];
        part.trim_matches(|each: char| each.is_whitespace() || each == '\u{feff}')
    })
}

fn parse(line: &str, has_header: bool) -> Result<Line> {
    if line.is_empty() {
        return Ok(Line::Blank);
    }
    let not_a_game = match serde_json::from_str(line) {
        Ok(record) if has_header => return Ok(Line::Game(record)),
        other => other.err(),
    };
    let is_ours = has_header || HEADER_START.starts_with(line) || line.starts_with(HEADER_START);
    match (serde_json::from_str(line), not_a_game) {
        (Ok(Header { format, version }), _) if format == FORMAT => {
            ensure!(
                version == VERSION,
                "these results have version {version}, and this lman reads version {VERSION}"
            );
            Ok(Line::Header)
        }
        (_, Some(error)) if is_ours && error.is_eof() => Ok(Line::Torn),
        (_, Some(error)) if has_header => {
            // The parser saw this line alone, and so calls it the first.
            let error = error
                .to_string()
                .replace(" at line 1 column ", " in column ");
            bail!("this is not the result of a game: {error}")
        }
        _ => bail!("this is not a results file, since it does not start with their header"),
    }
}
