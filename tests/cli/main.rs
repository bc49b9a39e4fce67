//! End-to-end tests of `lman`, in one binary so that they link once.

mod asm;
mod bots;
mod champion;
mod compare;
mod conformance;
mod cycles;
mod debug;
mod definitions;
mod entries;
mod faults;
mod files;
mod flags;
mod generated_code;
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
mod project;
mod release;
mod run;
mod snapshot;
mod solve;
mod support;
#[path = "../figures/table.rs"]
mod table;
mod tournament;
mod tune;
mod watch;
