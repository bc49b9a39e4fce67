//! GHC, the 8-bit processor that runs a ghost.

mod instruction;

pub use instruction::{Argument, Comparison, Instruction, Operation, Register};
