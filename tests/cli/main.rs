//! End-to-end tests of `lman`, in one binary so that they link once.

mod asm;
mod conformance;
mod files;
mod lisp;
mod play;
mod run;
mod support;
