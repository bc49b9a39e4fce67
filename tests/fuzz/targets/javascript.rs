//! The JavaScript compiler, from the reader to the back end.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| lambdaman_fuzz::compare_builds("fuzz.js", text));
