//! The GHC instruction set.

use std::fmt;

/// One of the eight general registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "a register has nothing but its name")]
pub enum Register {
    A,
    B,
    C,
    D,
    E,
    F,
    G,
    H,
}

impl Register {
    /// The registers in the order of their numbers.
    pub const ALL: [Self; 8] = [
        Self::A,
        Self::B,
        Self::C,
        Self::D,
        Self::E,
        Self::F,
        Self::G,
        Self::H,
    ];
}

/// What an instruction reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// A general register: `a`.
    Register(Register),
    /// The program counter: `pc`.
    ProgramCounter,
    /// The byte of data that a register points at: `[a]`.
    Indirect(Register),
    /// A constant: `7`.
    Constant(u8),
    /// The byte of data at a constant address: `[7]`.
    Memory(u8),
}

/// Unsigned, wrapping arithmetic on two bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "these are the specification's mnemonics")]
pub enum Operation {
    Add,
    Sub,
    Mul,
    Div,
    And,
    Or,
    Xor,
}

/// The test of a conditional jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// `JLT`.
    Less,
    /// `JEQ`.
    Equal,
    /// `JGT`.
    Greater,
}

/// One instruction. A destination comes before its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    /// Copies a byte. Only this instruction may write to the program counter.
    Mov(Argument, Argument),
    /// Adds 1.
    Inc(Argument),
    /// Subtracts 1.
    Dec(Argument),
    /// Replaces the destination by `destination operation source`.
    Arithmetic(Operation, Argument, Argument),
    /// Goes to the address if the comparison of the two arguments holds.
    Jump(Comparison, u8, Argument, Argument),
    /// Asks the game for a service, numbered 0 to 8.
    Int(u8),
    /// Ends the run.
    Hlt,
}

impl Instruction {
    /// The address that it can jump to if it stands at `address`, unless it is no jump or its
    /// target is only known when it runs.
    pub fn jump_target(self, address: u8) -> Option<u8> {
        match self {
            Self::Jump(_, target, ..)
            | Self::Mov(Argument::ProgramCounter, Argument::Constant(target)) => Some(target),
            Self::Mov(Argument::ProgramCounter, Argument::ProgramCounter) => Some(address),
            _ => None,
        }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", char::from(b'a' + *self as u8))
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Register(register) => write!(out, "{register}"),
            Self::ProgramCounter => out.write_str("pc"),
            Self::Indirect(register) => write!(out, "[{register}]"),
            Self::Constant(constant) => write!(out, "{constant}"),
            Self::Memory(address) => write!(out, "[{address}]"),
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Add => "add",
            Self::Sub => "sub",
            Self::Mul => "mul",
            Self::Div => "div",
            Self::And => "and",
            Self::Or => "or",
            Self::Xor => "xor",
        })
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Less => "jlt",
            Self::Equal => "jeq",
            Self::Greater => "jgt",
        })
    }
}

impl fmt::Display for Instruction {
    /// Writes a spelling that the organisers' parser accepts.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mov(destination, source) => write!(out, "mov {destination},{source}"),
            Self::Inc(destination) => write!(out, "inc {destination}"),
            Self::Dec(destination) => write!(out, "dec {destination}"),
            Self::Arithmetic(operation, destination, source) => {
                write!(out, "{operation} {destination},{source}")
            }
            Self::Jump(comparison, target, x, y) => write!(out, "{comparison} {target},{x},{y}"),
            Self::Int(service) => write!(out, "int {service}"),
            Self::Hlt => out.write_str("hlt"),
        }
    }
}
