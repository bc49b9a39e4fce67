//! Finds the documentation of a name among programs, the library and the built-in names.

use std::path::Path;

use anyhow::{Result, anyhow};
use lambdaman_compiler::Language;
use lambdaman_compiler::analysis::{self, Module, Symbol, SymbolKind};

use super::comments::ModuleComment;
use super::{Entry, built_in, library};
use crate::analysed::Analysed;

const LANGUAGES: [Language; 2] = [Language::Lisp, Language::GhostAssembly];

/// The modules of the programs, each once, and then those of the library, with their names.
fn modules(programs: &[Analysed]) -> Vec<(&str, &Analysed, &Module)> {
    let mut all = Vec::new();
    for program in programs {
        for module in program.own_modules() {
            let name = program.sources.name(module.file);
            if all.iter().all(|&(known, _, _)| known != name) {
                all.push((name, program, module));
            }
        }
    }
    for language in LANGUAGES {
        let whole = &**library::analysed(language);
        all.extend(library::modules(language).map(|(name, module)| (name, whole, module)));
    }
    all
}

/// The names that can be looked up: all of a user's module, and what the library exports.
fn symbols<'a>(program: &'a Analysed, module: &Module) -> Vec<&'a Symbol> {
    let is_exported = |symbol: &Symbol| module.exports.iter().any(|(name, _)| *name == symbol.name);
    let mut symbols = program.definitions(module.file);
    symbols.retain(|symbol| {
        symbol.kind != SymbolKind::Field && (!program.is_predefined(symbol) || is_exported(symbol))
    });
    symbols
}

/// Everything of this name, be it a module or a definition, as text for a terminal.
pub fn search(programs: &[Analysed], wanted: &str) -> Result<String> {
    let (mut pages, mut entries, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for (name, program, module) in modules(programs) {
        if Path::new(name).ends_with(wanted) || Path::new(name).with_extension("").ends_with(wanted)
        {
            pages.push(module_page(program, module));
        }
        names.push(name.to_owned());
        for symbol in symbols(program, module) {
            let is_imported_as = || {
                program.language() == Language::Lisp
                    && analysis::javascript_spellings(&symbol.name).contains(&wanted.to_owned())
            };
            if symbol.name == wanted || (wanted.contains(char::is_uppercase) && is_imported_as()) {
                entries.push(Entry::of(program, symbol));
            }
            names.push(symbol.name.clone());
        }
    }
    entries.extend(
        LANGUAGES
            .into_iter()
            .filter_map(|language| built_in::entry(language, wanted)),
    );
    let located = entries.iter().map(|entry| match &entry.module {
        Some(module) => format!("{entry}    From {module}.\n"),
        None => entry.to_string(),
    });
    let found = Vec::from_iter(located.chain(pages));
    if !found.is_empty() && !wanted.is_empty() {
        return Ok(found.join("\n"));
    }
    names.extend(
        LANGUAGES
            .into_iter()
            .flat_map(built_in::entries)
            .map(|entry| entry.name),
    );
    Err(
        match analysis::closest(wanted, names.iter().map(String::as_str)) {
            Some(near) => anyhow!("nothing is called `{wanted}`; did you mean `{near}`?"),
            None => anyhow!("nothing is called `{wanted}`; `lman doc` lists the modules"),
        },
    )
}

/// A module's description, and that of each name which it defines and exports.
fn module_page(program: &Analysed, module: &Module) -> String {
    let name = program.sources.name(module.file);
    let name = if program.sources.is_library(module.file) {
        library::module_name(name)
    } else {
        name
    };
    let mut page = format!("Module {name}\n");
    let description = ModuleComment::read(program.sources.text(module.file)).description;
    page.extend(
        description
            .lines()
            .map(|line| format!("    {line}").trim_end().to_owned() + "\n"),
    );
    for symbol in symbols(program, module) {
        // A program exports nothing.
        let is_exported = module.exports.is_empty()
            || module.exports.iter().any(|(name, _)| *name == symbol.name);
        let is_part = !symbol.derived_from.is_empty()
            || matches!(symbol.kind, SymbolKind::Variant | SymbolKind::Label);
        if is_exported && !is_part {
            page += &format!("\n{}", Entry::of(program, symbol));
        }
    }
    page
}

/// A line for each module, with the first sentence of its description.
pub fn overview(programs: &[Analysed]) -> String {
    let row = |(name, program, module): (&str, &Analysed, &Module)| {
        let description = ModuleComment::read(program.sources.text(module.file))
            .description
            .replace('\n', " ");
        let sentence = description.split_inclusive(". ").next().unwrap_or_default();
        vec![name.to_owned(), sentence.to_owned()]
    };
    let rows = Vec::from_iter(modules(programs).into_iter().map(row));
    lambdaman_compiler::align_columns(&rows, |_| false).join("\n") + "\n"
}
