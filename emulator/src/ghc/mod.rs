//! GHC, the 8-bit processor that runs a ghost.

mod decode;
mod instruction;
#[cfg(feature = "native")]
mod native;
mod processor;
mod program;
#[cfg(test)]
mod tests;
mod text;

pub use decode::DATA_BYTES;
pub use instruction::{Argument, Comparison, Instruction, Operation, Register};
pub use processor::{Ending, Processor};
pub use program::{Program, ProgramError};
