//! A block of words that fills from the bottom.

use std::mem::ManuallyDrop;

use super::Word;

/// Like a `Vec<Word>`, but its end is a pointer that native code can move, and it grows only
/// when asked to, so pointers into it stay valid.
pub(in crate::gcc) struct Space {
    base: *mut Word,
    /// Everything from `base` up to here is initialised.
    pub(super) top: *mut Word,
    end: *mut Word,
}

impl Space {
    /// The system maps pages on first use, so unused capacity costs only addresses.
    pub(super) fn with_capacity(words: usize) -> Self {
        Self::from_vec(Vec::with_capacity(words))
    }

    fn from_vec(words: Vec<Word>) -> Self {
        let mut words = ManuallyDrop::new(words);
        let base = words.as_mut_ptr();
        Self {
            base,
            top: base.wrapping_add(words.len()),
            end: base.wrapping_add(words.capacity()),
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
        // SAFETY: the words below `top` are initialised and owned by this space.
        unsafe { std::slice::from_raw_parts(self.base, self.len()) }
    }

    pub(super) fn words_mut(&mut self) -> &mut [Word] {
        // SAFETY: as in `words`.
        unsafe { std::slice::from_raw_parts_mut(self.base, self.len()) }
    }

    /// Appends the words, for which there must be room, and returns the place of the first.
    #[inline(always)]
    pub(super) fn extend(&mut self, words: &[Word]) -> *mut Word {
        let start = self.top;
        self.top = start.wrapping_add(words.len());
        assert!(self.top <= self.end, "room is reserved before each slice");
        for (index, &word) in words.iter().enumerate() {
            // SAFETY: the room was just checked. The write is volatile to keep this loop, which
            // is nearly always short, from becoming a call to `memcpy`.
            unsafe { start.add(index).write_volatile(word) };
        }
        start
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.top = self.at(len.min(self.len()));
    }

    /// Makes room for more words, which may move those that are there.
    pub(super) fn reserve(&mut self, words: usize) {
        if self.room() < words {
            let mut contents = self.take();
            contents.reserve(words);
            *self = Self::from_vec(contents);
        }
    }

    fn take(&mut self) -> Vec<Word> {
        let old = ManuallyDrop::new(std::mem::replace(self, Self::with_capacity(0)));
        // SAFETY: these are the parts of the vector given to `from_vec`, which has no other owner.
        unsafe { Vec::from_raw_parts(old.base, old.len(), old.len() + old.room()) }
    }
}

impl Drop for Space {
    fn drop(&mut self) {
        self.take();
    }
}
