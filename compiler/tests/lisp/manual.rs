//! Runs the examples of the language's manual.

use lambdaman_compiler::Options;

use crate::support;

const MANUAL: &str = include_str!("../../../docs/language.md");
const PRELUDE: &str = include_str!("../../../stdlib/library/prelude.lm");

fn examples() -> impl Iterator<Item = &'static str> {
    let blocks = MANUAL.split("```scheme\n").skip(1);
    blocks.map(|block| block.split_once("```").unwrap().0)
}

/// An example's top-level forms, each of which starts in the first column.
fn forms(example: &str) -> Vec<String> {
    let lines: Vec<_> = example.lines().filter(|line| !line.is_empty()).collect();
    let forms = lines.chunk_by(|_, next| next.starts_with(' '));
    forms.map(|lines| lines.join("\n")).collect()
}

/// What follows a marker such as `; =>`, up to the next marker.
fn promise<'a>(form: &'a str, marker: &str) -> Option<&'a str> {
    Some(form.split_once(marker)?.1.split(';').next()?.trim())
}

#[test]
fn examples_do_what_they_say() {
    let modules: Vec<_> = examples()
        .flat_map(|example| support::split(example).1)
        .collect();
    for example in examples().filter(|example| !example.starts_with("; file")) {
        let is_claim = |form: &String| form.contains("; =>") || form.contains("; faults");
        let (claims, definitions): (Vec<_>, Vec<_>) =
            forms(example).into_iter().partition(is_claim);
        let definitions = definitions.join("\n");
        let tests = support::pass_tests(&definitions, &modules);
        assert!(claims.len() + tests > 0, "nothing is claimed in\n{example}");
        let definitions = definitions.replace("(main ", "(example-main ");
        for claim in claims {
            let program = format!("{definitions}\n(define (main) {claim}\n)");
            for options in [Options::unoptimised(), Options::default()] {
                let build = support::build(&program, &modules, &options)
                    .unwrap_or_else(|errors| panic!("{errors}"));
                let report = support::run(&build, &[]);
                assert_eq!(report.result.as_deref(), promise(&claim, "; =>"), "{claim}");
                assert_eq!(
                    report.traces.join(" "),
                    promise(&claim, "; traces").unwrap_or(""),
                    "{claim}"
                );
            }
        }
    }
}

#[test]
fn everything_in_the_prelude_has_an_example() {
    let exports = PRELUDE
        .split_once("(export")
        .unwrap()
        .1
        .split_once(')')
        .unwrap()
        .0;
    let examples: String = examples().collect();
    for name in exports.split_whitespace() {
        assert!(
            examples.contains(&format!("({name} ")),
            "`{name}` has no example"
        );
    }
}
