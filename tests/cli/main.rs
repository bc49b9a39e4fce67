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
mod flags;
mod help;
mod javascript;
mod library;
mod limits;
mod lisp;
mod manual;
mod maps;
mod modules;
mod new;
mod output;
mod play;
mod profile;
mod release;
mod run;
mod solve;
mod support;
#[path = "../figures/table.rs"]
mod table;
mod tournament;
mod watch;
