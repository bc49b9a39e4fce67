//! Drives Lambda-Man's machine from jump to jump, and counts each straight stretch in its context.

use lambdaman_emulator::gcc::{Address, Instruction, Machine, Outcome, Program};
use rustc_hash::FxHashMap;

use super::breakdown::{Breakdown, Cost, Costs};
use super::context::{ContextId, Contexts};
use super::peak::Peak;
use crate::symbols::{Strides, Symbols};

pub struct Recorder<'a> {
    contexts: Contexts<'a>,
    program: &'a [Instruction],
    strides: Strides,
    /// By address, the cells that all earlier instructions would allocate if each ran once.
    cells_before: Vec<u64>,
    peak: Peak,
}

/// Instructions that ran one after another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Stretch {
    context: ContextId,
    start: Address,
    end: Address,
    /// Whether the last one faulted, and so allocated nothing.
    faulted: bool,
}

/// How often each stretch ran.
#[derive(Default)]
pub struct Tally(FxHashMap<Stretch, u64>);

impl Tally {
    pub(super) fn absorb(&mut self, other: &Self) {
        for (&stretch, count) in &other.0 {
            *self.0.entry(stretch).or_default() += count;
        }
    }
}

impl<'a> Recorder<'a> {
    pub fn new(program: &'a Program, symbols: &'a Symbols<'a>) -> Self {
        let program = program.instructions();
        let sums = program.iter().scan(0, |sum, &instruction| {
            *sum += instruction.allocated_cells();
            Some(*sum)
        });
        Self {
            contexts: Contexts::new(symbols),
            program,
            strides: Strides::new(program, |_| false),
            cells_before: std::iter::once(0).chain(sums).collect(),
            peak: Peak::default(),
        }
    }

    /// Takes a run from its first instruction to its end.
    pub fn record(&mut self, machine: &mut Machine) -> (Tally, Outcome) {
        let mut tally = Tally::default();
        // The context outside each entry of the control stack.
        let mut outer: Vec<ContextId> = Vec::new();
        let mut context = ContextId::default();
        self.peak.count(machine);
        loop {
            let (start, cycles) = (machine.address(), machine.cycles());
            let outcome = machine.advance(self.strides.at(start));
            let end = start + (machine.cycles() - cycles) as Address;
            if start < end {
                let has_failed = outcome.as_ref().is_some_and(|ended| ended.result.is_err());
                let faulted = has_failed && machine.address() == end - 1;
                let stretch = Stretch {
                    context,
                    start,
                    end,
                    faulted,
                };
                *tally.0.entry(stretch).or_default() += 1;
                self.peak.follow(machine, self.cells(start..end));
            }
            if let Some(outcome) = outcome {
                self.peak.count(machine);
                return (tally, outcome);
            }
            let entries = machine.control_stack().len();
            if entries > outer.len() {
                outer.push(context);
                if self
                    .contexts
                    .symbols
                    .is_call(self.program[end as usize - 1])
                {
                    context = self.contexts.call(context, end - 1);
                }
            } else if entries < outer.len() {
                context = outer.pop().unwrap_or_default();
            }
        }
    }

    pub fn peak_live_cells(&self) -> u64 {
        self.peak.most()
    }

    pub fn breakdown(&self, tally: &Tally) -> Breakdown {
        let mut costs = Costs::default();
        for (stretch, &count) in &tally.0 {
            for address in stretch.start..stretch.end {
                let is_done = !stretch.faulted || address + 1 < stretch.end;
                *costs.entry((stretch.context, address)).or_default() += Cost {
                    cycles: count,
                    cells: count * self.cells(address..address + u32::from(is_done)),
                };
            }
        }
        Breakdown::new(&self.contexts, &costs)
    }

    fn cells(&self, addresses: std::ops::Range<Address>) -> u64 {
        self.cells_before[addresses.end as usize] - self.cells_before[addresses.start as usize]
    }
}
