//! A one-pass register allocator, which spills the value whose next use is furthest away. A live
//! value that is in no register is in a spill slot of its own.

use cranelift_assembler_x64::gpr::enc::*;
use cranelift_codegen::ir::Value;
use cranelift_codegen::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use super::assembler::{ARGUMENTS, Assembler, Register};
use super::lir::{Input, Label, ValueRef};
use super::parallel_move::{Location, Source, TEMPORARY_SLOT};

/// In order of preference. The argument registers come last, so that they tend to stay free.
const ALLOCATABLE: [Register; 14] = [
    RBX, RBP, R10, R11, R12, R13, R14, R15, R9, R8, RCX, RSI, RDI, RDX,
];

/// What each register holds.
#[derive(Clone, Copy, Default)]
pub(super) struct RegisterState {
    values: [PackedOption<Value>; 16],
    next_uses: [u32; 16],
    /// Whether the value is in its spill slot too.
    are_spilled: [bool; 16],
}

impl RegisterState {
    pub(super) fn of_arguments(parameters: &[Value]) -> Self {
        let mut state = Self::default();
        for (&parameter, register) in parameters.iter().zip(ARGUMENTS) {
            state.put(register, ValueRef::new(parameter), false);
        }
        state
    }

    /// The state with only these values in it.
    fn restricted_to<'a>(&self, references: impl IntoIterator<Item = &'a ValueRef>) -> Self {
        let mut kept = Self::default();
        for &reference in references {
            if let Some(register) = self.find(reference.value) {
                kept.put(register, reference, self.is_spilled(register));
            }
        }
        kept
    }

    fn put(&mut self, register: Register, reference: ValueRef, is_spilled: bool) {
        let index = usize::from(register);
        self.values[index] = reference.value.into();
        self.next_uses[index] = reference.next_use;
        self.are_spilled[index] = is_spilled;
    }

    fn take(&mut self, register: Register) -> Option<ValueRef> {
        let index = usize::from(register);
        let (value, next_use) = (self.values[index].take()?, self.next_uses[index]);
        Some(ValueRef { value, next_use })
    }

    pub(super) fn is_free(&self, register: Register) -> bool {
        self.values[usize::from(register)].is_none()
    }

    fn is_spilled(&self, register: Register) -> bool {
        self.are_spilled[usize::from(register)]
    }

    /// Compares all at once, which is quicker than a search that the host cannot predict.
    fn find(&self, value: Value) -> Option<Register> {
        let bit = |index: usize| u16::from(self.values[index] == value.into()) << index;
        let matches = (0..16).fold(0, |matches, index| matches | bit(index));
        (matches != 0).then(|| matches.trailing_zeros() as Register)
    }

    fn is_in_slot(&self, value: Value) -> bool {
        self.find(value)
            .is_none_or(|register| self.is_spilled(register))
    }
}

pub(super) struct Allocator {
    pub(super) assembler: Assembler,
    pub(super) state: RegisterState,
    /// A bit for each register that the present instruction uses.
    busy: u16,
    slots: FxHashMap<Value, u32>,
}

impl Allocator {
    pub(super) fn new(assembler: Assembler) -> Self {
        Self {
            assembler,
            state: RegisterState::default(),
            busy: 0,
            slots: FxHashMap::default(),
        }
    }

    /// The code, unless more than that many values have been given slots.
    pub(super) fn finish(self, max_spills: u32) -> Option<Vec<u8>> {
        (self.slots.len() <= max_spills as usize).then(|| self.assembler.finish())
    }

    pub(super) fn begin_instruction(&mut self) {
        self.busy = 0;
    }

    /// A register that holds the input. The instruction may overwrite it only if
    /// [`write`](Self::write) returns the same register.
    pub(super) fn read(&mut self, input: Input) -> Register {
        let source = self.source(input);
        let (register, is_spilled) = if let Source::Location(Location::Register(register)) = source
        {
            (register, self.state.is_spilled(register))
        } else {
            let register = self.free_register();
            self.assembler
                .move_one(Location::Register(register), source);
            (register, true)
        };
        self.busy |= 1 << register;
        if let Input::Value(reference) = input {
            self.state.put(register, reference, is_spilled);
        }
        register
    }

    /// Forgets the values that are never used again.
    pub(super) fn release(&mut self, inputs: &[Input]) {
        for input in inputs {
            if let Input::Value(reference) = input
                && reference.is_dead()
                && let Some(register) = self.state.find(reference.value)
            {
                self.state.take(register);
            }
        }
    }

    /// A register for the output: the preferred one if that is free, or else none of the inputs'.
    pub(super) fn write(&mut self, output: ValueRef, preferred: Register) -> Register {
        let register = if self.state.is_free(preferred) {
            preferred
        } else {
            self.free_register()
        };
        self.state.put(register, output, false);
        register
    }

    /// Frees a fixed register for the instruction. This must come before it reads any input.
    pub(super) fn evict(&mut self, register: Register) {
        self.busy |= 1 << register;
        if let Some(reference) = self.state.take(register) {
            let (other, is_spilled) = (self.free_register(), self.state.is_spilled(register));
            self.assembler.copy(other, register);
            self.state.put(other, reference, is_spilled);
        }
    }

    /// Finds a free register, if need be by spilling the value that is needed last.
    fn free_register(&mut self) -> Register {
        let idle = ALLOCATABLE
            .into_iter()
            .filter(|register| self.busy & 1 << register == 0);
        if let Some(register) = idle.clone().find(|&register| self.state.is_free(register)) {
            return register;
        }
        let register = idle
            .max_by_key(|&register| self.state.next_uses[usize::from(register)])
            .expect("no instruction uses every register");
        if let Some(reference) = self.state.take(register)
            && !self.state.is_spilled(register)
        {
            let (slot, source) = (self.slot(reference.value), Location::Register(register));
            self.assembler.move_one(slot, Source::Location(source));
        }
        register
    }

    fn slot(&mut self, value: Value) -> Location {
        let next = TEMPORARY_SLOT + 1 + self.slots.len() as u32;
        Location::Slot(*self.slots.entry(value).or_insert(next))
    }

    pub(super) fn source(&mut self, input: Input) -> Source {
        match input {
            Input::Constant(bits) => Source::Constant(bits),
            Input::Value(ValueRef { value, .. }) => {
                Source::Location(match self.state.find(value) {
                    Some(register) => Location::Register(register),
                    None => self.slot(value),
                })
            }
        }
    }

    /// Continues from a label, at which the registers are in that state.
    pub(super) fn enter_label(&mut self, label: &Label, state: RegisterState) {
        self.state = state.restricted_to(&label.live);
    }

    /// Chooses the register state at a label that this jump is the first to reach. The jump's
    /// arguments stay in their registers if they can.
    pub(super) fn choose_entry_state(&self, label: &Label, arguments: &[Input]) -> RegisterState {
        let mut state = self.state.restricted_to(label.live_through());
        let mut unassigned = Vec::new();
        let parameters = label.parameters.iter().zip(arguments);
        for (&parameter, argument) in parameters.filter(|(parameter, _)| label.is_live(**parameter))
        {
            let register = match argument {
                Input::Value(argument) => self.state.find(argument.value),
                Input::Constant(_) => None,
            };
            match register.filter(|&register| state.is_free(register)) {
                Some(register) => state.put(register, ValueRef::new(parameter), false),
                None => unassigned.push(parameter),
            }
        }
        for register in ALLOCATABLE {
            if state.is_free(register)
                && let Some(parameter) = unassigned.pop()
            {
                state.put(register, ValueRef::new(parameter), false);
            }
        }
        state
    }

    /// Emits the moves that put each of a label's live values where the label expects it.
    pub(super) fn resolve_edge(
        &mut self,
        label: &Label,
        expected: &RegisterState,
        arguments: &[Input],
    ) {
        let mut moves = Vec::new();
        for &reference in &label.live {
            let value = reference.value;
            let position = label
                .parameters
                .iter()
                .position(|&parameter| parameter == value);
            let source = self.source(position.map_or(Input::Value(reference), |at| arguments[at]));
            if let Some(register) = expected.find(value)
                && source != Source::Location(Location::Register(register))
            {
                moves.push((Location::Register(register), source));
            }
            let is_there = || position.is_none() && self.state.is_in_slot(value);
            if expected.is_in_slot(value) && !is_there() {
                moves.push((self.slot(value), source));
            }
        }
        self.assembler.parallel_move(moves);
    }
}
