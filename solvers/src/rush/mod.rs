//! Rush Hour: slide the vehicles of a 6 x 6 lot until the red car stands at the exit.
//!
//! ```
//! use lambdaman_solvers::rush::{Metric, Search, read_boards};
//!
//! let boards = read_boards(
//!     "oooBoooooBooAAoBoooooooooooCCxoooooo
//!      ooooooooooooAAooxooooooooooooooooooo",
//! )?;
//! let solve = |index: usize| boards[index].solve(Search::AStar, Metric::Steps).solution;
//! assert_eq!(solve(0).map(|slides| slides.iter().map(|slide| slide.steps()).sum()), Some(9));
//! assert_eq!(solve(1), None);
//! # Ok::<(), lambdaman_solvers::Error>(())
//! ```

mod board;
mod read;
mod search;

pub use board::{Board, Slide};
pub use read::read_boards;
pub use search::{Metric, Outcome, Search};
