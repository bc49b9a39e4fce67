//! The game: maps, the world, and the rules that move it on.

mod geometry;
mod map;

pub use geometry::{Direction, Position};
pub use map::{Cell, Map};
