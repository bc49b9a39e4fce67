//! An x86-64 assembler with labels, for the few instructions that regions need.

use crate::gcc::native::ir::{self, Test};

pub(super) type Register = u8;

pub(super) const RAX: Register = 0;
pub(super) const RCX: Register = 1;
pub(super) const RDX: Register = 2;
pub(super) const RBX: Register = 3;
pub(super) const RSP: Register = 4;
pub(super) const RBP: Register = 5;
pub(super) const RSI: Register = 6;
pub(super) const RDI: Register = 7;

/// It never holds a value from one operation to the next. At an exit it has the code address.
pub(super) const SCRATCH: Register = RAX;

/// Where a region finds the frame.
pub(super) const FRAME: Register = RBP;

/// The stack words that the trampoline reserves. They fit in a page, so the stack needs no probe, and
/// their number is even, which leaves it aligned for a region's calls.
pub(super) const SPILL_SLOTS: u32 = 500;

/// A called function preserves all of these.
pub(super) fn fixed(register: ir::Register) -> Register {
    match register {
        ir::Register::Processor => RBX,
        ir::Register::DataTop => 12,
        ir::Register::ControlTop => 13,
        ir::Register::HeapTop => 14,
        ir::Register::Fuel => 15,
    }
}

/// The operand that may be in memory.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(Register),
    Memory(Register, i32),
    /// A base, an index that is shifted left by 0 to 3 bits, and an offset.
    Indexed(Register, Register, u8, i32),
}

/// A region's slots lie above its return address.
pub(super) fn slot(number: u32) -> Operand {
    Operand::Memory(RSP, 8 * (1 + number as i32))
}

/// The opcodes that take a register and an [`Operand`]. The register is the target, except in a store.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Opcode {
    Add = 0x03,
    Or = 0x0b,
    Subtract = 0x2b,
    CompareWithRegister = 0x39,
    Compare = 0x3b,
    LoadSigned32 = 0x63,
    Test = 0x85,
    Store = 0x89,
    Load = 0x8b,
    LoadAddress = 0x8d,
    LoadIfLess = 0x0f4c,
    LoadIfGreater = 0x0f4f,
    Multiply = 0x0faf,
    LoadByte = 0x0fb6,
}

/// The instructions that take an [`Operand`] alone: an opcode, and the number that extends it.
pub(super) type Extended = (u8, u8);

pub(super) const SHIFT_LEFT: Extended = (0xc1, 4);
pub(super) const SHIFT_RIGHT: Extended = (0xc1, 7);
pub(super) const MULTIPLY_WIDE: Extended = (0xf7, 4);
pub(super) const DIVIDE_WIDE: Extended = (0xf7, 7);
pub(super) const CALL: Extended = (0xff, 2);
pub(super) const JUMP: Extended = (0xff, 4);
pub(super) const PUSH: Extended = (0xff, 6);
pub(super) const POP: Extended = (0x8f, 0);

pub(super) type Label = usize;

#[derive(Default)]
pub(super) struct Assembler {
    pub(super) bytes: Vec<u8>,
    /// The offset of each label.
    labels: Vec<usize>,
    /// The end of each jump, and its label.
    jumps: Vec<(usize, Label)>,
}

impl Assembler {
    /// Starts afresh, with that many labels.
    pub(super) fn begin(&mut self, labels: usize) {
        self.bytes.clear();
        self.labels.resize(labels, 0);
    }

    pub(super) fn resolve_labels(&mut self) {
        for (end, label) in self.jumps.drain(..) {
            let distance = self.labels[label] as i32 - end as i32;
            self.bytes[end - 4..end].copy_from_slice(&distance.to_le_bytes());
        }
    }

    pub(super) fn new_label(&mut self) -> Label {
        self.labels.push(0);
        self.labels.len() - 1
    }

    pub(super) fn bind(&mut self, label: Label) {
        self.labels[label] = self.bytes.len();
    }

    /// Writes the REX prefix, the opcode, and the bytes for the two operands.
    fn encode(&mut self, is_wide: bool, opcode: u16, register: u8, operand: Operand) {
        let (base, index, offset) = match operand {
            Operand::Register(other) => (other, None, None),
            Operand::Memory(base, offset) => {
                (base, (base & 7 == RSP).then_some((RSP, 0)), Some(offset))
            }
            Operand::Indexed(base, index, shift, offset) => {
                (base, Some((index, shift)), Some(offset))
            }
        };
        let high_index = index.map_or(0, |(index, _)| index >> 3);
        let prefix =
            0x40 | u8::from(is_wide) << 3 | register >> 3 << 2 | high_index << 1 | base >> 3;
        let (mode, offset_bytes) = match offset {
            None => (3, 0),
            Some(0) if base & 7 != RBP => (0, 0),
            Some(-128..128) => (1, 1),
            Some(_) => (2, 4),
        };
        // The bytes gather in one integer, since a push for each would be slow.
        let (mut code, mut length) = (u128::from(prefix), 1);
        let mut add = |bits: u32, count: usize| {
            code |= u128::from(bits) << (8 * length);
            length += count;
        };
        if opcode > 0xff {
            add(opcode.swap_bytes().into(), 2)
        } else {
            add(opcode.into(), 1)
        }
        add(
            (mode << 6 | (register & 7) << 3 | index.map_or(base & 7, |_| RSP)).into(),
            1,
        );
        index
            .into_iter()
            .for_each(|(index, shift)| add((shift << 6 | (index & 7) << 3 | base & 7).into(), 1));
        add(offset.unwrap_or(0) as u32, offset_bytes);
        let end = self.bytes.len() + length;
        self.bytes.extend_from_slice(&code.to_le_bytes());
        self.bytes.truncate(end);
    }

    pub(super) fn emit(&mut self, opcode: Opcode, register: Register, operand: Operand) {
        self.encode(true, opcode as u16, register, operand);
    }

    pub(super) fn emit_extended(&mut self, (opcode, extension): Extended, operand: Operand) {
        self.encode(true, opcode.into(), extension, operand);
    }

    pub(super) fn shift(&mut self, instruction: Extended, register: Register, bits: u8) {
        self.emit_extended(instruction, Operand::Register(register));
        self.bytes.push(bits);
    }

    pub(super) fn add_constant(&mut self, operand: Operand, constant: i32) {
        self.with_immediate(0, operand, constant);
    }

    pub(super) fn compare_constant(&mut self, operand: Operand, constant: i32) {
        self.with_immediate(7, operand, constant);
    }

    fn with_immediate(&mut self, extension: u8, operand: Operand, constant: i32) {
        if let Ok(small) = i8::try_from(constant) {
            self.emit_extended((0x83, extension), operand);
            self.bytes.push(small as u8);
        } else {
            self.emit_extended((0x81, extension), operand);
            self.bytes.extend_from_slice(&constant.to_le_bytes());
        }
    }

    pub(super) fn multiply_constant(&mut self, target: Register, source: Register, constant: i32) {
        self.encode(true, 0x69, target, Operand::Register(source));
        self.bytes.extend_from_slice(&constant.to_le_bytes());
    }

    pub(super) fn test_low_byte(&mut self, register: Register, mask: u8) {
        self.encode(false, 0xf6, 0, Operand::Register(register));
        self.bytes.push(mask);
    }

    pub(super) fn set_if(&mut self, test: Test, target: Register) {
        self.bytes
            .extend_from_slice(&[0x0f, 0x90 | condition(test), 0xc0 | SCRATCH]);
        self.emit(Opcode::LoadByte, target, Operand::Register(SCRATCH));
    }

    pub(super) fn copy(&mut self, target: Register, source: Register) {
        if target != source {
            self.emit(Opcode::Load, target, Operand::Register(source));
        }
    }

    /// Copies a word by way of `xmm0`, for want of a second scratch register.
    pub(super) fn copy_memory(&mut self, target: Operand, source: Operand) {
        for (opcode, operand) in [(0x0f6e, source), (0x0f7e, target)] {
            self.bytes.push(0x66);
            self.encode(true, opcode, 0, operand);
        }
    }

    /// Leaves the flags alone.
    pub(super) fn constant(&mut self, target: Register, bits: i64) {
        let is_wide = u32::try_from(bits).is_err();
        self.bytes.extend_from_slice(&[
            0x40 | u8::from(is_wide) << 3 | target >> 3,
            0xb8 | target & 7,
        ]);
        self.bytes.extend_from_slice(&bits.to_le_bytes());
        self.bytes
            .truncate(self.bytes.len() - if is_wide { 0 } else { 4 });
    }

    pub(super) fn store_constant(&mut self, address: Operand, bits: i64) {
        if let Ok(small) = i32::try_from(bits) {
            self.emit_extended((0xc7, 0), address);
            self.bytes.extend_from_slice(&small.to_le_bytes());
        } else {
            self.constant(SCRATCH, bits);
            self.emit(Opcode::Store, SCRATCH, address);
        }
    }

    /// Fills `rdx` with the sign of `rax`.
    pub(super) fn extend_sign(&mut self) {
        self.bytes.extend_from_slice(&[0x48, 0x99]);
    }

    pub(super) fn ret(&mut self) {
        self.bytes.push(0xc3);
    }

    pub(super) fn jump(&mut self, label: Label) {
        self.bytes.extend_from_slice(&[0xe9, 0, 0, 0, 0]);
        self.jumps.push((self.bytes.len(), label));
    }

    pub(super) fn jump_if(&mut self, test: Test, label: Label) {
        self.bytes
            .extend_from_slice(&[0x0f, 0x80 | condition(test), 0, 0, 0, 0]);
        self.jumps.push((self.bytes.len(), label));
    }

    /// A jump whose distance is aligned, so that it can be patched. It first puts `code` into the scratch
    /// register, or else it is taken only if that is there. Gives the offset of its end.
    pub(super) fn patchable_jump(&mut self, code: i32, is_conditional: bool) -> usize {
        let (first, jump): (u8, &[u8]) = if is_conditional {
            (0x3d, &[0x0f, 0x84])
        } else {
            (0xb8, &[0xe9])
        };
        // A segment prefix does nothing to these instructions.
        let padding = (self.bytes.len() + 5 + jump.len()).wrapping_neg() % 4;
        self.bytes
            .extend_from_slice(&[0x2e, 0x2e, 0x2e, first][3 - padding..]);
        self.bytes.extend_from_slice(&code.to_le_bytes());
        self.bytes.extend_from_slice(jump);
        self.bytes.extend_from_slice(&[0; 4]);
        self.bytes.len()
    }
}

/// The four bits that stand for a test's outcome in `jcc` and `setcc`.
fn condition(test: Test) -> u8 {
    match test {
        Test::Below => 0x2,
        Test::NotBelow => 0x3,
        Test::Equal | Test::SharesNoBit => 0x4,
        Test::NotEqual | Test::SharesBit => 0x5,
        Test::Less => 0xc,
        Test::NotLess => 0xd,
        Test::NotGreater => 0xe,
        Test::Greater => 0xf,
    }
}
