//! GHC, the 8-bit processor that runs a ghost.

mod decode;
mod instruction;
mod limits;
#[cfg(feature = "native")]
mod native;
mod processor;
mod program;
#[cfg(test)]
mod tests;
mod text;

pub use instruction::{Argument, Comparison, Instruction, Operation, Register};
pub use limits::DATA_BYTES;
pub use processor::{Ending, Processor};
pub use program::{Program, ProgramError};
