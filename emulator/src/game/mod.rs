//! The game: maps, the world, and the rules that move it on.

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
pub use statistics::{Death, FailureGroup, GhostStatistics, Mishap, Statistics};
pub use world::{Actor, Vitality, World};
