//! The code cache: compiles a program's regions, keeps them and enters them.
#![allow(unsafe_code)]

use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, Ordering};

use cranelift_codegen::Context;
use rustc_hash::FxHashMap;

use super::linkage::ExitReason;
use super::plan::{CompilerInput, Speculation};
use super::planner::{self, Tables};
use super::{baseline, linkage, translate};
use crate::gcc::Address;
use crate::gcc::processor::{Processor, stop_address};
use crate::jit::Jit;

type Trampoline = unsafe extern "C" fn(*mut Processor, *const u8) -> i64;

pub(super) struct Code {
    /// For each address that a jump may reach, the region rooted there, or else the `stub`.
    entries: Box<[AtomicPtr<u8>]>,
    /// The address of the code that reports [`ExitReason::Uncompiled`].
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
    bailouts: u32,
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
    pub(super) fn enter(&self, processor: &mut Processor) -> ExitReason {
        let entry = self.entries[processor.program_counter as usize].load(Ordering::Acquire);
        // Native code does not save what it pops, so save the most that this fuel can pop. Only a
        // call with many arguments pops more, and it is guarded against the data stack's watermark.
        let fuel = processor.fuel as usize;
        processor.control.lower_watermark(2 * fuel);
        processor.data.lower_watermark(fuel);

        // SAFETY: the entry is a region, which stays within its fuel, and so within the room that
        // `begin_slice` reserved. It checks each value's kind and each frame's size before use.
        let status = unsafe { (self.trampoline)(processor, entry) };
        #[cfg(test)]
        crate::jit::Usage::count_cycles(fuel as u64 - processor.fuel);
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
        let tolerated_bailouts = (size / 2).min(input.tuning.threshold);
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
        let plan = planner::plan(root, speculation, input, &has_region, &mut compiler.tables);
        let links = linkage::Links {
            entries: self.entries.as_ptr().expose_provenance() as i64,
            stub: self.stub as i64,
        };
        translate::region(&mut compiler.context.func, &plan, input, links);
        region.versions += 1;
        region.size = region.size.max(plan.size);
        region.bailouts = 0;
        if let Some(entry) = compiler.define(input.tuning.is_portable) {
            self.entries[root as usize].store(entry, Ordering::Release);
            input.profile.mark_compiled(root);
        }
    }
}

impl Compiler {
    fn with_trampoline(is_portable: bool) -> Option<(Self, *mut u8)> {
        let (mut jit, mut context) = (Jit::new(is_portable)?, Context::new());
        linkage::trampoline(&mut context.func, jit.host_convention());
        let code =
            (baseline::SUPPORTS_HOST && !is_portable).then(|| baseline::compile(&context.func));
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
            (self.allows_baseline && !is_portable).then(|| baseline::compile(&self.context.func));
        self.jit.define(&mut self.context, code.flatten())
    }
}
