//! End-to-end tests of `lman`, in one binary so that they link once.

mod asm;
mod bots;
mod compare;
mod conformance;
mod entries;
mod faults;
mod files;
mod library;
mod lisp;
mod maps;
mod play;
mod profile;
mod run;
mod solve;
mod support;
mod tournament;
mod watch;
