//! Generated programs must do the same under a direct evaluator, `-O0` and the optimiser.
//!
//! `LMAN_SEEDS=5000` tries more programs than usual, and `LMAN_SEEDS=120..125` just those. A program
//! that fails is shrunk before it is shown.

mod evaluate;
mod generate;
mod term;
mod variables;

use std::ops::Range;
use std::{env, panic, thread};

use lambdaman_compiler::{Options, passes};

use self::term::Term;
use crate::support;

const USUAL_SEEDS: Range<u64> = 0..120;
const ARGUMENTS: [[i32; 2]; 3] = [[3, 4], [0, -7], [i32::MAX, 2]];

/// Room for the evaluator, which recurs on the host's stack.
const STACK_BYTES: usize = 64 << 20;

#[derive(Debug, PartialEq)]
struct Behaviour {
    result: String,
    traces: Vec<String>,
}

enum Verdict {
    Agreed,
    /// The evaluator could not finish it.
    Unknown,
    Refused(String),
    Wrong(String),
}

#[test]
fn evaluator_and_both_builds_agree() {
    let worker = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(try_seeds);
    worker
        .unwrap()
        .join()
        .unwrap_or_else(|cause| panic::resume_unwind(cause));
}

/// Agreement says nothing of a pass that never finds anything to do.
#[test]
fn every_pass_changes_some_generated_program() {
    let mut idle: Vec<_> = passes().iter().map(|pass| pass.name()).collect();
    for seed in USUAL_SEEDS {
        let text = generate::generate(seed);
        let code = |options| support::build(&text, &[], &options).unwrap().text();
        let usual = code(Options::default());
        idle.retain(|pass| code(Options::default().without(pass).unwrap()) == usual);
        if idle.is_empty() {
            return;
        }
    }
    panic!("no generated program is changed by {idle:?}");
}

pub(crate) fn seeds() -> Range<u64> {
    let Ok(text) = env::var("LMAN_SEEDS") else {
        return USUAL_SEEDS;
    };
    let (start, end) = text.split_once("..").unwrap_or(("0", &text));
    start.parse().unwrap()..end.parse().unwrap()
}

fn try_seeds() {
    let mut unknown = 0;
    for seed in seeds() {
        let program = Term::read(&generate::generate(seed));
        match judge(&program, seed) {
            Verdict::Agreed => {}
            Verdict::Unknown => unknown += 1,
            Verdict::Refused(errors) => panic!("seed {seed} is refused:\n{errors}"),
            Verdict::Wrong(_) => {
                let (program, complaint) = shrink(program, seed);
                panic!("seed {seed}: {complaint}\n\n{}", program.text());
            }
        }
    }
    assert!(
        unknown <= 1 + seeds().count() / 10,
        "{unknown} programs were not compared"
    );
}

fn shrink(mut program: Term, seed: u64) -> (Term, String) {
    loop {
        let length = program.text().len();
        program = program.shrink(&|smaller| matches!(judge(smaller, seed), Verdict::Wrong(_)));
        match judge(&program, seed) {
            Verdict::Wrong(complaint) if program.text().len() == length => {
                return (program, complaint);
            }
            Verdict::Wrong(_) => {}
            _ => return (program, "the failure does not repeat".to_owned()),
        }
    }
}

/// No pass, all of them, and all but one, since a later pass may hide an earlier one's mistake.
fn builds(seed: u64) -> [(String, Options); 3] {
    let pass = passes()[seed as usize % passes().len()].name();
    [
        ("-O0".to_owned(), Options::unoptimised()),
        ("-O1".to_owned(), Options::default().checking()),
        (
            format!("--without {pass}"),
            Options::default().checking().without(pass).unwrap(),
        ),
    ]
}

fn judge(program: &Term, seed: u64) -> Verdict {
    let expected = ARGUMENTS
        .iter()
        .filter_map(|arguments| Some((arguments, evaluate::evaluate(program, arguments)?)));
    let expected: Vec<_> = expected.collect();
    if expected.is_empty() {
        return Verdict::Unknown;
    }
    let text = program.text();
    for (name, options) in builds(seed) {
        let build = match panic::catch_unwind(panic::AssertUnwindSafe(|| {
            support::build(&text, &[], &options)
        })) {
            Ok(Ok(build)) => build,
            Ok(Err(errors)) if errors.contains("a fault in the compiler") => {
                return Verdict::Wrong(format!("{name}: {errors}"));
            }
            Ok(Err(errors)) => return Verdict::Refused(errors),
            Err(cause) => {
                return Verdict::Wrong(format!(
                    "{name} panics: {:?}",
                    cause.downcast_ref::<String>()
                ));
            }
        };
        for (arguments, expected) in &expected {
            let report = support::run(&build, *arguments);
            if report.result.as_ref() != Some(&expected.result) || report.traces != expected.traces
            {
                return Verdict::Wrong(format!(
                    "on {arguments:?}, {name} gives\n{report:?}\nand not\n{expected:?}"
                ));
            }
        }
    }
    Verdict::Agreed
}
