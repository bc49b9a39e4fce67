//! Expectimax search: the maximum over the player's moves, and the mean over the spawns.
//!
//! A position's value depends only on the board and the [`Horizon`], and a board has the same value
//! as its transpose. So neither the transposition table nor the order of the search can change a
//! move, and the sample program plays the same game if it uses the same arithmetic.

use std::fmt::{self, Debug};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::bitboard::{self, Bitboard, Line, LineTable};
use super::board::{Board, Direction};
use super::evaluation::{LOST, line_score};

/// The probability cutoff: a line of play is dropped below 2^-13, or 1 in 8,192. Probabilities are
/// kept as whole *halvings*, their negated logarithms to base 2.
const MAX_HALVINGS: i8 = 13;
/// The halvings of a 2 spawning in one given cell, by the number of empty cells.
const HALVINGS_BY_EMPTY_CELLS: [i8; 17] = [0, 0, 1, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4];
/// A 4 is nine times as rare as a 2.
const HALVINGS_FOR_A_FOUR: i8 = 3;

/// The transposition table grows fourfold with each level of depth, up to 32 MiB.
const MAX_CACHE_BITS: u32 = 21;

/// How much further the search may go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Horizon {
    depth: u8,
    halvings: i8,
}

impl Horizon {
    fn is_reached(self) -> bool {
        self.depth == 0 || self.halvings < 0
    }

    fn after_spawn(self, halvings: i8) -> Self {
        let (depth, mut halvings) = (self.depth - 1, self.halvings - halvings);
        if depth == 1 {
            // After the last spawn only the sign matters, so clamping makes more table entries match.
            halvings = halvings.min(0);
        }
        Self { depth, halvings }
    }
}

#[derive(Clone, Copy, Default)]
struct CacheEntry {
    board: Bitboard,
    horizon: Horizon,
    value: i32,
}

/// The expectimax player. Making one takes a few milliseconds, for its tables.
pub struct Expectimax {
    depth: u8,
    slides: LineTable<[Line; 2]>,
    line_scores: LineTable<i32>,
    cache: Vec<CacheEntry>,
}

impl Debug for Expectimax {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Expectimax")
            .field("depth", &self.depth)
            .finish_non_exhaustive()
    }
}

impl Expectimax {
    /// A player that looks past each move at `depth` spawns, each with the move that answers it.
    pub fn new(depth: u8) -> Self {
        let cache_bits = MAX_CACHE_BITS.min(7 + 2 * u32::from(depth));
        Self {
            depth,
            slides: bitboard::slides(),
            line_scores: LineTable::new(line_score),
            cache: vec![CacheEntry::default(); 1 << cache_bits],
        }
    }

    /// The best move, unless the board is stuck.
    pub fn choose(&mut self, board: Board) -> Option<Direction> {
        let horizon = Horizon {
            depth: self.depth,
            halvings: MAX_HALVINGS,
        };
        let loss = |&(_, after, _): &(_, Board, _)| -self.chance_node(after.into(), horizon);
        board.moves().min_by_key(loss).map(|best| best.0)
    }

    fn chance_node(&mut self, board: Bitboard, horizon: Horizon) -> i32 {
        match horizon.is_reached() {
            true => self.evaluate(board),
            false => self.cached_chance_node(board, horizon),
        }
    }

    fn cached_chance_node(&mut self, board: Bitboard, horizon: Horizon) -> i32 {
        let board = board.min(board.transposed());
        let slot = FxBuildHasher.hash_one((board, horizon)) as usize & (self.cache.len() - 1);
        let entry = self.cache[slot];
        if (entry.board, entry.horizon) == (board, horizon) {
            return entry.value;
        }
        let value = self.mean_over_spawns(board, horizon);
        self.cache[slot] = CacheEntry {
            board,
            horizon,
            value,
        };
        value
    }

    fn mean_over_spawns(&mut self, board: Bitboard, horizon: Horizon) -> i32 {
        let empty_cells = board.empty_cells().count();
        let after_two = horizon.after_spawn(HALVINGS_BY_EMPTY_CELLS[empty_cells]);
        let after_four =
            horizon.after_spawn(HALVINGS_BY_EMPTY_CELLS[empty_cells] + HALVINGS_FOR_A_FOUR);
        let mut total = 0;
        for cell in board.empty_cells() {
            total += 9 * self.max_node(board.with(cell, 1), after_two);
            total += self.max_node(board.with(cell, 2), after_four);
        }
        total.div_euclid(10 * empty_cells as i32)
    }

    #[inline]
    fn max_node(&mut self, board: Bitboard, horizon: Horizon) -> i32 {
        // Most of the time goes on the last moves, so they get a loop of their own.
        match horizon.is_reached() {
            true => self.best_over_moves(board, |player, after| player.evaluate(after)),
            false => self.best_over_moves(board, |player, after| {
                player.cached_chance_node(after, horizon)
            }),
        }
    }

    fn best_over_moves(
        &mut self,
        board: Bitboard,
        value: impl Fn(&mut Self, Bitboard) -> i32,
    ) -> i32 {
        let mut best = i32::MIN;
        // Up and down are left and right on the transpose, which need not be turned back.
        for view in [board, board.transposed()] {
            let rows = self.slides.of_rows(view);
            for side in 0..2 {
                let after = Bitboard::from_rows(rows.map(|row| row[side]));
                if after != view {
                    best = best.max(value(self, after));
                }
            }
        }
        if best == i32::MIN {
            self.evaluate(board) - LOST
        } else {
            best
        }
    }

    #[inline]
    fn evaluate(&self, board: Bitboard) -> i32 {
        let of_rows = |view| self.line_scores.of_rows(view).iter().sum::<i32>();
        of_rows(board) + of_rows(board.transposed())
    }
}
