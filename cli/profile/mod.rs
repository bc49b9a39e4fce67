//! Where the cycles and the cells go. Every instruction is counted; nothing is estimated.

mod breakdown;
mod context;
mod flame;
mod game;
mod peak;
mod recorder;
mod text;

use lambdaman_emulator::game::Tick;
use serde::Serialize;

pub(crate) use self::breakdown::{Breakdown, Measure};
pub(crate) use self::flame::page;
pub(crate) use self::game::GameRecorder;
pub(crate) use self::recorder::Recorder;
pub(crate) use self::text::{Layout, folded, table};

/// All that was measured.
#[derive(Serialize)]
pub(crate) struct Profile {
    /// Lambda-Man's, in all.
    pub(crate) cycles: u64,
    pub(crate) peak_live_cells: u64,
    /// A game's runs of Lambda-Man's program: `main` on tick 0, then each move.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) moves: Vec<Move>,
    pub(crate) sections: Vec<Section>,
}

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Move {
    tick: Tick,
    cycles: u64,
    limit: u64,
    failed: bool,
}

/// What a section of a profile covers.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Part {
    /// The whole run, or all that Lambda-Man ran in the game
    Whole,
    /// His costliest move alone
    Costliest,
    /// Each ghost program
    Ghosts,
}

#[derive(Serialize)]
pub(crate) struct Section {
    pub(crate) part: Part,
    pub(crate) title: String,
    #[serde(flatten)]
    pub(crate) breakdown: Breakdown,
}
