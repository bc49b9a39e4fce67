//! Zeroed memory from the system, which maps pages on first use. So unused room costs only addresses.

use std::ops::Range;

use super::Word;

#[cfg(any(unix, windows))]
pub(super) struct Mapping(memmap2::MmapMut);

#[cfg(any(unix, windows))]
impl Mapping {
    /// It has at least that many words.
    pub(super) fn new(words: usize, wants_huge_pages: bool) -> Self {
        use std::alloc::{Layout, handle_alloc_error};

        // Linux aligns a mapping of whole huge pages.
        let bytes =
            (words * Word::BYTES).next_multiple_of(if wants_huge_pages { 1 << 21 } else { 1 });
        let mapping = memmap2::MmapMut::map_anon(bytes).unwrap_or_else(|_| {
            handle_alloc_error(Layout::array::<Word>(words).unwrap_or(Layout::new::<Word>()))
        });
        #[cfg(target_os = "linux")]
        if wants_huge_pages {
            // A refusal costs only speed.
            let _ = mapping.advise(memmap2::Advice::HugePage);
        }
        Self(mapping)
    }

    pub(super) fn words(&mut self) -> Range<*mut Word> {
        let bytes = self.0.as_mut_ptr_range();
        bytes.start.cast()..bytes.end.cast()
    }
}

/// WebAssembly has only the allocator.
#[cfg(not(any(unix, windows)))]
pub(super) struct Mapping(Vec<u64>);

#[cfg(not(any(unix, windows)))]
impl Mapping {
    pub(super) fn new(words: usize, _wants_huge_pages: bool) -> Self {
        Self(vec![0; words])
    }

    pub(super) fn words(&mut self) -> Range<*mut Word> {
        let start = self.0.as_mut_ptr().cast::<Word>();
        start..start.wrapping_add(self.0.len())
    }
}
