//! The calling convention of regions, and their exits.
//!
//! A region gets the current frame and the [`Register`]s, and passes them to the next by a jump. The
//! chain ends when one returns a status to the host. An address without a region has a *stub*, which
//! returns that address.

use std::mem::offset_of;

use super::emitter::{Emitter, in_heap};
use super::ir::{Ending, Input, Register};
use crate::gcc::Address;
use crate::gcc::heap::{Heap, Stack, Word};
use crate::gcc::processor::Processor;

/// Why native code returned. Its status is a code address plus the variant's number.
pub(super) enum ExitReason {
    /// It jumped to an address that has no code.
    Uncompiled,
    /// The next instruction is left to the interpreter.
    Unsupported,
    OutOfFuel,
    /// The region with this root bailed out. The processor is unusable until it is rolled back.
    Bail(Address),
}

impl ExitReason {
    pub(super) const UNSUPPORTED: i64 = 1;
    pub(super) const OUT_OF_FUEL: i64 = 2;
    pub(super) const BAIL: i64 = 3;
}

pub(super) const FRAME: i32 = offset_of!(Processor, frame) as i32;

/// Where the processor keeps each of [`Register::CHANGING`] while the host runs.
pub(super) const REGISTER_OFFSETS: [i32; 4] = [
    (offset_of!(Processor, data) + Stack::TOP) as i32,
    (offset_of!(Processor, control) + Stack::TOP) as i32,
    in_heap(Heap::TOP),
    offset_of!(Processor, fuel) as i32,
];

/// Enters a region, and gives the status that ends the chain.
pub(super) type Trampoline = unsafe extern "C" fn(*mut Processor, *const u8) -> i64;

impl Emitter<'_> {
    /// Goes on in the region at an address.
    pub(super) fn exit(&mut self, address: Address) {
        self.exit_to(Word::code(address).bits().into(), Address::MAX, []);
    }

    /// The same for a computed address, which must be below `limit`. Hosts predict comparisons with
    /// the `expected` ones far better than one jump with several targets.
    pub(super) fn exit_to(
        &mut self,
        code: Input,
        limit: Address,
        expected: impl IntoIterator<Item = Address>,
    ) {
        let start = self.function.expected.len();
        self.function.expected.extend(expected);
        let expected = start..self.function.expected.len();
        let frame = self.flush_state();
        self.end(Ending::Exit { limit, expected }, [frame, code]);
    }

    pub(super) fn exit_to_host(&mut self, address: Address, reason: i64) {
        let frame = self.flush_state();
        self.end(
            Ending::Return,
            [frame, (Word::code(address).bits() + reason).into()],
        );
    }

    /// Writes the symbolic state to memory and to the registers, and gives the frame.
    fn flush_state(&mut self) -> Input {
        self.spill(0);
        self.spill_control();
        let frame = self.word(self.state.frame);
        Register::CHANGING
            .into_iter()
            .for_each(|register| self.settle(register, 0));
        frame
    }
}
