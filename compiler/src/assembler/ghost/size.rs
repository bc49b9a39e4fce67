//! Reports how much of a ghost's code and data each routine, macro and variable takes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lambdaman_emulator::ghc::{DATA_BYTES, Program};
use rustc_hash::FxHashSet;

use super::output::{GhostAssembly, Routine, Variable};
use crate::assembler::origin::{Expansion, Origin};
use crate::columns::align_columns;

/// An error names this many of the largest parts.
const PARTS_NAMED: usize = 5;

#[derive(Default)]
struct MacroSize {
    /// Includes the instructions of the macros that it calls.
    instructions: usize,
    uses: FxHashSet<*const Expansion>,
}

/// The macros that produced any code, largest first.
fn macro_sizes<'a>(origins: impl Iterator<Item = &'a Origin>) -> Vec<(&'a str, MacroSize)> {
    let mut sizes = BTreeMap::<&str, MacroSize>::new();
    for origin in origins {
        let mut counted = Vec::new();
        for expansion in origin.trail() {
            if let Some(name) = expansion.macro_name()
                && !counted.contains(&name)
            {
                let size = sizes.entry(name).or_default();
                size.instructions += 1;
                size.uses.insert(expansion);
                counted.push(name);
            }
        }
    }
    let mut sizes = Vec::from_iter(sizes);
    sizes.sort_by_key(|(_, size)| Reverse(size.instructions));
    sizes
}

fn largest<'a>(parts: impl Iterator<Item = (&'a str, usize)>) -> String {
    let mut parts: Vec<_> = parts.collect();
    parts.sort_by_key(|(_, size)| Reverse(*size));
    parts.truncate(PARTS_NAMED);
    let named = parts.iter().map(|(name, size)| format!("`{name}` {size}"));
    named.collect::<Vec<_>>().join(", ")
}

pub(super) fn code_size_hint<'a>(
    routines: &[Routine],
    origins: impl Iterator<Item = &'a Origin>,
) -> String {
    let routines = routines.iter();
    let routines = largest(routines.map(|routine| (routine.name(), routine.addresses.len())));
    let macros = macro_sizes(origins);
    match largest(macros.iter().map(|(name, size)| (*name, size.instructions))).as_str() {
        "" => format!("the room goes to {routines}"),
        macros => format!("the room goes to {routines}; by macro, to {macros}"),
    }
}

pub(super) fn data_size_hint(variables: &[Variable]) -> String {
    let sizes = variables
        .iter()
        .map(|variable| (variable.name(), variable.addresses.len()));
    format!("the room goes to {}", largest(sizes))
}

impl GhostAssembly {
    /// Tables of the size of each routine and macro, and where each variable is.
    pub fn size_report(&self) -> String {
        let routines = self.routines.iter();
        let routines =
            routines.map(|routine| (routine.name(), routine.addresses.len(), routine.bytes));
        let macros = macro_sizes(self.code.origins.iter());
        let macros = macros
            .iter()
            .map(|(name, size)| (*name, size.instructions, size.uses.len()));
        let variables = self
            .variables
            .iter()
            .map(|Variable { name, addresses }| (&**name, addresses.start, addresses.len()));
        let tables: [(_, Vec<_>); 3] = [
            (["routine", "instructions", "bytes"], routines.collect()),
            (["macro", "instructions", "uses"], macros.collect()),
            (["variable", "address", "bytes"], variables.collect()),
        ];

        let (instructions, limit) = (self.code.instructions.len(), Program::MAX_INSTRUCTIONS);
        let bytes: usize = self.routines.iter().map(|routine| routine.bytes).sum();
        // The tables are aligned as one, so that their columns line up. Each follows an empty row.
        let mut rows = Vec::new();
        for ([title, first, second], table) in tables {
            if !table.is_empty() {
                rows.push(vec![String::new(); 3]);
                rows.push(vec![format!("{title:8}"), first.into(), second.into()]);
            }
            for (name, first, second) in table {
                rows.push(vec![name.into(), first.to_string(), second.to_string()]);
            }
        }
        let tables = align_columns(&rows, |column| column > 0).join("\n");
        format!("{instructions} of {limit} instructions, {bytes} of {DATA_BYTES} bytes\n{tables}\n")
    }
}
