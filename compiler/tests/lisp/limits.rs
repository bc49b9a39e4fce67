//! Hostile sources are refused and large ones accepted, on the small stack of a test's thread.

use lambdaman_compiler::Options;

use crate::support;

const LINES: usize = 20_000;

#[track_caller]
fn refused(text: &str, message: &str) {
    let shown = support::check(text, &[]);
    assert!(
        shown.starts_with(&format!("error: {message}")),
        "{shown:.2000}"
    );
    assert!(shown.len() < 4000, "{} bytes of messages", shown.len());
}

#[track_caller]
fn gives(text: &str, argument: i32, result: usize) {
    let build = support::build(text, &[], &Options::unoptimised());
    let report = support::run(
        &build.unwrap_or_else(|errors| panic!("{errors:.2000}")),
        &[argument],
    );
    assert_eq!(report.result, Some(result.to_string()));
}

fn lines(line: impl Fn(usize) -> String) -> String {
    (1..=LINES).map(|number| line(number) + "\n").collect()
}

#[test]
fn deep_brackets_are_refused() {
    let message = "brackets nest more than 2000 deep";
    refused(&"(".repeat(200_000), message);
    refused(&("(".repeat(200_000) + &")".repeat(200_000)), message);
    refused(&("'".repeat(200_000) + "1"), message);
    refused(&("#;(".repeat(1_500) + "1"), message);
}

#[test]
fn brackets_may_nest_up_to_the_limit() {
    let text = format!(
        "(define (main n) {}n{})",
        "(if 1 (+ 1 ".repeat(999),
        "))".repeat(999)
    );
    gives(&text, 1, 1000);
}

#[test]
fn a_macro_that_doubles_is_refused() {
    let message = "macros make this program too large";
    let nested = |body: &str| {
        format!(
            "(define-syntax-rule (twice x) {body}) {}1{}",
            "(twice ".repeat(60),
            ")".repeat(60)
        )
    };
    refused(&nested("(+ x x)"), message);
    refused(&nested("(begin x x)"), message);
    refused(
        "(define-syntax-rule (grow x ...) (grow x ... x ...)) (grow 1)",
        message,
    );
    for ending in ["'x", "(match 1 ('x 1))", "(define-syntax-rule (huge) x)"] {
        let rules = format!("((_ x) {ending}) ((_ x _ . more) (double (x x) . more))");
        refused(
            &format!(
                "(define-syntax double (syntax-rules () {rules})) (double 1 {})",
                "1 ".repeat(60)
            ),
            message,
        );
    }
}

#[test]
fn a_macro_that_never_ends_is_refused() {
    let message = "macros and forms nest more than 10000 deep";
    for template in [
        "(again x)",
        "(again (x))",
        "(+ 1 (again x))",
        "(lambda () (define (f) (again x)) f)",
    ] {
        refused(
            &format!("(define-syntax-rule (again x) {template}) (again 1)"),
            message,
        );
    }
}

#[test]
fn an_endless_chain_of_imports_is_refused() {
    let module = |number: usize| (format!("m{number}.lm"), format!("(import m{})", number + 1));
    let shown = support::check("(import m0)", &(0..300).map(module).collect::<Vec<_>>());
    assert!(
        shown.starts_with("error: imports nest more than 200 deep"),
        "{shown}"
    );
}

#[test]
fn huge_patterns_records_and_files_are_refused() {
    let long = "a".repeat(LINES);
    refused(
        &format!("(match 0 (\"{long}\" 1))"),
        "this pattern is more than 1000 pairs deep",
    );
    let fields = lines(|n| format!("field{n}"));
    refused(
        &format!("(define-record wide ({fields}))"),
        "this has more than 1000 fields",
    );
    refused(&" ".repeat(17 << 20), "this file is larger than 16 MiB");
}

#[test]
fn a_constant_that_cannot_fit_is_refused() {
    let message = "this has more than 524288 items";
    refused(&format!("(list \"{}\")", "a".repeat(530_000)), message);
    refused(&format!("'({})", "1 ".repeat(530_000)), message);
}

#[test]
fn a_large_source_does_not_let_a_macro_grow_without_limit() {
    let comment = format!("; {}\n", "-".repeat(4 << 20));
    refused(
        &(comment + "(define-syntax-rule (grow x ...) (grow x ... x ...)) (grow 1)"),
        "macros make this program too large",
    );
}

#[test]
fn messages_stay_short() {
    let ones = "1 ".repeat(50_000);
    let shown = support::check(&format!("(list {ones}é\u{1b} {ones})"), &[]);
    assert!(
        shown.contains("main.lm:1:100007\n") && shown.contains("1 1 é? 1 1"),
        "{shown:.2000}"
    );
    assert!(shown.len() < 2000);
    refused(&"x".repeat(100_000), "this name is too long");
    assert_eq!(
        support::check(&")\n".repeat(LINES), &[])
            .matches("error")
            .count(),
        100
    );
}

#[test]
fn many_functions_build() {
    let functions = lines(|n| format!("(define (f{n} x) (+ 1 (f{} x)))", n - 1));
    gives(
        &format!("(define (main n) (f{LINES} n)) {functions} (define (f0 x) x)"),
        0,
        LINES,
    );
}

#[test]
fn a_long_body_builds() {
    let body = lines(|n| format!("(define x{n} (+ x{} 1))", n - 1));
    gives(&format!("(define (main x0) {body} x{LINES})"), 0, LINES);
}

#[test]
fn a_long_let_builds() {
    let bindings = lines(|_| "(x (+ x 1))".to_owned());
    gives(
        &format!("(define (main x) (let* ({bindings}) x))"),
        0,
        LINES,
    );
}

#[test]
fn long_choices_build() {
    let arms = lines(|n| format!("({n} {})", 2 * n));
    gives(
        &format!("(define (main x) (match x {arms}))"),
        19_999,
        39_998,
    );
    let clauses = lines(|n| format!("((= x {n}) {})", 2 * n));
    gives(
        &format!("(define (main x) (cond {clauses}))"),
        19_999,
        39_998,
    );
}

#[test]
fn long_comments_are_skipped() {
    gives(
        &(lines(|_| "; nothing".to_owned()) + "(define (main n) n)"),
        7,
        7,
    );
}
