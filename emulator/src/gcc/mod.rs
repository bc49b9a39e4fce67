//! GCC, the processor that runs Lambda-Man.

mod instruction;

pub use instruction::{Address, Instruction};
