//! The ghost assembler, its reports and its scenarios.
#![no_main]

use lambdaman_compiler::assemble_ghost;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let assembled = lambdaman_fuzz::translate("fuzz.gasm", text, |sources, file| {
        assemble_ghost(sources, file, &(), &[])
    });
    if let Some((sources, ghost)) = assembled {
        let printed = ghost.program().to_string();
        assert_eq!(printed.parse().ok().as_ref(), Some(ghost.program()));
        ghost.code().listing(&sources);
        ghost.size_report();
        for failure in ghost
            .tests()
            .iter()
            .filter_map(|test| ghost.run(test).err())
        {
            failure.render(&sources, false);
        }
    }
});
