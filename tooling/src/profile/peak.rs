//! Finds the peak of live memory without a collection after every instruction.
//!
//! The live cells cannot exceed those of the last count plus all that has been added since. So it
//! is enough to look whenever that sum nears a tenth above the peak so far. A collection of the new
//! cells alone usually shows that most of them are dead.

use lambdaman_emulator::gcc::Machine;

/// Extra margin, so that a program with very little memory is not measured at every step.
const SLACK: u64 = 16;

#[derive(Default)]
pub(super) struct PeakMemory {
    pub(super) cells: u64,
    /// An upper bound on the live cells outside the stacks, and what the run had allocated by then.
    heap_bound: u64,
    allocated: u64,
}

impl PeakMemory {
    pub(super) fn measure(&mut self, machine: &mut Machine) {
        let live = machine.live_cells();
        self.cells = self.cells.max(live);
        self.heap_bound = live.saturating_sub(machine.stack_cells());
    }

    pub(super) fn start_run(&mut self, machine: &mut Machine) {
        self.allocated = 0;
        self.tighten_bound(machine);
    }

    /// How many more cells may come alive before the next call. `allocated` is the run's total.
    pub(super) fn headroom(&mut self, machine: &mut Machine, allocated: u64) -> u64 {
        self.heap_bound += allocated - std::mem::replace(&mut self.allocated, allocated);
        if self.left(machine) < self.margin() / 4 {
            self.tighten_bound(machine);
        }
        self.left(machine)
    }

    fn tighten_bound(&mut self, machine: &mut Machine) {
        self.heap_bound = machine
            .live_cells_bound()
            .saturating_sub(machine.stack_cells());
        if self.cells == 0 || self.left(machine) < self.margin() / 2 {
            self.measure(machine);
        }
    }

    /// How far the true peak may be above the one that is reported.
    fn margin(&self) -> u64 {
        self.cells / 10 + SLACK
    }

    fn left(&self, machine: &Machine) -> u64 {
        (self.cells + self.margin()).saturating_sub(self.heap_bound + machine.stack_cells())
    }
}
