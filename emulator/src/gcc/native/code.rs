//! A program's machine code: compiling it, keeping it and entering it.
#![allow(unsafe_code)]

use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, Ordering};

use cranelift_codegen::Context;
use rustc_hash::FxHashMap;

use super::plan::Daring;
use super::planner::{self, Tables};
use super::{Runner, linkage, quick, translate};
use crate::gcc::Address;
use crate::gcc::processor::{Processor, stop_address};
use crate::jit::Jit;

/// Why native code came back. Its status is a code address plus the variant's number.
pub(super) enum Departure {
    /// It jumped to an address that has no code.
    Uncompiled,
    /// The next instruction is one that only the interpreter knows.
    Unsupported,
    OutOfFuel,
    /// The region with this root gave up, and left the processor in no usable state.
    Bail(Address),
}

impl Departure {
    pub(super) const UNSUPPORTED: i64 = 1;
    pub(super) const OUT_OF_FUEL: i64 = 2;
    pub(super) const BAIL: i64 = 3;
}

type Trampoline = unsafe extern "C" fn(*mut Processor, *const u8) -> i64;

pub(super) struct Code {
    /// For each address that a jump may reach, the region rooted there, or else the `stub`.
    entries: Box<[AtomicPtr<u8>]>,
    /// The address of the code that reports [`Departure::Uncompiled`].
    stub: usize,
    trampoline: Trampoline,
    compiler: Mutex<Compiler>,
}

struct Compiler {
    jit: Jit,
    context: Context,
    regions: FxHashMap<Address, Region>,
    tables: Tables,
    /// Whether the trampoline came from the baseline back end. Only that one saves the registers
    /// that baseline regions overwrite, and has the stack slots that they spill to.
    allows_baseline: bool,
}

#[derive(Default)]
struct Region {
    /// How often it has been compiled.
    versions: u32,
    /// The most instructions in any version.
    size: u32,
    bails: u32,
}

impl Code {
    /// `None` if the host is unsupported, or refuses executable memory.
    pub(super) fn new(instructions: usize, is_portable: bool) -> Option<Self> {
        let (mut compiler, trampoline) = Compiler::with_trampoline(is_portable)?;
        linkage::stub(&mut compiler.context.func);
        let stub = compiler.define(is_portable)?;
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
    pub(super) fn enter(&self, processor: &mut Processor) -> Departure {
        let entry = self.entries[processor.counter as usize].load(Ordering::Acquire);
        // No run of this many cycles pops further, except by a call with many arguments. Native
        // code checks for that against the data stack's floor.
        let fuel = processor.fuel as usize;
        processor.control.expose(2 * fuel);
        processor.data.expose(fuel);

        // SAFETY: the entry is a region, which stays within its fuel, and so within the room that
        // `begin_slice` reserved. It checks each value's kind and each frame's size before use.
        let status = unsafe { (self.trampoline)(processor, entry) };
        #[cfg(test)]
        crate::jit::Usage::count_cycles(fuel as u64 - processor.fuel);
        processor.counter = (status >> 3) as Address;
        match status & 7 {
            Departure::UNSUPPORTED => Departure::Unsupported,
            Departure::OUT_OF_FUEL => Departure::OutOfFuel,
            Departure::BAIL => Departure::Bail(processor.counter),
            _ => Departure::Uncompiled,
        }
    }

    /// Compiles a region for an address, unless that has been tried. Says whether there is one.
    pub(super) fn compile(&self, root: Address, runner: &Runner) -> bool {
        if let Ok(mut compiler) = self.compiler.lock()
            && !compiler.regions.contains_key(&root)
        {
            self.install(&mut compiler, root, runner);
        }
        self.has_entry(root)
    }

    /// Compiles a region afresh once its bails have cost about as much as that will.
    /// Returns the region's size.
    pub(super) fn note_bail(&self, root: Address, runner: &Runner) -> u64 {
        let Ok(mut compiler) = self.compiler.lock() else {
            return u64::from(u32::MAX);
        };
        let region = compiler.regions.entry(root).or_default();
        let size = region.size;
        region.bails = region.bails.saturating_add(1);
        let patience = (size / 2).min(runner.tuning.threshold);
        if region.bails > patience && Daring::after(region.versions - 1) != Daring::None {
            self.install(&mut compiler, root, runner);
        }
        size.into()
    }

    fn install(&self, compiler: &mut Compiler, root: Address, runner: &Runner) {
        let region = compiler.regions.entry(root).or_default();
        let daring = Daring::after(region.versions);
        let plan = planner::plan(root, daring, runner, self, &mut compiler.tables);
        let links = linkage::Links {
            entries: self.entries.as_ptr().expose_provenance() as i64,
            stub: self.stub as i64,
        };
        translate::region(&mut compiler.context.func, &plan, runner, links);
        region.versions += 1;
        region.size = region.size.max(plan.size);
        region.bails = 0;
        if let Some(entry) = compiler.define(runner.tuning.is_portable) {
            self.entries[root as usize].store(entry, Ordering::Release);
            runner.shared.profile.mark_compiled(root);
        }
    }
}

impl Compiler {
    fn with_trampoline(is_portable: bool) -> Option<(Self, *mut u8)> {
        let (mut jit, mut context) = (Jit::new(is_portable)?, Context::new());
        linkage::trampoline(&mut context.func, jit.host_convention());
        let code = (quick::SUITS_HOST && !is_portable).then(|| quick::compile(&context.func));
        let code = code.flatten();
        let allows_baseline = code.is_some();
        let trampoline = jit.define(&mut context, code)?;
        let compiler = Self {
            jit,
            context,
            regions: FxHashMap::default(),
            tables: Tables::default(),
            allows_baseline,
        };
        Some((compiler, trampoline))
    }

    /// Compiles the context's function, which is a region or the stub.
    fn define(&mut self, is_portable: bool) -> Option<*mut u8> {
        let code =
            (self.allows_baseline && !is_portable).then(|| quick::compile(&self.context.func));
        self.jit.define(&mut self.context, code.flatten())
    }
}
