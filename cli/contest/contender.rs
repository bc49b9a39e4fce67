//! The three things that make a game, each with a name and a fingerprint of its contents.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use lambdaman_emulator::game::Map;
use lambdaman_emulator::{gcc, ghc};
use xxhash_rust::xxh3::xxh3_128;

use crate::{files, load};

/// The fingerprint comes from tidy machine code or map text, so a new comment does not change it.
pub(crate) struct Contender<T> {
    pub(crate) name: String,
    pub(crate) contents: T,
    pub(crate) fingerprint: u128,
}

pub(crate) type Board = Contender<Map>;
pub(crate) type Bot = Contender<gcc::Program>;
pub(crate) type Team = Contender<Vec<ghc::Program>>;

impl<T> Contender<T> {
    fn with_text(name: &str, text: &str, contents: T) -> Self {
        Self {
            name: name.into(),
            contents,
            fingerprint: xxh3_128(text.as_bytes()),
        }
    }
}

impl Board {
    pub(crate) fn new(name: &str, map: Map) -> Self {
        Self::with_text(name, &map.to_string(), map)
    }
}

impl Bot {
    pub(crate) fn new(name: &str, program: gcc::Program) -> Self {
        Self::with_text(name, &load::gcc_text(program.instructions()), program)
    }
}

impl Team {
    pub(crate) fn new(name: &str, programs: Vec<ghc::Program>) -> Self {
        let text: String = programs.iter().map(|each| format!("{each}\n")).collect();
        Self::with_text(name, &text, programs)
    }
}

pub(crate) fn load_ghosts(paths: &[PathBuf]) -> Result<Vec<ghc::Program>> {
    let ghosts = load::team(paths)?.into_iter();
    Ok(ghosts.map(|ghost| ghost.program).collect())
}

/// The paths, with each folder replaced by its `.txt` files.
pub(crate) fn map_files(given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for path in given {
        if !path.is_dir() {
            paths.push(path.clone());
            continue;
        }
        let mut inside = files::list(path)?;
        inside.retain(|path| {
            files::file_name(path)
                .to_ascii_lowercase()
                .ends_with(".txt")
        });
        ensure!(!inside.is_empty(), "{} has no .txt maps", path.display());
        paths.append(&mut inside);
    }
    Ok(paths)
}

pub(crate) fn load_boards(given: &[PathBuf]) -> Result<Vec<Board>> {
    let paths = map_files(given)?;
    let stem = |path: &Path| {
        let stem = files::file_name(&path.with_extension(""));
        stem.trim_start_matches("example:").into()
    };
    let named = distinct_names(&paths, stem).into_iter().zip(&paths);
    named
        .map(|(name, path)| Ok(Board::new(&name, load::map(path)?)))
        .collect()
}

/// The short name of each path where that is its alone, or else the path, numbered if need be.
pub(super) fn distinct_names(paths: &[PathBuf], short: impl Fn(&Path) -> String) -> Vec<String> {
    let shorts: Vec<String> = paths.iter().map(|path| short(path)).collect();
    let mut names = Vec::new();
    for (path, short) in paths.iter().zip(&shorts) {
        let is_shared = shorts.iter().filter(|other| *other == short).count() > 1;
        let base = if is_shared {
            path.display().to_string()
        } else {
            short.clone()
        };
        let numbered = (2..).map(|number| format!("{base} ({number})"));
        let mut candidates = std::iter::once(base.clone()).chain(numbered);
        names.extend(candidates.find(|name| !names.contains(name)));
    }
    names
}
