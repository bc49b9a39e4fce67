//! The data and control stacks.

use super::{Space, Word};

/// A stack that can return to its last mark, and knows which part has not changed since the last
/// collection. Both follow from noticing each pop below the lowest point so far.
pub(in crate::gcc) struct Stack {
    space: Space,
    /// The words below this one are as they were at the mark. It never passes the top.
    floor: *mut Word,
    /// The words that lay above the floor at the mark, topmost first.
    saved: Vec<Word>,
    /// This many words held no young pointer at the mark.
    old: usize,
}

#[cfg(feature = "native")]
impl Stack {
    pub(in crate::gcc) const TOP: usize = std::mem::offset_of!(Self, space.top);
    pub(in crate::gcc) const FLOOR: usize = std::mem::offset_of!(Self, floor);

    pub(in crate::gcc) fn return_to_mark(&mut self) {
        self.space.top = self.floor;
        for &word in self.saved.iter().rev() {
            self.space.extend(&[word]);
        }
    }
}

impl Stack {
    pub(in crate::gcc) fn new() -> Self {
        let space = Space::empty();
        Self {
            floor: space.top,
            space,
            saved: Vec::new(),
            old: 0,
        }
    }

    pub(in crate::gcc) fn words(&self) -> &[Word] {
        self.space.words()
    }

    #[inline(always)]
    pub(in crate::gcc) fn push(&mut self, word: Word) {
        self.space.extend(&[word]);
    }

    #[inline(always)]
    pub(in crate::gcc) fn pop(&mut self) -> Option<Word> {
        self.pop_many(1).map(|words| words[0])
    }

    /// Pops that many words, and returns them in the order of their pushing.
    #[inline(always)]
    pub(in crate::gcc) fn pop_many(&mut self, count: usize) -> Option<&[Word]> {
        if (self.space.top.addr() - self.floor.addr()) / Word::BYTES < count {
            if self.space.len() < count {
                return None;
            }
            self.expose(count);
        }
        self.space.top = self.space.top.wrapping_sub(count);
        // SAFETY: the words were below the top, and the borrow keeps them from being overwritten.
        Some(unsafe { std::slice::from_raw_parts(self.space.top, count) })
    }

    /// Lowers the floor until that many words, or all, lie above it.
    #[cold]
    pub(in crate::gcc) fn expose(&mut self, count: usize) {
        let (from, to) = (self.space.len().saturating_sub(count), self.floor_index());
        if from < to {
            self.saved.extend(self.space.words()[from..to].iter().rev());
            self.floor = self.space.at(from);
        }
    }

    /// Sets the mark, with room for that many more words.
    pub(in crate::gcc) fn mark(&mut self, room: usize) {
        self.old = self.old.min(self.floor_index());
        self.space.reserve(room);
        self.floor = self.space.top;
        self.saved.clear();
    }

    pub(in crate::gcc) fn clear(&mut self) {
        self.space.clear();
        self.floor = self.space.top;
        self.mark(0);
    }

    /// The words that a collection must update: all, or those that may be young.
    pub(super) fn roots(&mut self, all: bool) -> &mut [Word] {
        self.mark(0);
        let old = std::mem::replace(&mut self.old, self.space.len());
        &mut self.space.words_mut()[if all { 0 } else { old }..]
    }

    fn floor_index(&self) -> usize {
        (self.floor.addr() - self.space.at(0).addr()) / Word::BYTES
    }
}
