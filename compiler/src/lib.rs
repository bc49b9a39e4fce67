//! Turns source text into code for the two processors of the ICFP 2014 contest.
//!
//! [`compile`] takes Lisp or JavaScript for Lambda-Man, and [`assemble_ghost`] takes a ghost.
//! [`translate()`] takes a file in any language. None of them opens a file: imports come from a
//! [`Loader`], and `()` offers the standard library alone.
//!
//! ```
//! use lambdaman_compiler::{Options, SourceFile, Sources, compile};
//! use lambdaman_emulator::gcc::{self, Engine, Program};
//!
//! let mut sources = Sources::default();
//! let file = sources.add(SourceFile {
//!     name: "squares.lm".into(),
//!     text: "(define (main n) (for/sum (i from 1 to n) (* i i)))".into(),
//! });
//! let build = compile(&mut sources, file, &(), &Options::default())
//!     .map_err(|errors| errors[0].render(&sources, false))?;
//!
//! let program = Program::new(build.instructions().to_vec())?;
//! let report = gcc::run(&program, &[10], Engine::Auto, None);
//! assert_eq!(report.result.as_deref(), Some("385"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types
)]

#[doc(hidden)]
pub mod analysis;
mod assembler;
mod backend;
mod build;
mod columns;
mod constant;
mod diagnostic;
mod frontend;
mod ir;
mod javascript;
mod language;
mod lisp;
mod passes;
mod source;
mod source_map;
mod translate;

pub use assembler::{
    Assembly, Expansion, GhostAssembly, Origin, Routine, Scenario, Variable, assemble_gcc,
    assemble_ghost,
};
pub use build::{Build, Options, UnknownPass};
pub use columns::align_columns;
pub use constant::{Constant, constants};
pub use diagnostic::Diagnostic;
pub use language::Language;
pub use lisp::{Entry, Session, Test, TestSuite};
pub use passes::{Pass, passes};
pub use source::{FileId, Loader, SourceFile, Sources, Span};
pub use source_map::{
    SourceArray, SourceFailure, SourceFrame, SourceMap, SourceMapError, SourceName,
    SourceRecursion, SourceStatements, SourceValue, SourceVariable,
};
pub use translate::{Translation, check, compile, find_tests, translate};
