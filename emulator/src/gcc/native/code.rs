//! The code cache: compiles a program's regions, keeps them and enters them.
#![allow(unsafe_code)]

use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, Ordering};

use rustc_hash::FxHashMap;

use super::baseline::Baseline;
use super::ir::Function;
use super::linkage::{ExitReason, Trampoline};
use super::plan::{CompilerInput, Speculation};
use super::planner::{self, Tables};
use super::portable::Portable;
use super::{peel, translate};
use crate::gcc::Address;
use crate::gcc::processor::{Processor, stop_address};

pub(super) struct Code {
    /// For each address that a jump may reach, the region rooted there, or else the `stub`.
    entries: Box<[AtomicPtr<u8>]>,
    /// The address of the code that reports [`ExitReason::Uncompiled`].
    stub: usize,
    trampoline: Trampoline,
    compiler: Mutex<Compiler>,
}

struct Compiler {
    back_end: BackEnd,
    function: Function,
    regions: FxHashMap<Address, Region>,
    tables: Tables,
}

enum BackEnd {
    Baseline(Box<Baseline>),
    Portable(Box<Portable>),
}

#[derive(Default)]
struct Region {
    /// How often it has been compiled.
    versions: u32,
    /// The most instructions in any version.
    size: u32,
    bailouts: u32,
}

impl Code {
    /// `None` if the host is unsupported, or refuses executable memory.
    pub(super) fn new(instructions: usize, is_portable: bool) -> Option<Self> {
        let (back_end, stub, trampoline) = match (!is_portable)
            .then(|| Baseline::new(instructions))
            .flatten()
        {
            Some((baseline, stub, trampoline)) => {
                (BackEnd::Baseline(baseline.into()), stub, trampoline)
            }
            None => Portable::new().map(|(portable, stub, trampoline)| {
                (BackEnd::Portable(portable.into()), stub, trampoline)
            })?,
        };
        let compiler = Compiler {
            back_end,
            function: Function::default(),
            regions: FxHashMap::default(),
            tables: Tables::default(),
        };
        Some(Self {
            entries: (0..=stop_address(instructions))
                .map(|_| AtomicPtr::new(stub))
                .collect(),
            stub: stub.expose_provenance(),
            // SAFETY: it was compiled with this signature, in the host's calling convention.
            trampoline: unsafe { std::mem::transmute::<*mut u8, Trampoline>(trampoline) },
            compiler: Mutex::new(compiler),
        })
    }

    pub(super) fn has_entry(&self, address: Address) -> bool {
        let entry = self.entries.get(address as usize);
        entry.is_some_and(|entry| entry.load(Ordering::Relaxed).addr() != self.stub)
    }

    /// Runs from the processor's counter, in a slice that has been begun on this code's program.
    pub(super) fn enter(&self, processor: &mut Processor) -> ExitReason {
        let entry = self.entries[processor.program_counter as usize].load(Ordering::Acquire);
        // Native code does not save what it pops, so save the most that this fuel can pop. Only a
        // call with many arguments pops more, and it is checked against the data stack's watermark.
        let fuel = processor.fuel as usize;
        processor.control.lower_watermark(2 * fuel);
        processor.data.lower_watermark(fuel);

        // SAFETY: the entry is a region, which stays within its fuel, and so within the room that
        // `begin_slice` reserved. It checks each value's kind and each frame's size before use.
        let status = unsafe { (self.trampoline)(processor, entry) };
        #[cfg(test)]
        crate::jit::Usage::count_cycles((fuel as u64).saturating_sub(processor.fuel));
        processor.program_counter = (status >> 3) as Address;
        match status & 7 {
            ExitReason::UNSUPPORTED => ExitReason::Unsupported,
            ExitReason::OUT_OF_FUEL => ExitReason::OutOfFuel,
            ExitReason::BAIL => ExitReason::Bail(processor.program_counter),
            _ => ExitReason::Uncompiled,
        }
    }

    /// Compiles a region for an address, unless that has been tried. Says whether there is one.
    pub(super) fn compile(&self, root: Address, input: CompilerInput) -> bool {
        if let Ok(mut compiler) = self.compiler.lock()
            && !compiler.regions.contains_key(&root)
        {
            self.install(&mut compiler, root, input);
        }
        self.has_entry(root)
    }

    /// Counts a bailout, and recompiles the region once its bailouts have cost about as much as
    /// compiling does. Returns the region's size.
    pub(super) fn record_bailout(&self, root: Address, input: CompilerInput) -> u64 {
        let Ok(mut compiler) = self.compiler.lock() else {
            return u64::from(u32::MAX);
        };
        let region = compiler.regions.entry(root).or_default();
        let size = region.size;
        region.bailouts = region.bailouts.saturating_add(1);
        let tolerated_bailouts = (size / 8).min(input.tuning.threshold);
        if region.bailouts > tolerated_bailouts
            && Speculation::after(region.versions - 1) != Speculation::None
        {
            self.install(&mut compiler, root, input);
        }
        size.into()
    }

    fn install(&self, compiler: &mut Compiler, root: Address, input: CompilerInput) {
        let region = compiler.regions.entry(root).or_default();
        let speculation = Speculation::after(region.versions);
        let has_region = |address| self.has_entry(address);
        let mut plan = planner::plan(root, speculation, input, &has_region, &mut compiler.tables);
        peel::peel_loops(&mut plan);
        translate::region(&mut compiler.function, &plan, input);
        region.versions += 1;
        region.size = region.size.max(plan.size);
        region.bailouts = 0;
        let entries = self.entries.as_ptr().expose_provenance() as i64;
        let entry = match &mut compiler.back_end {
            BackEnd::Baseline(baseline) => baseline.compile(&compiler.function, root, entries),
            BackEnd::Portable(portable) => portable.compile(&compiler.function, entries),
        };
        if let Some(entry) = entry {
            self.entries[root as usize].store(entry, Ordering::Release);
            input.profile.mark_compiled(root);
            // Straight-line code that did not fit is as hot as this, though no jump leads there.
            plan.continuations(input.program)
                .for_each(|address| input.profile.count_entries(address, input.tuning.threshold));
        }
    }
}
