//! Executable memory that packs regions side by side.
//!
//! Cranelift's own provider gives each region a page, so that it never writes to a page that may be
//! running. That costs two system calls and a page fault per region, and the regions all compete
//! for the same few sets of the instruction cache.
#![allow(unsafe_code)]

use std::io;

use cranelift_jit::{BranchProtection, JITMemoryKind, JITMemoryProvider};
use cranelift_module::ModuleResult;
use region::{Allocation, Protection};

const CHUNK_BYTES: usize = 1 << 20;

/// Each region begins a cache line, which no other thread can have fetched as code.
const ALIGNMENT: usize = 64;

pub(super) struct PackedMemory {
    chunks: Vec<Allocation>,
    /// Of the last chunk.
    used: usize,
}

// SAFETY: a mapping belongs to the process, and to no one thread.
unsafe impl Send for PackedMemory {}

impl PackedMemory {
    /// `None` unless the host keeps its instruction cache coherent by itself, and allows memory
    /// that is both writable and executable.
    pub(super) fn new() -> Option<Self> {
        let chunk = cfg!(target_arch = "x86_64").then(|| new_chunk(CHUNK_BYTES).ok())??;
        Some(Self {
            chunks: vec![chunk],
            used: 0,
        })
    }
}

fn new_chunk(bytes: usize) -> io::Result<Allocation> {
    region::alloc(bytes, Protection::READ_WRITE_EXECUTE).map_err(io::Error::other)
}

impl JITMemoryProvider for PackedMemory {
    fn allocate(&mut self, size: usize, align: u64, _: JITMemoryKind) -> io::Result<*mut u8> {
        let mut start = self.used.next_multiple_of(ALIGNMENT.max(align as usize));
        let last = self.chunks.last();
        if last.is_none_or(|chunk| start + size > chunk.len()) {
            self.chunks.push(new_chunk(size.max(CHUNK_BYTES))?);
            start = 0;
        }
        self.used = start + size;
        let last = self.chunks.len() - 1;
        Ok(self.chunks[last].as_mut_ptr::<u8>().wrapping_add(start))
    }

    unsafe fn free_memory(&mut self) {
        self.chunks.clear();
    }

    fn finalize(&mut self, _: BranchProtection) -> ModuleResult<()> {
        Ok(())
    }
}
