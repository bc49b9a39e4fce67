//! Random programs give one answer, optimised or not, on the interpreter and on the native engine.
//! With `LMAN_NODE=node` more programs are tried, and the answer must also be Node's.
//!
//! `LMAN_SEEDS=5000` or `LMAN_SEEDS=100..200` tries others.

mod expression;
mod generator;
mod program;

use std::thread;

use lambdaman_compiler::{Build, Options};
use lambdaman_emulator::gcc::{Engine, Machine, Outcome, Value};
use serde::Deserialize;

use self::program::Program;
use crate::support;

/// How many programs go to one Node process.
const BATCH: usize = 50;

/// Enough for a program that sorts a growing array on each turn of a loop, without the optimiser.
const MAX_CYCLES: u64 = 500_000_000;

/// The faults that docs/javascript.md promises, by a part of their messages. Any other is a mistake.
const PROMISED: &[&str] = &[
    "index out of range",
    "this element has never been assigned",
    "the array is empty",
    "assigning `length` can only shorten an array",
    "`find` found nothing",
    "is used before its declaration",
    "is still undefined",
    "ends without returning a value",
    "this is null",
    "this is undefined",
    "thrown at",
    "division by zero",
    "the square root of a negative number",
];

/// The top level together with `main`, or one move of a bot.
#[derive(Debug, Deserialize, PartialEq)]
struct Run {
    traces: Vec<String>,
    /// What a script's `main` returns, 0 for a bot's, or a move's direction. `None` after a fault.
    result: Option<i32>,
}

/// Runs a program as the game would, but the world is just the number of the move.
fn play(program: &Program, build: &Build, engine: Engine) -> Result<Vec<Run>, String> {
    let mut machine = support::machine(build, engine);
    let mut runs = Vec::new();
    let outcome = machine.run(&[program.argument.into()], Some(MAX_CYCLES));
    let value = result_of(outcome, build, &machine)?;
    let bot = value.as_ref().and_then(|value| machine.split(value));
    runs.push(Run {
        traces: support::take_logs(&mut machine),
        result: value.map(|value| value.as_integer().unwrap_or(0)),
    });
    let Some((mut state, step)) = bot else {
        return Ok(runs);
    };
    for world in 1..=program.moves {
        let outcome = machine.call(&step, &[state.clone(), world.into()], Some(MAX_CYCLES));
        let traces = support::take_logs(&mut machine);
        let mut result = None;
        match result_of(outcome, build, &machine)?.and_then(|value| machine.split(&value)) {
            Some((next, direction)) => (state, result) = (next, direction.as_integer()),
            None => machine.undo(),
        }
        runs.push(Run { traces, result });
    }
    Ok(runs)
}

/// Gives `None` for a promised fault, and an error for any other.
fn result_of(outcome: Outcome, build: &Build, machine: &Machine) -> Result<Option<Value>, String> {
    outcome.result.or_else(|fault| {
        let message = support::failure(build, machine, &fault).unwrap_or_default();
        match PROMISED.iter().any(|promised| message.contains(promised)) {
            true => Ok(None),
            false => Err(format!("a fault that is not promised: {fault} {message}")),
        }
    })
}

/// What a program does, provided that every way to run it does the same as Node, if Node has run it.
fn compare(program: &Program, in_node: Option<Vec<Run>>) -> Result<Vec<Run>, String> {
    let files = program.files.iter();
    let files: Vec<_> = files.map(|(name, text)| (&**name, &**text)).collect();
    let (&(_, main), modules) = files.split_last().unwrap();
    let mut expected = in_node;
    for (name, options) in [
        ("unoptimised", Options::unoptimised()),
        ("optimised", Options::default()),
    ] {
        let build = support::build(main, modules, &options.checking())?;
        for engine in [Engine::Interpreter, Engine::Native] {
            let runs = play(program, &build, engine)
                .map_err(|error| format!("{name}, {engine:?}: {error}"))?;
            if let Some(expected) = expected.filter(|expected| *expected != runs) {
                return Err(format!(
                    "{name}, {engine:?}: {runs:?}\nexpected: {expected:?}"
                ));
            }
            expected = Some(runs);
        }
    }
    Ok(expected.unwrap())
}

fn compare_batch(seeds: &[u64]) -> Vec<(u64, Result<Vec<Run>, String>)> {
    let programs: Vec<_> = seeds.iter().copied().map(program::generate).collect();
    let in_node: Option<Vec<_>> = support::ask_node(include_str!("node.js"), &programs);
    assert!(in_node.iter().all(|all| all.len() == programs.len()));
    let mut in_node = in_node.into_iter().flatten();
    let outcomes = programs
        .iter()
        .map(|program| compare(program, in_node.next()));
    seeds.iter().copied().zip(outcomes).collect()
}

#[test]
fn random_programs_give_one_answer() {
    let seeds: Vec<_> = support::seeds(if support::node().is_some() { 300 } else { 12 }).collect();
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let outcomes: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (seeds.chunks(seeds.len().div_ceil(threads)))
            .map(|share| {
                scope.spawn(|| {
                    share
                        .chunks(BATCH)
                        .flat_map(compare_batch)
                        .collect::<Vec<_>>()
                })
            })
            .collect();
        (workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap()))
        .collect()
    });

    let wrong: Vec<_> = (outcomes.iter())
        .filter_map(|(seed, outcome)| Some((*seed, outcome.as_ref().err()?)))
        .collect();
    if let Some(&(seed, error)) = wrong.first() {
        let seeds: Vec<_> = wrong.iter().map(|(seed, _)| seed).collect();
        let program = program::generate(seed);
        panic!(
            "{program}\nseed {seed}: {error}\n{} of {} seeds went wrong: {seeds:?}",
            seeds.len(),
            outcomes.len()
        );
    }

    let all: Vec<_> = outcomes.iter().flat_map(|(_, runs)| runs).collect();
    let finished = all.iter().filter(|runs| runs[0].result.is_some()).count();
    let moves: Vec<_> = all.iter().flat_map(|runs| &runs[1..]).collect();
    let undone = moves.iter().filter(|run| run.result.is_none()).count();
    println!(
        "{finished} of {} programs ran `main` to its end, and {undone} of {} moves were undone",
        all.len(),
        moves.len()
    );
    assert!(2 * finished > all.len(), "too many faults to learn much");
}
