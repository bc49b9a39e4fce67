//! Each back end, alone and mixed with the other, with proof that its code ran.

use fastrand::Rng;

use super::engines::compare_with_interpreter;
use super::machine::{COUNT_DOWN, program, rotation};
use crate::gcc::native::{HAS_BASELINE, Tuning};
use crate::gcc::{Engine, Machine, Program};
use crate::jit::Usage;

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
const BOTH: [bool; 2] = [HAS_BASELINE, true];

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

#[test]
fn regions_from_both_back_ends_work_together() {
    check_generated_programs(BOTH, |random| {
        let is_portable = random.bool();
        low_threshold(random, is_portable)
    });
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
        (machine(Engine::Auto), HOST_ONLY, 550_000..600_002),
        (machine(Engine::Native), HOST_ONLY, 590_000..600_002),
        (
            portable_machine(&program(COUNT_DOWN)),
            CRANELIFT_ONLY,
            590_000..600_002,
        ),
    ] {
        let (_, usage) = run(machine, &[100_000]);
        assert_eq!(back_ends(&usage), expected);
        assert!(native_cycles.contains(&usage.cycles), "{usage:?}");
    }
}

#[test]
fn cranelift_takes_a_region_with_too_many_spills() {
    for (size, expected) in [(40, HOST_ONLY), (700, BOTH)] {
        let (text, hash) = rotation(size);
        let (result, usage) = run(Machine::new(&program(&text), Engine::Native), &[]);
        assert_eq!(
            (result, back_ends(&usage)),
            (Some(hash), expected),
            "{size}"
        );
    }
}

/// A baseline region would spill over the stack frames of Cranelift's trampoline and its callers.
#[test]
fn no_baseline_region_runs_under_cranelifts_trampoline() {
    let (text, hash) = rotation(40);
    let program = program(&text);
    let mut first = portable_machine(&program);
    first.start_run(&[], None);
    assert!(first.advance(1).is_none());

    let (result, usage) = run(Machine::new(&program, Engine::Native), &[]);
    assert_eq!((result, back_ends(&usage)), (Some(hash), CRANELIFT_ONLY));
}
