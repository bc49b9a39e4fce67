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
    ] {
        let failures = support::test_failures(&format!("(test \"claims\" {body})"), &[]).1;
        assert!(
            failures.starts_with("error: expected"),
            "{body}: {failures}"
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
