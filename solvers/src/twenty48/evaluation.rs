//! The expectimax player's evaluation function: the sum of a score for each row and column.
//!
//! The weights are rounded from a cross-entropy search over games at depth 1. No line costs more
//! than 60,000, so that a sum over all spawns fits in 32 bits.

use super::board::Rank;

/// The further cost of a board that is stuck.
pub(super) const LOST: i32 = 50_000;

/// The score is the same from either end of the line, and is at most 0.
pub(super) fn line_score(line: [Rank; 4]) -> i32 {
    let line = line.map(i32::from);
    let tiles = || line.into_iter().filter(|&rank| rank > 0);
    let tile_costs: i32 = tiles().map(tile_cost).sum();
    let smoothness_costs: i32 = tiles().zip(tiles().skip(1)).map(smoothness_cost).sum();
    -(tile_costs + smoothness_costs + monotonicity_cost(line.map(|rank| rank.pow(3))))
}

/// Each tile costs something, and less than its two halves did, so merging pays.
fn tile_cost(rank: i32) -> i32 {
    32 + rank * rank * (5 + rank)
}

/// Tiles that a slide would bring together should be alike.
fn smoothness_cost((one, other): (i32, i32)) -> i32 {
    match one == other {
        true => 0,
        false => 48 + (one - other).abs() * (16 + one + other),
    }
}

/// Penalises a largest tile that is not at an end, and each tile that lies between larger ones.
fn monotonicity_cost([a, b, c, d]: [i32; 4]) -> i32 {
    let inner_peak = (b.max(c) - a.max(d)).max(0);
    let dips = (a.min(c.max(d)) - b).max(0) + (d.min(a.max(b)) - c).max(0);
    5 * inner_peak + 2 * dips
}
