//! Breakpoints stop as often in optimised code as the source runs, or else say why they may not.

use super::debug;
use crate::support::Scratch;

const COUNT: &str = "\
(define (count i total)
  (if (= i 0)
      total
      (count (- i 1) (+ total i))))
(define (main n) (count n 0))";

const FIBONACCI: &str = "\
(define (fib n)
  (if (< n 2)
      n
      (+ (fib (- n 1))
         (fib (- n 2)))))
(define (main n) (fib n))";

/// What `break PLACE` says, and how often it then stops in a run on 10.
fn stops(name: &str, text: &str, level: &str, place: &str) -> (String, usize) {
    let commands = format!("break {place};{}", "c;".repeat(30));
    let arguments = format!("{name} 10 {level}");
    let text = debug(Scratch::new().write(name, text), &arguments, &commands).stdout;
    let (reply, rest) = text.split_once("(lman) c\n").unwrap();
    (reply.into(), rest.matches("Breakpoint 1\n").count())
}

#[track_caller]
fn assert_stops(name: &str, text: &str, counts: &[(&str, usize)]) {
    for &(place, count) in counts {
        for level in ["-O0", "-O1"] {
            let (reply, stops) = stops(name, text, level, place);
            assert_eq!(stops, count, "{level}: {reply}");
        }
    }
}

#[test]
fn each_round_of_an_unrolled_loop_stops() {
    assert_stops(
        "a.lm",
        COUNT,
        &[("4", 10), ("count", 11), ("5", 1), ("main", 1)],
    );
    let one_line = COUNT.replacen('\n', " ", 3);
    assert_stops("a.lm", &one_line, &[("1", 11), ("count", 11)]);
    let doubled = "\
(define (gcd a b)
  (if (= b 0)
      a
      (gcd b (- a (* b (/ a b))))))
(define (main n) (trace (gcd (* n 34) (* n 21))))";
    assert_stops("a.lm", doubled, &[("2", 8), ("4", 7), ("gcd", 8)]);
    let script = "\
function main(n) {
  const xs = [1, 2, n];
  let total = 0;
  for (let i = 0; i < xs.length; i++) {
    total += xs[i];
  }
  return total;
}";
    assert_stops("a.js", script, &[("5", 3), ("main", 1)]);
}

#[test]
fn a_function_stops_once_however_often_its_loop_goes_round() {
    let text = "\
(define (square x)
  (* x x))
(define (main n)
  (for (i from 0 below n)
    (trace (square i))))";
    assert_stops(
        "a.lm",
        text,
        &[("main", 1), ("4", 1), ("5", 10), ("square", 10)],
    );
}

#[test]
fn a_line_stops_in_its_loop_though_a_piece_was_hoisted() {
    let text = "\
(define (main n)
  (for (i from 0 below n)
    (when (< (* i i) (* n n))
      (trace i))))";
    // The first stop is for `(* n n)`, before the loop.
    let (reply, stops) = stops("a.lm", text, "--without unroll-loops", "3");
    assert_eq!(stops, 11, "{reply}");
}

#[test]
fn each_copy_of_an_opening_test_stops() {
    let called_by_sel = "\
(define (deep n)
  (if (= n 0)
      7
      (cons n (deep (- n 1)))))
(define (main n)
  (deep n))";
    assert_stops(
        "a.lm",
        called_by_sel,
        &[("2", 11), ("3", 1), ("4", 10), ("deep", 11)],
    );
    for leaf in ["1", "(trace 1)"] {
        let text = format!(
            "(define (size t)
               (if (atom? t)
                   {leaf}
                   (+ (size (car t)) (size (cdr t)))))
             (define (main n) (size (for/list (i from 0 below n) i)))"
        );
        assert_stops("a.lm", &text, &[("2", 21), ("size", 21)]);
    }
}

#[test]
fn break_says_what_the_optimiser_has_removed() {
    for (text, place, note) in [
        (FIBONACCI, "3", "the calls of `fib` to itself were merged"),
        (FIBONACCI, "fib", "the calls of `fib` to itself were merged"),
        (
            COUNT,
            "count",
            "the calls of `count` to itself became a loop",
        ),
        (COUNT, "2", "a loop in `count` was unrolled"),
        (COUNT, "3", "line 3 has no code"),
        (COUNT, "4", "the code is optimised"),
    ] {
        let (reply, _) = stops("a.lm", text, "-O1", place);
        assert!(reply.contains(note) && reply.contains("-O0"), "{reply}");
        let (reply, _) = stops("a.lm", text, "-O0", place);
        assert!(!reply.contains("note"), "{reply}");
    }
}

#[test]
fn a_saved_source_map_knows_the_rounds_and_an_older_one_still_loads() {
    let scratch = Scratch::new();
    scratch.write("a.lm", COUNT);
    scratch.lman("build a.lm -o a.gcc --source-map").success();
    let commands = "b count;b 4;c;c;c;c";
    let expected = debug(&scratch, "a.lm 10", commands).success();
    assert_eq!(debug(&scratch, "a.gcc 10", commands).success(), expected);

    let keys = ["round", "optimised", "recursions"];
    let without = |map: String, key| map.replace(&format!("\"{key}\":"), "\"unknown\":");
    scratch.write(
        "old.map",
        keys.into_iter().fold(scratch.read("a.gcc.map"), without),
    );
    let text = debug(&scratch, "a.gcc 10 --source-map old.map", "b 4;c").success();
    assert!(text.contains("Breakpoint 1\n#0  count"), "{text}");
}
