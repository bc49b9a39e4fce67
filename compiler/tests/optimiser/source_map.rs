//! What a debugger can rebuild from a source map.

use lambdaman_compiler::{Options, SourceMap, SourceMapError, SourceVariable};
use lambdaman_emulator::gcc::{ControlEntry, Engine, Instruction, Machine, Program};

use crate::{both_levels, build, support};

/// `walk` is called by `SEL`, and `last` is inlined into it.
const NESTED: &str = "\
(define (last n)
  (breakpoint)
  (* n 2))
(define (walk n limit)
  (if (> n limit)
      (+ 1 (last n))
      (- n (walk (+ n 1) limit))))
(define (main limit)
  (+ 1 (walk 1 limit)))";

/// Runs until the next instruction is a breakpoint.
fn run_to_breakpoint(code: &[Instruction], argument: i32) -> Machine {
    let mut machine = Machine::new(&Program::new(code.to_vec()).unwrap(), Engine::Interpreter);
    machine.start_run(&[argument.into()], None);
    while code[machine.address() as usize] != Instruction::Brk {
        assert!(machine.advance(1).is_none());
    }
    machine
}

fn read(machine: &Machine, variable: SourceVariable) -> String {
    let frame = machine.frame().ancestor(variable.depth).unwrap();
    frame.slot(variable.slot).unwrap().to_string()
}

#[test]
fn the_call_stack_is_the_same_at_both_levels() {
    for (options, is_optimised) in both_levels().iter().zip([false, true]) {
        let build = build(NESTED, options);
        let code = build.instructions();
        let map = SourceMap::from_json(&build.source_map().to_json(code), code).unwrap();
        let machine = run_to_breakpoint(code, 2);
        let entries = machine
            .control_stack()
            .map(|(ControlEntry::Join(next) | ControlEntry::Return(next, _))| next);
        let frames: Vec<_> = map.call_stack(machine.address(), entries).collect();
        let lines = frames.iter().map(|frame| {
            (
                frame.function,
                map.sources().line_and_column(frame.span.unwrap()).0,
            )
        });
        let expected = [
            ("last", 2),
            ("walk", 6),
            ("walk", 7),
            ("walk", 7),
            ("main", 9),
        ];
        assert_eq!(lines.take(5).collect::<Vec<_>>(), expected);
        assert_eq!(frames[0].inlined, is_optimised);
        assert_eq!(build.text().contains("JOIN"), is_optimised);

        let mut shown = map
            .variables(machine.address())
            .filter(|variable| variable.name == "n");
        assert_eq!(read(&machine, shown.next().unwrap()), "3");
    }
}

/// Here a variable is named after its value, so the map can be checked at every instruction.
#[test]
fn a_variable_is_shown_only_while_its_slot_holds_it() {
    let text = "
        (define (branch n v5)
          (let* ((v6 (+ v5 1)) (v12 (* v6 (/ v6 3))))
            (if (< n 1)
                (let ((v13 (+ v12 1))) (* v13 v13 v12))
                (let ((v7 (- v12 v5)))
                  (+ (trace (* v7 v7 v7)) (branch (- n 1) (- v7 2)) (branch (- n 2) (- v6 1)) v6)))))
        (define (main v3)
          (for/fold (sum 0) (i from 0 below v3)
            (let ((v9 (* v3 v3))) (+ sum v9 v9 v9 ((if i branch (lambda (n v5) (* v3 v5))) i (+ v3 2))))))";
    for options in both_levels() {
        let build = build(text, &options);
        let program = Program::new(build.instructions().to_vec()).unwrap();
        let mut machine = Machine::new(&program, Engine::Interpreter);
        machine.start_run(&[3.into()], None);
        let mut seen = std::collections::BTreeSet::new();
        while machine.advance(1).is_none() {
            for variable in build.source_map().variables(machine.address()) {
                if let Some(value) = variable.name.strip_prefix('v') {
                    assert_eq!(
                        read(&machine, variable),
                        value,
                        "at {}\n{}",
                        machine.address(),
                        build.text()
                    );
                    seen.insert(value);
                }
            }
        }
        assert!(seen.len() >= 4, "{seen:?}");
    }
}

#[test]
fn a_failure_keeps_its_message_and_place() {
    let text =
        "(define (check n)\n  (assert (< n 3) \"too many\" n))\n(define (main n) (check n) 0)";
    for options in both_levels() {
        let build = build(text, &options);
        let (map, address) = (
            build.source_map(),
            support::run(&build, &[5]).fault.unwrap().address,
        );
        let failure = map.failure(address).unwrap();
        assert_eq!((failure.message, failure.has_culprit), ("too many", true));
        let frame = map.frames(address).next().unwrap();
        assert_eq!(
            (
                frame.function,
                map.sources().line_and_column(frame.span.unwrap()).0
            ),
            ("check", 2)
        );
    }
}

#[test]
fn a_damaged_map_is_refused() {
    let build = build(NESTED, &Options::default());
    let code = build.instructions();
    let json = build.source_map().to_json(code);
    let error =
        |old: &str, new: &str| SourceMap::from_json(&json.replacen(old, new, 1), code).unwrap_err();
    assert!(matches!(
        error("\"version\":1", "\"version\":2"),
        SourceMapError::Version(2)
    ));
    assert!(matches!(
        error("\"places\"", "\"palaces\""),
        SourceMapError::Syntax(_)
    ));
    for (old, new) in [
        ("\"caller\":null", "\"caller\":0"),
        ("\"function\":0", "\"function\":99"),
        ("\"extent\":[", "\"extent\":[9"),
    ] {
        assert!(
            matches!(error(old, new), SourceMapError::Inconsistent),
            "{new}"
        );
    }
}
