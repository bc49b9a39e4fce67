//! A block of words for bump allocation.

use std::alloc::{Layout, handle_alloc_error};

use memmap2::MmapMut;

use super::Word;

/// From this size on a space asks for huge pages, which fault and miss the TLB far less.
const HUGE_PAGE_BYTES: usize = 1 << 21;

/// Like a `Vec<Word>`, but its end is a pointer that native code can move, and it grows only
/// when asked to, so pointers into it stay valid.
pub(in crate::gcc) struct Space {
    base: *mut Word,
    pub(super) top: *mut Word,
    end: *mut Word,
    /// The owner of the memory.
    _mapping: Option<MmapMut>,
}

impl Space {
    pub(super) fn empty() -> Self {
        let base = std::ptr::dangling_mut();
        Self {
            base,
            top: base,
            end: base,
            _mapping: None,
        }
    }

    /// The system maps pages on first use, so unused capacity costs only addresses.
    pub(super) fn with_capacity(words: usize) -> Self {
        let mut bytes = words * Word::BYTES;
        if bytes >= HUGE_PAGE_BYTES {
            // Linux aligns a mapping of whole huge pages.
            bytes = bytes.next_multiple_of(HUGE_PAGE_BYTES);
        }
        let mut mapping = MmapMut::map_anon(bytes).unwrap_or_else(|_| {
            handle_alloc_error(Layout::array::<Word>(words).unwrap_or(Layout::new::<Word>()))
        });
        #[cfg(target_os = "linux")]
        if bytes >= HUGE_PAGE_BYTES {
            // A refusal costs only speed.
            let _ = mapping.advise(memmap2::Advice::HugePage);
        }
        let base = mapping.as_mut_ptr().cast::<Word>();
        Self {
            base,
            top: base,
            end: base.wrapping_byte_add(bytes),
            _mapping: Some(mapping),
        }
    }

    pub(super) fn len(&self) -> usize {
        (self.top.addr() - self.base.addr()) / Word::BYTES
    }

    pub(super) fn room(&self) -> usize {
        (self.end.addr() - self.top.addr()) / Word::BYTES
    }

    /// Whether the pointer leads into this space.
    pub(super) fn holds(&self, pointer: Word) -> bool {
        (self.base..self.top).contains(&pointer.target())
    }

    pub(super) fn at(&self, index: usize) -> *mut Word {
        self.base.wrapping_add(index)
    }

    pub(super) fn words(&self) -> &[Word] {
        // SAFETY: the words lie in the mapping, which begins zeroed.
        unsafe { std::slice::from_raw_parts(self.base, self.len()) }
    }

    pub(super) fn words_mut(&mut self) -> &mut [Word] {
        // SAFETY: as in `words`.
        unsafe { std::slice::from_raw_parts_mut(self.base, self.len()) }
    }

    /// Appends the words, for which there must be room, and returns the address of the first.
    #[inline(always)]
    pub(super) fn extend(&mut self, words: &[Word]) -> *mut Word {
        let (start, top) = (self.top, self.top.wrapping_add(words.len()));
        assert!(top <= self.end, "room is reserved before each slice");
        self.top = top;
        for (index, &word) in words.iter().enumerate() {
            // SAFETY: the room was just checked. The write is volatile to keep this loop, which
            // is nearly always short, from becoming a call to `memcpy`.
            unsafe { start.add(index).write_volatile(word) };
        }
        start
    }

    pub(super) fn clear(&mut self) {
        self.top = self.base;
    }

    /// Makes room for more words, which may move those that are there.
    pub(super) fn reserve(&mut self, words: usize) {
        if self.room() < words {
            let mut larger = Self::with_capacity(2 * (self.len() + words));
            larger.extend(self.words());
            *self = larger;
        }
    }
}
