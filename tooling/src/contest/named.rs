//! Maps, bots and teams of ghosts, each with a name and a hash of its contents.

use lambdaman_emulator::game::Map;
use lambdaman_emulator::{gcc, ghc};
use xxhash_rust::xxh3::xxh3_128;

use crate::program::gcc_text;

/// The fingerprint hashes the canonical text of the code or map, so comments do not change it.
pub struct Named<T> {
    pub name: String,
    pub contents: T,
    pub fingerprint: u128,
    /// The arguments that make `lman play` use it, if there are any.
    pub play_arguments: Option<Vec<String>>,
}

pub type NamedMap = Named<Map>;
pub type NamedBot = Named<gcc::Program>;
pub type NamedTeam = Named<Vec<ghc::Program>>;

impl<T> Named<T> {
    pub fn played_with(mut self, arguments: Vec<String>) -> Self {
        self.play_arguments = Some(arguments);
        self
    }

    fn with_text(name: &str, text: &str, contents: T) -> Self {
        Self {
            name: name.into(),
            contents,
            play_arguments: None,
            fingerprint: xxh3_128(text.as_bytes()),
        }
    }
}

impl NamedMap {
    pub fn new(name: &str, map: Map) -> Self {
        Self::with_text(name, &map.to_string(), map)
    }
}

impl NamedBot {
    pub fn new(name: &str, program: gcc::Program) -> Self {
        Self::with_text(name, &gcc_text(program.instructions()), program)
    }
}

impl NamedTeam {
    pub fn new(name: &str, programs: Vec<ghc::Program>) -> Self {
        let text: String = programs
            .iter()
            .map(|program| format!("{program}\n"))
            .collect();
        Self::with_text(name, &text, programs)
    }
}

/// A contestant in a tournament.
pub struct Entry {
    pub name: String,
    /// Its two sides, or why it forfeits.
    pub sides: Result<(NamedBot, NamedTeam), String>,
}
