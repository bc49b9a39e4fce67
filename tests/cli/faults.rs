//! Faults at the source, and saved source maps.

use crate::support::Scratch;

/// `(main n)` faults under `n` calls of `walk`, which are not tail calls.
pub(crate) const DEEP: &str = "\
(define (head items)
  (car items))
(define (walk n rest)
  (if (= n 0)
      (cons (head rest) 0)
      (let ((inner (walk (- n 1) rest)))
        (trace n)
        inner)))
(define (main n)
  (cons (walk n (- n 1)) 1))
";

pub(crate) const CORRIDOR: &str = "#######\n#\\...%#\n#######\n#=  ###\n#######\n";

#[track_caller]
pub(crate) fn assert_holds(text: &str, wanted: &[&str]) {
    let mut rest = text;
    for part in wanted {
        let start = rest.find(part);
        let start = start.unwrap_or_else(|| panic!("no `{part}` in its turn in:\n{text}"));
        rest = &rest[start + part.len()..];
    }
}

#[test]
fn a_fault_has_its_line_its_value_and_a_folded_stack() {
    let scratch = Scratch::new();
    scratch.write("deep.lm", DEEP);
    for level in ["-O0", "-O1"] {
        let report = scratch
            .lman(&format!("run deep.lm 5000 {level}"))
            .failure(1);
        assert_holds(
            &report,
            &[
                "fault: expected a pair but found 4999",
                "deep.lm:2:3",
                "(car items))",
                "#0  head",
                "at deep.lm:2",
                "#1  walk",
                "at deep.lm:5",
                "more calls of walk",
                "#5002 main",
                "at deep.lm:10",
            ],
        );
        assert!(report.lines().count() < 40, "{report}");
    }
    let report = scratch.lman("run deep.lm 2 -O0").failure(1);
    assert_holds(&report, &["(n = 0, rest = 1)", "(n = 1,", "(n = 2,"]);
}

#[test]
fn mutual_and_irregular_recursions_are_folded_too() {
    let text = "
        (define (ping n) (cons (pong (- n 1)) 0))
        (define (pong n) (cons (if (> n 0) (ping n) (/ 1 n)) 0))
        (define (other n seed) (cons (wander (- n 1) seed) 0))
        (define (wander n seed)
          (define next (+ (* seed 1103515245) 12345))
          (cons (cond ((= n 0) (/ 1 n)) ((> next 0) (other n next)) (else (wander (- n 1) next))) 0))
        (define (main n regular) (if regular (ping n) (wander n 1)))";
    let scratch = Scratch::new();
    scratch.write("a.lm", text);
    let regular = scratch.lman("run a.lm 500 1 -O0").failure(1);
    assert_holds(
        &regular,
        &["... 994 more calls of pong, ping", "#999 ping (n = 500)"],
    );
    let irregular = scratch.lman("run a.lm 5000 0 -O0").failure(1);
    assert_holds(
        &irregular,
        &["division by zero", "more calls\n", "n = 5000"],
    );
    assert!(irregular.lines().count() < 60, "{irregular}");
}

#[test]
fn a_failure_in_the_library_is_blamed_on_its_caller() {
    let text = "(import array)\n(define (main i)\n  (+ 1 (array-ref (make-array 4 0) i)))";
    let scratch = Scratch::new();
    scratch.write("a.lm", text);
    for index in [7, -1] {
        let report = scratch.lman(&format!("run a.lm {index}")).failure(1);
        let headline = format!("index out of range for its table: {index}");
        assert_holds(&report, &[&headline, "a.lm:3:8", "array-ref", "main"]);
    }
}

#[test]
fn json_has_the_programs_own_words() {
    let text = "(define (main n)\n  (if (> n 3) (error \"too many\" n) n))";
    let report = Scratch::new().write("a.lm", text).lman("run a.lm 9 --json");
    assert_eq!(report.json()["fault"], "too many: 9, in main at a.lm:2");
}

#[test]
fn machine_code_goes_by_address_and_label() {
    let text =
        "LDF outer\nAP 0\nRTN\n; a comment\nouter: LDC 1\nSEL 5 5\nLDF 8\nAP 0\nJOIN\nLDC 7\nCAR";
    let report = Scratch::new().write("a.gcc", text).lman("run a.gcc");
    assert_holds(
        &report.failure(1),
        &[
            "found 7 at address 9",
            "#0  @8 at address 9, a.gcc:11\n",
            "#1  outer at address 6, a.gcc:8\n",
            "#2  @0 at address 1, a.gcc:2\n",
        ],
    );
}

#[test]
fn a_games_faults_are_shown_once_with_the_values_before_the_undo() {
    let text = "\
(define count 0)
(define (step state _world)
  (set! count (+ count 41))
  (let ((seen (+ count state)))
    (trace seen)
    (if (> seen 0) (error \"lost\" seen) (cons state 1))))
(define (main _world _ghosts) (cons 1 step))";
    let scratch = Scratch::new();
    scratch.write("bot.lm", text).write("map.txt", CORRIDOR);
    for level in ["-O0", "-O1"] {
        let game = scratch.lman(&format!("play --lambdaman bot.lm --map map.txt {level}"));
        let wanted = [
            "560 times from tick 127",
            "lost: 42",
            "bot.lm:6:",
            "seen = 42",
        ];
        assert_holds(&game.stderr, &wanted);
        assert_eq!(game.stderr.matches("call stack").count(), 1, "{game:#?}");
        assert_holds(&game.success(), &["lost: 42, in step at bot.lm:6"]);
    }
}

#[test]
fn every_view_of_a_game_has_each_assertions_message_and_value() {
    let text = "\
(import game)
(define (step state world)
  (assert (< (lambda-man-score world) 0) \"<score>\" (lambda-man-lives world))
  (cons state 1))
(define (main _world _ghosts) (cons 1 step))";
    let scratch = Scratch::new();
    scratch.write("bot.lm", text).write("map.txt", CORRIDOR);
    let play = "play --lambdaman bot.lm --map map.txt --trace t.log --replay r.html";
    let line = "<score>: 3, in step at bot.lm:3";
    assert_holds(
        &scratch.lman(&format!("{play} --watch")).success(),
        &[&format!("failed: {line}")],
    );
    let json = scratch.lman(&format!("{play} --json")).json();
    assert_eq!(json["failures"][0]["cause"], line);
    assert_holds(&scratch.read("t.log"), &[&format!("254 fault {line}")]);
    assert_holds(&scratch.read("r.html"), &[&line.replace('<', "\\u003c")]);
}

#[test]
fn a_saved_map_gives_the_report_of_the_source() {
    let scratch = Scratch::new();
    scratch.write("deep.lm", DEEP);
    let expected = scratch.lman("run deep.lm 3").failure(1);
    scratch
        .lman("build deep.lm -o a.gcc --source-map")
        .success();
    scratch
        .lman("build deep.lm -o b.gcc --source-map b.json")
        .success();
    scratch.write("deep.lm", "; The map has its own copy.");
    scratch.write(
        "a.gcc",
        format!("; Comments do not count.\r\n{}", scratch.read("a.gcc")),
    );
    assert_eq!(scratch.lman("run a.gcc 3").failure(1), expected);
    assert_eq!(
        scratch.lman("run b.gcc 3 --source-map b.json").failure(1),
        expected
    );
    assert!(!scratch.lman("run b.gcc 3").failure(1).contains("deep.lm"));
    scratch.lman("build deep.lm --source-map").failure(2);
}

#[test]
fn a_stale_or_damaged_map_is_refused() {
    let scratch = Scratch::new();
    scratch.write("a.lm", "(define (main) 1)");
    scratch.lman("build a.lm -o a.gcc --source-map").success();
    let map = scratch.read("a.gcc.map");
    for (text, cause) in [
        ("{".to_owned(), "not a source map"),
        (map.replace("\"version\":1", "\"version\":99"), "version 99"),
        (map.replace("(define (main) 1)", ""), "damaged"),
    ] {
        let refused = scratch
            .write("b.json", text)
            .lman("run a.gcc --source-map b.json");
        assert_holds(&refused.failure(1), &["cannot use b.json", cause]);
    }
    scratch.write("a.lm", "(define (main) 2)");
    scratch.lman("build a.lm -o a.gcc").success();
    let refused = scratch.lman("run a.gcc --source-map a.gcc.map").failure(1);
    assert_holds(&refused, &["error: cannot use a.gcc.map", "stale"]);
    let ignored = scratch.lman("run a.gcc");
    assert_holds(&ignored.stderr, &["warning: cannot use a.gcc.map", "stale"]);
    assert_eq!(ignored.success(), "2\n");
}

#[test]
fn a_fault_that_was_inlined_twice_is_one_group_with_its_values() {
    let text = "\
(define (first-of x) (+ (car x) 1))
(define (step state world)
  (define score (cdr (cdr (cdr (cdr (car (cdr world)))))))
  (if (= score 0) (cons (first-of score) 1) (cons 0 (first-of (+ state 1)))))
(define (main _world _ghosts) (cons 0 step))";
    let scratch = Scratch::new();
    scratch.write("bot.lm", text);
    scratch.write("map.txt", "#####\n#\\.%#\n#.###\n#.###\n#####\n");
    for level in ["-O0", "-O1"] {
        let play = format!("play --lambdaman bot.lm --map map.txt {level}");
        let game = scratch.lman(&play);
        assert_eq!(game.stderr.matches("call stack").count(), 1, "{game:#?}");
        let wanted = [
            "from tick 127, with differing values:\n",
            "on tick 127: expected a pair but found 0, in first-of at bot.lm:1",
            "on tick 264: expected a pair but found 1, in first-of at bot.lm:1",
        ];
        assert_holds(&game.success(), &wanted);
        let json = scratch.lman(&format!("{play} --json")).json();
        assert_eq!(json["failures"][0]["count"], json["failed_moves"]);
        assert_eq!(json["failures"][0]["examples"][1]["tick"], 264);
    }
}
