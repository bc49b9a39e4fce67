//! The assembler for GCC code with directives.
#![no_main]

use lambdaman_compiler::assemble_gcc;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let assembled = lambdaman_fuzz::translate("fuzz.gcc", text, |sources, file| {
        assemble_gcc(sources, file, &(), &[])
    });
    if let Some((sources, code)) = assembled {
        let lines = code.listing(&sources).lines().count();
        assert!(lines >= code.instructions().len());
    }
});
