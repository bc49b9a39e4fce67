//! Finds the peak of live memory without a collection after every instruction.
//!
//! The live cells cannot exceed those of the last count plus all that has been added since. So it
//! is enough to count whenever that sum is a tenth above the peak so far.

use lambdaman_emulator::gcc::Machine;

/// Extra margin, so that a program with very little memory is not measured at every step.
const SLACK: u64 = 16;

#[derive(Default)]
pub(super) struct PeakMemory {
    pub(super) cells: u64,
    /// An upper bound on the live cells, not counting the stacks.
    heap_bound: u64,
}

impl PeakMemory {
    pub(super) fn measure(&mut self, machine: &mut Machine) {
        let live = machine.live_cells();
        self.cells = self.cells.max(live);
        self.heap_bound = live.saturating_sub(machine.stack_cells());
    }

    /// Notes that the machine has moved on, and allocated at most this many cells.
    pub(super) fn update(&mut self, machine: &mut Machine, allocated: u64) {
        self.heap_bound += allocated;
        if self.heap_bound + machine.stack_cells() > self.cells + self.cells / 10 + SLACK {
            self.measure(machine);
        }
    }
}
