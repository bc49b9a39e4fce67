//! The two processors of the ICFP 2014 contest, and the game that they play.

pub mod game;
pub mod gcc;
pub mod ghc;
mod text;
pub mod tournament;

pub use text::ReadError;
