//! The reader of source maps. The input is GCC text, a form feed, and the map.
#![no_main]

use lambdaman_compiler::SourceMap;
use lambdaman_emulator::gcc;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (code, json) = text.split_once('\u{c}').unwrap_or(("", text));
    let code = gcc::read(code).unwrap_or_default();
    let Ok(map) = SourceMap::from_json(json, &code) else {
        return;
    };
    for address in 0..=code.len() as gcc::Address {
        for span in map.frames(address).filter_map(|frame| frame.span) {
            assert!(map.sources().text(span.file()).get(span.bytes()).is_some());
        }
        map.variables(address).for_each(drop);
        map.failure(address);
    }
    assert!(SourceMap::from_json(&map.to_json(&code), &code).is_ok());
});
