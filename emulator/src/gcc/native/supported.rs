//! Which instructions native code runs. The rest are left to the interpreter.

use crate::gcc::Instruction;
use crate::gcc::slice::{LARGE_DUMMY, LARGE_DUMMY_WORDS};

/// A higher slot's offset does not fit in a machine instruction. No frame is that large.
const MAX_SLOT: u32 = 1 << 26;

/// Bounds the offsets that a region can add to a register.
const MAX_FRAME: u32 = LARGE_DUMMY_WORDS as u32 / 2;

pub(super) fn is_supported(instruction: Instruction) -> bool {
    use Instruction::*;
    match instruction {
        Stop => false,
        Ld(_, slot) | St(_, slot) => slot <= MAX_SLOT,
        Ap(size) | Tap(size) | Rap(size) | Trap(size) | Dum(size) => size <= MAX_FRAME,
        _ => true,
    }
}

/// Whether native code must first check that it can run the instruction, which therefore starts a node.
pub(super) fn has_precondition(instruction: Instruction) -> bool {
    use Instruction::*;
    match instruction {
        Ap(size) | Tap(size) | Rap(size) | Trap(size) | Dum(size) => size >= LARGE_DUMMY,
        _ => instruction == Dbug,
    }
}
