//! Counts the instructions of the ghosts that run one program.

use lambdaman_emulator::game::GhostRun;
use lambdaman_emulator::gcc::Address;
use rustc_hash::FxHashMap;

use super::breakdown::{Breakdown, Cost};
use super::context::{ContextId, Contexts};
use super::model::{Part, Section};
use crate::symbols::Symbols;
use crate::text::printable;

pub(super) struct GhostRecorder<'a> {
    name: &'a str,
    contexts: Contexts<'a>,
    /// How often each address has run in each context.
    counts: FxHashMap<ContextId, [u64; 256]>,
}

impl<'a> GhostRecorder<'a> {
    pub(super) fn new(name: &'a str, symbols: &'a Symbols<'a>) -> Self {
        let (contexts, counts) = (Contexts::new(symbols), FxHashMap::default());
        Self {
            name,
            contexts,
            counts,
        }
    }

    pub(super) fn record(&mut self, mut run: GhostRun) {
        let symbols = self.contexts.symbols;
        let routine = |run: &GhostRun| symbols.ghost_routine(run.processor().address());
        loop {
            let calls = symbols.ghost_calls(run.processor());
            let enter = |outer, &call| self.contexts.call(outer, call);
            let context = calls[1..].iter().rfold(ContextId::default(), enter);
            let (counts, entered) = (
                self.counts.entry(context).or_insert([0; 256]),
                routine(&run),
            );
            while routine(&run) == entered {
                let (address, before) = (run.processor().address(), run.processor().cycles());
                let ending = run.step();
                counts[usize::from(address)] += u64::from(run.processor().cycles() - before);
                if ending.is_some() {
                    return;
                }
            }
        }
    }

    /// There is none if no ghost has run the program.
    pub(super) fn section(&self) -> Option<Section> {
        let costs = self.counts.iter().flat_map(|(&context, counts)| {
            let counted = (0..).zip(counts).filter(|&(_, &cycles)| cycles > 0);
            counted.map(move |(address, &cycles): (Address, _)| {
                ((context, address), Cost { cycles, cells: 0 })
            })
        });
        let breakdown = Breakdown::new(&self.contexts, costs);
        (breakdown.total.cycles > 0).then(|| Section {
            part: Part::Ghosts,
            title: format!("Ghost program {}", printable(self.name)),
            breakdown,
        })
    }
}
