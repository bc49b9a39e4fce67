//! End-to-end tests of `lman`, in one binary so that they link once.

mod asm;
mod bots;
mod champion;
mod compare;
mod conformance;
mod cycles;
mod debug;
mod entries;
mod faults;
mod files;
mod help;
mod javascript;
mod library;
mod limits;
mod lisp;
mod manual;
mod maps;
mod new;
mod play;
mod profile;
mod run;
mod solve;
mod support;
mod tournament;
mod watch;
