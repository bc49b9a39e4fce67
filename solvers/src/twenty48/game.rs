//! A whole game, with seeded spawns.

use super::board::{Board, Direction, Rank};

/// The cells as the original game lists them for a spawn.
const BY_COLUMN: [usize; 16] = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];

/// A game in progress. One seed and the same moves always give the same game.
#[derive(Clone, Debug)]
pub struct Game {
    board: Board,
    score: u64,
    random: Random,
}

impl Game {
    /// A board with two tiles.
    pub fn new(seed: u32) -> Self {
        let mut game = Self {
            board: Board::default(),
            score: 0,
            random: Random::new(seed),
        };
        game.spawn();
        game.spawn();
        game
    }

    /// Slides the tiles and spawns one. A move that changes nothing is ignored, and gives `false`.
    pub fn play(&mut self, direction: Direction) -> bool {
        let (after, points) = self.board.slide(direction);
        if after == self.board {
            return false;
        }
        self.board = after;
        self.score += points;
        self.spawn();
        true
    }

    /// The tiles.
    pub fn board(&self) -> Board {
        self.board
    }

    /// The sum of all tiles that merging has made.
    pub fn score(&self) -> u64 {
        self.score
    }

    fn spawn(&mut self) {
        let ranks = &mut self.board.ranks;
        let rank: Rank = if self.random.below(10) == 0 { 2 } else { 1 };
        let mut empty = BY_COLUMN.into_iter().filter(|&cell| ranks[cell] == 0);
        if let Some(cell) = empty.nth(self.random.below(empty.clone().count())) {
            ranks[cell] = rank;
        }
    }
}

/// The generator of the standard library's `random.lm`, so that the sample gets the same spawns.
#[derive(Clone, Debug)]
struct Random(u32);

impl Random {
    fn new(seed: u32) -> Self {
        let spread = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9);
        let folded = spread.wrapping_add_signed(spread.cast_signed() >> 16);
        Self(folded.wrapping_mul(0x85eb_ca6b))
    }

    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((u64::from(self.0) * limit as u64) >> 32) as usize
    }
}
