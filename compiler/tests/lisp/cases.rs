//! The cases in `programs/` and `errors/`. A line `; file NAME` starts a module that one imports.

use std::fs;

use lambdaman_compiler::Options;

use crate::support;

#[test]
fn programs_pass_their_tests() {
    insta::glob!("programs/*.lm", |path| {
        let text = fs::read_to_string(path).unwrap();
        let (program, modules) = support::split(&text);
        assert_eq!(support::check(program, &modules), "");
        assert!(support::pass_tests(program, &modules) > 0);
    });
}

/// Each case states its messages in comments, so that accepting a snapshot cannot approve a wrong one.
#[test]
fn errors_are_explained() {
    insta::glob!("errors/*.lm", |path| {
        let text = fs::read_to_string(path).unwrap();
        let (expected, source): (Vec<_>, Vec<_>) =
            text.lines().partition(|line| line.starts_with(";! "));
        let source = source.join("\n") + "\n";
        let (program, modules) = support::split(&source);
        let shown = support::check(program, &modules);
        let headlines = shown
            .lines()
            .filter(|line| line.starts_with("error") || line.starts_with("warning"));
        let expected: Vec<_> = expected.iter().map(|line| &line[";! ".len()..]).collect();
        assert_eq!(headlines.collect::<Vec<_>>(), expected, "{shown}");
        insta::assert_snapshot!(format!("{source}\n{shown}"));
    });
}

#[test]
fn every_claim_of_a_test_has_to_hold() {
    for body in [
        "(= 1 2) (= 2 2)",
        "(let ((n 1)) (equal? n 2) #t)",
        "(and (= 1 1) (zero? 1)) #t",
        "(< 1 3 2) #t",
        "(match 1 (n (< n 0))) #t",
        "(when 1 (= 1 2)) #t",
        "(unless 0 (trace 1) (= 1 2)) #t",
        "(if 1 (= 1 2) 1) #t",
        "(case 2 (1 (trace 1)) (2 (= 1 2))) #t",
        "(and (= 1 2) #t) #t",
        "(for/and (i in '(1 2)) (= i 1)) #t",
        "(for/and ((i from 0 below 2) (j in '(0 1))) (<= i j)) #t",
        "(for/and (i in '(1 2)) (= i 1) #t)",
        "(for/or ((i in '(1 2)) (when (> i 1))) (= i 1)) #t",
        "(for (i in '(1 2)) (= i 1)) #t",
        "(for (i in '(1 2)) (and (pair? i) (= (car i) 1))) #t",
        "(let ((i 0)) (while (< i 3) (< i 2) (set! i (+ i 1)))) #t",
        "(let next ((i 0)) (if (< i 3) (next (+ i 1)) (= i 4))) #t",
        "(define (check n) (= n 1) #t) (check 2)",
    ] {
        let failures = support::test_failures(&format!("(test \"claims\" {body})"), &[]).1;
        assert!(
            failures.starts_with("error: expected"),
            "{body}: {failures}"
        );
    }
}

#[test]
fn a_claim_that_is_not_reached_does_not_count() {
    for body in [
        "(when 0 (= 1 2)) #t",
        "(when 0 (or (= 1 2) (= 1 3))) #t",
        "(if (= 1 2) (= 1 3) 0) #t",
        "(for (i in '()) (= i 1)) #t",
        "(for/or (i in '(1 2)) (= i 2)) #t",
        "(or (= 1 2) (trace 0)) #t",
    ] {
        assert_eq!(
            support::pass_tests(&format!("(test \"claims\" {body})"), &[]),
            1
        );
    }
}

#[test]
fn a_value_that_is_used_too_early_faults_by_name() {
    let call_first = "(define (call-first functions) ((car functions)))";
    let definitions = "(define early (call-first (list (lambda () late)))) (define late early)";
    for program in [
        format!("{call_first} {definitions} (define (main) late)"),
        format!("{call_first} (define (main) {definitions} late)"),
    ] {
        for options in [Options::unoptimised(), Options::default()] {
            let build = support::build(&program, &[], &options).unwrap();
            let fault = support::run(&build, &[]).fault.unwrap();
            let failure = build.source_map().failure(fault.address).unwrap();
            assert_eq!(failure.message, "`late` is used before it is defined");
        }
    }
}

#[test]
fn a_program_needs_main() {
    let error = support::build("(define (mian) 1)", &[], &Options::default()).unwrap_err();
    assert!(
        error.starts_with("error: this program has no `main`"),
        "{error}"
    );
}

/// A file in `costs/` defines `(sugared n)` and `(raw n)`, which must agree in result and cycles.
#[test]
fn abstractions_cost_no_cycles() {
    insta::glob!("costs/*.lm", |path| {
        let text = fs::read_to_string(path).unwrap();
        let [sugared, raw] = ["sugared", "raw"].map(|name| {
            let program = format!("{text} (define (main n) ({name} n))");
            support::run(
                &support::build(&program, &[], &Options::default()).unwrap(),
                &[100],
            )
        });
        assert!(
            raw.result.is_some() && sugared.result == raw.result,
            "{sugared:?} {raw:?}"
        );
        assert!(sugared.cycles <= raw.cycles, "{sugared:?} {raw:?}");
    });
}
