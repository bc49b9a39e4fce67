//! Programs that optimising once changed the meaning of.

use lambdaman_compiler::{Options, passes};

use crate::{both_levels, build, support};

/// The result of a program, which must not depend on the passes that run. `None` is a fault.
fn result(text: &str, argument: i32) -> Option<String> {
    let without = passes()
        .iter()
        .map(|pass| Options::default().without(pass.name()).unwrap());
    let run = |options| support::run(&build(text, &options), &[argument]).result;
    let results: Vec<_> = both_levels().into_iter().chain(without).map(run).collect();
    assert!(
        results.iter().all(|other| *other == results[0]),
        "{results:?}\n{text}"
    );
    results[0].clone()
}

#[test]
fn top_level_values_may_depend_on_one_condition() {
    let values = "(define depth (if (hard?) 10 20)) (define lives (if (hard?) 1 2))";
    let main = "(define (main _) (cons depth lives))";
    for (condition, expected) in [("1", "(10, 1)"), ("0", "(20, 2)"), ("(trace 1)", "(10, 1)")] {
        let text = format!("(define (hard?) {condition}) {values} {main}");
        assert_eq!(result(&text, 0).as_deref(), Some(expected));
    }
}

#[test]
fn a_value_that_fits_no_pattern_faults() {
    for (body, argument) in [
        ("(match x (up 1) (right 2) (down 3) (left 4))", -1),
        ("(match (cons x 0) ((chase _) 1) ((flee _) 2))", 9),
        ("(match x ((_a . _b) 1))", 5),
        ("(match x ((a . _) (if (trace 0) a 1)))", 5),
        ("(match x (() 1) ((_ . _) 2))", 5),
        ("(match (cons 1 x) ((list a) a))", 5),
        ("(let (((_a . _b) x)) 1)", 5),
        ("(begin (halves x) 1)", 5),
        ("(first-of (copy (cons 1 (cons 2 x))))", 5),
    ] {
        let text = format!(
            "(define-enum direction up right down left)
             (define-enum plan (chase _ghost) (flee _from))
             (define (halves pair) (match pair ((a . b) (+ a b))))
             (define (copy xs) (match xs (() '()) ((x . rest) (cons x (copy rest)))))
             (define (first-of xs) (cond ((atom? xs) 0) ((> (car xs) 0) (car xs)) (else (first-of (cdr xs)))))
             (define (main x) {body})"
        );
        assert_eq!(result(&text, argument), None, "{body}");
    }
}
