//! The game: maps, the world, and the rules that move it on.
//!
//! ```
//! use lambdaman_emulator::game::{Game, Outcome, Settings};
//! use lambdaman_emulator::gcc;
//!
//! let map = "######\n#\\..%#\n######".parse()?;
//! let always_right = "LDC 0\nLDF step\nCONS\nRTN\nstep: LDC 0\nLDC 1\nCONS\nRTN";
//! let lambda_man = gcc::Program::new(gcc::read(always_right)?)?;
//!
//! let mut game = Game::new(&map, &lambda_man, &[], Settings::default());
//! assert_eq!(game.finish(), Outcome::Won);
//! assert_eq!(game.world().score(), 80);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod encoding;
mod event;
mod geometry;
mod ghost_run;
mod map;
mod maze;
mod play;
mod player;
mod rules;
mod statistics;
mod world;

pub use event::{Event, Failure};
pub use geometry::{Direction, Position};
pub use ghost_run::GhostRun;
pub use map::{Cell, Map};
pub use maze::{Flaw, Recipe, RecipeError};
pub use play::{Game, Settings};
pub use rules::{MAIN_CYCLES, MOVE_CYCLES, Outcome, Rules, Tick};
pub use statistics::{FailureGroup, GhostStatistics, Mishap, Statistics};
pub use world::{Actor, Vitality, World};
