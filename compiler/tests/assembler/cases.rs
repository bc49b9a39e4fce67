//! Each file states its own result, so that accepting a snapshot cannot approve a wrong one:
//! `;>` gives the code, with `|` between instructions; `;!` gives a message; `;D` a definition.

use std::path::Path;

use lambdaman_compiler::{assemble_gcc, assemble_ghost};

use crate::support::{Included, failed_tests, render, source};

fn marked<'a>(text: &'a str, mark: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines()
        .filter_map(move |line| Some(line.split_once(mark)?.1.trim()))
}

fn check(path: &Path) {
    let text = std::fs::read_to_string(path).unwrap();
    let name = path.file_name().unwrap().to_str().unwrap();
    let definitions: Vec<String> = marked(&text, ";D").map(String::from).collect();
    let (mut sources, file) = source(name, &text);
    let result = if name.ends_with(".gcc") {
        assemble_gcc(&mut sources, file, &Included, &definitions).map(|code| {
            (
                code.to_string(),
                code.listing(&sources),
                code.warnings().to_vec(),
            )
        })
    } else {
        assemble_ghost(&mut sources, file, &Included, &definitions).map(|ghost| {
            let report = ghost.code().listing(&sources) + "\n" + &ghost.size_report();
            (
                ghost.program().to_string(),
                report,
                [ghost.code().warnings(), &failed_tests(&ghost)].concat(),
            )
        })
    };
    let (code, report, diagnostics) =
        result.unwrap_or_else(|errors| (String::new(), String::new(), errors));
    let messages = render(&diagnostics, &sources);

    let titles = messages
        .lines()
        .filter(|line| line.starts_with("error") || line.starts_with("warning"));
    assert!(titles.eq(marked(&text, ";!")), "{name} gave:\n{messages}");
    let expected = marked(&text, ";>")
        .flat_map(|line| line.split('|'))
        .map(str::trim);
    assert!(code.lines().eq(expected), "{name} gave:\n{code}");
    let folder = path.parent().unwrap().file_name().unwrap().to_str();
    insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!(folder, report + &messages);
    });
}

#[test]
fn programs_assemble_to_the_code_that_they_state() {
    insta::glob!("programs/*", check);
}

#[test]
fn mistakes_give_the_errors_that_they_state() {
    insta::glob!("errors/*", check);
}
