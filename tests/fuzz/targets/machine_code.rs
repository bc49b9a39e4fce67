//! The readers of plain GCC and GHC text. What they accept must survive printing.
#![no_main]

use lambdaman_emulator::{gcc, ghc};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match gcc::read(text) {
        Ok(code) => {
            let lines: Vec<_> = code.iter().map(ToString::to_string).collect();
            assert_eq!(gcc::read(&lines.join("\n")).ok(), Some(code));
        }
        Err(error) => assert!(text.get(error.bytes()).is_some()),
    }
    match text.parse::<ghc::Program>() {
        Ok(program) => assert_eq!(program.to_string().parse().ok(), Some(program)),
        Err(error) => assert!(text.get(error.bytes()).is_some()),
    }
});
