//! Random programs give one answer, optimised or not. With `LMAN_NODE=node`, it is also Node's.
//!
//! `LMAN_SEEDS=5000` or `LMAN_SEEDS=100..200` tries others.

mod expression;
mod program;

use std::io::Write;
use std::process::{Command, Stdio};

use lambdaman_compiler::Options;

use crate::support;

/// What a program logged, and whether it then faulted or threw.
type Outcome = (Vec<String>, bool);

pub(crate) fn seeds() -> std::ops::Range<u64> {
    let text = std::env::var("LMAN_SEEDS").unwrap_or("6".into());
    let (start, end) = text.split_once("..").unwrap_or(("0", &text));
    start.parse().unwrap()..end.parse().unwrap()
}

fn outcome(text: &str, options: &Options) -> Outcome {
    let build =
        support::build(text, &[], options).unwrap_or_else(|errors| panic!("{errors}\n{text}"));
    let report = support::run(&build, &[]);
    (report.traces, report.fault.is_some())
}

fn outcomes_in_node(node: &str, programs: &[String]) -> Vec<Outcome> {
    let mut command = Command::new(node);
    command.args(["--eval", include_str!("node.js")]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(&serde_json::to_vec(programs).unwrap())
        .unwrap();
    serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
fn random_programs_give_one_answer() {
    let programs: Vec<_> = seeds().map(program::generate).collect();
    let in_node = std::env::var("LMAN_NODE").map(|node| outcomes_in_node(&node, &programs));
    let mut finished = 0;
    for (index, (seed, text)) in seeds().zip(&programs).enumerate() {
        let ours = outcome(text, &Options::default());
        assert_eq!(
            ours,
            outcome(text, &Options::unoptimised()),
            "seed {seed}:\n{text}"
        );
        finished += usize::from(!ours.1);
        if let Ok(all) = &in_node {
            let theirs = &all[index];
            let faults_on_the_way = ours.1 && theirs.0.starts_with(&ours.0);
            assert!(
                ours == *theirs || faults_on_the_way,
                "seed {seed}: {ours:?}, but Node has {theirs:?}\n{text}"
            );
        }
    }
    println!("{finished} of {} programs ran to the end", programs.len());
    assert!(
        2 * finished > programs.len(),
        "too many faults to learn much"
    );
}
