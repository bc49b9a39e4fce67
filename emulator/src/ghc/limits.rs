//! The sizes that the specification gives a ghost's processor.

/// The size of a ghost's data memory.
pub const DATA_BYTES: usize = 256;

pub(super) const MAX_INSTRUCTIONS: usize = 256;

/// For one run.
pub(super) const MAX_CYCLES: u32 = 1024;
