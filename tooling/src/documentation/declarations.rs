//! The library as TypeScript declarations, which let an editor complete and check a JavaScript bot.

use std::collections::BTreeSet;

use lambdaman_compiler::Language;
use lambdaman_compiler::analysis::{Symbol, SymbolKind, javascript_spellings};

use super::{Entry, library};

const INTRODUCTION: &str = "\
// The standard library as JavaScript sees it. `lman doc --typescript` writes this file.

/** An integer, a boolean, or a pair or function of Lisp's, which JavaScript cannot look inside. */
type LispValue = any;

interface Console {
  log(...values: unknown[]): void;
  info(...values: unknown[]): void;
  debug(...values: unknown[]): void;
  warn(...values: unknown[]): void;
  error(...values: unknown[]): void;
  assert(test: unknown, ...values: unknown[]): void;
}
declare var console: Console;

declare module \"node:test\";
declare module \"node:assert\";
declare module \"node:assert/strict\";
";

/// Names for a bot's own annotations.
const GAME_TYPES: &str = "  export type World = LispValue;
  export type Ghost = LispValue;
  export type Position = LispValue;
  export type Move = LispValue;
";

/// The names of the library's parameters that JavaScript reserves.
const RESERVED: [&str; 6] = ["default", "new", "function", "case", "in", "this"];

pub fn typescript_declarations() -> String {
    let library = library::analysed(Language::Lisp);
    let mut text = INTRODUCTION.to_owned();
    for (name, module) in library::modules(Language::Lisp).filter(|&(name, _)| name != "prelude") {
        text += &format!("\ndeclare module \"{name}\" {{\n");
        text += if name == "game" { GAME_TYPES } else { "" };
        let mut taken = BTreeSet::new();
        for symbol in module
            .exports
            .iter()
            .map(|&(_, id)| &library.index.symbols[id])
        {
            use SymbolKind::{Function, Variable, Variant};
            if !matches!(symbol.kind, Function | Variable | Variant) {
                continue;
            }
            let entry = Entry::of(library, symbol);
            for spelling in javascript_spellings(&symbol.name) {
                if is_identifier(&spelling) && taken.insert(spelling.clone()) {
                    text += &format!(
                        "{}  export {};\n",
                        comment(&entry),
                        declaration(&spelling, symbol)
                    );
                }
            }
        }
        text += "}\n";
    }
    text
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(char::is_alphabetic)
        && word.chars().all(char::is_alphanumeric)
        && !RESERVED.contains(&word)
}

fn comment(entry: &Entry) -> String {
    let costs = entry.costs.iter().map(|cost| format!("{cost}."));
    let lines = entry.description.lines().map(str::to_owned).chain(costs);
    format!("  /** {} */\n", Vec::from_iter(lines).join("\n   * "))
}

fn declaration(name: &str, symbol: &Symbol) -> String {
    let Some(operands) = symbol.signatures.first() else {
        let kind = if symbol.kind == SymbolKind::Variant {
            "number"
        } else {
            "LispValue"
        };
        return format!("const {name}: {kind}");
    };
    let mut parameters = Vec::new();
    for (number, operand) in (1..).zip(operands) {
        let word = javascript_spellings(operand).swap_remove(0);
        let is_usable = is_identifier(&word) && !operands[..number - 1].contains(operand);
        let word = if is_usable {
            word
        } else {
            format!("value{number}")
        };
        parameters.push(format!("{word}: LispValue"));
    }
    let result = if symbol.name.ends_with('?') {
        "boolean"
    } else {
        "LispValue"
    };
    format!("function {name}({}): {result}", parameters.join(", "))
}
