//! `lman check`, `lman test` and `lman repl`.

use std::fs::File;

use serde_json::json;

use crate::support::{Finished, Scratch};

#[test]
fn check_describes_problems_as_json() {
    let scratch = Scratch::new();
    scratch.write(
        "bot.lm",
        "(import parts/helper)\n; é\n(define (main) (list \"é\" (helpr)))\n",
    );
    scratch.write("parts/helper.lm", "(define (helper) 1)");
    let finished = scratch.lman("check bot.lm --json");
    let expected = json!({"diagnostics": [{
        "severity": "error", "message": "unknown name `helpr`", "hint": "did you mean `helper`?",
        "file": "bot.lm", "line": 3, "column": 27, "end_line": 3, "end_column": 32, "related": [],
    }]});
    assert_eq!(finished.json(), expected);
    assert_eq!(finished.failure(1), "");
}

#[test]
fn check_passes_a_module_with_warnings() {
    let scratch = Scratch::new();
    scratch
        .write("module.lm", "(define (first a b) a)")
        .write("ghost.gasm", "hlt");
    let finished = scratch.lman("check module.lm ghost.gasm module.lm");
    assert!(
        finished.stderr.starts_with("warning: `b` is never used"),
        "{finished:#?}"
    );
    assert!(
        finished.stderr.ends_with("0 errors, 1 warning\n"),
        "{finished:#?}"
    );
    assert_eq!(finished.success(), "");
}

#[test]
fn check_refuses_a_file_that_imports_itself() {
    let scratch = Scratch::new();
    scratch.write("sub/loop.lm", "(import ../sub/loop)");
    let errors = scratch.lman("check ./sub/loop.lm").failure(1);
    assert!(errors.starts_with("error: import cycle"), "{errors}");
}

const TESTS: &str = r#"(define (double n) (* n 2))
(define (head items) (car items))
(test "passes" (= (double 2) 4))
(test "compares" (and (= 1 1) (let ((n 3)) (equal? (list (double n)) '(7)))))
(test "orders" (trace 9) (< (double 5) 10))
(test "is false" (null? '(1)))
(test "asserts" (assert (= (double 1) 3) "not three" (double 1)))
(test "never ends" (while 1 (trace 0)))
(test-fault "faults" (head 0))
(test-fault "does not fault" (head '(5)))
"#;

#[test]
fn test_shows_expected_and_actual_values() {
    let scratch = Scratch::new();
    scratch.write("cases.lm", TESTS);
    for level in ["-O0", "-O1"] {
        let finished = scratch.lman(&format!("test cases.lm --max-cycles 1000 {level}"));
        assert!(
            finished.stdout.starts_with("ok      cases.lm: passes ("),
            "{finished:#?}"
        );
        assert!(
            finished.stdout.ends_with("\n2 passed, 6 failed\n"),
            "{finished:#?}"
        );
        let errors = finished.failure(1);
        let headlines: Vec<_> = errors
            .lines()
            .filter_map(|line| line.strip_prefix("error: "))
            .collect();
        let expected = [
            "expected (7), but got (6)",
            "expected less than 10, but got 10",
            "expected a true value, but got 0",
            "not three: 2",
            "the limit of 1000 cycles ran out",
            "expected a fault",
        ];
        assert_eq!(headlines.len(), expected.len(), "{errors}");
        assert!(
            headlines
                .iter()
                .zip(expected)
                .all(|(line, end)| line.ends_with(end)),
            "{errors}"
        );
        assert!(
            errors.contains("cases.lm:4:44") && errors.contains("trace: 9\n"),
            "{errors}"
        );
    }
}

#[test]
fn test_filters_and_goes_on_past_a_broken_file() {
    let scratch = Scratch::new();
    scratch.write("cases.lm", TESTS).write("broken.lm", "(test");
    let output = scratch.lman("test cases.lm --filter pass").success();
    assert!(output.ends_with("\n1 passed, 0 failed\n"), "{output}");
    let finished = scratch.lman("test broken.lm cases.lm --filter pass");
    assert!(
        finished
            .stdout
            .ends_with("\n1 passed, 0 failed, 1 file not built\n"),
        "{finished:#?}"
    );
    finished.failure(1);
}

fn repl(scratch: &Scratch, arguments: &str, input: &str) -> Finished {
    scratch.write("input", input);
    let mut command = scratch.command(&format!("repl {arguments}"));
    Finished::run(command.stdin(File::open(scratch.path("input")).unwrap()))
}

/// The lines of a session without their cycles.
fn values(output: &str) -> Vec<&str> {
    output
        .lines()
        .map(|line| line.split("  ; ").next().unwrap())
        .collect()
}

#[test]
fn repl_keeps_definitions_and_assignments() {
    let scratch = Scratch::new();
    scratch.write("start.lm", "(define count (trace 10))");
    let input = "
        (define (next!)
          (set! count (+ count 1)) ; (
          count)
        (next!)
        (begin (next!) (car (if (> count 0) 0 '(1))))
        (nxet!)
        (define seen (next!))
        (define (next!) 100)
        (define seen (list seen count (next!)))
        seen
        (define-record point (x y)) (define-syntax-rule (twice x) (make-point x x))
        (point-with (twice (trace 1)) (y 2))
        (+ 1";
    let finished = repl(&scratch, "start.lm", input);
    let errors = finished
        .stderr
        .lines()
        .filter(|line| line.starts_with("error"));
    assert_eq!(errors.count(), 3, "{finished:#?}");
    let expected = [
        "trace: 10",
        "11",
        "(12 12 100)",
        "trace: 1",
        "trace: 1",
        "(point x: 1 y: 2)",
    ];
    assert_eq!(values(&finished.success()), expected);
}

#[test]
fn repl_counts_the_cycles_of_one_entry() {
    let fib = "(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))";
    let input =
        format!("{fib}\n(fib 15)\n(fib 15)\n(define (fib a b) a)\n(fib 1 2)\n{fib}\n(fib 15)\n");
    let output = repl(&Scratch::new(), "-O0", &input).success();
    assert_eq!(values(&output), ["610", "610", "1", "610"]);
    let lines: Vec<_> = output.lines().collect();
    assert!(
        lines[0].ends_with(" cycles") && lines[1] == lines[0] && lines[3] == lines[0],
        "{output}"
    );
}
