//! The two processors of the ICFP 2014 contest, and the game that they play.
//!
//! | Module | Holds |
//! |---|---|
//! | [`gcc`] | Lambda-Man's processor, with an interpreter and a native engine |
//! | [`ghc`] | the ghosts' processor |
//! | [`game`] | maps, the world and its rules |
//! | [`tournament`] | the contest's round robin |
//!
//! ```
//! use lambdaman_emulator::game::{Game, Outcome, Settings};
//! use lambdaman_emulator::gcc;
//!
//! let map = ["#######", r"#\..%=#", "#######"].join("\n").parse()?;
//! let always_right = "LDC 0\nLDF step\nCONS\nRTN\nstep: LDC 0\nLDC 1\nCONS\nRTN";
//! let lambda_man = gcc::Program::new(gcc::read(always_right)?)?;
//! let always_left = "mov a,3\nint 0\nhlt".parse()?;
//!
//! let mut game = Game::new(&map, &lambda_man, &[always_left], Settings::default());
//! assert_eq!(game.finish(), Outcome::Won);
//! assert_eq!((game.world().score(), game.world().lives()), (60, 2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types
)]

pub mod game;
pub mod gcc;
pub mod ghc;
#[cfg(feature = "native")]
mod jit;
mod text;
pub mod tournament;

pub use text::ReadError;
