//! Symbols for code that has no source map: its own lines and labels, and a guess at its functions.

use std::collections::BTreeSet;
use std::fmt::Display;

use lambdaman_compiler::{Assembly, GhostAssembly, Origin, Routine, Sources};
use lambdaman_emulator::gcc::{Address, Instruction};
use lambdaman_emulator::ghc;

use super::Frame;

#[derive(Default)]
pub struct Listing {
    sources: Sources,
    /// By address.
    origins: Vec<Origin>,
    /// Each function's name and start, and then the other labels.
    labels: Vec<(String, Address)>,
    /// By address, the label of the function that it belongs to, unless nothing leads there.
    owners: Vec<Option<usize>>,
    routines: Vec<Routine>,
}

impl Listing {
    pub(crate) fn of_gcc(sources: &Sources, code: &Assembly<Instruction>) -> Self {
        Self::of_assembly(sources, code).with_functions(code.instructions())
    }

    pub(crate) fn of_ghost(sources: &Sources, ghost: &GhostAssembly) -> Self {
        let mut listing = Self::of_assembly(sources, ghost.code());
        listing.owners = vec![None; ghost.code().instructions().len()];
        for (index, routine) in ghost.routines().iter().enumerate() {
            let start = routine.addresses().start as Address;
            listing.labels.insert(index, (routine.name().into(), start));
            listing.owners[routine.addresses()].fill(Some(index));
        }
        listing.routines = ghost.routines().to_vec();
        listing
    }

    fn of_assembly(sources: &Sources, code: &Assembly<impl Display>) -> Self {
        let origins = (0..).map_while(|address| code.origin(address));
        let label = |(name, address): (&str, usize)| (name.to_owned(), address as Address);
        Self {
            sources: sources.clone(),
            origins: origins.cloned().collect(),
            labels: code.labels().map(label).collect(),
            ..Self::default()
        }
    }

    /// A function starts at 0 or where an `LDF` points, and owns the code that it reaches before another does.
    fn with_functions(mut self, program: &[Instruction]) -> Self {
        let closures = program.iter().filter_map(|instruction| match *instruction {
            Instruction::Ldf(start) if (start as usize) < program.len() => Some(start),
            _ => None,
        });
        let starts: BTreeSet<Address> = closures.chain([0]).collect();
        self.owners = vec![None; program.len()];
        for (index, &start) in starts.iter().enumerate() {
            let mut pending = vec![start];
            while let Some(address) = pending.pop() {
                let is_others = address != start && starts.contains(&address);
                if !is_others && self.owners.get(address as usize) == Some(&None) {
                    self.owners[address as usize] = Some(index);
                    pending.extend(program[address as usize].successors(address));
                }
            }
        }
        let named = |start: Address| {
            let first = self.labels.partition_point(|&(_, at)| at < start);
            let label = self.labels.get(first).filter(|&&(_, at)| at == start);
            label.cloned().unwrap_or((format!("@{start}"), start))
        };
        let functions: Vec<_> = starts.into_iter().map(named).collect();
        self.labels.splice(..0, functions);
        self
    }

    pub(super) fn sources(&self) -> &Sources {
        &self.sources
    }

    /// A private label may stand in many places.
    pub(crate) fn addresses_of(&self, label: &str) -> impl Iterator<Item = Address> {
        let named = self.labels.iter().filter(move |(name, _)| name == label);
        let addresses = named.map(|&(_, address)| address);
        addresses.filter(|&address| (address as usize) < self.owners.len())
    }

    pub(super) fn frames(&self, address: Address) -> Vec<Frame<'_>> {
        let Some(owner) = self.owner(address) else {
            return Vec::new();
        };
        let origin = self.origins.get(address as usize);
        let mut span = origin.map(Origin::span);
        let mut frames = Vec::new();
        for expansion in origin.into_iter().flat_map(Origin::trail) {
            if let Some(name) = expansion.macro_name() {
                frames.push(Frame {
                    inlined: true,
                    ..Frame::of(name, span.replace(expansion.span()))
                });
            }
        }
        frames.push(Frame::of(&self.labels[owner].0, span));
        frames
    }

    pub(super) fn ghost_calls(&self, processor: &ghc::Processor) -> Vec<Address> {
        let caller = |&address: &Address| {
            let byte = self.routines.get(self.owner(address)?)?.return_address()?;
            Address::from(*processor.memory().get(byte)?).checked_sub(1)
        };
        // No routine is recursive, but a stray store can make it look so.
        std::iter::successors(Some(processor.address().into()), caller)
            .take(self.routines.len().max(1))
            .collect()
    }

    pub(super) fn owner(&self, address: Address) -> Option<usize> {
        *self.owners.get(address as usize)?
    }
}
