//! Finds the best values for some constants by successive halving (Karnin, Koren and Somekh,
//! "Almost optimal exploration in multi-armed bandits", 2013).
//!
//! All candidates play on the same maps. After each round the worse half is dropped, so the others
//! can play more maps. The best of many is partly the luckiest, so the winner then has to beat the
//! present values on maps that took no part in the search.

mod report;
mod search;
mod variation;

pub use report::Report;
pub use search::{Candidate, Search, most_candidates};
pub use variation::{Variation, settings};
