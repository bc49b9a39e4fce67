//! A ghost's program, and what makes one legal.

use std::fmt;
use std::sync::Arc;

use super::decode::{Code, decode};
use super::{Argument, Comparison, Instruction, Operation, limits};
use crate::text::count;

/// Why something is no GHC instruction or program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProgramError {
    /// There is no such mnemonic.
    #[error("unknown instruction")]
    UnknownMnemonic,
    /// There are too few or too many arguments.
    #[error("this instruction takes {}, not {found}", count(*wanted, "argument"))]
    ArgumentCount {
        /// How many the instruction takes.
        wanted: usize,
        /// How many it was given.
        found: usize,
    },
    /// The first argument is a destination, and a constant.
    #[error("a constant cannot be written to")]
    ConstantDestination,
    /// The first argument is the destination of arithmetic, and the program counter.
    #[error("only `mov` can write to `pc`")]
    ProgramCounterDestination,
    /// The first argument is the target of a jump, and no constant.
    #[error("the target of a jump must be a constant")]
    ComputedTarget,
    /// The first argument is the number of an interrupt, and there is no such one.
    #[error("an interrupt is a constant from 0 to 8")]
    UnknownInterrupt,
    /// There are too many instructions.
    #[error("a ghost has at most {} instructions", Program::MAX_INSTRUCTIONS)]
    TooLong,
}

impl Instruction {
    /// Builds a legal instruction from its mnemonic, in any letter case.
    pub fn new(mnemonic: &str, arguments: &[Argument]) -> Result<Self, ProgramError> {
        let arithmetic = |operation| {
            exactly(arguments).map(|[to, source]| Self::Arithmetic(operation, to, source))
        };
        let jump = |comparison| match exactly(arguments)? {
            [Argument::Constant(target), x, y] => Ok(Self::Jump(comparison, target, x, y)),
            _ => Err(ProgramError::ComputedTarget),
        };
        let instruction = match mnemonic.to_ascii_lowercase().as_str() {
            "mov" => exactly(arguments).map(|[to, source]| Self::Mov(to, source)),
            "inc" => exactly(arguments).map(|[to]| Self::Inc(to)),
            "dec" => exactly(arguments).map(|[to]| Self::Dec(to)),
            "add" => arithmetic(Operation::Add),
            "sub" => arithmetic(Operation::Sub),
            "mul" => arithmetic(Operation::Mul),
            "div" => arithmetic(Operation::Div),
            "and" => arithmetic(Operation::And),
            "or" => arithmetic(Operation::Or),
            "xor" => arithmetic(Operation::Xor),
            "jlt" => jump(Comparison::Less),
            "jeq" => jump(Comparison::Equal),
            "jgt" => jump(Comparison::Greater),
            "int" => match exactly(arguments)? {
                [Argument::Constant(service)] => Ok(Self::Int(service)),
                _ => Err(ProgramError::UnknownInterrupt),
            },
            "hlt" => exactly(arguments).map(|[]| Self::Hlt),
            _ => Err(ProgramError::UnknownMnemonic),
        }?;
        instruction.check().map(|()| instruction)
    }

    fn check(self) -> Result<(), ProgramError> {
        match self {
            Self::Mov(Argument::ProgramCounter, _) => Ok(()),
            Self::Mov(to, _) | Self::Inc(to) | Self::Dec(to) | Self::Arithmetic(_, to, _) => {
                match to {
                    Argument::Constant(_) => Err(ProgramError::ConstantDestination),
                    Argument::ProgramCounter => Err(ProgramError::ProgramCounterDestination),
                    _ => Ok(()),
                }
            }
            Self::Int(9..) => Err(ProgramError::UnknownInterrupt),
            Self::Jump(..) | Self::Int(_) | Self::Hlt => Ok(()),
        }
    }
}

fn exactly<const N: usize>(arguments: &[Argument]) -> Result<[Argument; N], ProgramError> {
    let (wanted, found) = (N, arguments.len());
    let error = ProgramError::ArgumentCount { wanted, found };
    arguments.try_into().map_err(|_| error)
}

/// A legal program for a ghost, ready to run. Clones share their code.
///
/// It is read from `.ghc` text with [`str::parse`], and prints as text that the organisers'
/// parser accepts.
#[derive(Clone)]
pub struct Program {
    instructions: Arc<[Instruction]>,
    pub(super) code: Arc<Code>,
    #[cfg(feature = "native")]
    pub(super) native: Arc<super::native::Shared>,
}

impl Program {
    /// The most instructions that a program may have.
    pub const MAX_INSTRUCTIONS: usize = limits::MAX_INSTRUCTIONS;

    /// Fails if there are too many instructions, or if one has an illegal argument.
    pub fn new(instructions: Vec<Instruction>) -> Result<Self, ProgramError> {
        if instructions.len() > Self::MAX_INSTRUCTIONS {
            return Err(ProgramError::TooLong);
        }
        instructions
            .iter()
            .try_for_each(|instruction| instruction.check())?;
        Ok(Self::from_legal(instructions))
    }

    pub(super) fn from_legal(instructions: Vec<Instruction>) -> Self {
        Self {
            code: Arc::new(decode(&instructions)),
            instructions: instructions.into(),
            #[cfg(feature = "native")]
            native: Arc::default(),
        }
    }

    /// The instructions, by address.
    pub fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }
}

impl Default for Program {
    /// The empty program, whose ghost keeps straight on where it can.
    fn default() -> Self {
        Self::from_legal(Vec::new())
    }
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        self.instructions == other.instructions
    }
}

impl Eq for Program {}

impl fmt::Debug for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.instructions.fmt(out)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.instructions
            .iter()
            .try_for_each(|instruction| writeln!(out, "{instruction}"))
    }
}
