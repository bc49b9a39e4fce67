//! Keeping values in registers. A live value that is in none is in a slot of its own.

use cranelift_assembler_x64::gpr::enc::*;
use cranelift_codegen::ir::Value;
use cranelift_codegen::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use super::assembler::{ARGUMENTS, Assembler, Register};
use super::listing::{Input, Label, Mention};
use super::moves::{Place, SPARE_SLOT, Source};

/// In the order in which they are given out, which leaves the arguments' free if it can.
const USABLE: [Register; 14] = [
    RBX, RBP, R10, R11, R12, R13, R14, R15, R9, R8, RCX, RSI, RDI, RDX,
];

/// What each register holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    values: [PackedOption<Value>; 16],
    next_uses: [u32; 16],
    /// Whether the value's slot has it too.
    are_saved: [bool; 16],
}

impl Contents {
    pub(super) fn of_arguments(parameters: &[Value]) -> Self {
        let mut contents = Self::default();
        for (&parameter, register) in parameters.iter().zip(ARGUMENTS) {
            contents.put(register, Mention::new(parameter), false);
        }
        contents
    }

    /// Only those of the values that are in registers.
    fn only<'a>(&self, mentions: impl IntoIterator<Item = &'a Mention>) -> Self {
        let mut kept = Self::default();
        for &mention in mentions {
            if let Some(register) = self.find(mention.value) {
                kept.put(register, mention, self.is_saved(register));
            }
        }
        kept
    }

    fn put(&mut self, register: Register, mention: Mention, is_saved: bool) {
        let index = usize::from(register);
        self.values[index] = mention.value.into();
        self.next_uses[index] = mention.next_use;
        self.are_saved[index] = is_saved;
    }

    fn take(&mut self, register: Register) -> Option<Mention> {
        let index = usize::from(register);
        let (value, next_use) = (self.values[index].take()?, self.next_uses[index]);
        Some(Mention { value, next_use })
    }

    pub(super) fn is_free(&self, register: Register) -> bool {
        self.values[usize::from(register)].is_none()
    }

    fn is_saved(&self, register: Register) -> bool {
        self.are_saved[usize::from(register)]
    }

    /// Compares all at once, which is quicker than a search that the host cannot predict.
    fn find(&self, value: Value) -> Option<Register> {
        let bit = |index: usize| u16::from(self.values[index] == value.into()) << index;
        let matches = (0..16).fold(0, |matches, index| matches | bit(index));
        (matches != 0).then(|| matches.trailing_zeros() as Register)
    }

    fn is_in_slot(&self, value: Value) -> bool {
        self.find(value)
            .is_none_or(|register| self.is_saved(register))
    }
}

pub(super) struct Allocator {
    pub(super) assembler: Assembler,
    pub(super) contents: Contents,
    /// A bit for each register that the present step uses.
    busy: u16,
    slots: FxHashMap<Value, u32>,
}

impl Allocator {
    pub(super) fn new(assembler: Assembler) -> Self {
        Self {
            assembler,
            contents: Contents::default(),
            busy: 0,
            slots: FxHashMap::default(),
        }
    }

    /// The code, unless more than that many values have been given slots.
    pub(super) fn finish(self, max_spills: u32) -> Option<Vec<u8>> {
        (self.slots.len() <= max_spills as usize).then(|| self.assembler.finish())
    }

    pub(super) fn begin_step(&mut self) {
        self.busy = 0;
    }

    /// A register with the input. The step may overwrite it only if [`write`](Self::write) says so.
    pub(super) fn read(&mut self, input: Input) -> Register {
        let source = self.source(input);
        let (register, is_saved) = if let Source::Place(Place::Register(register)) = source {
            (register, self.contents.is_saved(register))
        } else {
            let register = self.vacant();
            self.assembler.move_one(Place::Register(register), source);
            (register, true)
        };
        self.busy |= 1 << register;
        if let Input::Value(mention) = input {
            self.contents.put(register, mention, is_saved);
        }
        register
    }

    /// Forgets the values that are never used again.
    pub(super) fn release(&mut self, inputs: &[Input]) {
        for input in inputs {
            if let Input::Value(mention) = input
                && mention.is_last()
                && let Some(register) = self.contents.find(mention.value)
            {
                self.contents.take(register);
            }
        }
    }

    /// A register for the output: the preferred one if that is free, or else none of the inputs'.
    pub(super) fn write(&mut self, output: Mention, preferred: Register) -> Register {
        let register = if self.contents.is_free(preferred) {
            preferred
        } else {
            self.vacant()
        };
        self.contents.put(register, output, false);
        register
    }

    /// Empties a register for the step, before it reads any input.
    pub(super) fn claim(&mut self, register: Register) {
        self.busy |= 1 << register;
        if let Some(mention) = self.contents.take(register) {
            let (other, is_saved) = (self.vacant(), self.contents.is_saved(register));
            self.assembler.copy(other, register);
            self.contents.put(other, mention, is_saved);
        }
    }

    /// Finds a free register, if need be by spilling the value that is needed last.
    fn vacant(&mut self) -> Register {
        let idle = USABLE.into_iter().filter(|each| self.busy & 1 << each == 0);
        if let Some(register) = idle
            .clone()
            .find(|&register| self.contents.is_free(register))
        {
            return register;
        }
        let register = idle
            .max_by_key(|&register| self.contents.next_uses[usize::from(register)])
            .expect("no step uses every register");
        if let Some(mention) = self.contents.take(register)
            && !self.contents.is_saved(register)
        {
            let (slot, source) = (self.slot(mention.value), Place::Register(register));
            self.assembler.move_one(slot, Source::Place(source));
        }
        register
    }

    fn slot(&mut self, value: Value) -> Place {
        let next = SPARE_SLOT + 1 + self.slots.len() as u32;
        Place::Slot(*self.slots.entry(value).or_insert(next))
    }

    pub(super) fn source(&mut self, input: Input) -> Source {
        match input {
            Input::Constant(bits) => Source::Constant(bits),
            Input::Value(Mention { value, .. }) => Source::Place(match self.contents.find(value) {
                Some(register) => Place::Register(register),
                None => self.slot(value),
            }),
        }
    }

    /// Goes on from a label, at which the registers hold that.
    pub(super) fn resume(&mut self, label: &Label, contents: Contents) {
        self.contents = contents.only(&label.live);
    }

    /// The contents for a label that this jump is the first to reach. Arguments stay where they are
    /// if they can.
    pub(super) fn propose(&self, label: &Label, arguments: &[Input]) -> Contents {
        let mut contents = self.contents.only(label.passing());
        let mut homeless = Vec::new();
        let parameters = label.parameters.iter().zip(arguments);
        for (&parameter, argument) in parameters.filter(|each| label.needs(*each.0)) {
            let register = match argument {
                Input::Value(argument) => self.contents.find(argument.value),
                Input::Constant(_) => None,
            };
            match register.filter(|&register| contents.is_free(register)) {
                Some(register) => contents.put(register, Mention::new(parameter), false),
                None => homeless.push(parameter),
            }
        }
        for register in USABLE {
            if contents.is_free(register)
                && let Some(parameter) = homeless.pop()
            {
                contents.put(register, Mention::new(parameter), false);
            }
        }
        contents
    }

    /// Puts all that a label needs where it expects it.
    pub(super) fn arrange(&mut self, label: &Label, expected: &Contents, arguments: &[Input]) {
        let mut moves = Vec::new();
        for &mention in &label.live {
            let value = mention.value;
            let position = label.parameters.iter().position(|&each| each == value);
            let source = self.source(position.map_or(Input::Value(mention), |at| arguments[at]));
            if let Some(register) = expected.find(value)
                && source != Source::Place(Place::Register(register))
            {
                moves.push((Place::Register(register), source));
            }
            let is_there = || position.is_none() && self.contents.is_in_slot(value);
            if expected.is_in_slot(value) && !is_there() {
                moves.push((self.slot(value), source));
            }
        }
        self.assembler.move_all(moves);
    }
}
