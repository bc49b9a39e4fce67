//! Many games at once: what `tournament`, `compare` and `pack` share.

mod comparison;
mod contender;
mod entry;
mod html;
mod interval;
mod league;
mod results;
mod runner;
mod table;

pub(crate) use comparison::{Comparison, Side};
pub(crate) use contender::{Board, Bot, Team, load_boards, load_ghosts, map_files};
pub(crate) use entry::{Entry, Submission};
pub(crate) use html::page;
pub(crate) use league::League;
pub(crate) use results::Record;
pub(crate) use runner::{Fixture, RunnerOptions};
pub(crate) use table::Table;
