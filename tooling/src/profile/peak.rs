//! Finds the peak of live memory without a collection after every instruction.
//!
//! The live cells cannot exceed those of the last count plus all that has been added since. So it
//! is enough to count whenever that sum is a tenth above the peak so far.

use lambdaman_emulator::gcc::Machine;

/// Spares a program with next to no memory a count at every step.
const SLACK: u64 = 16;

#[derive(Default)]
pub(super) struct Peak {
    most: u64,
    /// No fewer than the live cells, the stacks' own apart.
    heap: u64,
}

impl Peak {
    pub(super) fn most(&self) -> u64 {
        self.most
    }

    pub(super) fn count(&mut self, machine: &mut Machine) {
        let live = machine.live_cells();
        self.most = self.most.max(live);
        self.heap = live.saturating_sub(machine.stack_cells());
    }

    /// Notes that the machine has moved on, and allocated at most this many cells.
    pub(super) fn follow(&mut self, machine: &mut Machine, allocated: u64) {
        self.heap += allocated;
        if self.heap + machine.stack_cells() > self.most + self.most / 10 + SLACK {
            self.count(machine);
        }
    }
}
