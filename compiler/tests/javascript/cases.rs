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

fn headlines(shown: &str) -> Vec<&str> {
    shown
        .lines()
        .filter_map(|line| line.strip_prefix("error: "))
        .collect()
}

/// Each `.out` file is what Node printed, which `.ci/run` confirms.
#[test]
fn programs_trace_what_node_prints() {
    insta::glob!("programs/*.js", |path| {
        let expected = fs::read_to_string(path.with_extension("out")).unwrap();
        let logs = support::logs(&fs::read_to_string(path).unwrap(), MODULES);
        assert_eq!(logs, expected.lines().collect::<Vec<_>>());
    });
}

#[test]
fn promised_faults_have_messages() {
    insta::glob!("faults/*.js", |path| {
        for (message, program) in cases(&fs::read_to_string(path).unwrap()) {
            let found = support::logs_and_failure(program, MODULES)
                .1
                .unwrap_or_default();
            assert!(found.starts_with(message), "{found}: {program}");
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
            assert_eq!(headlines(&shown), [message], "{program}\n{shown}");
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
    assert_eq!(support::logs(program, MODULES), ["7", "3", "14"]);
}

#[test]
fn a_parameter_can_be_a_lisp_list_or_a_position() {
    let program = r#"
        import { range, replicate } from "list";
        import { makePosition } from "geometry";
        function total(rows) {
          let sum = 0;
          for (const row of rows) for (const n of row) sum += n;
          return sum + Math.max(...new Uint8Array([...rows][0]), new Set(Array.from(rows)[1]).size);
        }
        const key = ({ x, y }) => y * 256 + x;
        const { x, y } = makePosition(3, -4);
        console.log(total(replicate(2, range(5, 8))), x, y, key(makePosition(1, 2)), makePosition(5, 6).y);
    "#;
    assert_eq!(support::logs(program, MODULES), ["43 3 -4 513 6"]);
}

/// Like a missing number, a position is a pair.
#[test]
fn a_lisp_value_is_not_taken_for_a_missing_one() {
    let program = r#"
        import { replicate } from "list";
        import { makePosition, positionY } from "geometry";
        const positions = [...replicate(2, makePosition(0, 7))];
        for (const wanted of [7, 8]) {
          const found = positions.find((position) => positionY(position) === wanted);
          console.log(found ? positionY(found) : -1, found === undefined, found ?? 0);
        }
    "#;
    assert_eq!(
        support::logs(program, MODULES),
        ["7 false (0 . 7)", "-1 true 0"]
    );
}

#[test]
fn a_failed_console_assertion_is_logged() {
    let program = r#"
        console.assert(1 > 2, "of", 1, `and ${2}`);
        console.assert(0);
        console.assert([], "never");
    "#;
    let expected = ["Assertion failed: of 1 and 2", "Assertion failed"];
    assert_eq!(support::logs(program, MODULES), expected);
}

#[test]
fn all_refusals_come_in_one_run() {
    let program = r#"
        class Bot extends Base { async think() { return await typeof this.plan; } }
        function main(world) {
          let best = Infinity, name = "up";
          for (const key in world) console.log(kye);
          try { [1].join(); } catch (error) { console.log(error); }
          const half = best / 2 + 0.5;
          let broken = ;
          return [1, 2][true] + broken;
        }
    "#;
    let shown = support::build(program, MODULES, &Options::default()).unwrap_err();
    let expected = [
        "inheritance cannot be used",
        "`async` and `await` cannot be used",
        "`async` and `await` cannot be used",
        "`typeof` cannot be used",
        "`Infinity` cannot be used",
        "strings as data cannot be used",
        "`in` cannot be used",
        "unknown name `kye`",
        "`try` cannot be used",
        "arrays have no `join` here",
        "this division could give a fraction",
        "floating-point numbers cannot be used",
        "`;` is out of place",
        "this is `boolean`, which cannot be an index",
    ];
    assert_eq!(headlines(&shown), expected, "{shown}");
}

fn cycles(program: &str) -> u64 {
    let report = support::run(
        &support::build(program, &[], &Options::default()).unwrap(),
        &[100],
    );
    assert_eq!(report.fault, None);
    report.cycles
}

#[test]
fn a_class_costs_no_more_than_functions_of_an_object() {
    let with_class = "
        class Point {
          constructor(x, y) { this.x = x; this.y = y; }
          moved(step) { return new Point(this.y, this.x + step); }
          get sum() { return this.x + this.y; }
        }
        function main(n) { return Array.from({ length: n }, (_, i) => new Point(i, n).moved(i))[7].sum; }";
    let with_functions = "
        const moved = (point, step) => ({ x: point.y, y: point.x + step });
        const sum = (point) => point.x + point.y;
        function main(n) { return sum(Array.from({ length: n }, (_, i) => moved({ x: i, y: n }, i))[7]); }";
    assert!(cycles(with_class) <= cycles(with_functions));
}

#[test]
fn a_missing_value_costs_nothing_where_it_cannot_go() {
    let program = |result| {
        format!(
            "function main(n) {{
               const queue = [n];
               let sum = 0;
               while (queue.length > 0) {{ const k = queue.shift(); sum += k; if (k > 0) queue.push(k - 1); }}
               return {result};
             }}"
        )
    };
    let [plain, optional] = ["sum > 9 ? sum : 0", "(sum > 9 ? sum : undefined) ?? 0"].map(program);
    assert!(cycles(&optional) <= cycles(&plain) + 5);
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
    assert_eq!(
        support::logs(program, MODULES),
        ["1", "18", "(1, (4, (9, 0)))", "11", "7", "8", "8"]
    );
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
