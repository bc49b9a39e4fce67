//! What a board is worth to the expectimax player: the sum over its rows and columns.
//!
//! The weights are rounded from a cross-entropy search over games at depth 1. No line costs more
//! than 60,000, so that a sum over all spawns fits in 32 bits.

use super::board::Rank;

/// The further cost of a board that is stuck.
pub(super) const LOST: i32 = 50_000;

/// A line is worth the same read from either end, and 0 at best.
pub(super) fn line_worth(line: [Rank; 4]) -> i32 {
    let line = line.map(i32::from);
    let tiles = || line.into_iter().filter(|&rank| rank > 0);
    let burdens: i32 = tiles().map(burden).sum();
    let mismatches: i32 = tiles().zip(tiles().skip(1)).map(mismatch).sum();
    -(burdens + mismatches + disorder(line.map(|rank| rank.pow(3))))
}

/// Each tile costs something, and less than its two halves did, so merging pays.
fn burden(rank: i32) -> i32 {
    32 + rank * rank * (5 + rank)
}

/// Tiles that a slide would bring together should be alike.
fn mismatch((one, other): (i32, i32)) -> i32 {
    match one == other {
        true => 0,
        false => 48 + (one - other).abs() * (16 + one + other),
    }
}

/// Seen as a landscape, a line should have its summit at an end, and hold no water.
fn disorder([a, b, c, d]: [i32; 4]) -> i32 {
    let summit = (b.max(c) - a.max(d)).max(0);
    let water = (a.min(c.max(d)) - b).max(0) + (d.min(a.max(b)) - c).max(0);
    5 * summit + 2 * water
}
