//! Every engine, with any heap, must do just what the interpreter does with a large one.

use fastrand::Rng;

use super::generate;
use crate::gcc::{Engine, Machine, Outcome, Program, Value};

const PROGRAMS: u64 = 250;

/// Runs `main`, then calls its result as a game would, and writes down all that can be seen.
fn transcript(mut machine: Machine, seed: u64) -> Vec<String> {
    let mut random = Rng::with_seed(seed);
    let mut lines = Vec::new();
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
    let outcome = machine.run(&[3.into(), random.i32(..).into()], Some(20_000));
    note(&mut machine, &outcome);
    let Ok(Some(step)) = outcome.result else {
        return lines;
    };
    for _ in 0..12 {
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

#[test]
fn engines_agree_on_generated_programs() {
    for seed in 0..PROGRAMS {
        let mut random = Rng::with_seed(seed);
        let instructions = generate::program(&mut random);
        let program = || Program::new(instructions.clone()).unwrap();
        let expected = transcript(Machine::new(&program(), Engine::Interpreter), seed);
        for engine in [
            Engine::Interpreter,
            Engine::Native,
            Engine::Auto,
            Engine::Auto,
        ] {
            let machine = Machine::with_nursery(&program(), engine, random.usize(..64));
            #[cfg(feature = "native")]
            let machine = hasten(machine, engine, &mut random);
            assert_eq!(
                transcript(machine, seed),
                expected,
                "seed {seed}, {engine:?}"
            );
        }
    }
}

/// Makes the automatic engine compile after a few runs, on a profile that is often wrong, and with
/// either back end.
#[cfg(feature = "native")]
fn hasten(mut machine: Machine, engine: Engine, random: &mut Rng) -> Machine {
    let tuning = crate::gcc::native::Tuning {
        threshold: random.u32(1..8),
        reserve: random.u32(..50),
        is_quick: random.bool(),
    };
    machine.tuning = (engine == Engine::Auto).then_some(tuning);
    machine
}
