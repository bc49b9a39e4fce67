//! Many games at once: entries, their results, and the reports of `tournament` and `compare`.

mod comparison;
mod contender;
mod html;
mod interval;
pub mod layout;
mod league;
mod matchup;
pub mod results;
mod table;

pub use comparison::{Comparison, Side};
pub use contender::{Board, Bot, Entry, Team};
pub use html::page;
pub use league::League;
pub use matchup::Fixture;
