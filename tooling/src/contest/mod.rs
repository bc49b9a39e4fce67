//! Many games at once: entries, their results, and the reports of `tournament`, `compare`
//! and `tune`.

mod comparison;
mod html;
mod interval;
pub mod layout;
mod league;
mod matchup;
mod named;
mod player;
pub mod results;
mod table;
pub mod tuning;

pub use comparison::{Comparison, MAX_MAPS, Side};
pub use html::page;
pub use league::League;
pub use matchup::Matchup;
pub use named::{Entry, NamedBot, NamedMap, NamedTeam};
pub use player::Player;
