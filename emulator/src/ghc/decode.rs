//! Translates instructions into the form that the processor runs.
//!
//! Data, registers and the 256 constants share one array of cells, so that an argument is an
//! index into it, whatever its kind. All that depends only on an instruction's own address is
//! settled here: reading `PC`, and the rule that a jump to itself falls through.

use super::limits::{DATA_BYTES, MAX_INSTRUCTIONS};
use super::{Argument, Comparison, Instruction, Operation};

/// Where the registers start among the cells. Data comes before them, at its own addresses.
pub(super) const REGISTERS: usize = DATA_BYTES;
/// Where the cells that hold 0, 1, ... 255 start.
pub(super) const CONSTANTS: usize = 512;
/// A power of two, so that a mask stands in for the bounds check.
pub(super) const CELLS: usize = 1024;

/// An entry for every address, so that fetching needs no bounds check either.
pub(super) type Code = [Decoded; MAX_INSTRUCTIONS];

/// The bits of [`Decoded::flags`]. The four commonest actions have one each, so that the processor
/// can test for them in turn: hosts predict that far better than the jump table of a `match`.
pub(super) mod flag {
    /// Copies `y` to `x`.
    pub(crate) const MOV: u8 = 1;
    /// Goes to `constant` if `modifier` has the [`order_bit`](super::order_bit) of `x` and `y`.
    pub(crate) const BRANCH: u8 = 2;
    /// Adds `y` times `modifier` to `x`, which subtracts if `modifier` is 255.
    pub(crate) const ADD: u8 = 4;
    /// Calls the interrupt `constant`.
    pub(crate) const INT: u8 = 8;
    /// The cell `x` holds the address of the argument, not the argument itself.
    pub(crate) const INDIRECT_X: u8 = 16;
    /// The same for `y`.
    pub(crate) const INDIRECT_Y: u8 = 32;
}

/// The less common operations, which have no flag.
#[derive(Clone, Copy, Debug)]
pub(super) enum RareOperation {
    Mul,
    Div,
    And,
    Or,
    Xor,
    /// Goes to the address `y`.
    Jump,
    /// `HLT`, and every address past the program's end.
    Halt,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(8))]
pub(super) struct Decoded {
    pub(super) flags: u8,
    /// What to do if no flag says.
    pub(super) rare: RareOperation,
    pub(super) modifier: u8,
    pub(super) constant: u8,
    /// The cell of the destination, or of the left side of a comparison.
    pub(super) x: u16,
    /// The cell of the source, or of the right side of a comparison.
    pub(super) y: u16,
}

pub(super) fn decode(instructions: &[Instruction]) -> Code {
    std::array::from_fn(|address| {
        let instruction = instructions.get(address).unwrap_or(&Instruction::Hlt);
        decode_one(*instruction, address as u8)
    })
}

/// Where a jump from `address` to `target` really leads.
pub(super) fn effective_target(address: u8, target: u8) -> u8 {
    target.wrapping_add((target == address).into())
}

/// 1, 2 or 4 for less, equal or greater: a bit for each [`Comparison`].
pub(super) fn order_bit(x: u8, y: u8) -> u8 {
    1 << (u8::from(x >= y) + u8::from(x > y))
}

fn decode_one(instruction: Instruction, address: u8) -> Decoded {
    const UNUSED: Argument = Argument::Constant(0);
    const ONE: Argument = Argument::Constant(1);
    let indirect = |argument, flag| flag * u8::from(matches!(argument, Argument::Indirect(_)));
    let common = |action, modifier, constant, x, y| Decoded {
        flags: action | indirect(x, flag::INDIRECT_X) | indirect(y, flag::INDIRECT_Y),
        rare: RareOperation::Halt,
        modifier,
        constant,
        x: cell(x, address),
        y: cell(y, address),
    };
    let rare = |rare, x, y| Decoded {
        rare,
        ..common(0, 0, 0, x, y)
    };
    let add = |factor, x, y| common(flag::ADD, factor, 0, x, y);
    let branch = |comparison: Comparison, target, x, y| {
        let target = effective_target(address, target);
        common(flag::BRANCH, 1 << comparison as u8, target, x, y)
    };
    match instruction {
        Instruction::Mov(Argument::ProgramCounter, Argument::Constant(target)) => {
            branch(Comparison::Equal, target, UNUSED, UNUSED)
        }
        Instruction::Mov(Argument::ProgramCounter, y) => rare(RareOperation::Jump, UNUSED, y),
        Instruction::Mov(x, y) => common(flag::MOV, 0, 0, x, y),
        Instruction::Inc(x) => add(1, x, ONE),
        Instruction::Dec(x) => add(u8::MAX, x, ONE),
        Instruction::Arithmetic(operation, x, y) => match operation {
            Operation::Add => add(1, x, y),
            Operation::Sub => add(u8::MAX, x, y),
            Operation::Mul => rare(RareOperation::Mul, x, y),
            Operation::Div => rare(RareOperation::Div, x, y),
            Operation::And => rare(RareOperation::And, x, y),
            Operation::Or => rare(RareOperation::Or, x, y),
            Operation::Xor => rare(RareOperation::Xor, x, y),
        },
        Instruction::Jump(comparison, target, x, y) => branch(comparison, target, x, y),
        Instruction::Int(service) => common(flag::INT, 0, service, UNUSED, UNUSED),
        Instruction::Hlt => rare(RareOperation::Halt, UNUSED, UNUSED),
    }
}

fn cell(argument: Argument, address: u8) -> u16 {
    let (start, offset) = match argument {
        Argument::Memory(address) => (0, address),
        Argument::Register(register) | Argument::Indirect(register) => (REGISTERS, register as u8),
        Argument::Constant(constant) => (CONSTANTS, constant),
        Argument::ProgramCounter => (CONSTANTS, address),
    };
    start as u16 + u16::from(offset)
}
