//! A one-pass register allocator, which spills the value whose next use is furthest away. A live
//! value that is in no register is in a spill slot of its own.

use std::ops::Range;

use super::assembler::{Assembler, FRAME, RCX, RDI, RDX, RSI, Register, SPILL_SLOTS, fixed};
use super::liveness::NEVER;
use super::parallel_move::{Location, Move, Source, TEMPORARY_SLOT};
use crate::gcc::native::ir::{Input, Value};

/// A bit for each register that can hold a value. A called function preserves only [`FRAME`].
const ALLOCATABLE: u16 = 1 << RCX | 1 << RDX | 1 << FRAME | 1 << RSI | 1 << RDI | 0x0f00;

/// An input, and the position of its next use.
pub(super) type Use = (Input, u32);

/// What each register holds.
#[derive(Clone, Copy, Default)]
pub(super) struct RegisterState {
    values: [u32; 12],
    /// A bit for each register that holds a value.
    occupied: u16,
    /// A bit for each one whose value is in its spill slot too.
    spilled: u16,
}

fn registers(mut bits: u16) -> impl Iterator<Item = Register> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as Register);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

impl RegisterState {
    pub(super) fn at_entry(frame: Value) -> Self {
        let mut state = Self::default();
        state.put(FRAME, frame, false);
        state
    }

    fn put(&mut self, register: Register, value: Value, is_spilled: bool) {
        self.values[usize::from(register)] = value.0;
        self.occupied |= 1 << register;
        self.spilled = self.spilled & !(1 << register) | u16::from(is_spilled) << register;
    }

    fn value(&self, register: Register) -> Value {
        Value(self.values[usize::from(register)])
    }

    pub(super) fn is_free(&self, register: Register) -> bool {
        ALLOCATABLE & !self.occupied & 1 << register != 0
    }

    fn is_spilled(&self, register: Register) -> bool {
        self.spilled & 1 << register != 0
    }

    /// Compares all at once, which is quicker than a search that the host cannot predict.
    fn find(&self, value: Value) -> Option<Register> {
        let bit = |index: usize| u16::from(self.values[index] == value.0) << index;
        registers(
            (0..self.values.len()).fold(0, |matches, index| matches | bit(index)) & self.occupied,
        )
        .next()
    }

    fn is_in_slot(&self, value: Value) -> bool {
        self.find(value)
            .is_none_or(|register| self.is_spilled(register))
    }
}

#[derive(Default)]
pub(super) struct Allocator {
    pub(super) assembler: Assembler,
    pub(super) state: RegisterState,
    /// Of the value in each register.
    next_uses: [u32; 12],
    /// A bit for each register that the present instruction uses.
    busy: u16,
    /// The slot of each value, or 0.
    slots: Vec<u32>,
    slot_count: u32,
    moves: Vec<Move>,
}

impl Allocator {
    pub(super) fn begin(&mut self, values: u32) {
        self.slots.clear();
        self.slots.resize(values as usize, 0);
        self.slot_count = TEMPORARY_SLOT + 1;
    }

    pub(super) fn has_enough_slots(&self) -> bool {
        self.slot_count <= SPILL_SLOTS
    }

    pub(super) fn begin_instruction(&mut self) {
        self.busy = 0;
    }

    /// A register that holds the input. The instruction may overwrite it only if
    /// [`write`](Self::write) returns the same register.
    pub(super) fn read(&mut self, (input, next_use): Use) -> Register {
        let register = match self.source(input) {
            Source::Location(Location::Register(register)) => register,
            source => {
                let register = self.free_register();
                self.assembler
                    .move_one(Location::Register(register), source);
                if let Input::Value(value) = input {
                    self.state.put(register, value, true);
                }
                register
            }
        };
        self.busy |= 1 << register;
        if let Input::Value(_) = input {
            self.next_uses[usize::from(register)] = next_use;
        }
        register
    }

    /// Frees those of the instruction's registers whose values are never used again.
    pub(super) fn release(&mut self) {
        for register in registers(self.busy & self.state.occupied) {
            self.state.occupied &=
                !(u16::from(self.next_uses[usize::from(register)] == NEVER) << register);
        }
    }

    /// A register for the output: the preferred one if that is free, or else none of the inputs'.
    pub(super) fn write(
        &mut self,
        (value, next_use): (Value, u32),
        preferred: Register,
    ) -> Register {
        let register = if self.state.is_free(preferred) {
            preferred
        } else {
            self.free_register()
        };
        self.state.put(register, value, false);
        self.next_uses[usize::from(register)] = next_use;
        register
    }

    /// Frees a fixed register for the instruction. This must come before it reads any input.
    pub(super) fn evict(&mut self, register: Register) {
        self.busy |= 1 << register;
        if !self.state.is_free(register) {
            let other = self.free_register();
            self.assembler.copy(other, register);
            self.state.put(
                other,
                self.state.value(register),
                self.state.is_spilled(register),
            );
            self.next_uses[usize::from(other)] = self.next_uses[usize::from(register)];
            self.state.occupied &= !(1 << register);
        }
    }

    /// Spills the values that a call would overwrite, and puts its arguments in their registers.
    pub(super) fn prepare_call(&mut self, arguments: [(Register, Use); 3]) {
        let moves = arguments.map(|(register, (input, _))| (register, self.source(input)));
        for (_, (input, next_use)) in arguments {
            if let (Input::Value(value), NEVER) = (input, next_use) {
                self.state.occupied &= !self.state.find(value).map_or(0, |register| 1 << register);
            }
        }
        registers(self.state.occupied & !(1 << FRAME)).for_each(|register| self.spill(register));
        self.move_all(moves);
    }

    pub(super) fn move_all(&mut self, moves: impl IntoIterator<Item = (Register, Source)>) {
        self.moves.extend(
            moves
                .into_iter()
                .map(|(register, source)| (Location::Register(register), source)),
        );
        self.assembler.parallel_move(&mut self.moves);
    }

    /// Finds a free register, if need be by spilling the value that is needed last.
    fn free_register(&mut self) -> Register {
        let idle = ALLOCATABLE & !self.busy;
        registers(idle & !self.state.occupied)
            .next()
            .unwrap_or_else(|| {
                let last =
                    registers(idle).max_by_key(|&register| self.next_uses[usize::from(register)]);
                last.inspect(|&register| self.spill(register))
                    .expect("no instruction uses every register")
            })
    }

    fn spill(&mut self, register: Register) {
        if !self.state.is_spilled(register) {
            let slot = self.slot(self.state.value(register));
            self.assembler
                .move_one(slot, Source::Location(Location::Register(register)));
        }
        self.state.occupied &= !(1 << register);
    }

    fn slot(&mut self, value: Value) -> Location {
        let slot = &mut self.slots[value.0 as usize];
        if *slot == 0 {
            (*slot, self.slot_count) = (self.slot_count, self.slot_count + 1);
        }
        Location::Slot(*slot)
    }

    pub(super) fn source(&mut self, input: Input) -> Source {
        Source::Location(match input {
            Input::Constant(bits) => return Source::Constant(bits),
            Input::Register(register) => Location::Register(fixed(register)),
            Input::Value(value) => self
                .state
                .find(value)
                .map_or_else(|| self.slot(value), Location::Register),
        })
    }

    /// Continues in a block, at whose start the registers are in that state.
    pub(super) fn enter(&mut self, state: RegisterState, live: &[(Value, u32)]) {
        self.state = RegisterState {
            occupied: 0,
            ..state
        };
        for &(value, next_use) in live {
            if let Some(register) = state.find(value) {
                self.state.occupied |= 1 << register;
                self.next_uses[usize::from(register)] = next_use;
            }
        }
    }

    /// Chooses the register state at a block that this jump is the first to reach. The jump's arguments
    /// stay in their registers if they can.
    pub(super) fn choose_entry_state(
        &self,
        live: &[(Value, u32)],
        parameters: &Range<u32>,
        arguments: &[Input],
    ) -> RegisterState {
        let mut state = RegisterState {
            occupied: 0,
            ..self.state
        };
        let (own, mut older): (Vec<_>, Vec<_>) = live
            .iter()
            .partition(|(value, _)| parameters.contains(&value.0));
        for register in older
            .iter()
            .filter_map(|&(value, _): &(Value, u32)| self.state.find(value))
        {
            state.occupied |= 1 << register;
        }
        let mut unassigned = Vec::new();
        for (parameter, _) in own {
            let register = match arguments[(parameter.0 - parameters.start) as usize] {
                Input::Value(argument) => self.state.find(argument),
                _ => None,
            };
            match register.filter(|&register| state.is_free(register)) {
                Some(register) => state.put(register, parameter, false),
                None => unassigned.push(parameter),
            }
        }
        // A parameter is about to be used, unlike the older value whose use is furthest away.
        older.sort_unstable_by_key(|&(_, next_use)| next_use);
        for parameter in unassigned {
            let free = registers(ALLOCATABLE & !state.occupied).next();
            let taken =
                || std::iter::from_fn(|| older.pop()).find_map(|(value, _)| state.find(value));
            free.or_else(taken)
                .into_iter()
                .for_each(|register| state.put(register, parameter, false));
        }
        state
    }

    /// Emits the moves that put each of a block's live values where the block expects it.
    pub(super) fn resolve_edge(
        &mut self,
        expected: &RegisterState,
        live: &[(Value, u32)],
        parameters: &Range<u32>,
        arguments: &[Input],
    ) {
        for &(value, _) in live {
            let argument = parameters
                .contains(&value.0)
                .then(|| arguments[(value.0 - parameters.start) as usize]);
            let source = self.source(argument.unwrap_or(value.into()));
            self.moves.extend(
                expected
                    .find(value)
                    .map(|register| (Location::Register(register), source)),
            );
            if expected.is_in_slot(value) && !(argument.is_none() && self.state.is_in_slot(value)) {
                let slot = self.slot(value);
                self.moves.push((slot, source));
            }
        }
        self.assembler.parallel_move(&mut self.moves);
    }
}
