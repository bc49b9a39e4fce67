//! Reads and appends to results files.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use lambdaman_compiler::SourceFile;
use lambdaman_tooling::contest::results::{self, GameResult, Line};

use super::log::{Log, read_log};
use crate::terminal;

/// The games whose results are known, and the file that keeps them, if there is one.
#[derive(Default)]
pub(crate) struct Results {
    records: HashMap<String, GameResult>,
    log: Option<Log>,
}

impl Results {
    /// Opens a results file to add to it, or creates it.
    pub(crate) fn resume(path: &Path) -> Result<Self> {
        let (mut log, old) = Log::open(path)?;
        let mut results = Self::default();
        if !results.read(&old)? {
            log.append(&results::header())?;
        }
        results.log = Some(log);
        Ok(results)
    }

    pub(crate) fn merge(&mut self, path: &Path) -> Result<()> {
        self.read(&read_log(path)?).map(drop)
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
    fn read(&mut self, file: &SourceFile) -> Result<bool> {
        let mut has_header = false;
        let lines = (1..).zip(file.text.lines());
        for (number, part) in lines.flat_map(|(number, line)| {
            results::split_at_headers(line).map(move |part| (number, part))
        }) {
            let place = || format!("{}:{number}", file.name);
            match results::parse_line(part, has_header).with_context(place)? {
                Line::Blank => {}
                Line::Truncated => terminal::warn(format_args!(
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
