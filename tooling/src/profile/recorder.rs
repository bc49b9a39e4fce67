//! Runs Lambda-Man's machine from jump to jump, and counts how often each block runs in each
//! context.

use lambdaman_emulator::gcc::{Address, Instruction, Machine, Outcome, Program};
use rustc_hash::FxHashMap;

use super::breakdown::{Breakdown, Cost, Costs};
use super::context::{ContextId, Contexts};
use super::model::{Part, Profile, Section};
use super::peak::PeakMemory;
use crate::symbols::{Strides, Symbols};

/// Profiles the run of `program` that `machine` is about to start.
pub fn of_run(machine: &mut Machine, program: &Program, symbols: &Symbols) -> (Profile, Outcome) {
    let mut recorder = Recorder::new(program, symbols);
    let (counts, outcome) = recorder.record(machine);
    let profile = Profile {
        cycles: outcome.cycles,
        peak_live_cells: recorder.peak.cells,
        moves: Vec::new(),
        sections: vec![recorder.section(Part::Whole, "The whole run", &counts)],
    };
    (profile, outcome)
}

pub(super) struct Recorder<'a> {
    contexts: Contexts<'a>,
    program: &'a [Instruction],
    strides: Strides,
    /// By address, the cells that all earlier instructions would allocate if each ran once.
    cells_before: Vec<u64>,
    pub(super) peak: PeakMemory,
}

/// Instructions that ran one after another, without a jump.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Block {
    context: ContextId,
    start: Address,
    end: Address,
    /// Whether the last one faulted, and so allocated nothing.
    faulted: bool,
}

/// How often each block ran.
#[derive(Default)]
pub(super) struct BlockCounts(FxHashMap<Block, u64>);

impl BlockCounts {
    pub(super) fn add_all(&mut self, other: &Self) {
        for (&block, count) in &other.0 {
            *self.0.entry(block).or_default() += count;
        }
    }
}

impl<'a> Recorder<'a> {
    pub(super) fn new(program: &'a Program, symbols: &'a Symbols<'a>) -> Self {
        let program = program.instructions();
        let totals = program.iter().scan(0, |sum, &instruction| {
            *sum += instruction.allocated_cells();
            Some(*sum)
        });
        Self {
            contexts: Contexts::new(symbols),
            program,
            strides: Strides::new(program, |_| false),
            cells_before: std::iter::once(0).chain(totals).collect(),
            peak: PeakMemory::default(),
        }
    }

    /// Takes a run from its first instruction to its end.
    pub(super) fn record(&mut self, machine: &mut Machine) -> (BlockCounts, Outcome) {
        let mut counts = BlockCounts::default();
        // The context outside each entry of the control stack.
        let mut outer: Vec<ContextId> = Vec::new();
        let mut context = ContextId::default();
        self.peak.measure(machine);
        loop {
            let (start, cycles) = (machine.address(), machine.cycles());
            let outcome = machine.advance(self.strides.at(start));
            let end = start + (machine.cycles() - cycles) as Address;
            if start < end {
                let has_failed = outcome.as_ref().is_some_and(|ended| ended.result.is_err());
                let faulted = has_failed && machine.address() == end - 1;
                let block = Block {
                    context,
                    start,
                    end,
                    faulted,
                };
                *counts.0.entry(block).or_default() += 1;
                self.peak.update(machine, self.cells(start..end));
            }
            if let Some(outcome) = outcome {
                self.peak.measure(machine);
                return (counts, outcome);
            }
            let entries = machine.control_stack().len();
            if entries > outer.len() {
                outer.push(context);
                let last = self.program[end as usize - 1];
                if self.contexts.symbols.is_call(last) {
                    context = self.contexts.call(context, end - 1);
                }
            } else if entries < outer.len() {
                context = outer.pop().unwrap_or_default();
            }
        }
    }

    pub(super) fn section(&self, part: Part, title: &str, counts: &BlockCounts) -> Section {
        let mut costs = Costs::default();
        for (block, &count) in &counts.0 {
            for address in block.start..block.end {
                let is_done = !block.faulted || address + 1 < block.end;
                *costs.entry((block.context, address)).or_default() += Cost {
                    cycles: count,
                    cells: count * self.cells(address..address + u32::from(is_done)),
                };
            }
        }
        Section {
            part,
            title: title.into(),
            breakdown: Breakdown::new(&self.contexts, &costs),
        }
    }

    fn cells(&self, addresses: std::ops::Range<Address>) -> u64 {
        self.cells_before[addresses.end as usize] - self.cells_before[addresses.start as usize]
    }
}
