//! Reading generated code: `--labels`, `--function`, `--emit` and `--remarks`.

use rayon::prelude::*;
use similar::{ChangeTag, TextDiff};

use crate::support::{Finished, Scratch, repository};

#[test]
fn labelled_code_assembles_to_the_plain_output() {
    let awkward = "(import cycles) (define (équipe x) (if x (error \"a \\\"b\\\"\") (cycles-used)))
        (define (a-b x) (trace x) (a_b x)) (define (a_b x) (if x (+ 1 (a-b (- x 1))) 0))
        (define (main n) (list équipe a-b a_b (a-b n)))";
    let programs = [
        "example:wave",
        "example:wave.js",
        "example:champion",
        "3 in.lm",
        "runtime.lm",
        "bare.lm",
    ];
    programs.par_iter().for_each(|program| {
        let scratch = Scratch::new();
        scratch.write("3 in.lm", awkward).write("runtime.lm", awkward);
        scratch.write("bare.lm", "(define (main n) (if n 1 (+ n 2)))");
        for level in ["-O0", "-O1"] {
            let build = |flags: &str| Finished::run(scratch.command(&format!("build {level} {flags}")).arg(program)).success();
            let labelled = build("--labels");
            let has_address = |line: &&str| matches!(Vec::from_iter(line.split_whitespace())[..], ["LDF" | "SEL" | "TSEL", first, ..] if first.parse::<u32>().is_ok());
            assert_eq!(labelled.lines().find(has_address), None);
            scratch.write("labelled.gcc", labelled);
            assert!(scratch.lman("asm labelled.gcc").success() == build(""), "{program} {level}");
        }
    });
}

#[test]
fn one_more_trace_changes_few_lines() {
    let wave = std::fs::read_to_string(repository("examples/bots/wave.lm")).unwrap();
    let labelled = |text: &str| {
        Scratch::new()
            .write("wave.lm", text)
            .lman("build wave.lm --labels")
            .success()
    };
    let before = labelled(&wave);
    let headers = wave.lines().filter(|line| {
        line.starts_with("(define (") && line.matches('(').count() > line.matches(')').count()
    });
    let headers = Vec::from_iter(headers);
    assert!(headers.len() > 10);
    headers.par_iter().for_each(|header| {
        let after = labelled(&wave.replace(header, &format!("{header}\n  (trace 1)")));
        let diff = TextDiff::from_lines(&before, &after);
        let changed = diff
            .iter_all_changes()
            .filter(|change| change.tag() != ChangeTag::Equal)
            .count();
        assert!(
            (1..150).contains(&changed),
            "{changed} lines after {header}"
        );
    });
}

const MODULE: &str = "\
(import list)
(define-syntax-rule (swap! a b) (let ((t a)) (set! a b) (set! b t)))
(define (order t u) (when (> t u) (swap! t u)) (cons t u))
(define (total n) (sum (map (lambda (x) (* x x)) (range 0 n))))
";

#[test]
fn one_function_is_shown_with_or_without_a_main() {
    let scratch = Scratch::new();
    scratch.write("module.lm", MODULE);
    let stages = "--function order --emit expanded,optimised,gcc";
    let alone = scratch.lman(&format!("build module.lm {stages}")).success();
    insta::assert_snapshot!(alone);

    scratch.write(
        "main.lm",
        "(import module) (define (main n) (order n (total n)))",
    );
    let inlined = scratch.lman(&format!("build main.lm {stages} --remarks"));
    assert!(
        inlined.stderr.contains("`order` is inlined or unused"),
        "{inlined:?}"
    );
    assert!(
        inlined.stderr.contains("main.lm:1:34: inlined `order`"),
        "{inlined:?}"
    );
    assert_eq!(inlined.stdout, alone);

    scratch.write("module.js", "export function half(n) { return n >> 1; }");
    assert!(
        scratch
            .lman("build module.js --function half")
            .success()
            .starts_with("module.half:\n")
    );
    let error = scratch.lman("build module.lm --function ordre").failure(1);
    assert!(error.contains("did you mean `order`?"), "{error}");
}

#[test]
fn dumps_say_which_run_of_a_pass_they_follow() {
    let scratch = Scratch::new();
    let dumps = scratch
        .write("module.lm", MODULE)
        .lman("build module.lm --function order --emit hoist")
        .success();
    let headings = Vec::from_iter(dumps.lines().filter(|line| line.starts_with(';')));
    assert_eq!(
        headings,
        [
            "; hoist",
            "; after run 1 of 2",
            "; hoist",
            "; after run 2 of 2"
        ]
    );
}

#[test]
fn remarks_give_each_decision_with_its_reason() {
    let program = "\
(import list)
(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
(define (noisy n) (if (= n 0) '() (cons (begin (trace n) n) (noisy (- n 1)))))
(define (main n f)
  (+ (sum (range 0 n))
     (sum (noisy n))
     (for/sum (i from 0 below 3) (f i))
     (for/sum (i from 0 below n) (fib i))))
";
    let finished = Scratch::new()
        .write("main.lm", program)
        .lman("build main.lm --remarks");
    insta::assert_snapshot!(finished.stderr);
}
