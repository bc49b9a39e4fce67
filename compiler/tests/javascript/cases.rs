//! The cases in `programs/`, `faults/`, `errors/` and `kernels/`.

use std::fs;

use lambdaman_compiler::Options;

use crate::support;

pub(crate) const MODULES: &[(&str, &str)] = &[
    ("tools.js", include_str!("programs/modules/tools.js")),
    ("relay.js", include_str!("programs/modules/relay.js")),
    ("level.js", include_str!("programs/modules/level.js")),
    ("pick.js", include_str!("programs/modules/pick.js")),
    ("main.js", ""),
    (
        "shapes.lm",
        "(define (square? n) (* n 7)) (define (apply-twice f x) (f (f x)))",
    ),
];

/// The programs of a file, each after a line `//! WHAT` that gives its error or its fault.
fn cases(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split("//! ")
        .skip(1)
        .map(|case| case.split_once('\n').unwrap())
}

/// Each `.out` file is what Node printed, which `.ci/run` confirms.
#[test]
fn programs_trace_what_node_prints() {
    insta::glob!("programs/*.js", |path| {
        let expected = fs::read_to_string(path.with_extension("out")).unwrap();
        for (_, report) in support::run_both_ways(&fs::read_to_string(path).unwrap(), MODULES) {
            assert_eq!(report.fault, None);
            assert_eq!(report.traces, expected.lines().collect::<Vec<_>>());
        }
    });
}

#[test]
fn promised_faults_have_messages() {
    insta::glob!("faults/*.js", |path| {
        for (message, program) in cases(&fs::read_to_string(path).unwrap()) {
            for (build, report) in support::run_both_ways(program, MODULES) {
                let failure = report
                    .fault
                    .and_then(|fault| build.source_map().failure(fault.address));
                let found = failure.map_or("", |failure| failure.message);
                assert!(found.starts_with(message), "{found}: {program}");
            }
        }
    });
}

/// Each case states its message, so that accepting a snapshot cannot approve a wrong one.
#[test]
fn errors_are_explained() {
    insta::glob!("errors/*.js", |path| {
        let mut all = String::new();
        for (message, program) in cases(&fs::read_to_string(path).unwrap()) {
            let shown = support::build(program, MODULES, &Options::default())
                .err()
                .unwrap_or_default();
            let headlines: Vec<_> = shown
                .lines()
                .filter_map(|line| line.strip_prefix("error: "))
                .collect();
            assert_eq!(headlines, [message], "{program}\n{shown}");
            assert!(shown.contains("hint: "), "{shown}");
            all += &shown;
        }
        insta::assert_snapshot!(all);
    });
}

#[test]
fn a_product_that_may_give_another_answer_is_warned_of() {
    for (modulus, body, count) in [
        ("1e9 + 7", "a = (a * 31 + b) % M + (a * b) % M", 2),
        ("1000003", "a = (a * 31 + b) % M + (a * b) % M", 1),
        ("1009", "a = (a * 31 + b) % M + (a * b) % M", 0),
        ("1e9 + 7", "a = (a * b + b + 1) % M", 1),
        ("1e9 + 7", "a *= b; a %= M", 1),
        ("1e9 + 7", "a = a * 31 + b; a = a % M", 1),
        ("1e9 + 7", "const c = [1]; c[0] += a * b; c[0] %= M", 1),
        ("1e9 + 7", "a *= b; b %= M", 0),
        ("1009", "a *= b; a %= M", 0),
        ("0x7fffffff", "a = (a * 1103515245 + 12345) & M", 1),
        (
            "0x7fffffff",
            "a = (Math.imul(a, 1103515245) + 12345) & M",
            0,
        ),
        ("0x7fffffff", "a = (a * 31 + a * b) & M", 0),
    ] {
        let program = format!("const M = {modulus}; function main(a, b) {{ {body}; }}");
        let build = support::build(&program, &[], &Options::unoptimised()).unwrap();
        assert_eq!(build.warnings().len(), count, "{program}");
    }
}

#[test]
fn a_callback_can_go_through_a_lisp_list() {
    let program = r#"
        import { range, replicate } from "list";
        const rows = replicate(2, range(5, 8));
        console.log([...rows].map((row) => [...row])[1][2]);
        console.log(Array.from(rows, (row) => Array.from(row))[0].length);
        console.log([...rows].reduce((sum, row) => sum + Math.max(...row), 0));
    "#;
    for (_, report) in support::run_both_ways(program, MODULES) {
        assert_eq!(report.traces, ["7", "3", "14"]);
    }
}

#[test]
fn lisp_modules_can_be_imported() {
    let program = r#"
        import { isSquare, square, applyTwice } from "./shapes.lm";
        import { range, map, fold, "any?" as any } from "list";
        import * as array from "array";
        console.log(isSquare(2) === square(3) ? [1, 0].filter(isSquare).length : -1);
        console.log(applyTwice((n) => n * 3, 2));
        console.log(map((n) => n * n, range(1, 4)));
        console.log(fold((sum) => sum + 2, 0, range(0, 5)) + any((n) => n > 1, range(0, 3)));
        for (const n of range(7, 9)) console.log(n);
        console.log(array.arrayRef(array.listToArray(range(5, 9)), Array.from(range(0, 3)).length));
    "#;
    for (_, report) in support::run_both_ways(program, MODULES) {
        assert_eq!(
            report.traces,
            ["1", "18", "(1, (4, (9, 0)))", "11", "7", "8", "8"]
        );
    }
}

#[test]
fn kernels_cost_about_what_they_do_in_lisp() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");
    for (name, argument, percent) in [("fib", 25, 110), ("tak", 6, 110), ("sumloop", 40_000, 140)] {
        let read = |path: &str| fs::read_to_string(format!("{folder}/{path}")).unwrap();
        let [script, lisp] = [
            format!("javascript/kernels/{name}.js"),
            format!("optimiser/kernels/{name}.lm"),
        ]
        .map(|path| support::build_file(&path, &read(&path), &[], &Options::default()).unwrap())
        .map(|build| support::run(&build, &[argument]));
        assert!(
            lisp.result.is_some() && script.result == lisp.result,
            "{script:?} {lisp:?}"
        );
        assert!(
            100 * script.cycles <= percent * lisp.cycles,
            "{script:?} {lisp:?}"
        );
    }
}
