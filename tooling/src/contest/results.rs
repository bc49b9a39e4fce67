//! Results files: a header line, and then a line of JSON for each finished game.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::text::{printable, with_commas};

const FORMAT: &str = "lman results";
const VERSION: u64 = 1;
const HEADER_START: &str = r#"{"format":"lman results","#;

/// A finished game. The names are for people; only the key says which game it was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GameResult {
    pub map: String,
    pub lambdaman: String,
    pub ghosts: String,
    pub outcome: String,
    pub score: u64,
    pub lives: u8,
    pub tick: u32,
    pub cycles: u64,
    pub failed_moves: u64,
    /// In cycles. An older `lman` stored neither this nor the next.
    pub costliest_move: Option<u64>,
    /// In instructions.
    pub costliest_ghost_move: Option<u64>,
    pub key: String,
    /// These two are for reports, and are not stored.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    /// The command that plays it again.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}

/// How a game ended for Lambda-Man.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Ending {
    #[serde(rename = "cleared")]
    Cleared,
    #[serde(rename = "caught")]
    Caught,
    #[serde(rename = "out of time")]
    OutOfTime,
}

impl GameResult {
    /// "9,040, cleared".
    pub(super) fn score_and_ending(&self) -> String {
        let ending = match self.ending {
            Some(Ending::Cleared) => "cleared",
            Some(Ending::Caught) => "caught",
            Some(Ending::OutOfTime) => "out of time",
            None => &self.outcome,
        };
        format!("{}, {ending}", with_commas(self.score))
    }

    /// Who played and how it ended, and the command on a second line.
    pub fn describe(&self) -> String {
        let [bot, ghosts, map] =
            [&self.lambdaman, &self.ghosts, &self.map].map(|name| printable(name));
        let command = printable(self.command.as_deref().unwrap_or_default());
        format!(
            "{bot} against {ghosts} on {map}: {}\n    {command}\n",
            self.score_and_ending()
        )
    }
}

/// The highest of one of the figures that may be missing. It is unknown if any game lacks it.
pub(super) fn highest<'a>(
    games: impl IntoIterator<Item = &'a GameResult>,
    figure: fn(&GameResult) -> Option<u64>,
) -> Option<u64> {
    let figures: Option<Vec<_>> = games.into_iter().map(figure).collect();
    figures?.into_iter().max()
}

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

/// The first line of a results file.
pub fn header() -> String {
    format!("{HEADER_START}\"version\":{VERSION}}}")
}

pub enum Line {
    Blank,
    /// Its writer was killed, or found the disk full.
    Truncated,
    Header,
    Game(Box<GameResult>),
}

/// Splits a line before each header. `cat` puts one mid-line if a file lacks its final newline.
pub fn split_at_headers(line: &str) -> impl Iterator<Item = &str> {
    let headers = line.match_indices(HEADER_START).map(|(start, _)| start);
    let mut start = 0;
    headers.chain([line.len()]).map(move |end| {
        let part = &line[std::mem::replace(&mut start, end)..end];
        part.trim_matches(|character: char| character.is_whitespace() || character == '\u{feff}')
    })
}

pub fn parse_line(line: &str, has_header: bool) -> Result<Line> {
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
        (_, Some(error)) if is_ours && error.is_eof() => Ok(Line::Truncated),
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
