//! Generated programs must do the same under a direct evaluator, `-O0` and the optimiser, on the
//! interpreter and as native code.
//!
//! `LMAN_SEEDS=5000` tries more programs than usual, and `LMAN_SEEDS=120..125` just those. A program
//! that fails is shrunk before it is shown.

mod counting;
mod evaluate;
mod generate;
mod term;
mod value;
mod variables;

use std::ops::Range;
use std::{env, panic, thread};

use lambdaman_compiler::{Build, Options, passes};
use lambdaman_emulator::gcc::{Engine, Machine, Outcome, Program, Value};

use self::term::Term;
use crate::support;

const USUAL_SEEDS: Range<u64> = 0..120;
const ARGUMENTS: [[i32; 2]; 3] = [[3, 4], [0, -7], [i32::MAX, 2]];

/// Room for the evaluator, which recurs on the host's stack.
const STACK_BYTES: usize = 64 << 20;

/// How many moves a bot makes.
const MOVES: i32 = 6;
const MAX_CYCLES: Option<u64> = Some(20_000_000);

/// What `main` or one move did.
#[derive(Debug, PartialEq)]
enum Run {
    /// The result and the traces. A move's result is without the state, and that of a bot's `main` is 0.
    Gave(String, Vec<String>),
    Failed,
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
        let text = source(seed);
        let code = |options| build(&text, &options).unwrap().text();
        let usual = code(Options::default());
        idle.retain(|pass| code(Options::default().without(pass).unwrap()) == usual);
        if idle.is_empty() {
            return;
        }
    }
    panic!("no generated program is changed by {idle:?}");
}

fn source(seed: u64) -> String {
    Term::read(&generate::generate(seed)).text()
}

fn build(text: &str, options: &Options) -> Result<Build, String> {
    let (main, modules) = support::split(text);
    support::build(main, &modules, options)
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
    println!(
        "{} programs, of which {unknown} were not compared",
        seeds().count()
    );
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
    for (number, (name, options)) in (0..).zip(builds(seed)) {
        let build = match panic::catch_unwind(panic::AssertUnwindSafe(|| build(&text, &options))) {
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
        let code = Program::new(build.instructions().to_vec()).unwrap();
        // Compiling to native code is slow, so each seed does it for one of its builds.
        let native = (seed % 3 == number).then_some(Engine::Native);
        for engine in [Engine::Interpreter].into_iter().chain(native) {
            for (arguments, expected) in &expected {
                let runs = play(&code, arguments, engine);
                if runs != *expected {
                    return Verdict::Wrong(format!(
                        "on {arguments:?}, {name} with {engine:?} gives\n{runs:?}\nand not\n{expected:?}"
                    ));
                }
            }
        }
    }
    Verdict::Agreed
}

/// Runs `main`, and then the moves if it gives a step function. As in a game, a failed move is undone.
fn play(code: &Program, arguments: &[i32; 2], engine: Engine) -> Vec<Run> {
    let finish = |machine: &mut Machine, result: Option<Value>| {
        let traces = machine.take_traces();
        result.map_or(Run::Failed, |value| {
            Run::Gave(machine.view(&value).to_string(), traces)
        })
    };
    let value = |outcome: Outcome| outcome.result.ok().flatten();
    let mut machine = Machine::new(code, engine);
    let result = value(machine.run(&arguments.map(Value::from), MAX_CYCLES));
    let halves = result.as_ref().and_then(|pair| machine.split(pair));
    let bot = halves.filter(|(_, step)| machine.view(step).as_closure().is_some());
    let Some((mut state, step)) = bot else {
        return vec![finish(&mut machine, result)];
    };
    let mut runs = vec![finish(&mut machine, Some(0.into()))];
    for world in 0..MOVES {
        let result = value(machine.call(&step, &[state.clone(), world.into()], MAX_CYCLES));
        let (next, answer) = result.and_then(|pair| machine.split(&pair)).unzip();
        runs.push(finish(&mut machine, answer));
        match next {
            Some(next) => state = next,
            None => machine.undo(),
        }
    }
    runs
}
