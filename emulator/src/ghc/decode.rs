//! Translates instructions into the form that the processor runs.
//!
//! Data, registers and the 256 constants share one array of cells, so that an argument is an
//! index into it, whatever its kind. All that depends only on an instruction's own address is
//! settled here: reading `PC`, and the rule that a jump to itself falls through.

use super::{Argument, Comparison, Instruction, Operation, Program};

/// Where the registers start among the cells. Data comes before them, at its own addresses.
pub(super) const REGISTERS: usize = 256;
/// Where the cells that hold 0, 1, ... 255 start.
pub(super) const CONSTANTS: usize = 512;
/// A power of two, so that a mask stands in for the bounds check.
pub(super) const CELLS: usize = 1024;

/// An entry for every address, so that fetching needs no bounds check either.
pub(super) type Code = [Decoded; Program::MAX_INSTRUCTIONS];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Opcode {
    Mov,
    Add,
    Sub,
    Mul,
    Div,
    And,
    Or,
    Xor,
    Jlt,
    Jeq,
    Jgt,
    /// `MOV PC,y`.
    Jump,
    Int,
    Hlt,
    /// Fills the addresses past the program's end.
    End,
    /// Stands in for the opcode of an instruction with an argument such as `[A]`, so that all
    /// others need not look for one.
    Indirect,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(8))]
pub(super) struct Decoded {
    /// The opcode, or [`Opcode::Indirect`].
    pub(super) dispatch: Opcode,
    pub(super) opcode: Opcode,
    /// The target of a conditional jump, or the number of an interrupt.
    pub(super) constant: u8,
    /// Whether `x` and `y` hold the address of their argument, in place of the argument itself.
    pub(super) indirect: Indirection,
    /// The cell of the destination, or of the left side of a comparison.
    pub(super) x: u16,
    /// The cell of the source, or of the right side of a comparison.
    pub(super) y: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Indirection {
    Neither,
    X,
    Y,
    Both,
}

pub(super) fn decode(instructions: &[Instruction]) -> Code {
    std::array::from_fn(|address| decode_one(instructions.get(address), address as u8))
}

/// Where a jump from `address` to `target` really leads.
pub(super) fn destination(address: u8, target: u8) -> u8 {
    target.wrapping_add((target == address).into())
}

fn decode_one(instruction: Option<&Instruction>, address: u8) -> Decoded {
    const UNUSED: Argument = Argument::Constant(0);
    const ONE: Argument = Argument::Constant(1);
    let (opcode, constant, x, y) = match instruction.copied() {
        Some(Instruction::Mov(Argument::ProgramCounter, y)) => (Opcode::Jump, 0, UNUSED, y),
        Some(Instruction::Mov(x, y)) => (Opcode::Mov, 0, x, y),
        Some(Instruction::Inc(x)) => (Opcode::Add, 0, x, ONE),
        Some(Instruction::Dec(x)) => (Opcode::Sub, 0, x, ONE),
        Some(Instruction::Arithmetic(operation, x, y)) => (operation.into(), 0, x, y),
        Some(Instruction::Jump(comparison, target, x, y)) => {
            (comparison.into(), destination(address, target), x, y)
        }
        Some(Instruction::Int(service)) => (Opcode::Int, service, UNUSED, UNUSED),
        Some(Instruction::Hlt) => (Opcode::Hlt, 0, UNUSED, UNUSED),
        None => (Opcode::End, 0, UNUSED, UNUSED),
    };
    let (dispatch, indirect) = match (x, y) {
        (Argument::Indirect(_), Argument::Indirect(_)) => (Opcode::Indirect, Indirection::Both),
        (Argument::Indirect(_), _) => (Opcode::Indirect, Indirection::X),
        (_, Argument::Indirect(_)) => (Opcode::Indirect, Indirection::Y),
        _ => (opcode, Indirection::Neither),
    };
    Decoded {
        dispatch,
        opcode,
        constant,
        indirect,
        x: cell(x, address),
        y: cell(y, address),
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

impl From<Operation> for Opcode {
    fn from(operation: Operation) -> Self {
        match operation {
            Operation::Add => Self::Add,
            Operation::Sub => Self::Sub,
            Operation::Mul => Self::Mul,
            Operation::Div => Self::Div,
            Operation::And => Self::And,
            Operation::Or => Self::Or,
            Operation::Xor => Self::Xor,
        }
    }
}

impl From<Comparison> for Opcode {
    fn from(comparison: Comparison) -> Self {
        match comparison {
            Comparison::Less => Self::Jlt,
            Comparison::Equal => Self::Jeq,
            Comparison::Greater => Self::Jgt,
        }
    }
}
