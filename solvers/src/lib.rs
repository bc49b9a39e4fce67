//! Solvers for four puzzles. They give the reference results for the toolchain's sample programs,
//! and touch no file, terminal or clock.
//!
//! ```
//! use lambdaman_solvers::rush::{Board, Metric, Search};
//!
//! let board: Board = "
//!     ...B..
//!     ...B..
//!     XX.B..
//!     ......
//!     ...CCx
//!     ......"
//!     .parse()?;
//! let outcome = board.solve(Search::BreadthFirst, Metric::Moves);
//! let slides = outcome.solution.expect("the red car can get out");
//! let words: Vec<_> = slides.iter().map(|slide| slide.to_string()).collect();
//! assert_eq!(words, ["CL2", "BD3", "XR4"]);
//!
//! let mistake = board.verify("CL2\nXR4").unwrap_err();
//! assert_eq!(mistake.to_string(), "line 2: X would run into B");
//! # Ok::<(), lambdaman_solvers::Error>(())
//! ```
//!
//! Each module's page has an example of its own.

#![warn(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types
)]

pub mod bridge;
pub mod cups;
mod error;
pub mod rush;
mod text;
pub mod twenty48;

pub use error::Error;
