//! Names for the code and the global slots of a program, made of the names in its source.

use std::cmp::Reverse;

use lambdaman_emulator::gcc::Address;
use rustc_hash::FxHashMap;

use crate::backend::assembler::{GlobalSlot, Symbols, Unit};
use crate::ir::{FunctionId, NameId, Program};
use crate::source::{Sources, Span};

/// Every name has a dot, so none is a word of the assembler's.
pub(super) struct Names<'a> {
    program: &'a Program,
    sources: &'a Sources,
    /// The outermost definitions of functions, in the order of their spans.
    outermost: Vec<(Span, NameId)>,
    /// How often each name has been asked for.
    taken: FxHashMap<String, usize>,
    functions: FxHashMap<FunctionId, String>,
    pub(super) units: FxHashMap<Unit, String>,
    pub(super) addresses: FxHashMap<Address, String>,
    /// The constant for the first scratch slot of each function.
    pub(super) scratch: FxHashMap<FunctionId, String>,
}

impl<'a> Names<'a> {
    pub(super) fn new(program: &'a Program, sources: &'a Sources, symbols: &Symbols) -> Self {
        let mut names = Self {
            program,
            sources,
            outermost: outermost_definitions(program),
            taken: FxHashMap::default(),
            functions: FxHashMap::default(),
            units: FxHashMap::default(),
            addresses: FxHashMap::default(),
            scratch: FxHashMap::default(),
        };
        for &(address, unit) in &symbols.units {
            let name = names.unit(unit);
            names.addresses.insert(address, name.clone());
            names.units.insert(unit, name);
        }
        for slot in &symbols.accesses {
            if let &Some(GlobalSlot::Scratch(owner, _)) = slot
                && !names.scratch.contains_key(&owner)
            {
                let name = format!("{}.scratch", names.function(owner));
                let name = names.unique(name);
                names.scratch.insert(owner, name);
            }
        }
        names
    }

    /// The name itself the first time, and then with `'2`, `'3` and so on.
    pub(super) fn unique(&mut self, name: String) -> String {
        let count = self.taken.entry(name.clone()).or_default();
        *count += 1;
        match *count {
            1 => name,
            count => format!("{name}'{count}"),
        }
    }

    /// Names an address `prefix1`, `prefix2` and so on.
    pub(super) fn add_label(&mut self, address: Address, prefix: &str) {
        let count = self.taken.entry(format!("{prefix}.#")).or_default();
        *count += 1;
        let name = format!("{prefix}{count}");
        let name = self.unique(name);
        self.addresses.insert(address, name);
    }

    fn unit(&mut self, unit: Unit) -> String {
        let name = match unit {
            Unit::Function(id) => return self.function(id),
            Unit::Frameless(id, depth) => format!("{}.depth{depth}", self.function(id)),
            Unit::ClosureConstructor(id) => format!("{}.new", self.function(id)),
            Unit::Helper(helper) => format!("runtime.{}", helper.label()),
        };
        self.unique(name)
    }

    fn function(&mut self, id: FunctionId) -> String {
        if !self.functions.contains_key(&id) {
            let name = match id == self.program.entry {
                true => "program.top_level".into(),
                false => self.qualified(self.program.functions[id].name),
            };
            let name = self.unique(name);
            self.functions.insert(id, name);
        }
        self.functions[&id].clone()
    }

    /// `module.name`, or `module.function.name` for what is defined inside a function.
    fn qualified(&self, id: NameId) -> String {
        let name = &self.program.debug.names[id];
        let file = self.sources.base_name(name.span.file());
        let module = file.rsplit_once('.').map_or(&*file, |(stem, _)| stem);
        let start = |span: Span| (span.file(), span.bytes().start);
        let before =
            (self.outermost).partition_point(|&(outer, _)| start(outer) <= start(name.span));
        let outer = self.outermost[..before].last();
        let outer = outer.filter(|(outer, _)| outer.contains(name.span) && *outer != name.span);
        let outer = outer.map(|&(_, outer)| &*self.program.debug.names[outer].text);
        // That name is for the compiler's own routines.
        let module = if module == "runtime" {
            "user_runtime"
        } else {
            module
        };
        let words = [module].into_iter().chain(outer).chain([&*name.text]);
        Vec::from_iter(words.map(word)).join(".")
    }

    /// `initial` is the address that the slot's closure enters, if it holds one.
    pub(super) fn global_slot(&mut self, slot: GlobalSlot, initial: Option<Address>) -> String {
        let name = match (slot, initial) {
            (_, Some(address)) => format!("{}.closure", self.addresses[&address]),
            (GlobalSlot::Global(global), _) => match self.program.globals[global].name {
                Some(name) => self.qualified(name),
                None => "program.constant".into(),
            },
            (GlobalSlot::Counter, _) => "cycles.counter".into(),
            (GlobalSlot::CountStart, _) => "cycles.start".into(),
            (GlobalSlot::IsIdle, _) => "cycles.is_idle".into(),
            _ => "program.discard".into(),
        };
        self.unique(name)
    }
}

fn outermost_definitions(program: &Program) -> Vec<(Span, NameId)> {
    let entry = program.functions[program.entry].name;
    let names = (0..).map(NameId::new).zip(&program.debug.names);
    let names = names.filter(|&(id, name)| name.owner.is_none() && id != entry);
    let mut definitions = Vec::from_iter(names.map(|(id, name)| (name.span, id)));
    definitions
        .sort_by_key(|(span, _)| (span.file(), span.bytes().start, Reverse(span.bytes().end)));
    definitions.dedup_by(|(inner, _), (outer, _)| outer.contains(*inner));
    definitions
}

/// A name of the source in the assembler's letters: `flood-find!` is `flood_find`.
pub(super) fn word(text: &str) -> String {
    let parts = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '?');
    let word = Vec::from_iter(parts.filter(|part| !part.is_empty())).join("_");
    match word.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        true => word,
        false => format!("_{word}"),
    }
}
