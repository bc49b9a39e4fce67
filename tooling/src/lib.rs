//! The parts of `lman` that need no files, terminal or clock: loading programs, fault reports, the
//! debugger, the profiler, the replay page, summaries, tests, leagues, tuning, documentation, the
//! formatter and the language server.
//!
//! **This crate is internal to `lman`, and promises nothing.** Any item may change or go in any
//! release. To build a tool of your own, use `lambdaman-compiler` and `lambdaman-emulator`.

#![warn(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types
)]
#![allow(missing_docs, reason = "items are public for `lman` alone")]

pub mod analysed;
pub mod contest;
pub mod debug;
pub mod definitions;
pub mod documentation;
pub mod fault;
pub mod format;
mod html;
// It needs the paths of files.
#[cfg(any(unix, windows))]
pub mod lsp;
pub mod manifest;
pub mod profile;
pub mod program;
pub mod replay;
pub mod report;
pub mod setup;
pub mod source;
pub mod symbols;
pub mod testing;
pub mod text;
