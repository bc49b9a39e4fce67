//! GCC, the processor that runs Lambda-Man.

mod instruction;
mod text;

pub use instruction::{Address, Instruction};
pub use text::{InstructionError, read};
