//! The functions that native code calls, for work that would take it too much code.
#![allow(unsafe_code)]

use crate::gcc::heap::Word;
use crate::gcc::processor::Processor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Helper {
    /// From the processor, a frame and a depth, gives that ancestor.
    Ancestor,
    /// Copies to an address from another, that many words.
    Copy,
}

impl Helper {
    /// That of an `extern "C"` function of three words.
    pub(super) fn address(self) -> i64 {
        let function = match self {
            Self::Ancestor => ancestor as *const (),
            Self::Copy => copy as *const (),
        };
        function.expose_provenance() as i64
    }
}

extern "C" fn ancestor(processor: &Processor, frame: Word, depth: usize) -> Word {
    processor.heap.distant_ancestor(frame, depth as u32)
}

/// # Safety
/// Both must have that many words, and not overlap.
unsafe extern "C" fn copy(target: *mut Word, source: *const Word, count: usize) {
    // SAFETY: by this function's contract.
    unsafe { target.copy_from_nonoverlapping(source, count) };
}
