//! Generates `docs/stdlib.md`, and the table of costs that `lman doc` and editors show.
//! `UPDATE_EXPECT=1 cargo test --workspace --test cli manual` writes both.

use std::collections::BTreeSet;

use super::costs::Module;
use crate::support::{entries, repository};

/// In the order of the manual.
pub(super) const MODULES: [&str; 15] = [
    "integer",
    "random",
    "list",
    "queue",
    "priority-queue",
    "map",
    "set",
    "array",
    "grid",
    "box",
    "geometry",
    "game",
    "ghost-program",
    "search",
    "cycles",
];

const INTRODUCTION: &str = "\
# The standard library

Import a module by its name, as in `(import list grid game)`. What a program does not use adds no
code. Names that end in `!` change something, and those that end in `?` give 1 or 0.

This page is generated from the comments in [stdlib/library](../stdlib/library). Each cost is
measured: the cycles of the expression shown, optimised, when the sample values are only known at
run time. Constant arguments often make it cheaper. [assembler.md](assembler.md) describes the
ghosts' library.

";

#[test]
fn manual_is_up_to_date() {
    let contents = MODULES.map(|name| format!("[{name}](#{name})")).join(" · ");
    let mut table = String::new();
    let sections = MODULES
        .map(|name| section(&Module::read(name), &mut table))
        .concat();
    expect_test::expect_file![repository("tooling/src/documentation/costs.tsv")].assert_eq(&table);
    let manual = format!("{INTRODUCTION}{contents}\n{sections}");
    expect_test::expect_file![repository("docs/stdlib.md")].assert_eq(&manual);
}

#[test]
fn manual_covers_every_module_and_export() {
    let files = entries(&repository("stdlib/library"));
    let modules = files
        .iter()
        .filter_map(|path| path.file_name()?.to_str()?.strip_suffix(".lm"));
    let expected = MODULES.into_iter().chain(["prelude"]);
    assert_eq!(modules.collect::<BTreeSet<_>>(), expected.collect());

    for module in MODULES.into_iter().chain(["prelude"]).map(Module::read) {
        assert!(!module.definitions.is_empty());
        for (entry, _) in module.definitions {
            assert_ne!(entry.description, "", "{}", entry.name);
        }
    }
}

/// Also adds the module's rows to the `table` of costs.
fn section(module: &Module, table: &mut String) -> String {
    let (name, costs) = (&module.name, module.costs());
    let mut text = format!("\n## {name}\n\n{}\n\n", module.comment.description);
    text += "| Name | Meaning | Cycles |\n|---|---|---|\n";
    for (entry, comment) in &module.definitions {
        let measured = comment.measured.iter().map(|expression| {
            let cycles = costs[expression.as_str()];
            *table += &format!("{name}\t{expression}\t{cycles}\n");
            format!("{} for `{expression}`", indicatif::HumanCount(cycles))
        });
        let measured = measured.collect::<Vec<_>>().join("<br>");
        let usage = entry
            .usages()
            .pop()
            .filter(|usage| !usage.starts_with("(define "));
        let (usage, meaning) = (
            usage.unwrap_or(entry.name.clone()),
            entry.description.replace('\n', " "),
        );
        text += &format!("| `{usage}` | {meaning} | {measured} |\n");
    }
    text += "\n<details><summary>Sample values</summary>\n\n```scheme\n";
    for (name, value) in &module.comment.samples {
        text += &format!("(define {name} {value})\n");
    }
    text + "```\n\n</details>\n"
}
