//! The unit of the memory limit: how many cells each thing takes, and how many may be live.

/// A program that keeps no more cells alive than this never faults for memory, and one that keeps
/// a tenth more always does.
pub const MAX_LIVE_CELLS: u64 = 10_000_000;

pub(super) const PAIR_OR_CLOSURE: u64 = 1;

pub(super) fn frame(slots: u32) -> u64 {
    1 + u64::from(slots) / 2
}

pub(super) fn stacks(values: usize, control_entries: usize) -> u64 {
    (values / 2 + control_entries) as u64
}
