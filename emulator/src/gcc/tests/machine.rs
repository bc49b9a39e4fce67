//! Faults, limits, undoing and printing, on every engine.

use crate::gcc::{self, Cause, ControlEntry, Engine, Instruction, Machine, Program, Report};

const ENGINES: [Engine; 3] = [Engine::Interpreter, Engine::Native, Engine::Auto];

/// Reads instructions that are separated by commas.
fn program(text: &str) -> Program {
    Program::new(gcc::read(&text.replace(',', "\n")).unwrap()).unwrap()
}

fn run(text: &str, arguments: &[i32], limit: Option<u64>) -> Report {
    let [report, others @ ..] =
        ENGINES.map(|engine| gcc::run(&program(text), arguments, engine, limit));
    assert_eq!(others, [report.clone(), report.clone()]);
    report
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

const COUNT_DOWN: &str = "again: LD 0 0, LDC 1, SUB, ST 0 0, LD 0 0, TSEL again done, done: RTN";

/// The sizes fit the host's registers, need its stack too, and are too many even for that.
#[test]
fn a_loop_may_rotate_any_number_of_variables() {
    const TURNS: i32 = 1001;
    for size in [2, 5, 14, 40, 700] {
        let each = |step: &dyn Fn(i32) -> String| String::from_iter((0..size).map(step));
        let first = each(&|slot| format!("LDC {slot},"));
        let rotated = each(&|slot| format!("LD 0 {},", (slot + 1) % size));
        let hashed = each(&|slot| format!("LDC 31, MUL, LD 0 {slot}, ADD,"));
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
}

#[test]
fn undo_takes_back_stores() {
    // Each call returns the list so far, and adds its argument to it.
    let text = "LDF step, RTN, step: LD 1 0, LD 0 0, LD 1 0, CONS, ST 1 0, RTN";
    for engine in ENGINES {
        let mut machine = Machine::new(&program(text), engine);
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
