//! Which instructions native code runs. The rest are left to the interpreter.

use crate::gcc::Instruction;
use crate::gcc::slice::LARGE_DUMMY;

/// An instruction that walks more frames or takes more arguments is left to the interpreter.
const MAX_OPERAND: u32 = 1024;

/// A higher slot's offset does not fit in a machine instruction. No frame is that large.
const MAX_SLOT: u32 = 1 << 26;

pub(super) fn is_supported(instruction: Instruction) -> bool {
    use Instruction::*;
    match instruction {
        Stop | Dbug | Dum(LARGE_DUMMY..) => false,
        Ld(depth, slot) | St(depth, slot) => depth <= MAX_OPERAND && slot <= MAX_SLOT,
        Ap(count) | Tap(count) | Rap(count) | Trap(count) => count <= MAX_OPERAND,
        _ => true,
    }
}
