//! The three things that make a game, each with a name and a fingerprint of its contents.

use lambdaman_emulator::game::Map;
use lambdaman_emulator::{gcc, ghc};
use xxhash_rust::xxh3::xxh3_128;

use crate::program::gcc_text;

/// The fingerprint comes from tidy machine code or map text, so a new comment does not change it.
pub struct Contender<T> {
    pub name: String,
    pub contents: T,
    pub fingerprint: u128,
}

pub type Board = Contender<Map>;
pub type Bot = Contender<gcc::Program>;
pub type Team = Contender<Vec<ghc::Program>>;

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
    pub fn new(name: &str, map: Map) -> Self {
        Self::with_text(name, &map.to_string(), map)
    }
}

impl Bot {
    pub fn new(name: &str, program: gcc::Program) -> Self {
        Self::with_text(name, &gcc_text(program.instructions()), program)
    }
}

impl Team {
    pub fn new(name: &str, programs: Vec<ghc::Program>) -> Self {
        let text: String = programs.iter().map(|each| format!("{each}\n")).collect();
        Self::with_text(name, &text, programs)
    }
}

/// A contestant in a tournament.
pub struct Entry {
    pub name: String,
    /// Its two sides, or why it forfeits.
    pub sides: Result<(Bot, Team), String>,
}
