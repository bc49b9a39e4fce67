//! Collects instructions, resolves their labels, and lays out the global frame.

use std::collections::VecDeque;

use lambdaman_emulator::gcc::{Address, Instruction};
use rustc_hash::FxHashMap;

use super::runtime::{Helper, TableUses};
use crate::ir::{FunctionId, GlobalId};
use crate::source_map::{CodePointId, Recorder, Tables};

/// Stands for an address in an instruction until the end.
pub(super) type Label = Address;

/// A stretch of code that is written once something refers to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Unit {
    Function(FunctionId),
    /// A frameless function, for callers that are this many frames below the global one.
    Frameless(FunctionId, u32),
    /// Takes the values that the function's closure binds, and returns the closure.
    ClosureConstructor(FunctionId),
    Helper(Helper),
}

/// What a slot of the global frame is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum GlobalSlot {
    Closure(Unit),
    /// A closure of a point within a function, which goes on from there in a new frame.
    Continuation(Label),
    Global(GlobalId),
    Scratch(usize),
    /// Where unwanted values are stored, since the machine has no instruction that drops one.
    Discard,
}

/// Whatever is never referred to gets neither code nor a slot.
pub(super) struct Assembler<'a> {
    pub(super) recorder: Recorder<'a>,
    /// What the next instruction will be attributed to.
    pub(super) place: CodePointId,
    pub(super) table_uses: TableUses,
    code: Vec<(Instruction, CodePointId)>,
    addresses: Vec<Address>,
    units: FxHashMap<Unit, Label>,
    pending: VecDeque<(Unit, Label)>,
    global_slots: Vec<GlobalSlot>,
    slots: FxHashMap<GlobalSlot, u32>,
}

impl<'a> Assembler<'a> {
    pub(super) fn new(mut recorder: Recorder<'a>, table_uses: TableUses) -> Self {
        Self {
            place: recorder.helper("start"),
            recorder,
            table_uses,
            code: Vec::new(),
            addresses: Vec::new(),
            units: FxHashMap::default(),
            pending: VecDeque::new(),
            global_slots: Vec::new(),
            slots: FxHashMap::default(),
        }
    }

    pub(super) fn address(&self) -> Address {
        self.code.len() as Address
    }

    pub(super) fn write(&mut self, instructions: impl IntoIterator<Item = Instruction>) {
        for instruction in instructions {
            self.code.push((instruction, self.place));
        }
    }

    /// The first of `count` new labels.
    pub(super) fn labels(&mut self, count: usize) -> Label {
        self.addresses.resize(self.addresses.len() + count, 0);
        (self.addresses.len() - count) as Label
    }

    pub(super) fn label(&mut self) -> Label {
        self.labels(1)
    }

    pub(super) fn define(&mut self, label: Label) {
        self.addresses[label as usize] = self.address();
    }

    /// The label of a unit's start. If this is its first mention, `spare` more labels follow it.
    pub(super) fn unit(&mut self, unit: Unit, spare: usize) -> Label {
        if !self.units.contains_key(&unit) {
            let label = self.labels(1 + spare);
            self.units.insert(unit, label);
            self.pending.push_back((unit, label));
        }
        self.units[&unit]
    }

    /// Starts the next unit that has been mentioned and not written.
    pub(super) fn next_unit(&mut self) -> Option<(Unit, Label)> {
        let (unit, label) = self.pending.pop_front()?;
        self.define(label);
        Some((unit, label))
    }

    pub(super) fn slot(&mut self, global_slot: GlobalSlot) -> u32 {
        if let GlobalSlot::Closure(unit) = global_slot {
            self.unit(unit, 0);
        }
        *self.slots.entry(global_slot).or_insert_with(|| {
            self.global_slots.push(global_slot);
            self.global_slots.len() as u32 - 1
        })
    }

    /// Faults, with a message for the source map.
    pub(super) fn fail(&mut self, message: &str, has_culprit: bool) {
        self.write([Instruction::Ldc(0)]);
        self.recorder.failure(self.address(), message, has_culprit);
        self.write([Instruction::Car]);
    }

    /// Puts the code that builds the global frame in front of the first unit, which runs in it.
    pub(super) fn finish(mut self) -> (Vec<Instruction>, Tables) {
        // Without a global frame the arguments are in the current one. Such a program has no closures.
        let bare = self.global_slots.is_empty();
        let body = std::mem::take(&mut self.code);
        self.place = self.recorder.helper("start");
        if !bare {
            self.write_global_frame();
        }
        let start = self.address();
        let at = |label: Label| start + self.addresses[label as usize];
        let resolve = |(instruction, place)| match instruction {
            Instruction::Ld(_, slot) if bare => (Instruction::Ld(0, slot), place),
            other => (other.map_addresses(at), place),
        };
        let (instructions, places) = self.code.into_iter().chain(body).map(resolve).unzip();
        (instructions, self.recorder.finish(places, start))
    }

    fn write_global_frame(&mut self) {
        let size = self.global_slots.len() as u32;
        self.write([Instruction::Dum(size)]);
        for (slot, global_slot) in (0..).zip(std::mem::take(&mut self.global_slots)) {
            if let GlobalSlot::Global(global) = global_slot {
                self.recorder.global(global, slot);
            }
            self.write([match global_slot {
                GlobalSlot::Closure(unit) => Instruction::Ldf(self.units[&unit]),
                GlobalSlot::Continuation(label) => Instruction::Ldf(label),
                _ => Instruction::Ldc(0),
            }]);
        }
        self.write([Instruction::Ldf(0), Instruction::Trap(size)]);
    }
}
