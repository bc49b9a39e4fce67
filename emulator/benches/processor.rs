//! Lambda-Man's processor on each engine. An item is a cycle, and the time includes compiling.

use std::fmt::Write;

use divan::Bencher;
use divan::counter::ItemsCount;
use lambdaman_emulator::gcc::{self, Engine, Machine, Program};

#[path = "programs/unusual.rs"]
mod unusual;

const ENGINES: [Engine; 2] = [Engine::Interpreter, Engine::Auto];

fn main() {
    divan::main();
}

fn measure(bencher: Bencher, text: &str, argument: i32, engine: Engine) {
    let load = || Program::new(gcc::read(text).unwrap()).unwrap();
    let run = |program: Program| gcc::run(&program, &[argument], engine, None);
    let trial = run(load());
    assert_eq!(trial.fault, None);
    let bencher = bencher.counter(ItemsCount::new(trial.cycles));
    bencher.with_inputs(load).bench_local_values(run);
}

#[divan::bench(args = ENGINES, sample_count = 3)]
fn arithmetic_in_slots(bencher: Bencher, engine: Engine) {
    measure(
        bencher,
        include_str!("programs/arithmetic.gcc"),
        5_000_000,
        engine,
    );
}

#[divan::bench(args = ENGINES, sample_count = 3)]
fn recursive_calls(bencher: Bencher, engine: Engine) {
    measure(bencher, include_str!("programs/fibonacci.gcc"), 33, engine);
}

#[divan::bench(args = ENGINES, sample_count = 3)]
fn short_lived_lists(bencher: Bencher, engine: Engine) {
    measure(bencher, include_str!("programs/lists.gcc"), 50_000, engine);
}

/// The argument is how many pairs are replaced, one by one, while nine million stay alive.
#[divan::bench(args = [10_000_000, 40_000_000], sample_count = 1)]
fn nine_million_live_cells(bencher: Bencher, replaced: i32) {
    measure(
        bencher,
        include_str!("programs/queue.gcc"),
        replaced,
        Engine::Auto,
    );
}

#[divan::bench(args = ENGINES, sample_count = 3)]
fn array_of_1024_slots(bencher: Bencher, engine: Engine) {
    let mut text = "LDC 1\n".repeat(1024) + include_str!("programs/array.gcc");
    write_tree(&mut text, 0, 1024);
    measure(bencher, &text, 2_000_000, engine);
}

/// About 200 million cycles of each, with traces discarded as in a game.
#[divan::bench(consts = [false, true], args = unusual::all().map(|(name, _)| name), sample_count = 3)]
fn unusual_loop<const IS_NATIVE: bool>(bencher: Bencher, name: &str) {
    let (_, text) = unusual::all()
        .into_iter()
        .find(|program| program.0 == name)
        .unwrap();
    let load = || Program::new(gcc::read(&text).unwrap()).unwrap();
    let run = |program: Program, turns: i32| {
        let mut machine = Machine::new(&program, ENGINES[usize::from(IS_NATIVE)]);
        machine.discard_traces();
        let outcome = machine.run(&[turns.into()], None);
        assert!(outcome.result.is_ok());
        outcome.cycles
    };
    let turns = (200_000_000 / (run(load(), 2) - run(load(), 1))) as i32;
    let bencher = bencher.counter(ItemsCount::new(run(load(), turns)));
    bencher
        .with_inputs(load)
        .bench_local_values(|program| run(program, turns));
}

/// Code that returns one of the parent frame's slots from `first` up to `end`.
fn write_tree(text: &mut String, first: u32, end: u32) {
    let middle = first.midpoint(end);
    writeln!(text, "from_{first}_to_{end}:").unwrap();
    if middle == first {
        return writeln!(text, "LD 1 {first}\nRTN").unwrap();
    }
    writeln!(text, "LD 0 0\nLDC {middle}\nCGTE").unwrap();
    writeln!(text, "TSEL from_{middle}_to_{end} from_{first}_to_{middle}").unwrap();
    write_tree(text, first, middle);
    write_tree(text, middle, end);
}
