//! Slices of execution, and the limit on live memory.
//!
//! Live cells are checked at each large `DUM`, and whenever the machine's total of cycles is a
//! multiple of [`CHECK_CYCLES`]. Those points do not depend on the engine or on the collector's
//! timing, so neither does a memory fault. A slice passes such points only if no check could fail.

use super::heap::FIRST_SLOT;
use super::interpreter::Fallible;
use super::processor::Processor;
use super::{Cause, MAX_LIVE_CELLS, cells};

const CHECK_CYCLES: u64 = 1 << 14;

/// The bounds on the cycles of a slice. Only native code gains from long ones.
const SHORT_SLICE: u64 = 1 << 13;
const LONG_SLICE: u64 = if cfg!(feature = "native") {
    1 << 17
} else {
    CHECK_CYCLES
};

/// Beginning a slice takes about as long as this many cycles of native code.
const SLICE_OVERHEAD: u64 = 2000;

/// The interpreter ends its slice at a `DUM` of this size or more, which bounds what a slice allocates.
pub(super) const LARGE_DUMMY: u32 = 64;

/// Native code makes a large dummy only while its slice has allocated less than this.
pub(super) const LARGE_DUMMY_WORDS: usize = 1 << 17;

/// The most that a slice allocates, apart from the values that it finds on the data stack.
const SLICE_WORDS: usize =
    LONG_SLICE as usize * (FIRST_SLOT + LARGE_DUMMY as usize) + LARGE_DUMMY_WORDS;

/// The most that a cycle adds to the live cells, unless it makes a large dummy.
const CELLS_PER_CYCLE: u64 = LARGE_DUMMY as u64 / 2;

/// The count above which a check faults. It is as high as the rule's 10% allows, so that a program
/// near the limit need not be collected in every slice.
const TOLERATED_CELLS: u64 =
    MAX_LIVE_CELLS + MAX_LIVE_CELLS / 10 - CHECK_CYCLES * CELLS_PER_CYCLE - 1;

impl Processor {
    /// Begins a slice of at most `cycles`, after checking the live cells if that is due at this total.
    /// It reserves all the memory that the slice could use, and sets the checkpoint for a rollback.
    pub(super) fn begin_slice(&mut self, cycles: u64, total_cycles: u64) -> Fallible<()> {
        let phase = total_cycles % CHECK_CYCLES;
        if phase == 0 {
            self.check_live_cells(0)?;
        }
        // A bailout wastes half a slice. This length balances that against the overhead.
        let length = (2 * SLICE_OVERHEAD)
            .saturating_mul(self.cycles_since_bailout)
            .isqrt();
        let spare_cells = TOLERATED_CELLS.saturating_sub(self.cells_upper_bound());
        let safe_cycles =
            spare_cells.saturating_sub(LARGE_DUMMY_WORDS as u64 / 2) / CELLS_PER_CYCLE;
        let allowed = safe_cycles.max(CHECK_CYCLES - phase);
        self.fuel = cycles
            .min(allowed)
            .min(length.clamp(SHORT_SLICE, LONG_SLICE));

        self.reserve(SLICE_WORDS + self.data.words().len());
        let dummy_words = if self.fuel <= safe_cycles {
            LARGE_DUMMY_WORDS
        } else {
            0
        };
        self.heap.checkpoint(LONG_SLICE as usize, dummy_words);
        self.data.checkpoint(LONG_SLICE as usize);
        self.control.checkpoint(2 * LONG_SLICE as usize);
        Ok(())
    }

    /// Completes a `DUM` that the interpreter paused at.
    pub(super) fn make_large_dummy(&mut self, size: u32) -> Fallible<()> {
        self.check_live_cells(cells::frame(size))?;
        self.reserve(FIRST_SLOT + size as usize);
        self.frame = self.heap.new_dummy(self.frame, size);
        self.program_counter += 1;
        Ok(())
    }

    /// Faults if the live cells plus `cells` are too many. It collects only if the upper bound is
    /// too high, and tries a minor collection first.
    fn check_live_cells(&mut self, cells: u64) -> Fallible<()> {
        let fits = |processor: &Self| processor.cells_upper_bound() + cells <= TOLERATED_CELLS;
        for full in [false, true] {
            if !fits(self) {
                self.collect(full, 0);
            }
        }
        fits(self)
            .then_some(())
            .ok_or_else(|| Box::new(Cause::MemoryLimit))
    }
}
