//! GCC, the processor that runs Lambda-Man.

mod cells;
mod fault;
mod heap;
mod instruction;
mod interpreter;
mod machine;
#[cfg(feature = "native")]
mod native;
mod processor;
mod program;
mod run;
mod slice;
#[cfg(test)]
mod tests;
mod text;
mod trace;
mod value;
mod view;

pub use cells::MAX_LIVE_CELLS;
pub use fault::{Cause, Fault, Kind};
pub use instruction::{Address, Instruction};
pub use machine::{Engine, Machine, Outcome};
pub use program::{MAX_INSTRUCTIONS, Program, ProgramTooLarge};
pub use run::{Report, run};
pub use text::{InstructionError, Listing, read, read_listing};
pub use trace::Trace;
pub use value::Value;
pub use view::{ControlEntry, FrameView, ValueView};
