//! Slices of execution, and the limit on live memory.
//!
//! Live cells are checked at each large `DUM`, and whenever the machine's total of cycles is a
//! multiple of [`SLICE_CYCLES`]. Those points do not depend on the engine or on the collector's
//! timing, so neither does a memory fault.

use super::heap::FIRST_SLOT;
use super::interpreter::Fallible;
use super::processor::Processor;
use super::{Cause, MAX_LIVE_CELLS, cells};

/// The most cycles that run between two checks of the heap.
pub(super) const SLICE_CYCLES: u64 = 1 << 14;

/// A `DUM` of this size or more ends its slice, which bounds what a slice can allocate.
pub(super) const LARGE_DUMMY: u32 = 64;

/// The most that a slice allocates, apart from the values that it finds on the data stack.
pub(super) const SLICE_WORDS: usize = SLICE_CYCLES as usize * (FIRST_SLOT + LARGE_DUMMY as usize);

/// The most that a slice adds to the live cells.
const SLICE_CELLS: u64 = SLICE_CYCLES * LARGE_DUMMY as u64 / 2;

/// The count above which a check faults. It is as high as the rule's 10% allows, so that a program
/// near the limit need not be collected in every slice.
const TOLERATED_CELLS: u64 = MAX_LIVE_CELLS + MAX_LIVE_CELLS / 10 - SLICE_CELLS - 1;

impl Processor {
    /// Checks the live cells if that is due at this total of cycles. Returns how many cycles may
    /// pass before the next call.
    pub(super) fn check_memory(&mut self, total_cycles: u64) -> Fallible<u64> {
        let phase = total_cycles % SLICE_CYCLES;
        if phase == 0 {
            self.check_live_cells(0)?;
        }
        let could_fault = self.cells_upper_bound() + SLICE_CELLS > TOLERATED_CELLS;
        Ok(SLICE_CYCLES - if could_fault { phase } else { 0 })
    }

    /// Reserves all the memory that a slice could use, and sets the checkpoint for a rollback.
    pub(super) fn begin_slice(&mut self, cycles: u64) {
        self.reserve(SLICE_WORDS + self.data.words().len());
        self.heap.checkpoint(cycles as usize);
        self.data.checkpoint(cycles as usize);
        self.control.checkpoint(2 * cycles as usize);
        self.fuel = cycles;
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
