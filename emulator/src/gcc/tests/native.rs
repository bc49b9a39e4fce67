//! Each back end, with proof that its code ran.

use fastrand::Rng;

use super::engines::compare_with_interpreter;
use super::machine::{COUNT_DOWN, program, rotation};
use crate::gcc::native::{HAS_BASELINE, Tuning};
use crate::gcc::{Engine, Machine, Outcome, Program};
use crate::jit::Usage;

#[path = "../../../benches/programs/unusual.rs"]
mod unusual_programs;

/// Compiles on first sight, as a host other than x86-64 does.
const PORTABLE: Tuning = Tuning {
    is_portable: true,
    ..Tuning::EAGER
};

/// Compiles after a few runs, on a profile that is often wrong.
fn low_threshold(random: &mut Rng, is_portable: bool) -> Tuning {
    Tuning {
        threshold: random.u32(1..8),
        fuel_margin: random.u32(..50),
        is_portable,
    }
}

/// Whether the baseline back end and Cranelift's, in that order, compiled anything.
fn back_ends(usage: &Usage) -> [bool; 2] {
    [usage.baseline_functions, usage.cranelift_functions].map(|functions| functions > 0)
}

const HOST_ONLY: [bool; 2] = [HAS_BASELINE, !HAS_BASELINE];
const CRANELIFT_ONLY: [bool; 2] = [false, true];

#[track_caller]
fn check_generated_programs(expected: [bool; 2], tuning: fn(&mut Rng) -> Tuning) {
    let ((), usage) = Usage::of(|| {
        compare_with_interpreter(Engine::Auto, |machine, random| {
            machine.tuning = Some(tuning(random));
        });
    });
    assert_eq!(back_ends(&usage), expected, "{usage:?}");
    assert!(usage.cycles > 1_000_000, "{usage:?}");
}

#[test]
fn the_hosts_back_end_agrees_with_the_interpreter() {
    check_generated_programs(HOST_ONLY, |_| Tuning::EAGER);
    check_generated_programs(HOST_ONLY, |random| low_threshold(random, false));
}

#[test]
fn cranelift_alone_agrees_with_the_interpreter() {
    check_generated_programs(CRANELIFT_ONLY, |_| PORTABLE);
    check_generated_programs(CRANELIFT_ONLY, |random| low_threshold(random, true));
}

/// Gives the result of a run, which must be an integer if there is one, and its usage.
fn run(mut machine: Machine, arguments: &[i32]) -> (Option<i32>, Usage) {
    let arguments: Vec<_> = arguments.iter().map(|&number| number.into()).collect();
    let (outcome, usage) = Usage::of(|| machine.run(&arguments, None));
    let result = outcome.result.unwrap();
    (result.map(|value| value.as_integer().unwrap()), usage)
}

pub(super) fn portable_machine(program: &Program) -> Machine {
    let mut machine = Machine::new(program, Engine::Native);
    machine.tuning = Some(PORTABLE);
    machine
}

#[test]
fn a_hot_loop_runs_natively_unless_the_engine_is_the_interpreter() {
    let machine = |engine| Machine::new(&program(COUNT_DOWN), engine);
    for (machine, expected, native_cycles) in [
        (machine(Engine::Interpreter), [false; 2], 0..1),
        (machine(Engine::Auto), HOST_ONLY, 550_000..700_000),
        (machine(Engine::Native), HOST_ONLY, 590_000..700_000),
        (
            portable_machine(&program(COUNT_DOWN)),
            CRANELIFT_ONLY,
            590_000..700_000,
        ),
    ] {
        let (_, usage) = run(machine, &[100_000]);
        assert_eq!(back_ends(&usage), expected);
        assert!(native_cycles.contains(&usage.cycles), "{usage:?}");
    }
}

#[test]
fn more_values_than_registers_stay_in_a_loop() {
    for size in [40, 63, 700] {
        let (text, hash) = rotation(size);
        let (result, usage) = run(Machine::new(&program(&text), Engine::Native), &[]);
        assert_eq!(
            (result, back_ends(&usage)),
            (Some(hash), HOST_ONLY),
            "{size}"
        );
    }
}

#[test]
fn unusual_loops_run_natively() {
    for (name, text) in unusual_programs::all() {
        let machine = |engine| {
            let mut machine = Machine::new(&program(&text), engine);
            machine.discard_traces();
            machine
        };
        let expected = machine(Engine::Interpreter).run(&[300.into()], None);
        let mut portable = machine(Engine::Auto);
        portable.tuning = Some(Tuning {
            threshold: 4,
            ..PORTABLE
        });
        let mut host = machine(Engine::Auto);
        host.tuning = Some(Tuning {
            threshold: 4,
            ..Tuning::EAGER
        });
        for mut machine in [host, portable] {
            let (outcome, usage) = Usage::of(|| machine.run(&[300.into()], None));
            let result = |outcome: &Outcome| outcome.result.clone().unwrap().unwrap().as_integer();
            assert_eq!(
                (result(&outcome), outcome.cycles),
                (result(&expected), expected.cycles),
                "{name}"
            );
            assert!(usage.cycles > outcome.cycles * 3 / 4, "{name}: {usage:?}");
        }
    }
}
