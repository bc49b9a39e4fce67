//! Faults, limits, undoing and printing, on every engine.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::gcc::run::report;
use crate::gcc::{self, Cause, ControlEntry, Engine, Instruction, Machine, Program, Report};

/// Reads instructions that are separated by commas.
pub(super) fn program(text: &str) -> Program {
    Program::new(gcc::read(&text.replace(',', "\n")).unwrap()).unwrap()
}

/// A machine for each engine, and one that compiles as other hosts do. They share no code.
fn machines(text: &str) -> [Machine; 4] {
    let machine = |engine| Machine::new(&program(text), engine);
    #[cfg(feature = "native")]
    let portable = super::native::portable_machine(&program(text));
    #[cfg(not(feature = "native"))]
    let portable = machine(Engine::Native);
    [
        machine(Engine::Interpreter),
        machine(Engine::Native),
        machine(Engine::Auto),
        portable,
    ]
}

fn run(text: &str, arguments: &[i32], limit: Option<u64>) -> Report {
    let [first, others @ ..] =
        machines(text).map(|mut machine| report(&mut machine, arguments, limit));
    assert_eq!(others, [(); 3].map(|()| first.clone()));
    first
}

#[test]
fn faults_name_their_cause_and_place() {
    for (text, cycles, message) in [
        ("LDC 1, CAR", 2, "expected a pair but found 1 at address 1"),
        (
            "LDC 1, LDC 2, CONS, TSEL 0 0",
            4,
            "expected an integer but found (1, 2) at address 3",
        ),
        (
            "LDF 7, LDC 1, ADD",
            3,
            "expected an integer but found {7 <env>} at address 2",
        ),
        (
            "LDC 4, AP 0",
            2,
            "expected a closure but found 4 at address 1",
        ),
        (
            "LDF 0, AP 4000000000",
            2,
            "the data stack is empty at address 1",
        ),
        ("JOIN", 1, "JOIN without a pending SEL at address 0"),
        (
            "LDC 0, SEL 2 2, RTN",
            3,
            "RTN under a pending SEL at address 2",
        ),
        (
            "LD 4000000000 0",
            1,
            "there is no frame 4000000000 parents up at address 0",
        ),
        (
            "LDC 0, ST 0 0",
            2,
            "there is no slot 0 in a frame of size 0 at address 1",
        ),
        (
            "DUM 1, LD 0 0",
            2,
            "the frame is a dummy that has not been filled at address 1",
        ),
        (
            "LDF 0, DUM 0, RAP 0",
            3,
            "the current frame is not the closure's dummy frame of size 0 at address 2",
        ),
        ("LDC 1, LDC 0, DIV", 3, "division by zero at address 2"),
        ("LDC 1, TSEL 3 3", 2, "there is no instruction at address 3"),
        ("", 0, "there is no instruction at address 0"),
        (
            "DUM 2000000000",
            1,
            "live memory passed the limit of 10000000 cells at address 0",
        ),
    ] {
        let report = run(text, &[], None);
        assert_eq!(
            (report.cycles, report.fault.unwrap().to_string()),
            (cycles, message.into())
        );
    }
}

#[test]
fn division_rounds_down_and_wraps() {
    for (x, y, quotient) in [
        (7, 2, 3),
        (-7, 2, -4),
        (7, -2, -4),
        (-7, -2, 3),
        (-6, 3, -2),
        (i32::MIN, -1, i32::MIN),
        (i32::MIN, i32::MAX, -2),
        (i32::MAX, 3, 715_827_882),
    ] {
        for divisor in ["LD 0 1".into(), format!("LDC {y}")] {
            let report = run(&format!("LD 0 0, {divisor}, DIV, RTN"), &[x, y], None);
            assert_eq!(report.result, Some(quotient.to_string()), "{x} / {y}");
        }
    }
}

pub(super) const COUNT_DOWN: &str =
    "again: LD 0 0, LDC 1, SUB, ST 0 0, LD 0 0, TSEL again done, done: RTN";

/// A loop that rotates that many variables and then hashes them, and the hash.
pub(super) fn rotation(size: i32) -> (String, i32) {
    const TURNS: i32 = 1001;
    let for_slots = |step: &dyn Fn(i32) -> String| String::from_iter((0..size).map(step));
    let first = for_slots(&|slot| format!("LDC {slot},"));
    let rotated = for_slots(&|slot| format!("LD 0 {},", (slot + 1) % size));
    let hashed = for_slots(&|slot| format!("LDC 31, MUL, LD 0 {slot}, ADD,"));
    let again = format!("TAP {}", size + 1);
    let text = format!(
        "DUM 1, LDF loop, LDF start, TRAP 1,
         start: {first} LDC {TURNS}, LD 0 0, {again},
         loop: LD 0 {size}, TSEL turn end,
         turn: {rotated} LD 0 {size}, LDC 1, SUB, LD 1 0, {again},
         end: LDC 0, {hashed} RTN"
    );
    let values = (0..size).map(|slot| (slot + TURNS) % size);
    let hash = values.fold(0_i32, |hash, value| {
        hash.wrapping_mul(31).wrapping_add(value)
    });
    (text, hash)
}

/// The sizes fit the host's registers, need its stack too, and are too many even for that.
#[test]
fn a_loop_may_rotate_any_number_of_variables() {
    for size in [2, 5, 14, 40, 700] {
        let (text, hash) = rotation(size);
        assert_eq!(run(&text, &[], None).result, Some(hash.to_string()));
    }
}

#[test]
fn the_cycle_limit_allows_exactly_that_many() {
    assert_eq!(run(COUNT_DOWN, &[10_000], Some(60_001)).fault, None);
    let report = run(COUNT_DOWN, &[10_000], Some(60_000));
    assert_eq!(report.cycles, 60_000);
    assert_eq!(
        report.fault.unwrap().to_string(),
        "the limit of 60000 cycles ran out at address 6"
    );
}

/// Chains as many frames of 32 cells as its argument says.
const HOARD: &str = "LD 0 0, LDF keep, TAP 1,
    keep: LD 0 0, TSEL more done, more: DUM 60, LD 1 0, LDC 1, SUB, LDF keep, TAP 1, done: RTN";

#[test]
fn memory_faults_past_its_limit_and_not_within() {
    assert_eq!(run(HOARD, &[312_000], None).fault, None);
    assert_eq!(
        run(HOARD, &[344_000], None).fault.unwrap().cause,
        Cause::MemoryLimit
    );
}

#[test]
fn deep_recursion_needs_no_host_stack() {
    let sum = "sum: LD 0 0, LD 0 0, TSEL more done, more: LD 0 0, LDC 1, SUB, LDF sum, AP 1, ADD, done: RTN";
    assert_eq!(run(sum, &[60_000], None).result.unwrap(), "1800030000");
}

#[test]
fn live_cells_have_the_prices_of_the_rules() {
    let text = "LDC 1, LDC 2, CONS, LDF 0, LDC 1, SEL 6 6, DUM 5, STOP";
    let mut machine = Machine::new(&program(text), Engine::Interpreter);
    machine.run(&[], None);
    let (pair, closure, two_values, entry, frames) = (1, 1, 1, 1, 1 + 3);
    assert_eq!(
        machine.live_cells(),
        pair + closure + two_values + entry + frames
    );
    assert_eq!(machine.stack_cells(), two_values + entry);
    let instructions = machine.program().instructions().iter();
    let allocated: u64 = instructions.map(|step| step.allocated_cells()).sum();
    assert_eq!(allocated, pair + closure + 3);
}

#[test]
fn undo_takes_back_stores() {
    // Each call returns the list so far, and adds its argument to it.
    let text = "LDF step, RTN, step: LD 1 0, LD 0 0, LD 1 0, CONS, ST 1 0, RTN";
    for mut machine in machines(text) {
        let step = machine.run(&[0.into()], None).result.unwrap().unwrap();
        let mut call = |argument: i32, undo| {
            let before = machine
                .call(&step, &[argument.into()], None)
                .result
                .unwrap()
                .unwrap();
            machine.live_cells();
            if undo {
                machine.undo();
            }
            machine.view(&before).to_string()
        };
        let seen = [
            call(1, false),
            call(2, true),
            call(3, false),
            call(4, false),
        ];
        assert_eq!(seen, ["0", "(1, 0)", "(1, 0)", "(3, (1, 0))"]);
    }
}

#[test]
fn stepping_shows_the_stacks_and_frames() {
    let mut machine = Machine::new(
        &program("LDC 5, LDC 6, LDF 5, AP 1, RTN, LD 0 0, RTN"),
        Engine::Auto,
    );
    machine.start_run(&[], None);
    assert!((0..4).all(|_| machine.advance(1).is_none()));
    assert_eq!((machine.address(), machine.cycles()), (5, 4));
    assert_eq!(machine.frame().slot(0).unwrap().as_integer(), Some(6));
    assert_eq!(
        machine
            .data_stack()
            .map(|value| value.to_string())
            .collect::<Vec<_>>(),
        ["5"]
    );
    assert!(matches!(
        machine.control_stack().collect::<Vec<_>>()[..],
        [ControlEntry::Return(4, _)]
    ));
    assert_eq!(machine.finish().cycles, 7);
}

#[test]
fn deep_values_print_whole_and_shared_ones_are_cut_short() {
    let mut machine = Machine::new(&program(""), Engine::Interpreter);
    let deep = (0..100_000).fold(0.into(), |inner, _| machine.pair(&inner, &1.into()));
    let expected = format!("{}0{}", "(".repeat(100_000), ", 1)".repeat(100_000));
    assert_eq!(machine.view(&deep).to_string(), expected);
    let doubled = (0..64).fold(0.into(), |half, _| machine.pair(&half, &half));
    assert!(
        machine
            .view(&doubled)
            .to_string()
            .ends_with("... (cut short)")
    );
    assert_eq!(
        format!("{:.2}", machine.view(&doubled)),
        "((... (cut short)"
    );
}

#[test]
#[should_panic = "belongs to another machine"]
fn a_pair_cannot_cross_to_another_machine() {
    let [mut one, other] = [(); 2].map(|()| Machine::new(&program(""), Engine::Auto));
    other.view(&one.list(&[1.into()]));
}

#[test]
fn a_refused_start_leaves_the_run_as_it_was() {
    let foreign = Machine::new(&program(""), Engine::Auto).list(&[1.into()]);
    let foreigners = std::slice::from_ref(&foreign);
    for mut machine in machines("LDF 4, AP 0, ADD, RTN, LDC 40, LDC 2, RTN") {
        let starts: [&dyn Fn(&mut Machine); 3] = [
            &|machine| machine.start_run(foreigners, None),
            &|machine| machine.start_call(&foreign, &[], None),
            &|machine| machine.start_call(&0.into(), foreigners, None),
        ];
        for start in starts {
            machine.start_run(&[], None);
            assert!(machine.advance(2).is_none());
            assert!(catch_unwind(AssertUnwindSafe(|| start(&mut machine))).is_err());
            assert_eq!(machine.control_stack().len(), 1);
            let outcome = machine.finish();
            let result = outcome.result.unwrap().unwrap();
            assert_eq!((result.as_integer(), outcome.cycles), (Some(42), 7));
        }
    }
}

/// Native code journals a loop's slots before the loop, even if the body then never runs. Two
/// frames take turns here, so that no entry is skipped as a repeat.
#[test]
fn loops_that_never_store_do_not_overflow_the_journal() {
    let make = "LDC 0,".repeat(200) + "LDF make, AP 200";
    let stores = String::from_iter((0..200).map(|slot| format!("LDC 7, ST 1 {slot},")));
    let text = format!(
        "{make}, {make}, LD 0 0, LDF drive, TAP 3,
         make: LDF work, RTN,
         work: LD 0 0, TSEL body done,
         body: {stores} LDC 0, ST 0 0, LDC 1, TSEL work work,
         done: RTN,
         drive: LD 0 2, TSEL more end,
         more: LD 0 2, LDC 99000, CGT, LD 0 0, AP 1,
         LD 0 1, LD 0 0, LD 0 2, LDC 1, SUB, LDF drive, TAP 3,
         end: LDC 42, RTN"
    );
    assert_eq!(run(&text, &[100_000], None).result.unwrap(), "42");
}

#[test]
fn threads_share_a_program() {
    let program = program(COUNT_DOWN);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                assert_eq!(
                    gcc::run(&program, &[50_000], Engine::Auto, None).cycles,
                    300_001
                )
            });
        }
    });
}

#[test]
fn a_program_has_a_size_limit() {
    assert!(Program::new(vec![Instruction::Brk; 1 << 20]).is_ok());
    let error = Program::new(vec![Instruction::Brk; (1 << 20) + 1]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the program has 1048577 instructions, and the limit is 1048576"
    );
}
