//! Readings of the cycle counter, at random places in generated programs, against the emulator's count.

use fastrand::Rng;
use lambdaman_compiler::Build;
use lambdaman_emulator::game::{MAIN_CYCLES, MOVE_CYCLES};
use lambdaman_emulator::gcc::{Engine, Instruction, Machine, Program, Value};

use super::term::Term;
use super::{MOVES, build, builds, generate, seeds};

const MOST_CYCLES: Option<u64> = Some(30_000);
/// Forms with these heads are always expressions.
const HEADS: [&str; 8] = ["if", "+", "-", "*", "let", "begin", "trace", "match"];

/// Of all readings.
#[derive(Default)]
struct Totals {
    count: u64,
    read: u64,
    truth: u64,
}

#[test]
fn no_reading_is_below_the_truth() {
    let mut totals = Totals::default();
    for seed in seeds().step_by(3) {
        let mut rng = Rng::with_seed(seed);
        let rarity = rng.u32(2..30);
        let program = Term::read(&generate::generate(seed));
        let text = with_readings(&program, &mut || rng.u32(..2 * rarity)).text();
        for (name, options) in builds(seed) {
            let build = build(&text, &options).unwrap();
            if let Err(complaint) = play(&build, &mut totals) {
                panic!("seed {seed}, {name}: {complaint}\n\n{text}");
            }
        }
    }
    let Totals { count, read, truth } = totals;
    println!("{count} readings add up to {read}, and the truth to {truth}");
    assert!(count >= seeds().count() as u64 / 3);
    assert!(read <= truth + truth / 10 + 100 * count);
}

/// Puts a reading before each expression for which `draw` gives 0 or 1, and counts the step function.
fn with_readings(term: &Term, draw: &mut dyn FnMut() -> u32) -> Term {
    let Term::List(items) = term else {
        return term.clone();
    };
    let inner = Term::List(items.iter().map(|item| with_readings(item, draw)).collect());
    let (head, operands) = term.form();
    let parameters = operands.first().map_or(&[][..], Term::items);
    let text = match draw() {
        _ if head == "lambda" && parameters.last().is_some_and(|last| last.name() == "world") => {
            format!("(counted-step {inner})")
        }
        0 if HEADS.contains(&head) => format!("(begin (trace (cycles-used)) {inner})"),
        1 if HEADS.contains(&head) => format!("(begin (trace (cycles-left)) {inner})"),
        _ => return inner,
    };
    Term::read(&text).items()[0].clone()
}

/// Runs `main`, and then the moves if it gives a step function.
fn play(build: &Build, totals: &mut Totals) -> Result<(), String> {
    let code = Program::new(build.instructions().to_vec()).unwrap();
    let mut machine = Machine::new(&code, Engine::Interpreter);
    machine.start_run(&[3.into(), 4.into()], MOST_CYCLES);
    let result = finish(&mut machine, build, MAIN_CYCLES, totals)?;
    let halves = result.and_then(|pair| machine.split(&pair));
    let Some((mut state, step)) =
        halves.filter(|(_, step)| machine.view(step).as_closure().is_some())
    else {
        return Ok(());
    };
    for world in 0..MOVES {
        machine.start_call(&step, &[state.clone(), world.into()], MOST_CYCLES);
        match finish(&mut machine, build, MOVE_CYCLES, totals)?
            .and_then(|pair| machine.split(&pair))
        {
            Some((next, _)) => state = next,
            None => machine.undo(),
        }
    }
    Ok(())
}

/// Steps to the end of a run. Each reading ends in a `SUB`, which leaves it on the stack.
fn finish(
    machine: &mut Machine,
    build: &Build,
    limit: u64,
    totals: &mut Totals,
) -> Result<Option<Value>, String> {
    loop {
        let address = machine.address();
        if let Some(outcome) = machine.advance(1) {
            return Ok(outcome.result.ok().flatten());
        }
        if build.instructions()[address as usize] != Instruction::Sub {
            continue;
        }
        let top = || i64::from(machine.data_stack().next().unwrap().as_integer().unwrap());
        let read = match build.source_map().frames(address).next().unwrap().function {
            "cycles-used" => top(),
            "cycles-left" => limit as i64 - top(),
            _ => continue,
        };
        let truth = machine.cycles();
        if read < truth as i64 {
            return Err(format!("it read {read} cycles after {truth}, at {address}"));
        }
        totals.count += 1;
        totals.read += read as u64;
        totals.truth += truth;
    }
}
