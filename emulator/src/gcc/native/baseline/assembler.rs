//! An x86-64 assembler with labels. Cranelift's encoder writes everything but `jcc` and `setcc`.

use cranelift_assembler_x64::{Amode, AmodeOffsetPlusKnownOffset, Registers, gpr::enc::*, inst};
use cranelift_codegen::ir::condcodes::IntCC;

use super::lir::Test;

pub(super) type Register = u8;

/// It never holds a value from one instruction to the next.
pub(super) const SCRATCH: Register = RAX;

/// The argument registers, which are the same in System V and in Cranelift's tail convention.
pub(super) const ARGUMENTS: [Register; 6] = [RDI, RSI, RDX, RCX, R8, R9];

/// The stack words that the trampoline reserves. They fit in a page, so the stack needs no probe,
/// and their number is odd, which keeps it aligned.
pub(super) const SPILL_SLOTS: u32 = 501;

const CALLEE_SAVED: [Register; 6] = [RBX, RBP, R12, R13, R14, R15];

/// Tells the encoder that registers are plain numbers.
pub(super) struct PhysicalRegisters;

impl Registers for PhysicalRegisters {
    type ReadGpr = Register;
    type ReadWriteGpr = Register;
    type WriteGpr = Register;
    type ReadXmm = Register;
    type ReadWriteXmm = Register;
    type WriteXmm = Register;
}

/// Appends an instruction, given its name in the encoder and its operands in Intel's order.
macro_rules! emit {
    ($assembler:expr, $name:ident($($operand:expr),*)) => {
        cranelift_assembler_x64::inst::$name::<super::assembler::PhysicalRegisters>::new($($operand),*)
            .encode(&mut $assembler.bytes)
    };
}
pub(super) use emit;

pub(super) fn memory(base: Register, offset: i32) -> Amode<Register> {
    let simm32 = AmodeOffsetPlusKnownOffset {
        simm32: offset.into(),
        offset: None,
    };
    let trap = None;
    Amode::ImmReg { base, simm32, trap }
}

/// A region's slots lie above its return address.
pub(super) fn slot(number: u32) -> Amode<Register> {
    memory(RSP, 8 * (1 + number as i32))
}

pub(super) struct Assembler {
    pub(super) bytes: Vec<u8>,
    /// The offset of each label.
    labels: Vec<usize>,
    /// The end of each jump, and its label.
    jumps: Vec<(usize, usize)>,
}

impl Assembler {
    pub(super) fn new(labels: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(1024),
            labels: vec![0; labels],
            jumps: Vec::new(),
        }
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        for (end, label) in self.jumps {
            let distance = self.labels[label] as i32 - end as i32;
            self.bytes[end - 4..end].copy_from_slice(&distance.to_le_bytes());
        }
        self.bytes
    }

    pub(super) fn bind(&mut self, label: usize) {
        self.labels[label] = self.bytes.len();
    }

    pub(super) fn jump(&mut self, label: usize) {
        inst::jmp_d32::new(0).encode(&mut self.bytes);
        self.jumps.push((self.bytes.len(), label));
    }

    pub(super) fn jump_if(&mut self, test: Test, label: usize) {
        self.bytes
            .extend([0x0f, 0x80 | condition(test), 0, 0, 0, 0]);
        self.jumps.push((self.bytes.len(), label));
    }

    pub(super) fn set_if(&mut self, test: Test, target: Register) {
        self.bytes
            .extend([0x0f, 0x90 | condition(test), 0xc0 | SCRATCH]);
        emit!(self, movzbq_rm(target, SCRATCH));
    }

    pub(super) fn copy(&mut self, target: Register, source: Register) {
        if target != source {
            emit!(self, movq_rm(target, source));
        }
    }

    /// Leaves the flags alone.
    pub(super) fn constant(&mut self, target: Register, bits: i64) {
        match u32::try_from(bits) {
            Ok(small) => emit!(self, movl_oi(target, small)),
            Err(_) => emit!(self, movabsq_oi(target, bits as u64)),
        }
    }

    pub(super) fn store_constant(&mut self, address: Amode<Register>, bits: i64) {
        if let Ok(small) = i32::try_from(bits) {
            emit!(self, movq_mi_sxl(address, small));
        } else {
            self.constant(SCRATCH, bits);
            emit!(self, movq_mr(address, SCRATCH));
        }
    }

    pub(super) fn prologue(&mut self) {
        for register in CALLEE_SAVED {
            emit!(self, pushq_o(register));
        }
        emit!(self, leaq_rm(RSP, memory(RSP, -8 * SPILL_SLOTS as i32)));
    }

    pub(super) fn epilogue(&mut self) {
        emit!(self, leaq_rm(RSP, memory(RSP, 8 * SPILL_SLOTS as i32)));
        for register in CALLEE_SAVED.into_iter().rev() {
            emit!(self, popq_o(register));
        }
    }
}

/// The four bits that stand for a test's outcome in `jcc` and `setcc`.
fn condition(test: Test) -> u8 {
    match test {
        Test::Compare(IntCC::UnsignedLessThan) => 0x2,
        Test::Compare(IntCC::UnsignedGreaterThanOrEqual) => 0x3,
        Test::Compare(IntCC::Equal) | Test::BitTest(false) => 0x4,
        Test::Compare(IntCC::NotEqual) | Test::BitTest(true) => 0x5,
        Test::Compare(IntCC::UnsignedLessThanOrEqual) => 0x6,
        Test::Compare(IntCC::UnsignedGreaterThan) => 0x7,
        Test::Compare(IntCC::SignedLessThan) => 0xc,
        Test::Compare(IntCC::SignedGreaterThanOrEqual) => 0xd,
        Test::Compare(IntCC::SignedLessThanOrEqual) => 0xe,
        Test::Compare(IntCC::SignedGreaterThan) => 0xf,
    }
}
