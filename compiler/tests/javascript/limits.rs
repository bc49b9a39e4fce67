//! Sources past a limit are refused, and large and untidy ones accepted, on the small stack of a test's thread.

use lambdaman_compiler::Options;

use crate::support;

#[track_caller]
fn refused(text: &str, message: &str) {
    let shown = support::build(text, &[], &Options::default()).unwrap_err();
    assert!(
        shown.starts_with(&format!("error: {message}")),
        "{shown:.2000}"
    );
    assert!(shown.len() < 4000, "{} bytes of messages", shown.len());
}

#[track_caller]
fn logs(text: &str, number: usize) {
    let build = support::build(text, &[], &Options::unoptimised());
    let report = support::run(
        &build.unwrap_or_else(|errors| panic!("{errors:.2000}")),
        &[],
    );
    assert_eq!(report.traces, [number.to_string()]);
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

#[test]
fn deep_brackets_are_refused() {
    for bracket in ["(", "[", "{", "f(", "() => {", "({ a: "] {
        refused(&bracket.repeat(200_000), "brackets nest more than 256 deep");
    }
}

#[test]
fn long_chains_are_refused() {
    refused(
        &("1 + ".repeat(200_000) + "1"),
        "this file has more than 250000 tokens",
    );
    for link in [
        "1 + ",
        "!",
        "a = ",
        "2 ** ",
        "a => ",
        "1 ? 1 : ",
        "if (1) 1; else ",
        "while (1) ",
    ] {
        refused(
            &format!("let a; {}1", link.repeat(5_000)),
            "this nests more than 2000 deep",
        );
    }
    refused(
        &format!("const a = [1]; a{}", ".slice()".repeat(5_000)),
        "this nests more than 2000 deep",
    );
}

#[test]
fn long_names_are_refused() {
    let name = "a".repeat(1_000);
    logs(&format!("const {name} = 4; console.log({name})"), 4);
    refused(
        &format!("const {name}a = 4;"),
        "this name is longer than 1000 bytes",
    );
}

#[test]
fn an_error_shows_distant_places_with_their_own_line_numbers() {
    let text = format!("const a = 1;{}a = 2;", "\n".repeat(1_000_000));
    let shown = support::build(&text, &[], &Options::default()).unwrap_err();
    let quoted: Vec<_> = shown.lines().filter(|line| line.contains("a = ")).collect();
    assert_eq!(quoted, ["      1 │ const a = 1;", "1000001 │ a = 2;"]);
    assert!(
        shown.contains("main.js:1000001:1") && shown.contains('·'),
        "{shown}"
    );
}

#[test]
fn chains_may_reach_the_limit() {
    logs(&format!("console.log({}0)", "1 + ".repeat(1_990)), 1_990);
    let choices = lines(1_990, |n| format!("if (x === {n}) console.log({n}); else"));
    logs(&format!("const x = 1989; {choices};"), 1_989);
}

#[test]
fn types_that_double_are_refused() {
    let doubling = lines(40, |n| format!("const f{n} = (x) => f{0}(f{0}(x));", n - 1));
    refused(
        &format!("const f0 = (x) => [x, x]; {doubling} f40(1);"),
        "the types have grown too large",
    );
}

#[test]
fn calls_that_nest_too_deeply_are_refused() {
    let functions = lines(11_000, |n| {
        format!("function f{n}() {{ return f{}(); }}", n - 1)
    });
    refused(
        &format!("f11000(); {functions} function f0() {{}}"),
        "the calls that lead here nest too deeply",
    );
}

#[test]
fn an_endless_chain_of_imports_is_refused() {
    let files: Vec<_> = (0..300)
        .map(|n| (format!("m{n}.js"), format!("import './m{}.js';", n + 1)))
        .collect();
    let modules: Vec<_> = files
        .iter()
        .map(|(name, text)| (&**name, &**text))
        .collect();
    let shown = support::build("import './m0.js';", &modules, &Options::default()).unwrap_err();
    assert!(
        shown.starts_with("error: imports nest more than 200 deep"),
        "{shown}"
    );
}

#[test]
fn long_programs_build() {
    let functions = lines(3_000, |n| {
        format!("function f{n}(x) {{ return 1 + f{}(x); }}", n - 1)
    });
    logs(
        &format!("console.log(f3000(0)); {functions} function f0(x) {{ return x; }}"),
        3_000,
    );
    logs(
        &format!(
            "console.log([{}].at(-1));",
            lines(5_000, |n| format!("{n},"))
        ),
        5_000,
    );
    logs(
        &(lines(20_000, |_| "// nothing".to_owned()) + "console.log(7)"),
        7,
    );
}

#[test]
fn untidy_files_work() {
    let tidy = "// Größe\nlet größe = 3\n/** twice */\nconst 倍 = (n) => 2 * n\nconsole.log(倍(größe)) // six\n";
    for line_break in ["\n", "\r\n", "\r", " \t\n\n", "\u{a0}\n", "\u{2028}"] {
        logs(&tidy.replace('\n', line_break), 6);
    }
    for start in [
        "\u{feff}",
        "#!/usr/bin/env node\n",
        "\u{feff}#!/usr/bin/env node\r\n",
        "'use strict';",
    ] {
        logs(&format!("{start}{}", tidy.trim_end()), 6);
    }
}
