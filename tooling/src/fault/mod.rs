//! Faults in terms of the source: one at a time, or all of a game's.

mod failures;
mod report;

pub use failures::Failures;
pub(crate) use failures::is_same;
pub use report::{Notation, explain, report};
