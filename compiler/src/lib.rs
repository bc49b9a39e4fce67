//! Turns source text into code for the two processors of the ICFP 2014 contest.

mod assembler;
mod backend;
mod build;
mod diagnostic;
mod ir;
mod lisp;
mod passes;
mod problems;
mod source;
mod source_map;

pub use assembler::{
    Assembly, Expansion, GhostAssembly, Origin, Routine, Scenario, Variable, assemble_gcc,
    assemble_ghost,
};
pub use build::{Build, Options, UnknownPass, compile};
pub use diagnostic::Diagnostic;
pub use lisp::{Entry, Session, Test, TestSuite, check, find_tests};
pub use passes::{Pass, passes};
pub use source::{FileId, Loader, SourceFile, Sources, Span};
pub use source_map::{
    SourceFailure, SourceFrame, SourceMap, SourceMapError, SourceName, SourceVariable,
};
