//! The files in `tests/`, which use `node:test`. With `LMAN_NODE=node`, Node must give the same verdicts.

use std::process::Command;

use lambdaman_compiler::{Options, SourceFile, Sources, find_tests};
use lambdaman_emulator::gcc::Engine;

use crate::support::{self, Modules};

/// The name of each test, and the message of its failure.
fn verdicts(name: &str, options: &Options) -> Vec<(String, Option<String>)> {
    let (mut sources, text) = (
        Sources::default(),
        std::fs::read_to_string(path(name)).unwrap(),
    );
    let file = sources.add(SourceFile {
        name: name.into(),
        text,
    });
    let suite = find_tests(&mut sources, file, &Modules(&[])).unwrap();
    let verdicts = suite.tests.iter().map(|test| {
        let build = test.build(&sources, options).unwrap();
        let mut machine = support::machine(&build, Engine::Interpreter);
        let outcome = machine.run(&[], Some(1_000_000));
        assert_eq!(
            test.verdict(&machine, &outcome).is_ok(),
            outcome.result.is_ok()
        );
        let failure = outcome
            .result
            .err()
            .map(|fault| support::failure(&build, &machine, &fault).unwrap());
        (test.name().to_owned(), failure)
    });
    verdicts.collect()
}

fn path(name: &str) -> String {
    format!(
        "{}/tests/javascript/tests/{name}",
        env!("CARGO_MANIFEST_DIR")
    )
}

fn failures_in_node(name: &str) -> Option<usize> {
    let output = Command::new(support::node()?)
        .args(["--test-reporter=tap", &path(name)])
        .output();
    let report = String::from_utf8(output.unwrap().stdout).unwrap();
    Some(
        report
            .lines()
            .find_map(|line| line.strip_prefix("# fail "))
            .unwrap()
            .parse()
            .unwrap(),
    )
}

#[test]
fn true_assertions_pass() {
    let names = [
        "a stack > pops",
        "a stack > when emptied > throws, and stops there",
        "case ${n}",
        "comparisons",
    ];
    for options in [Options::default(), Options::unoptimised()] {
        assert_eq!(
            verdicts("passing.js", &options),
            names.map(|name| (name.to_owned(), None))
        );
    }
    assert!(matches!(failures_in_node("passing.js"), None | Some(0)));
}

#[test]
fn false_assertions_fail_with_their_values() {
    let verdicts = verdicts("failing.js", &Options::default());
    assert_eq!(verdicts.len(), 10);
    assert!(matches!(failures_in_node("failing.js"), None | Some(10)));
    for (name, failure) in verdicts {
        assert_eq!(failure, Some(name));
    }
}
