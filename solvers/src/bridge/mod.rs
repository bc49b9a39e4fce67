//! The Bridge, episode 2, from CodinGame: steer up to four bikes past the holes in a road.
//!
//! ```
//! use lambdaman_solvers::bridge::{Command, Crossing, Goal};
//!
//! let start: Crossing = "1\n1\n...0.\n...0.\n...0.\n...0.\n2\n0 1 1".parse()?;
//! let plan = start.solve(Goal::Best).expect("the bike can jump");
//! assert_eq!(plan, [Command::Wait, Command::Jump, Command::Speed]);
//!
//! let end = plan.iter().fold(start, |crossing, &command| crossing.after(command));
//! assert!(end.is_won());
//! # Ok::<(), lambdaman_solvers::Error>(())
//! ```

mod crossing;
mod protocol;
mod road;
mod search;
mod tree;

pub use crossing::Crossing;
pub use protocol::Listener;
pub use road::Command;
pub use search::Goal;
