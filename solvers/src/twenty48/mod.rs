//! 2048: the rules, an expectimax player, and a player that learns.
//!
//! ```
//! use lambdaman_solvers::twenty48::{Board, Direction, Expectimax, Game};
//!
//! let board = Board::from_tiles([2, 2, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])?;
//! let (after, points) = board.slide(Direction::Left);
//! assert_eq!(after.tiles()[..4], [4, 4, 0, 0]);
//! assert_eq!(points, 4);
//!
//! let (mut game, mut player) = (Game::new(2014), Expectimax::new(1));
//! while let Some(direction) = player.choose(game.board()) {
//!     game.play(direction);
//! }
//! assert!(game.board().is_stuck() && game.board().largest_tile() >= 512);
//! # Ok::<(), lambdaman_solvers::Error>(())
//! ```

mod bitboard;
mod board;
mod evaluation;
mod expectimax;
mod game;
mod network;

pub use board::{Board, Direction};
pub use expectimax::Expectimax;
pub use game::Game;
pub use network::Network;
