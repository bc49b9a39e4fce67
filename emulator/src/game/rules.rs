//! The game's numbers, and the two rule sets.

use std::fmt;

/// The game's unit of time.
pub type Tick = u32;

/// The most cycles for one of Lambda-Man's moves.
pub const MOVE_CYCLES: u64 = 3_072_000;
/// The most cycles for Lambda-Man's `main`.
pub const MAIN_CYCLES: u64 = 60 * MOVE_CYCLES;

pub(super) const LIVES: u8 = 3;
pub(super) const PILL_POINTS: u64 = 10;
pub(super) const POWER_PILL_POINTS: u64 = 50;

pub(super) const WALKING_TICKS: Tick = 127;
pub(super) const EATING_TICKS: Tick = 137;
pub(super) const FRIGHT_TICKS: Tick = 2_540;
pub(super) const FRUIT_APPEARANCES: [Tick; 2] = [25_400, 50_800];
pub(super) const FRUIT_TICKS: Tick = 10_160;

/// Ghosts whose indices agree modulo this always move on the same ticks.
pub(super) const GHOST_SPEEDS: usize = 4;

/// Which to follow where the contest's specification and its simulator contradict each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rules {
    /// A ghost is worth at most 1600, an illegal request cancels an earlier one, and running out
    /// of time costs all lives.
    #[default]
    Spec,
    /// Ghosts' worth keeps doubling, an illegal request is ignored, and lives outlast the time.
    Reference,
}

impl Rules {
    /// The worth of the next ghost, after that many were eaten on one power pill.
    pub(super) fn ghost_points(self, eaten: u32) -> u64 {
        let doublings = match self {
            Self::Spec => eaten.min(3),
            Self::Reference => eaten,
        };
        2u64.saturating_pow(doublings).saturating_mul(200)
    }
}

/// How a game ended for Lambda-Man.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// He ate every ordinary pill.
    Won,
    /// He ran out of lives or of time.
    Lost,
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Won => "won",
            Self::Lost => "lost",
        })
    }
}

/// The ticks between two moves of a ghost.
pub(super) fn ghost_ticks(index: usize, fright: bool) -> Tick {
    let speed_class = (index % GHOST_SPEEDS) as Tick;
    if fright {
        195 + 3 * speed_class
    } else {
        130 + 2 * speed_class
    }
}

pub(super) fn time_limit(area: usize) -> Tick {
    WALKING_TICKS * 16 * area as Tick
}

pub(super) fn fruit_points(area: usize) -> u64 {
    match area.div_ceil(100) {
        ..=1 => 100,
        2 => 300,
        3..=4 => 500,
        5..=6 => 700,
        7..=8 => 1000,
        9..=10 => 2000,
        11..=12 => 3000,
        13.. => 5000,
    }
}
