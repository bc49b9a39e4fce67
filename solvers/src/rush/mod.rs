//! Rush Hour: slide the vehicles of a 6 x 6 lot until the red car stands at the exit.
//!
//! The [crate's front page](crate) has an example.

mod board;
mod read;
mod search;

pub use board::{Board, Slide, SlideError};
pub use read::read_boards;
pub use search::{Metric, Outcome, Search};
