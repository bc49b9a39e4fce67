//! The baseline back end: a fast compiler from the IR to x86-64.
//!
//! With Cranelift, a short game spends more time compiling than in compiled code. This back end lays
//! the likely path out in a straight line, and allocates registers in one pass over it.
//!
//! Regions have no prologue: the trampoline saves the host's registers and reserves the spill slots.
//! They jump to each other directly, and those jumps are patched whenever their target is compiled.
#![allow(unsafe_code)]

mod allocator;
mod assembler;
mod barrier;
mod codegen;
mod liveness;
mod parallel_move;

use std::sync::atomic::{AtomicI32, Ordering};

use region::{Allocation, Protection};
use rustc_hash::FxHashMap;

use self::codegen::Generator;
use super::ir::Function;
use crate::gcc::Address;

/// Whether the host runs its code, and calls functions as System V says.
pub(in crate::gcc) const SUPPORTS_HOST: bool = cfg!(all(target_arch = "x86_64", unix));

/// Each region begins a cache line, which no other thread can have fetched as code.
const ALIGNMENT: usize = 64;

/// The room for a program's code. Only the part in use is ever mapped.
const BASE_BYTES: usize = 4 << 20;
const BYTES_PER_INSTRUCTION: usize = 512;

pub(super) struct Baseline {
    /// It starts with the stub, and then the trampoline.
    memory: Allocation,
    used: usize,
    generator: Generator,
    links: FxHashMap<Address, Link>,
}

/// Offsets into the memory.
#[derive(Default)]
struct Link {
    /// Of an address's latest region, or else 0, which is the stub.
    entry: usize,
    /// Of the end of each jump to it.
    jumps: Vec<usize>,
}

// SAFETY: a mapping belongs to the process, and to no one thread.
unsafe impl Send for Baseline {}

impl Baseline {
    /// The back end, its stub and its trampoline. `None` unless the host suits it, and allows memory
    /// that is both writable and executable.
    pub(super) fn new(instructions: usize) -> Option<(Self, *mut u8, *mut u8)> {
        let bytes = SUPPORTS_HOST.then_some(BASE_BYTES + BYTES_PER_INSTRUCTION * instructions)?;
        let mut baseline = Self {
            memory: region::alloc(bytes, Protection::READ_WRITE_EXECUTE).ok()?,
            used: 0,
            generator: Generator::default(),
            links: FxHashMap::default(),
        };
        baseline.generator.stub();
        let stub = baseline.place()?;
        baseline.generator.trampoline();
        let trampoline = baseline.place()?;
        let [stub, trampoline] = [stub, trampoline].map(|offset| baseline.at(offset));
        Some((baseline, stub, trampoline))
    }

    /// `entries` is the address of the table of regions. Gives `None` if the region needs too many
    /// spill slots, or the memory is full.
    pub(super) fn compile(
        &mut self,
        function: &Function,
        root: Address,
        entries: i64,
    ) -> Option<*mut u8> {
        self.generator.region(function, entries)?;
        let entry = self.place()?;
        let start = self.at(0);
        let own = self.links.entry(root).or_default();
        own.entry = entry;
        let earlier = own.jumps.len();
        for &(end, target) in &self.generator.exits {
            let link = self.links.entry(target).or_default();
            link.jumps.push(entry + end);
            patch(start, entry + end, link.entry);
        }
        // Last, since other threads may follow these at once.
        self.links[&root].jumps[..earlier]
            .iter()
            .for_each(|&end| patch(start, end, entry));
        #[cfg(test)]
        crate::jit::Usage::count_function(true);
        Some(self.at(entry))
    }

    /// Copies the generator's code into the memory, and gives its offset.
    fn place(&mut self) -> Option<usize> {
        let start = self.used.next_multiple_of(ALIGNMENT);
        let (target, code) = (self.at(start), self.generator.code());
        self.used = Some(start + code.len()).filter(|&end| end <= self.memory.len())?;
        // SAFETY: those bytes are within the memory, and nothing leads to them yet.
        unsafe { target.copy_from_nonoverlapping(code.as_ptr(), code.len()) };
        Some(start)
    }

    fn at(&mut self, offset: usize) -> *mut u8 {
        self.memory.as_mut_ptr::<u8>().wrapping_add(offset)
    }
}

/// Redirects the jump that ends at an offset. A thread that is running it takes the old or the new way.
fn patch(memory: *mut u8, end: usize, target: usize) {
    // SAFETY: a jump between regions ends in its distance, which the assembler has aligned.
    let distance = unsafe { AtomicI32::from_ptr(memory.add(end).cast::<i32>().sub(1)) };
    distance.store(target as i32 - end as i32, Ordering::Release);
}
