//! What can go wrong in a run.

use std::fmt;

use super::{Address, MAX_LIVE_CELLS};

/// Why and where a run ended early.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[error("{cause} at address {address}")]
#[non_exhaustive]
pub struct Fault {
    /// The instruction that faulted, was refused or could not be fetched.
    pub address: Address,
    /// What was wrong.
    pub cause: Cause,
}

/// What was wrong in a [`Fault`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// An operand was of the wrong kind.
    #[error("expected {expected} but found {found}")]
    WrongKind {
        /// What the instruction takes.
        expected: Kind,
        /// The offending value, printed briefly.
        found: String,
    },
    /// The data stack held too few values.
    #[error("the data stack is empty")]
    EmptyStack,
    /// `JOIN` found no join entry on top of the control stack.
    #[error("JOIN without a pending SEL")]
    NoJoinEntry,
    /// `RTN` found a join entry on top of the control stack.
    #[error("RTN under a pending SEL")]
    NoReturnEntry,
    /// `LD` or `ST` went past the outermost frame.
    #[error("there is no frame {depth} parents up")]
    MissingFrame {
        /// The instruction's first operand.
        depth: u32,
    },
    /// `LD` or `ST` went past the end of a frame.
    #[error("there is no slot {slot} in a frame of size {size}")]
    MissingSlot {
        /// The instruction's second operand.
        slot: u32,
        /// How many slots the frame has.
        size: u32,
    },
    /// `LD` or `ST` landed on a dummy frame.
    #[error("the frame is a dummy that has not been filled")]
    DummyFrame,
    /// `RAP` or `TRAP` did not find its closure's dummy frame as the current one.
    #[error("the current frame is not the closure's dummy frame of size {size}")]
    FrameMismatch {
        /// The instruction's operand.
        size: u32,
    },
    /// `DIV` was given a divisor of 0.
    #[error("division by zero")]
    DivisionByZero,
    /// The program counter left the program.
    #[error("there is no instruction")]
    OutsideProgram,
    /// The run needed more cycles than it was allowed.
    #[error("the limit of {limit} cycles ran out")]
    CycleLimit {
        /// How many it was allowed.
        limit: u64,
    },
    /// The program kept more than [`MAX_LIVE_CELLS`] alive.
    #[error("live memory passed the limit of {MAX_LIVE_CELLS} cells")]
    MemoryLimit,
}

/// The three kinds of value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A 32-bit wrapping integer.
    Integer,
    /// An immutable pair.
    Pair,
    /// A code address and a frame.
    Closure,
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Integer => "an integer",
            Self::Pair => "a pair",
            Self::Closure => "a closure",
        })
    }
}
