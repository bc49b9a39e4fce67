//! Values in the terms of the source: at the prompt, in the debugger, in failures and in logs.

use crate::faults::assert_holds;
use crate::support::Scratch;

const DEFINITIONS: &str = "\
(import array box list)
(define-record point (x y))
(define-record span (start end))
(define-record line (from to))
(define-enum shape dot (circle radius) (box width height))
(define (same value) value)
(define (leaves tree) (if (atom? tree) 1 (+ (leaves (car tree)) (leaves (cdr tree)))))
";

#[test]
fn the_prompt_prints_what_the_source_would_write() {
    let cases = [
        ("(list 1 (list 2 3) (cons 4 5))", "(1 (2 3) (4 . 5))"),
        ("'()", "()"),
        ("(filter (lambda (n) (> n 5)) (range 0 3))", "()"),
        ("(cons 1 (- 2 2))", "(1 . 0)"),
        ("(make-point 3 0)", "(point x: 3 y: 0)"),
        (
            "(make-line (same (make-point 1 2)) (same (make-span 3 4)))",
            "(line from: (point x: 1 y: 2) to: (span start: 3 end: 4))",
        ),
        ("(point-with (make-point 1 2) (x 5))", "(point x: 5 y: 2)"),
        (
            "(map (lambda (n) (make-point n n)) (range 0 2))",
            "((point x: 0 y: 0) (point x: 1 y: 1))",
        ),
        (
            "(list dot (circle 2) (box 3 4))",
            "(dot (circle radius: 2) (box width: 3 height: 4))",
        ),
        (
            "(make-array 2 (make-point 1 2))",
            "[(point x: 1 y: 2), (point x: 1 y: 2)]",
        ),
        ("(make-box (list 1))", "<box (1)>"),
        ("(list same)", "(<function same>)"),
        // Where records meet, or the value cannot be one, no name is used.
        (
            "(if (null? (range 0 1)) (make-point 1 2) (make-span 3 4))",
            "(3 . 4)",
        ),
        (
            "(if (null? (range 0 1)) (make-point 1 2) (list 3 4))",
            "(3 4)",
        ),
        ("(if (null? (range 0 1)) (make-point 1 2) -1)", "-1"),
        ("(if (null? (range 0 1)) dot 2)", "2"),
        (
            "(let ((all (list (make-point 1 2)))) (leaves all) all)",
            "((1 . 2))",
        ),
    ];
    let scratch = Scratch::new();
    scratch.write("definitions.lm", DEFINITIONS);
    let entries: String = cases
        .iter()
        .map(|(entry, _)| format!("{entry}\n"))
        .collect();
    let printed = scratch.lman_reading("repl definitions.lm", &entries);
    let values = Vec::from_iter(
        printed
            .stdout
            .lines()
            .filter_map(|line| Some(line.split_once("  ; ")?.0)),
    );
    assert_eq!(values, cases.map(|(_, value)| value), "{}", printed.stderr);
}

#[test]
fn a_failure_shows_records_and_marks_the_first_difference() {
    let scratch = Scratch::new();
    let tests = r#"
(test "differs" (equal? (list (make-point 1 2) (make-point 3 4)) '((1 . 2) (3 . 5))))
(test "is longer" (equal? (range 0 200) (range 0 199)))
(test "asserts" (trace (circle 1)) (assert 0 "bad point" (make-point 1 2)))
(test "adds" (+ 1 (same (range 0 3))))"#;
    scratch.write("a.lm", format!("{DEFINITIONS}{tests}"));
    let wanted = [
        "but got ((point x: 1 y: 2) (point x: 3 y: 4))",
        "they first differ at [1].y: expected 5, but got 4",
        "they first differ at [199..]: expected (), but got (199)",
        "bad point: (point x: 1 y: 2)",
        "trace: (circle radius: 1)",
        "expected an integer but found (0 1 2)",
    ];
    assert_holds(&scratch.lman("test a.lm -O0").failure(1), &wanted);
}

#[test]
fn the_debugger_takes_accessors_and_fields_and_watches_them() {
    let scratch = Scratch::project();
    scratch.lman("build -O0 -o bot.gcc --source-map").success();
    let script = "break towards-pill\ncontinue\nprint start.x\nprint ghosts[0].vitality\nup\nprint world.lambda-man\n\
        print (position-y (lambda-man-position world))\ndelete\nwatch (lambda-man-score world)\ncontinue 2\n";
    for program in ["-O0", "--lambdaman bot.gcc"] {
        let transcript = scratch
            .lman_reading(&format!("debug {program}"), script)
            .success();
        let wanted = [
            "start.x = 6\n",
            "ghosts[0].vitality = normal\n",
            "= (status fright-ticks: 0 position: (position x: 6 y: 6) direction: down lives: 3 score: 0)\n",
            "world)) = 6\n",
            "on tick 401: (lambda-man-score world) was 10, and is now 20\n",
        ];
        assert_holds(&transcript, &wanted);
    }
    let ghost = scratch
        .lman_reading("debug", "ghost 0\nwatch b\ncontinue\n")
        .success();
    assert_holds(
        &ghost,
        &["of ghost 0, on tick 130: b was 0, and is now 2\n"],
    );
}

#[test]
fn a_javascript_object_has_its_fields_in_the_order_written() {
    let scratch = Scratch::new();
    scratch.write(
        "a.js",
        "function main(n) {\n const list = { value: n, isLast: false, next: null };\n\
        list.next = { value: 2, isLast: true, next: null };\n debugger;\n return list.value; }",
    );
    let transcript = scratch
        .lman_reading(
            "debug a.js 1 -O0",
            "continue\nprint list\nprint list.next.isLast\n",
        )
        .success();
    assert_holds(
        &transcript,
        &[
            "list = { value: 1, isLast: false, next: { value: 2, isLast: true, next: null } }\n",
            "= true\n",
        ],
    );
}

#[test]
fn a_log_has_labels_that_cost_nothing_and_stay_out_of_the_machines_notation() {
    let scratch = Scratch::new();
    let program = |body| format!("(define-record point (x y)) (define (main n) {body} n)");
    scratch.write(
        "log.lm",
        program("(log \"depth\" n \"best\" (make-point n 2)) (log \"done\u{1b}\")"),
    );
    scratch.write(
        "trace.lm",
        program("(trace (tuple n (make-point n 2))) (trace 0)"),
    );
    assert_eq!(
        scratch.lman("run log.lm 1 --json").json(),
        scratch.lman("run trace.lm 1 --json").json()
    );
    assert_eq!(
        scratch.lman("run log.lm 1").success(),
        "trace: depth 1 best (point x: 1 y: 2)\ntrace: done\u{fffd}\n1\n"
    );

    scratch.write("bot.lm", "(define (main _ _) (cons 0 (lambda (n _) (trace 7) (log \"move\" n \"of\" 9) (cons (+ n 1) 1))))");
    let game = scratch.lman("play --lambdaman bot.lm --until-tick 200 --trace -");
    assert_eq!(game.stderr, "127 move 0 of 9\n");
    assert!(
        game.stdout
            .starts_with("127 lambdaman 7\n127 lambdaman (0, 9)\n"),
        "{game:?}"
    );
    assert!(
        scratch
            .lman("play --lambdaman bot.lm --until-tick 200 --watch")
            .success()
            .contains("; move 0 of 9\n")
    );
}

#[test]
fn a_test_can_be_stepped_through() {
    let scratch = Scratch::project();
    let lisp = scratch.lman_reading(
        "debug --test corner -O0",
        "break pill?\ncontinue\nprint position\ndelete\ncontinue\n",
    );
    assert_holds(
        &lisp.success(),
        &["position = (position x: 1 y: 1)", "The test passes"],
    );
    scratch.replace("ghost0.gasm", "expect LEFT", "expect UP");
    let script =
        "break steer_away\ncontinue\nprint c\ninfo registers 1\nback 0\nstart\ndelete\ncontinue\n";
    let ghost = scratch.lman_reading("debug ghost0.gasm --test frightened", script);
    assert_holds(
        &ghost.stdout,
        &[
            "Breakpoint 1 in move 1 of ghost 0\n",
            "c = 1\n",
            "The test fails",
            "but the ghost went left",
        ],
    );
    for (name, message) in [("e", "several tests fit"), ("nothing", "there is no test")] {
        assert!(
            scratch
                .lman(&format!("debug --test {name}"))
                .failure(1)
                .contains(message)
        );
    }
}
