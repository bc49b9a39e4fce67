//! Every engine, with any heap, must do just what the interpreter does with a large one.

use fastrand::Rng;

use super::generate;
use crate::gcc::{Engine, Machine, Outcome, Program, Value};

const PROGRAMS: u64 = 250;

/// Runs `main`, then calls its result as a game would, and writes down all that can be seen.
/// `prepare` may change the machine's settings before each run.
fn transcript(
    mut machine: Machine,
    seed: u64,
    mut prepare: impl FnMut(&mut Machine),
) -> Vec<String> {
    let mut random = Rng::with_seed(seed);
    let mut lines = Vec::new();
    if random.bool() {
        machine.discard_traces();
    }
    let mut note = |machine: &mut Machine, outcome: &Outcome| {
        let show = |value: &Value| format!("{:.200}", machine.view(value));
        let result = outcome
            .result
            .as_ref()
            .map(|value| value.as_ref().map(show));
        let depths = (machine.data_stack().len(), machine.control_stack().len());
        lines.push(format!(
            "{result:?} after {} cycles, depths {depths:?}",
            outcome.cycles
        ));
        lines.extend(machine.take_traces());
    };
    prepare(&mut machine);
    let outcome = machine.run(&[3.into(), random.i32(..).into()], Some(20_000));
    note(&mut machine, &outcome);
    let Ok(Some(step)) = outcome.result else {
        return lines;
    };
    for _ in 0..12 {
        prepare(&mut machine);
        let limit = 1 << random.u32(5..17);
        let outcome = machine.call(
            &step,
            &[random.i32(-3..9).into()],
            Some(random.u64(..limit)),
        );
        note(&mut machine, &outcome);
        if outcome.result.is_err() || random.u8(..4) == 0 {
            machine.undo();
        }
    }
    machine.start_call(&step, &[0.into()], None);
    lines.push(format!("{} cells", machine.live_cells()));
    lines
}

/// Compares an engine that has a tiny nursery with the interpreter, on every generated program.
pub(super) fn compare_with_interpreter(engine: Engine, prepare: impl Fn(&mut Machine, &mut Rng)) {
    for seed in 0..PROGRAMS {
        let mut random = Rng::with_seed(seed);
        let program = Program::new(generate::program(&mut random)).unwrap();
        let expected = transcript(Machine::new(&program, Engine::Interpreter), seed, |_| {});
        let machine = Machine::with_nursery(&program, engine, random.usize(..64));
        let found = transcript(machine, seed, |machine| prepare(machine, &mut random));
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn the_size_of_the_nursery_changes_nothing() {
    compare_with_interpreter(Engine::Interpreter, |_, _| {});
}
