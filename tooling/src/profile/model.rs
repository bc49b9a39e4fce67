//! A finished profile, which is also the form of its JSON.

use std::cmp::Reverse;

use lambdaman_emulator::game::Tick;
use serde::Serialize;

use super::breakdown::{Breakdown, Measure};

/// All that was measured.
#[derive(Default, Serialize)]
pub struct Profile {
    /// The program, and the map of a game.
    #[serde(skip)]
    pub subject: String,
    /// Lambda-Man's, in all.
    pub(super) cycles: u64,
    pub(super) peak_live_cells: u64,
    /// Whether that peak is of only some of a game's moves.
    #[serde(rename = "sampled")]
    pub(super) is_sampled: bool,
    /// A game's runs of Lambda-Man's program: `main` on tick 0, then each move.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) moves: Vec<Move>,
    pub(super) sections: Vec<Section>,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Move {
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
    Move,
}

#[derive(Serialize)]
pub(super) struct Section {
    pub(super) part: Part,
    pub(super) title: String,
    #[serde(flatten)]
    pub(super) breakdown: Breakdown,
}

impl Profile {
    /// Puts the costliest rows of each table first.
    pub fn sort(&mut self, measure: Measure) {
        for Section { breakdown, .. } in &mut self.sections {
            for rows in [&mut breakdown.functions, &mut breakdown.lines] {
                rows.sort_by_key(|row| Reverse((measure.rank(row), row.total.cycles)));
            }
        }
    }

    /// Keeps only the first rows of each table.
    pub fn truncate(&mut self, rows: usize) {
        for Section { breakdown, .. } in &mut self.sections {
            breakdown.functions.truncate(rows);
            breakdown.lines.truncate(rows);
        }
    }
}
