//! Many games at once: entries, their results, and the reports of `tournament` and `compare`.

mod comparison;
mod html;
mod interval;
pub mod layout;
mod league;
mod matchup;
mod named;
pub mod results;
mod table;

pub use comparison::{Comparison, Side};
pub use html::page;
pub use league::League;
pub use matchup::Matchup;
pub use named::{Entry, NamedBot, NamedMap, NamedTeam};
