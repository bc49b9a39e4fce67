//! Collects instructions, resolves their labels, and lays out the global frame.

use std::collections::VecDeque;
use std::ops::Range;

use lambdaman_emulator::gcc::{Address, Instruction};
use rustc_hash::FxHashMap;

use super::counting::{self, Annotations, Callee, Code, Note, Plan, ProcedureCost};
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
    /// One of a function's scratch slots. Those of all functions are at the start of the frame.
    Scratch(FunctionId, usize),
    /// The slots of [`counting`](super::counting).
    Counter,
    CountStart,
    IsIdle,
    /// Where unwanted values are stored, since the machine has no instruction that drops one.
    Discard,
}

/// What the addresses and the global frame's slots in finished code stand for.
pub(crate) struct Symbols {
    /// Where each unit starts, in order.
    pub(super) units: Vec<(Address, Unit)>,
    /// The scratch slots of each function.
    pub(super) scratch: Vec<Range<usize>>,
    /// The slots that follow the scratch slots.
    pub(super) global_slots: Vec<GlobalSlot>,
    /// The slot that each instruction loads or stores, if it is in the global frame.
    pub(super) accesses: Vec<Option<GlobalSlot>>,
    /// Empty unless the costs were asked for.
    pub(crate) costs: Vec<ProcedureCost>,
}

/// Whatever is never referred to gets neither code nor a slot.
pub(super) struct Assembler<'a> {
    pub(super) recorder: Recorder<'a>,
    /// What the next instruction will be attributed to.
    pub(super) place: CodePointId,
    /// How many parents up the global frame is, when the next instruction runs.
    pub(super) depth: u32,
    pub(super) table_uses: TableUses,
    counts: bool,
    /// Present if the code is to count its cycles, or its costs are wanted.
    annotations: Option<Annotations>,
    code: Vec<(Instruction, (CodePointId, Option<GlobalSlot>))>,
    addresses: Vec<Address>,
    units: FxHashMap<Unit, Label>,
    pending: VecDeque<(Unit, Label)>,
    /// The units that have been started, in order.
    written: Vec<(Unit, Label)>,
    scratch: Vec<Range<usize>>,
    scratch_count: usize,
    global_slots: Vec<GlobalSlot>,
    slots: FxHashMap<GlobalSlot, u32>,
}

impl<'a> Assembler<'a> {
    pub(super) fn new(
        mut recorder: Recorder<'a>,
        table_uses: TableUses,
        scratch: Vec<Range<usize>>,
        counts: bool,
        measures: bool,
    ) -> Self {
        Self {
            place: recorder.helper("start"),
            recorder,
            depth: 0,
            table_uses,
            counts: counts && !measures,
            annotations: (counts || measures).then(Annotations::default),
            code: Vec::new(),
            addresses: Vec::new(),
            units: FxHashMap::default(),
            pending: VecDeque::new(),
            written: Vec::new(),
            scratch_count: scratch.iter().map(|slots| slots.end).max().unwrap_or(0),
            scratch,
            global_slots: Vec::new(),
            slots: FxHashMap::default(),
        }
    }

    pub(super) fn address(&self) -> Address {
        self.code.len() as Address
    }

    pub(super) fn write(&mut self, instructions: impl IntoIterator<Item = Instruction>) {
        for instruction in instructions {
            self.push(instruction, None);
        }
    }

    fn push(&mut self, instruction: Instruction, accessed: Option<GlobalSlot>) {
        self.code.push((instruction, (self.place, accessed)));
        if let Some(annotations) = &mut self.annotations {
            annotations.depths.push(self.depth);
        }
    }

    pub(super) fn counts(&self) -> bool {
        self.counts
    }

    pub(super) fn write_noted(&mut self, instruction: Instruction, note: Note) {
        let address = self.address();
        if let Some(annotations) = &mut self.annotations {
            annotations.notes.insert(address, note);
        }
        self.write([instruction]);
    }

    /// Notes that closures enter the unit, and whether the program itself may apply them.
    pub(super) fn note_closure(&mut self, unit: Unit, is_applied: bool) {
        if let Some(annotations) = &mut self.annotations {
            annotations.closures.push((unit, is_applied));
        }
    }

    pub(super) fn call(&mut self, instruction: Instruction, callee: Callee) {
        self.write_noted(instruction, Note::Call(callee));
    }

    /// Calls a unit through its closure in the global frame.
    pub(super) fn enter(&mut self, unit: Unit, instruction: Instruction) {
        self.access(Instruction::Ld, GlobalSlot::Closure(unit));
        self.call(instruction, Callee::Unit(unit));
    }

    pub(super) fn access(
        &mut self,
        instruction: fn(u32, u32) -> Instruction,
        global_slot: GlobalSlot,
    ) {
        let slot = self.slot(global_slot);
        self.push(instruction(self.depth, slot), Some(global_slot));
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
        self.written.push((unit, label));
        Some((unit, label))
    }

    pub(super) fn slot(&mut self, global_slot: GlobalSlot) -> u32 {
        match global_slot {
            GlobalSlot::Scratch(owner, index) => return (self.scratch[owner].start + index) as u32,
            GlobalSlot::Closure(unit) => _ = self.unit(unit, 0),
            _ => {}
        }
        let next = self.frame_size();
        *self.slots.entry(global_slot).or_insert_with(|| {
            self.global_slots.push(global_slot);
            next
        })
    }

    fn frame_size(&self) -> u32 {
        (self.scratch_count + self.global_slots.len()) as u32
    }

    /// Faults, with a message for the source map.
    pub(super) fn fail(&mut self, message: &str, has_culprit: bool) {
        self.write([Instruction::Ldc(0)]);
        self.recorder.failure(self.address(), message, has_culprit);
        self.write_noted(Instruction::Car, Note::Fault);
    }

    /// Puts the code that builds the global frame in front of the first unit, which runs in it.
    pub(super) fn finish(mut self) -> (Vec<Instruction>, Tables, Symbols) {
        let mut costs = Vec::new();
        match self.annotations.take() {
            Some(annotations) if self.counts => self.add_counting(&annotations),
            Some(annotations) => {
                let instructions = Vec::from_iter(self.code.iter().map(|&(own, _)| own));
                costs = counting::costs(self.annotated(&instructions, &annotations));
            }
            None => {}
        }
        // Without a global frame the arguments are in the current one. Such a program has no closures.
        let bare = self.frame_size() == 0;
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
        let (instructions, (places, accesses)) =
            self.code.into_iter().chain(body).map(resolve).unzip();
        let units = self.written.iter().map(|&(unit, label)| (at(label), unit));
        for cost in &mut costs {
            cost.start += start;
            cost.turns
                .iter_mut()
                .flat_map(|(branches, _)| branches)
                .for_each(|address| *address += start);
        }
        let symbols = Symbols {
            costs,
            units: units.collect(),
            scratch: self.scratch,
            global_slots: self.global_slots,
            accesses,
        };
        (instructions, self.recorder.finish(places, start), symbols)
    }

    fn annotated<'c>(
        &'c self,
        instructions: &'c [Instruction],
        annotations: &'c Annotations,
    ) -> Code<'c> {
        Code {
            instructions,
            addresses: &self.addresses,
            units: &self.units,
            annotations,
        }
    }

    fn add_counting(&mut self, annotations: &Annotations) {
        let counter = self.slot(GlobalSlot::Counter);
        let (instructions, places): (Vec<_>, Vec<_>) = self.code.drain(..).unzip();
        let code = self.annotated(&instructions, annotations);
        // The global frame takes an instruction for each slot, and three more.
        let plan = Plan::new(code, self.frame_size() + 3);
        let (counted, moved) = plan.apply(
            &instructions,
            &mut self.addresses,
            &annotations.depths,
            counter,
        );
        let with_place = |(instruction, old)| {
            let (place, accessed) = places[old as usize];
            let accessed = match instruction {
                _ if instruction == instructions[old as usize] => accessed,
                Instruction::Ld(..) | Instruction::St(..) => Some(GlobalSlot::Counter),
                _ => None,
            };
            (instruction, (place, accessed))
        };
        self.code = counted.into_iter().map(with_place).collect();
        self.recorder.relocate(|address| moved[address as usize]);
    }

    fn write_global_frame(&mut self) {
        let size = self.frame_size();
        self.write([Instruction::Dum(size)]);
        self.write((0..self.scratch_count).map(|_| Instruction::Ldc(0)));
        for (slot, global_slot) in (self.scratch_count as u32..).zip(self.global_slots.clone()) {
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
