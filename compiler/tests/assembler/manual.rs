//! The examples of docs/assembler.md. Plain code after an example is what it must assemble to.
//! The examples that span several files are run by `tests/cli/manual.rs`.

use lambdaman_compiler::assemble_gcc;

use crate::support::{assert_tests_pass, ghost, source};

#[test]
fn every_example_gives_the_code_shown_or_passes_its_tests() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/assembler.md");
    let manual = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let fenced = manual.split("```").skip(1).step_by(2);
    let mut blocks = fenced
        .map(|block| block.split_once('\n').unwrap())
        .filter(|(language, text)| *language != "console" && !text.starts_with("; file "))
        .peekable();
    assert!(blocks.peek().is_some());
    while let Some((language, text)) = blocks.next() {
        if text.contains(".test") {
            assert_tests_pass(text);
            continue;
        }
        let code = match language {
            "gasm" => ghost(text).unwrap().program().to_string(),
            _ => {
                let (mut sources, file) = source("main.gcc", text);
                assemble_gcc(&mut sources, file, &(), &[])
                    .unwrap()
                    .to_string()
            }
        };
        assert_eq!(code, blocks.next().unwrap().1);
    }
}
