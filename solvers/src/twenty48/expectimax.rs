//! A player that takes the best of its own moves, and the mean over the spawns.
//!
//! A position's value depends on nothing but the board and the [`Horizon`], and a board is worth
//! the same as its transpose. So neither the cache nor the order of the search can change a move,
//! and the sample program needs only the same arithmetic to play the same game.

use std::fmt::{self, Debug};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::board::{Board, Direction};
use super::evaluation::{LOST, line_worth};
use super::packed::{self, Line, LineTable, Packed};

/// A line of play is dropped when its odds have been halved more often than this: 1 in 8,192.
const MAX_HALVINGS: i8 = 13;
/// How often a 2 in one of so many gaps halves the odds, to the nearest whole number.
const HALVINGS_BY_GAPS: [i8; 17] = [0, 0, 1, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4];
/// A 4 is nine times as rare as a 2.
const HALVINGS_FOR_A_FOUR: i8 = 3;

/// The cache grows fourfold with each level of depth, up to 32 MiB.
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
        let (depth, halvings) = (self.depth - 1, self.halvings - halvings);
        Self {
            depth,
            // The odds of a last spawn stop nothing, and more positions are alike without them.
            halvings: if depth == 1 {
                halvings.min(0)
            } else {
                halvings
            },
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Known {
    board: Packed,
    horizon: Horizon,
    value: i32,
}

/// The expectimax player. Making one takes a few milliseconds, for its tables.
pub struct Expectimax {
    depth: u8,
    slides: LineTable<[Line; 2]>,
    worths: LineTable<i32>,
    cache: Vec<Known>,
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
            slides: packed::slides(),
            worths: LineTable::new(line_worth),
            cache: vec![Known::default(); 1 << cache_bits],
        }
    }

    /// The best move, unless the board is stuck.
    pub fn choose(&mut self, board: Board) -> Option<Direction> {
        let horizon = Horizon {
            depth: self.depth,
            halvings: MAX_HALVINGS,
        };
        let loss = |&(_, after, _): &(_, Board, _)| -self.before_spawn(after.into(), horizon);
        board.moves().min_by_key(loss).map(|best| best.0)
    }

    fn before_spawn(&mut self, board: Packed, horizon: Horizon) -> i32 {
        match horizon.is_reached() {
            true => self.worth(board),
            false => self.recall(board, horizon),
        }
    }

    fn recall(&mut self, board: Packed, horizon: Horizon) -> i32 {
        let board = board.min(board.transposed());
        let slot = FxBuildHasher.hash_one((board, horizon)) as usize & (self.cache.len() - 1);
        let known = self.cache[slot];
        if (known.board, known.horizon) == (board, horizon) {
            return known.value;
        }
        let value = self.mean_over_spawns(board, horizon);
        self.cache[slot] = Known {
            board,
            horizon,
            value,
        };
        value
    }

    fn mean_over_spawns(&mut self, board: Packed, horizon: Horizon) -> i32 {
        let gaps = board.gaps().count();
        let after_two = horizon.after_spawn(HALVINGS_BY_GAPS[gaps]);
        let after_four = horizon.after_spawn(HALVINGS_BY_GAPS[gaps] + HALVINGS_FOR_A_FOUR);
        let mut total = 0;
        for gap in board.gaps() {
            total += 9 * self.before_move(board.with(gap, 1), after_two);
            total += self.before_move(board.with(gap, 2), after_four);
        }
        total.div_euclid(10 * gaps as i32)
    }

    #[inline]
    fn before_move(&mut self, board: Packed, horizon: Horizon) -> i32 {
        // Most of the time goes on the last moves, so they get a loop of their own.
        match horizon.is_reached() {
            true => self.best_over_moves(board, |player, after| player.worth(after)),
            false => self.best_over_moves(board, |player, after| player.recall(after, horizon)),
        }
    }

    fn best_over_moves(&mut self, board: Packed, value: impl Fn(&mut Self, Packed) -> i32) -> i32 {
        let mut best = i32::MIN;
        // Up and down are left and right on the transpose, which need not be turned back.
        for view in [board, board.transposed()] {
            let rows = self.slides.of_rows(view);
            for side in 0..2 {
                let after = Packed::from_rows(rows.map(|row| row[side]));
                if after != view {
                    best = best.max(value(self, after));
                }
            }
        }
        if best == i32::MIN {
            self.worth(board) - LOST
        } else {
            best
        }
    }

    #[inline]
    fn worth(&self, board: Packed) -> i32 {
        let of_rows = |view| self.worths.of_rows(view).iter().sum::<i32>();
        of_rows(board) + of_rows(board.transposed())
    }
}
