//! A block of words for bump allocation.

use super::Word;
use super::mapping::Mapping;

/// From these sizes on, a heap's space and a stack ask for huge pages. Those fault and miss the TLB far
/// less, but a stack tends to use little of its room.
const HUGE_HEAP_WORDS: usize = 1 << 18;
const HUGE_STACK_WORDS: usize = 1 << 21;

/// Like a `Vec<Word>`, but its end is a pointer that native code can move, and it grows only
/// when asked to, so pointers into it stay valid.
pub(in crate::gcc) struct Space {
    base: *mut Word,
    pub(super) top: *mut Word,
    pub(super) end: *mut Word,
    /// The owner of the memory.
    _mapping: Option<Mapping>,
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

    pub(super) fn with_capacity(words: usize) -> Self {
        Self::of(Mapping::new(words, words >= HUGE_HEAP_WORDS))
    }

    fn of(mut mapping: Mapping) -> Self {
        let words = mapping.words();
        Self {
            base: words.start,
            top: words.start,
            end: words.end,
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
            let capacity = 2 * (self.len() + words);
            let mut larger = Self::of(Mapping::new(capacity, capacity >= HUGE_STACK_WORDS));
            larger.extend(self.words());
            *self = larger;
        }
    }
}
