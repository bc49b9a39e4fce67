//! The moves of a game so far, and its report.

use anyhow::Result;
use lambdaman_tooling::text::{counted, with_commas};
use serde_json::json;

use super::player::{Position, Turn};
use crate::commands::solve::common::CommonOptions;

/// The tile that wins a game.
pub(super) const WINNING_TILE: u64 = 2048;

/// A game so far.
pub(super) struct History {
    seed: u32,
    pub(super) position: Position,
    /// A letter for each move.
    pub(super) moves: String,
}

impl History {
    pub(super) fn new(seed: u32, position: Position) -> Self {
        Self {
            seed,
            position,
            moves: String::new(),
        }
    }

    pub(super) fn add(&mut self, (direction, position): Turn) {
        self.moves.push(['L', 'R', 'U', 'D'][direction as usize]);
        self.position = position;
    }

    pub(super) fn is_won(&self) -> bool {
        self.position.board.largest_tile() >= WINNING_TILE
    }

    fn headline(&self) -> String {
        format!(
            "seed {}: score {} after {}, largest tile {}",
            self.seed,
            with_commas(self.position.score),
            counted(self.moves.len() as u64, "move"),
            self.position.board.largest_tile(),
        )
    }

    pub(super) fn report(
        &self,
        common: CommonOptions,
        with_board: bool,
        cycles: Option<u64>,
    ) -> Result<()> {
        let Position { board, score } = self.position;
        let drawing = if with_board {
            board.to_string()
        } else {
            String::new()
        };
        let json = json!({
            "seed": self.seed,
            "won": self.is_won(),
            "score": score,
            "largest": board.largest_tile(),
            "board": board.tiles(),
            "moves": self.moves.len(),
            "directions": self.moves,
        });
        common.print_answer(&format!("{drawing}{}\n", self.headline()), json, cycles)
    }
}
