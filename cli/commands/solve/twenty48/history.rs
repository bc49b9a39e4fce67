//! The moves of a game so far, and its report.

use anyhow::Result;
use lambdaman_solvers::twenty48::{Board, Direction};
use lambdaman_tooling::text::{counted, with_commas};
use serde_json::json;

use crate::commands::solve::common::CommonOptions;

/// The tile that wins a game.
pub(super) const WINNING_TILE: u64 = 2048;

/// A game so far.
pub(super) struct History {
    seed: u32,
    pub(super) board: Board,
    pub(super) score: u64,
    /// A letter for each move.
    pub(super) moves: String,
    /// What the sample took, if it played.
    pub(super) cycles: Option<u64>,
}

impl History {
    pub(super) fn new(seed: u32, board: Board) -> Self {
        Self {
            seed,
            board,
            score: 0,
            moves: String::new(),
            cycles: None,
        }
    }

    /// Adds a move, with the board and the score after its spawn.
    pub(super) fn add(&mut self, direction: Direction, board: Board, score: u64) {
        self.moves.push(['L', 'R', 'U', 'D'][direction as usize]);
        (self.board, self.score) = (board, score);
    }

    pub(super) fn is_won(&self) -> bool {
        self.board.largest_tile() >= WINNING_TILE
    }

    pub(super) fn report(&self, common: CommonOptions, with_board: bool) -> Result<()> {
        let (board, largest) = (self.board, self.board.largest_tile());
        let drawing = if with_board { &board.to_string() } else { "" };
        let text = format!(
            "{drawing}seed {}: score {} after {}, largest tile {largest}\n",
            self.seed,
            with_commas(self.score),
            counted(self.moves.len() as u64, "move"),
        );
        let json = json!({
            "seed": self.seed,
            "won": self.is_won(),
            "score": self.score,
            "largest": largest,
            "board": board.tiles(),
            "moves": self.moves.len(),
            "directions": self.moves,
        });
        common.print_answer(&text, json, self.cycles)
    }
}
