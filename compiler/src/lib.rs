//! Turns source text into code for the two processors of the ICFP 2014 contest.

mod diagnostic;
#[allow(dead_code, unused_imports)]
mod ir;
mod source;

pub use diagnostic::Diagnostic;
pub use source::{FileId, Loader, SourceFile, Sources, Span};
