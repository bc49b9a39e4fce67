//! Both engines against what the organisers' simulator printed. See `tests/conformance/README.md`.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde_json::Value;

use crate::support::{Finished, Scratch, entries, repository};

const ENGINES: [&str; 2] = ["interpreter", "native"];

#[test]
fn games_follow_the_reference() {
    check_games("reference");
}

#[test]
fn games_follow_the_specification() {
    check_games("spec");
}

fn check_games(rules: &str) {
    let cases = entries(&repository("tests/conformance/games"));
    cases.par_iter().for_each(|case| {
        let wanted = fs::read_to_string(case.join(format!("trace.{rules}.txt")))
            .or_else(|_| fs::read_to_string(case.join("trace.txt")))
            .unwrap();
        for engine in ENGINES {
            let trace = play(case, rules, engine);
            let trace: Vec<_> = trace.lines().map(without_explanation).collect();
            let wanted: Vec<_> = wanted.lines().collect();
            assert_eq!(trace, wanted, "{} on {engine}", case.display());
        }
    });
    println!(
        "{} games agree under `--rules {rules}` on each engine",
        cases.len()
    );
}

fn play(case: &Path, rules: &str, engine: &str) -> String {
    let scratch = Scratch::new();
    let mut command = scratch.command("play --trace trace.txt");
    command.args(["--rules", rules, "--engine", engine]);
    command.arg("--map").arg(case.join("map.txt"));
    command.arg("--lambdaman").arg(case.join("lambdaman.gcc"));
    for path in entries(case) {
        if path.extension().is_some_and(|extension| extension == "ghc") {
            command.arg("--ghost").arg(path);
        }
    }
    Finished::run(&mut command).success();
    scratch.read("trace.txt")
}

/// Drops the explanation of a fault, since our wording differs from the simulator's.
fn without_explanation(line: &str) -> &str {
    line.find(" fault ")
        .map_or(line, |start| &line[..start + " fault".len()])
}

#[test]
fn programs_follow_the_reference() {
    let cases = fs::read_to_string(repository("tests/conformance/cpu.jsonl")).unwrap();
    let cases: Vec<_> = (1..).zip(cases.lines()).collect();
    cases.par_iter().for_each(|(line, case)| {
        let scratch = Scratch::new();
        let case: Value = serde_json::from_str(case).unwrap();
        scratch.write("case.gcc", case["program"].as_str().unwrap());
        for engine in ENGINES {
            let run = scratch.lman(&format!("run case.gcc --json --engine {engine}"));
            let report = run.json();
            for key in ["trace", "cycles", "result"] {
                assert_eq!(report[key], case[key], "{key} of line {line} on {engine}");
            }
            let faults = case["fault"] == true;
            assert_eq!(report["fault"].is_string(), faults, "line {line}");
            run.failure(faults.into());
        }
    });
    println!("{} programs agree on each engine", cases.len());
}
