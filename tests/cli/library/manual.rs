//! Generates `docs/stdlib.md`. `UPDATE_EXPECT=1 cargo test --workspace --test cli manual` writes it.

use std::collections::BTreeSet;

use super::comments::{Definition, Module};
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
    let sections = MODULES.map(|name| section(&Module::read(name))).concat();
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

    let modules = MODULES.map(Module::read);
    let definitions = modules.iter().flat_map(|module| &module.definitions);
    let described: BTreeSet<_> = definitions.map(Definition::name).collect();
    let exported = modules.iter().flat_map(|module| &module.exports);
    assert_eq!(described, exported.map(String::as_str).collect());
}

fn section(module: &Module) -> String {
    let costs = module.costs();
    let mut text = format!(
        "\n## {}\n\n{}\n\n",
        module.name,
        module.description.join("\n")
    );
    text += "| Name | Meaning | Cycles |\n|---|---|---|\n";
    for definition in &module.definitions {
        let measured = definition.measured.iter();
        let measured = measured.map(|expression| {
            format!(
                "{} for `{expression}`",
                indicatif::HumanCount(costs[expression.as_str()])
            )
        });
        text += &format!(
            "| `{}` | {} | {} |\n",
            definition.signature,
            definition.description.join(" "),
            measured.collect::<Vec<_>>().join("<br>"),
        );
    }
    text += "\n<details><summary>Sample values</summary>\n\n```scheme\n";
    for (name, value) in &module.samples {
        text += &format!("(define {name} {value})\n");
    }
    text + "```\n\n</details>\n"
}
