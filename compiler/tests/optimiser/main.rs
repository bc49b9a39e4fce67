//! Tests of the passes, the back end and the source map.

mod arithmetic;
mod cases;
mod counting;
mod faults;
mod memory;
mod scale;
mod shapes;
mod source_map;
#[expect(dead_code, reason = "the front end's tests use the rest")]
#[path = "../lisp/support.rs"]
mod support;
mod tables;

use lambdaman_compiler::{Build, Options};

fn build(text: &str, options: &Options) -> Build {
    support::build(text, &[], &options.clone().checking())
        .unwrap_or_else(|errors| panic!("{errors}"))
}

fn both_levels() -> [Options; 2] {
    [Options::unoptimised(), Options::default()]
}
