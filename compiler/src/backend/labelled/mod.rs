//! Writes finished code as assembly, with names in place of addresses and global slots.
//!
//! ```text
//! bot.step:
//!     LD 0 0                          ; bot.lm: (if (> n limit) (turn n) n)
//!     LD 1 bot.limit
//!     CGT
//!     TSEL bot.step.if1 bot.step.if2
//! ```
//!
//! The text has no addresses and no line numbers, so a change to one function leaves the lines of
//! the others as they were. The assembler turns it back into the same instructions.

mod names;

use std::collections::BTreeSet;
use std::fmt::{self, Write};
use std::ops::Range;

use lambdaman_emulator::gcc::{Address, Instruction};
use rustc_hash::FxHashMap;

use self::names::{Names, word};
use super::assembler::{GlobalSlot, Symbols, Unit};
use crate::build::Build;
use crate::columns::comment_text;
use crate::ir::{Filter, FunctionId, Program};
use crate::source::Span;

/// The whole program, or only the functions that `filter` shows.
pub(crate) fn labelled(
    build: &Build,
    program: &Program,
    symbols: &Symbols,
    filter: &Filter,
) -> String {
    let mut writer = Writer {
        build,
        symbols,
        names: Names::new(program, build.source_map().sources(), symbols),
        slots: FxHashMap::default(),
        comments: build.comments().collect(),
    };
    writer.name_labels();
    writer.name_slots();
    let mut text = String::new();
    if filter.name().is_none() {
        _ = writer.global_frame(&mut text);
    }
    let mut with_scratch = BTreeSet::new();
    for (unit, addresses) in writer.units() {
        let function = function_of(unit);
        if function.map_or(filter.name().is_none(), |id| filter.shows(id, program)) {
            let scratch = function.filter(|&id| with_scratch.insert(id));
            _ = writer.unit(unit, addresses, scratch, &mut text);
        }
    }
    text.trim_start().into()
}

fn function_of(unit: Unit) -> Option<FunctionId> {
    match unit {
        Unit::Function(id) | Unit::Frameless(id, _) | Unit::ClosureConstructor(id) => Some(id),
        Unit::Helper(_) => None,
    }
}

struct Writer<'a> {
    build: &'a Build,
    symbols: &'a Symbols,
    names: Names<'a>,
    /// The constant for each slot of the global frame, and the label of the code that fills it.
    slots: FxHashMap<GlobalSlot, (String, String)>,
    comments: FxHashMap<Address, &'a str>,
}

impl<'a> Writer<'a> {
    fn units(&self) -> impl Iterator<Item = (Unit, Range<Address>)> + use<'a> {
        let units = &self.symbols.units;
        let starts = units.iter().skip(1).map(|&(start, _)| start);
        let ends = starts.chain([self.build.instructions().len() as Address]);
        units
            .iter()
            .zip(ends)
            .map(|(&(start, unit), end)| (unit, start..end))
    }

    /// The place that an instruction comes from, in the user's source if it has one there.
    fn source(&self, address: Address) -> Option<Span> {
        let map = self.build.source_map();
        map.sources()
            .innermost_own(map.frames(address).filter_map(|frame| frame.span))
    }

    /// A label is named after the first instruction that refers to it. Code that is added at the
    /// label then leaves its name alone, and so does code that other functions bring in.
    fn name_labels(&mut self) {
        let starts = &self.symbols.units;
        let branches = (0..).zip(self.build.instructions());
        // The code that builds the global frame comes first, but has no source.
        let (frame, rest): (Vec<_>, Vec<_>) =
            branches.partition(|&(address, _)| address < starts[0].0);
        for (address, &instruction) in rest.into_iter().chain(frame) {
            let (kind, targets) = match instruction {
                Instruction::Ldf(target) => ("code", [target; 2]),
                Instruction::Tsel(yes, no) if yes == no => ("join", [yes; 2]),
                Instruction::Sel(yes, no) | Instruction::Tsel(yes, no) => ("if", [yes, no]),
                _ => continue,
            };
            for target in targets {
                if !self.names.addresses.contains_key(&target) {
                    let (start, unit) =
                        starts[starts.partition_point(|&(start, _)| start <= target) - 1];
                    let site = if address < start { target } else { address };
                    let prefix = format!(
                        "{}{}.{kind}",
                        self.names.units[&unit],
                        self.inlined_path(site)
                    );
                    self.names.add_label(target, &prefix);
                }
            }
        }
    }

    /// The user's last few functions that an instruction was inlined through, and then the
    /// library's function that it comes from, if any. Each has a dot before it.
    fn inlined_path(&self, address: Address) -> String {
        const MOST_NAMES: usize = 3;
        let map = self.build.source_map();
        let is_own = |span: Span| !map.sources().is_library(span.file());
        let inlined = map
            .frames(address)
            .enumerate()
            .filter(|(_, frame)| frame.inlined);
        let named =
            inlined.filter(|(level, frame)| *level == 0 || frame.definition.is_some_and(is_own));
        let names = named
            .take(MOST_NAMES)
            .map(|(_, frame)| format!(".{}", word(frame.function)));
        Vec::from_iter(names).into_iter().rev().collect()
    }

    /// The instructions that fill the slots after the scratch slots. Two more start the program.
    fn slot_fillers(&self) -> impl Iterator<Item = (GlobalSlot, Instruction)> + use<'a> {
        let (slots, start) = (&self.symbols.global_slots, self.symbols.units[0].0 as usize);
        let fillers = &self.build.instructions()[start.saturating_sub(2 + slots.len())..];
        slots.iter().copied().zip(fillers.iter().copied())
    }

    fn name_slots(&mut self) {
        for (slot, filler) in self.slot_fillers() {
            let closure = match filler {
                Instruction::Ldf(address) => Some(address),
                _ => None,
            };
            let name = self.names.global_slot(slot, closure);
            let label = self.names.unique(format!("{name}.slot"));
            self.slots.insert(slot, (name, label));
        }
    }

    fn global_frame(&self, out: &mut String) -> fmt::Result {
        let Some(size) = (self.symbols.units[0].0 as usize).checked_sub(3) else {
            return Ok(());
        };
        let scratch = size - self.symbols.global_slots.len();
        writeln!(
            out,
            "; The global frame: scratch slots, and then globals and closures."
        )?;
        writeln!(out, "    DUM frame_end - frame_start\nframe_start:")?;
        out.push_str(&"    LDC 0\n".repeat(scratch));
        for (slot, filler) in self.slot_fillers() {
            let (name, label) = &self.slots[&slot];
            writeln!(out, ".const {name} = {label} - frame_start")?;
            writeln!(out, "{label}: {}", self.instruction(filler, None))?;
        }
        let entry = &self.names.units[&self.symbols.units[0].1];
        writeln!(
            out,
            "frame_end:\n    LDF {entry}\n    TRAP frame_end - frame_start"
        )
    }

    /// `scratch` is the function whose scratch slots are to be named here.
    fn unit(
        &self,
        unit: Unit,
        addresses: Range<Address>,
        scratch: Option<FunctionId>,
        out: &mut String,
    ) -> fmt::Result {
        writeln!(out, "\n{}:", self.names.units[&unit])?;
        if let Some((id, name)) = scratch.and_then(|id| Some((id, self.names.scratch.get(&id)?))) {
            writeln!(
                out,
                "    .const {name} = {}",
                self.symbols.scratch[id].start
            )?;
        }
        let (sources, mut shown) = (self.build.source_map().sources(), None);
        for address in addresses.clone() {
            if let Some(label) = self
                .names
                .addresses
                .get(&address)
                .filter(|_| address > addresses.start)
            {
                writeln!(out, "{label}:")?;
            }
            if let Some(comment) = self.comments.get(&address) {
                writeln!(out, "    .comment \"{}\"", comment_text(comment))?;
            }
            let instruction = self.build.instructions()[address as usize];
            let code = self.instruction(instruction, self.symbols.accesses[address as usize]);
            let line = |span: Span| Some((span.file(), sources.line_index(span)));
            match self.source(address) {
                Some(span) if std::mem::replace(&mut shown, line(span)) != line(span) => {
                    let (file, text) = (
                        sources.base_name(span.file()),
                        sources.line_as_comment(span),
                    );
                    writeln!(out, "    {code:31} ; {file}: {text}")?;
                }
                _ => writeln!(out, "    {code}")?,
            }
        }
        Ok(())
    }

    fn instruction(&self, instruction: Instruction, accessed: Option<GlobalSlot>) -> String {
        let label = |address| &self.names.addresses[&address];
        let slot = accessed.map(|slot| match slot {
            GlobalSlot::Scratch(owner, index) => format!("{}+{index}", self.names.scratch[&owner]),
            _ => self.slots[&slot].0.clone(),
        });
        match (instruction, slot) {
            (Instruction::Ld(depth, _), Some(slot)) => format!("LD {depth} {slot}"),
            (Instruction::St(depth, _), Some(slot)) => format!("ST {depth} {slot}"),
            (Instruction::Ldf(code), _) => format!("LDF {}", label(code)),
            (Instruction::Sel(yes, no), _) => format!("SEL {} {}", label(yes), label(no)),
            (Instruction::Tsel(yes, no), _) => format!("TSEL {} {}", label(yes), label(no)),
            _ => instruction.to_string(),
        }
    }
}
