//! A finished profile, which is also the form of its JSON.

use lambdaman_emulator::game::Tick;
use serde::Serialize;

use super::breakdown::Breakdown;

/// All that was measured.
#[derive(Serialize)]
pub struct Profile {
    /// Lambda-Man's, in all.
    pub cycles: u64,
    pub peak_live_cells: u64,
    /// A game's runs of Lambda-Man's program: `main` on tick 0, then each move.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<Move>,
    pub sections: Vec<Section>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Move {
    pub(super) tick: Tick,
    pub(super) cycles: u64,
    pub(super) limit: u64,
    pub(super) failed: bool,
}

/// What a section of a profile covers.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Whole,
    Costliest,
    Ghosts,
}

#[derive(Serialize)]
pub struct Section {
    pub part: Part,
    pub title: String,
    #[serde(flatten)]
    pub breakdown: Breakdown,
}
