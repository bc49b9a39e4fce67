//! The programs in `passes/` and `kernels/`. Each states its result in a line `; (main 5) => 120`,
//! so that accepting a snapshot cannot approve a wrong answer.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use lambdaman_compiler::{Build, Options, passes};
use lambdaman_emulator::gcc;

use crate::{build, support};

const MAX_KERNEL_INSTRUCTIONS: usize = 3000;

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/optimiser")
        .join(name)
}

/// Builds and runs a case, requires its result, and gives its cycles.
fn measure(text: &str, options: &Options) -> (Build, u64) {
    let claim = text.lines().find_map(|line| line.strip_prefix("; (main"));
    let (arguments, result) = claim.and_then(|claim| claim.split_once(") => ")).unwrap();
    let arguments: Vec<i32> = arguments
        .split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect();
    let build = build(text, options);
    let report = support::run(&build, &arguments);
    assert_eq!(
        report.result.as_deref(),
        Some(result),
        "{options:?}\n{text}"
    );
    (build, report.cycles)
}

/// Each pass has a case of its name, which it must speed up.
#[test]
fn each_pass_saves_cycles() {
    for name in passes().iter().map(|pass| pass.name()) {
        let text = fs::read_to_string(folder("passes").join(format!("{name}.lm"))).unwrap();
        let options = Options::default().dumping("optimised").unwrap();
        let (without, slower) = measure(&text, &options.clone().without(name).unwrap());
        let (with, faster) = measure(&text, &options);
        measure(&text, &Options::unoptimised());
        assert!(
            faster < slower,
            "{name}: {faster} cycles with it, {slower} without"
        );

        let ir = |build: &Build| build.dumps().last().unwrap().1.to_owned();
        let before = if ir(&without) == ir(&with) {
            without.text()
        } else {
            ir(&without)
        };
        let (after, code) = (ir(&with), with.text());
        insta::assert_snapshot!(
            name,
            format!(
                "{text}\n-- without: {slower} cycles\n{before}\n-- with: {faster} cycles\n{after}\n{code}"
            )
        );
    }
}

/// The name and text of each kernel.
fn kernels() -> Vec<(String, String)> {
    let read = |path: PathBuf| {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        (name, fs::read_to_string(&path).unwrap())
    };
    let entries = fs::read_dir(folder("kernels")).unwrap();
    let mut kernels: Vec<_> = entries.map(|entry| read(entry.unwrap().path())).collect();
    kernels.sort();
    kernels
}

#[test]
fn kernels_keep_their_cycles() {
    let mut table = format!(
        "{:14}{:>10}{:>10}{:>14}\n",
        "kernel", "-O0", "cycles", "instructions"
    );
    for (name, text) in kernels() {
        let (_, plain) = measure(&text, &Options::unoptimised());
        let (build, cycles) = measure(&text, &Options::default());
        let size = build.instructions().len();
        assert!(
            size <= MAX_KERNEL_INSTRUCTIONS,
            "{name} has {size} instructions"
        );
        writeln!(table, "{name:14}{plain:10}{cycles:10}{size:14}").unwrap();
    }
    insta::assert_snapshot!(table);
}

#[test]
fn text_suits_the_strict_parser_and_names_functions() {
    let source =
        "(define (größe xs) (if (atom? xs) (error \"läuft\\nleer\") (+ 1 (größe (cdr xs)))))
                  (define (main xs) (größe xs))";
    let build = build(source, &Options::unoptimised());
    let text = build.text();
    assert!(text.is_ascii() && text.ends_with('\n'));
    assert!(
        text.lines()
            .all(|line| line.starts_with(|first: char| first.is_ascii_uppercase()))
    );
    assert!(
        text.contains("; gr??e\n") && text.contains("; l?uft?leer\n"),
        "{text}"
    );
    assert_eq!(gcc::read(&text).unwrap(), build.instructions());
}

#[test]
fn unused_definitions_cost_nothing() {
    let source = "(import list array)
                  (define (spare x) (make-array x 0))
                  (define unread (map (lambda (x) (* x x)) '(1 2 3)))
                  (define (main) 42)";
    let code = [gcc::Instruction::Ldc(42), gcc::Instruction::Rtn];
    assert_eq!(build(source, &Options::default()).instructions(), code);
}

/// Were `step` taken for a closure that it may itself call, `kept` would need a padded frame.
#[test]
fn a_step_function_is_reentered_only_if_the_program_can_reach_it() {
    let bot = |first: &str| {
        format!(
            "(define (step f n) (let ((kept (trace (* n n)))) (cons (if kept (f f (- n 1)) 0) kept)))
             (define (main n) (cons {first} step))"
        )
    };
    let pads = |first| {
        let code = build(&bot(first), &Options::default()).text();
        code.split("; step").nth(1).unwrap().contains("LDF")
    };
    assert!(!pads("n"));
    assert!(pads("step"));
}

#[test]
fn an_unknown_pass_is_refused() {
    let error = Options::default().without("magic").unwrap_err();
    assert_eq!(error.to_string(), "there is no pass called `magic`");
    assert!(Options::default().dumping("magic").is_err());
}

#[test]
fn a_removed_pass_may_still_be_named() {
    let options = Options::default().without("implicit-checks").unwrap();
    let build = build(
        "(define (main) 1)",
        &options.dumping("implicit-checks").unwrap(),
    );
    assert_eq!(build.dumps().next().unwrap().0, "implicit-checks");
}

/// `doubles` may fail on an improper list, but not once it is merged with `range`.
#[test]
fn a_pipeline_with_a_match_stops_where_its_last_stage_does() {
    let source = "(import list)
                  (define (doubles items)
                    (match items (() '()) ((item . later) (cons (* 2 item) (doubles later)))))
                  (define (main n) (sum (take (doubles (range 0 n)) 3)))";
    let build = build(source, &Options::default());
    let [short, long] = [10, 1000].map(|length| support::run(&build, &[length]));
    assert_eq!(long.result.as_deref(), Some("6"));
    assert_eq!(long.cycles, short.cycles);
}
