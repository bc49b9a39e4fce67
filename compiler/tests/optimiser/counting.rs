//! The cycle counter. `lisp/generated/counting.rs` tests it on generated programs.

use lambdaman_compiler::{Build, Options};
use lambdaman_emulator::gcc::{Engine, Machine, Program};

use crate::{both_levels, build, support};

/// The integers in a printed value.
fn integers(text: &str) -> Vec<i64> {
    let words = text.split([' ', ',', '(', ')']);
    words.filter_map(|word| word.parse().ok()).collect()
}

fn results(text: &str, options: &Options, argument: i32) -> Vec<i64> {
    integers(
        &support::run(&build(text, options), &[argument])
            .result
            .unwrap(),
    )
}

/// The traces and the cycles of each move, or the message of its failure.
fn moves(build: &Build, count: usize) -> Vec<Result<(Vec<i64>, i64), String>> {
    let code = Program::new(build.instructions().to_vec()).unwrap();
    let mut machine = Machine::new(&code, Engine::Interpreter);
    let bot = machine
        .run(&[0.into(), 0.into()], None)
        .result
        .unwrap()
        .unwrap();
    let (state, step) = machine.split(&bot).unwrap();
    machine.take_traces();
    let play = |_| {
        let outcome = machine.call(&step, &[state.clone(), 0.into()], None);
        let message = |address| {
            build
                .source_map()
                .failure(address)
                .unwrap()
                .message
                .to_owned()
        };
        outcome.result.map_err(|fault| message(fault.address))?;
        Ok((
            integers(&machine.take_traces().join(" ")),
            outcome.cycles as i64,
        ))
    };
    (0..count).map(play).collect()
}

#[test]
fn every_access_to_an_array_is_counted() {
    let text = "(import array cycles)
                (define (main size)
                  (let ((array (build-array size (lambda (i) i))))
                    (for (i from 0 below size by (+ 1 (/ size 300)))
                      (array-set! array i (+ (array-ref array i) (array-ref array 0))))
                    (array-fill! array (array-fold + 0 array))
                    (cycles-used)))";
    for options in both_levels() {
        let build = build(text, &options);
        for size in [
            0, 1, 2, 3, 7, 8, 27, 33, 96, 200, 320, 1024, 1025, 5000, 131_073,
        ] {
            let report = support::run(&build, &[size]);
            let (read, truth) = (integers(&report.result.unwrap())[0], report.cycles as i64);
            assert!(
                (truth - 10..truth * 11 / 10 + 50).contains(&read),
                "{size}: {read} of {truth}"
            );
        }
    }
}

#[test]
fn work_stays_on_its_side_of_a_reading() {
    let library =
        "(import cycles list) (define (work n) (sum (map (lambda (i) (* i i)) (range 0 n))))";
    let bodies = [
        // It would be sunk to its use, fused with its walker, or hoisted out of the loop.
        "(let* ((start (cycles-used)) (x (work n)) (end (cycles-used))) (list start end (if (> n 0) x 0)))",
        "(let* ((start (cycles-used)) (items (range 0 n)) (end (cycles-used))) (list start end (sum items)))",
        "(for/fold (found 0) (_ from 0 below (/ n 1000))
           (let* ((start (cycles-used)) (x (work n))) (list start (cycles-used) x)))",
    ];
    for body in bodies {
        let text = format!("{library} (define (main n) {body})");
        let [start, end, ..] = results(&text, &Options::default(), 1000)[..] else {
            panic!("{body} gave no readings");
        };
        assert!(
            start < 200 && end - start > 5000,
            "{body}: from {start} to {end}"
        );
    }
}

#[test]
fn a_counted_loop_is_counted_at_once() {
    let cycles = |result: &str| {
        let text = format!(
            "(import cycles) (define (main n) (let ((sum (for/sum (i from 0 below n) (* i i)))) {result}))"
        );
        support::run(&build(&text, &Options::default()), &[10_000]).cycles
    };
    assert!(cycles("(cons sum (cycles-used))") < cycles("sum") + 100);
}

#[test]
fn a_bot_that_never_reads_gets_no_counting() {
    let bot = |pair: &str| {
        format!(
            "(import cycles game)
             (define (pair state step) (cons state step))
             (define (spare) (cycles-used))
             (define (step state world) (cons state world))
             (define (main world _) ({pair} world step))"
        )
    };
    for options in both_levels() {
        let [made, own] = ["make-bot", "pair"].map(|pair| build(&bot(pair), &options));
        assert_eq!(made.instructions(), own.instructions());
    }
}

#[test]
fn each_move_counts_from_its_own_start() {
    let text = "(import cycles game list)
                (define (inner state _) (trace (cycles-used)) (make-move state 0))
                (define (main _ _)
                  (define helper (cdr (make-bot 0 inner)))
                  (helper (trace (length (range 0 1000))) 0)
                  (make-bot 100 (lambda (n world)
                                  (trace (length (range 0 n)))
                                  (finish-move (helper n world)))))";
    for options in both_levels() {
        for (traces, cycles) in moves(&build(text, &options), 3)
            .into_iter()
            .map(Result::unwrap)
        {
            assert!(
                (cycles - 60..cycles + 60).contains(&traces[1]),
                "{traces:?} of {cycles}"
            );
        }
    }
}

#[test]
fn a_step_that_is_not_counted_is_told_so() {
    let text = "(import cycles) (define (main _ _) (cons 0 (lambda (state _) (cons state (cycles-used)))))";
    let message = moves(&build(text, &Options::default()), 1)
        .remove(0)
        .unwrap_err();
    assert!(message.contains("`counted-step`"), "{message}");
}

#[test]
fn finishing_keeps_the_stores_of_a_move() {
    let text = "(import cycles)
                (define count 0)
                (define (dive depth)
                  (when (= depth 0) (set! count (+ count 1)) (finish-move (cons 0 0)))
                  (+ 1 (dive (- depth 1))))
                (define (main _ _) (cons 0 (lambda (_ _) (trace count) (trace (dive 50)))))";
    for options in both_levels() {
        let played = moves(&build(text, &options), 3).into_iter();
        assert_eq!(
            Vec::from_iter(played.map(|outcome| outcome.unwrap().0)),
            [[0], [1], [2]]
        );
    }
}

#[test]
fn a_test_may_take_exactly_the_cycles_that_it_states() {
    let test = |most: u64| format!("(test-cycles \"short\" {most} (trace 7))");
    let (_, failures) = support::test_failures(&test(0), &[]);
    let took = failures
        .split("but it took ")
        .nth(1)
        .unwrap()
        .lines()
        .next()
        .unwrap();
    let took: u64 = took.parse().unwrap();
    assert_eq!(support::test_failures(&test(took), &[]).1, "");
    assert_ne!(support::test_failures(&test(took - 1), &[]).1, "");
}
