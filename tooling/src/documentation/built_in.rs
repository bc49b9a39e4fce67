//! Describes what no source defines: core forms, primitives, instructions and directives.

use lambdaman_compiler::Language;

use super::Entry;

/// Each line has an extension, a name, its operands and its meaning. `|` separates ways to use it.
const TABLE: &str = include_str!("built_in.tsv");

pub(crate) fn entries(language: Language) -> impl Iterator<Item = Entry> {
    let extension = if language.is_for_ghosts() {
        "gasm"
    } else {
        language.extension()
    };
    TABLE.lines().filter_map(move |line| {
        let [own, name, operands, description] = Vec::from_iter(line.split('\t'))[..] else {
            return None;
        };
        let signature =
            |operands: &str| operands.split_terminator(", ").map(str::to_owned).collect();
        (own == extension).then(|| Entry {
            name: name.into(),
            language,
            signatures: operands.split(" | ").map(signature).collect(),
            definition: None,
            description: description.into(),
            costs: Vec::new(),
            module: None,
        })
    })
}

/// Instructions and directives may be in any letter case.
pub(crate) fn entry(language: Language, name: &str) -> Option<Entry> {
    entries(language).find(|entry| {
        entry.name == name || (language.is_for_ghosts() && entry.name.eq_ignore_ascii_case(name))
    })
}
