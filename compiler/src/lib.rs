//! Turns source text into code for the two processors of the ICFP 2014 contest.

mod assembler;
mod diagnostic;
#[allow(dead_code, unused_imports)]
mod ir;
#[allow(dead_code)]
mod lisp;
mod source;

pub use assembler::{
    Assembly, Expansion, GhostAssembly, Origin, Routine, Scenario, Variable, assemble_gcc,
    assemble_ghost,
};
pub use diagnostic::Diagnostic;
pub use source::{FileId, Loader, SourceFile, Sources, Span};
