//! A game as text: its summary, its trace and a picture of its maze.

pub mod maze;
pub(crate) mod summary;
pub mod trace;

pub use summary::Summary;
