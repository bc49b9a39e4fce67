//! Runs Lambda-Man's machine, and works out what each instruction cost in each context.

use lambdaman_emulator::gcc::{Address, Machine, Outcome, Program};

use super::blocks::BlockCounter;
use super::breakdown::{Breakdown, Cost, Costs};
use super::model::{Part, Profile, Section};
use super::peak::PeakMemory;
use crate::symbols::Symbols;

/// A run asks this often whether it is to stop.
const CYCLES_BETWEEN_CHECKS: u64 = 1 << 20;

/// Profiles the run of `program` that `machine` is about to start. There is no outcome if
/// `should_stop` has ended it early.
pub fn of_run(
    machine: &mut Machine,
    program: &Program,
    symbols: &Symbols,
    should_stop: impl Fn() -> bool,
) -> (Profile, Option<Outcome>) {
    let mut recorder = Recorder::new(program, symbols);
    let (counts, outcome) = recorder.record(machine, should_stop);
    recorder.peak.measure(machine);
    let title = if outcome.is_some() {
        "The whole run"
    } else {
        "The run so far"
    };
    let profile = Profile {
        cycles: machine.cycles(),
        peak_live_cells: recorder.peak.cells,
        sections: vec![recorder.section(Part::Whole, title, &counts)],
        ..Profile::default()
    };
    (profile, outcome)
}

pub(super) struct Recorder<'a> {
    counter: BlockCounter<'a>,
    pub(super) peak: PeakMemory,
}

/// What some runs have executed.
#[derive(Default)]
pub(super) struct Counts {
    /// How often each block ran to its jump.
    blocks: Vec<u64>,
    /// The instructions of each run's last block. One that faulted has allocated nothing.
    last: Costs,
}

impl Counts {
    pub(super) fn add(&mut self, other: &Self) {
        self.blocks
            .resize(self.blocks.len().max(other.blocks.len()), 0);
        for (sum, count) in self.blocks.iter_mut().zip(&other.blocks) {
            *sum += count;
        }
        for (&key, &cost) in &other.last {
            *self.last.entry(key).or_default() += cost;
        }
    }
}

impl<'a> Recorder<'a> {
    pub(super) fn new(program: &'a Program, symbols: &'a Symbols<'a>) -> Self {
        Self {
            counter: BlockCounter::new(program.instructions(), symbols),
            peak: PeakMemory::default(),
        }
    }

    /// Takes a run from its first instruction to its end, or until `should_stop`.
    pub(super) fn record(
        &mut self,
        machine: &mut Machine,
        should_stop: impl Fn() -> bool,
    ) -> (Counts, Option<Outcome>) {
        let counter = &mut self.counter;
        counter.start_run(machine.address());
        self.peak.start_run(machine);
        let outcome = loop {
            // No instruction adds more than one cell to the stacks.
            let due = counter.cells + counter.cycles + self.peak.headroom(machine, counter.cells);
            let outcome = machine.interpret(CYCLES_BETWEEN_CHECKS, |target| {
                counter.jump(target);
                counter.cells + counter.cycles > due
            });
            if outcome.is_some() || should_stop() {
                break outcome;
            }
        };
        let (block, mut last) = (counter.current(), Costs::default());
        let end = block.start + (machine.cycles() - counter.cycles) as Address;
        let has_failed = outcome.as_ref().is_some_and(|ended| ended.result.is_err());
        let mut cells = counter.cells;
        for address in block.start..end {
            let is_done = !has_failed || address != machine.address();
            let allocated = if is_done {
                counter.program[address as usize].allocated_cells()
            } else {
                0
            };
            last.insert(
                (block.context, address),
                Cost {
                    cycles: 1,
                    cells: allocated,
                },
            );
            cells += allocated;
        }
        self.peak.headroom(machine, cells);
        let zeroes = vec![0; counter.counts.len()];
        let blocks = std::mem::replace(&mut counter.counts, zeroes);
        (Counts { blocks, last }, outcome)
    }

    pub(super) fn section(&self, part: Part, title: &str, counts: &Counts) -> Section {
        let BlockCounter {
            blocks,
            program,
            contexts,
            ..
        } = &self.counter;
        let counted = blocks
            .iter()
            .zip(&counts.blocks)
            .filter(|&(_, &count)| count > 0);
        let costs = counted.flat_map(|(block, &cycles)| {
            (block.start..block.start + block.length).map(move |address| {
                let cells = cycles * program[address as usize].allocated_cells();
                ((block.context, address), Cost { cycles, cells })
            })
        });
        let last = counts.last.iter().map(|(&key, &cost)| (key, cost));
        Section {
            part,
            title: title.into(),
            breakdown: Breakdown::new(contexts, costs.chain(last)),
        }
    }
}
