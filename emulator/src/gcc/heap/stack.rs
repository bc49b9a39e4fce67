//! The data and control stacks.

use super::{Space, Word};

/// A stack that can roll back to its last checkpoint, and that a minor collection need not scan
/// whole. Both rest on a low-water mark: a pop below it first saves the words that it removes.
pub(in crate::gcc) struct Stack {
    space: Space,
    /// The words below this one are as they were at the checkpoint. It is never above the top.
    watermark: *mut Word,
    /// The words that lay above the watermark at the checkpoint, topmost first.
    saved: Vec<Word>,
    /// At the checkpoint, this many words from the bottom were unchanged since the last collection,
    /// and so held no young pointer.
    scanned: usize,
}

#[cfg(feature = "native")]
impl Stack {
    pub(in crate::gcc) const TOP: usize = std::mem::offset_of!(Self, space.top);
    pub(in crate::gcc) const WATERMARK: usize = std::mem::offset_of!(Self, watermark);

    pub(in crate::gcc) fn roll_back(&mut self) {
        self.space.top = self.watermark;
        for &word in self.saved.iter().rev() {
            self.space.extend(&[word]);
        }
    }
}

impl Stack {
    pub(in crate::gcc) fn new() -> Self {
        let space = Space::empty();
        Self {
            watermark: space.top,
            space,
            saved: Vec::new(),
            scanned: 0,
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
        if (self.space.top.addr() - self.watermark.addr()) / Word::BYTES < count {
            if self.space.len() < count {
                return None;
            }
            self.lower_watermark(count);
        }
        self.space.top = self.space.top.wrapping_sub(count);
        // SAFETY: the words were below the top, and the borrow keeps them from being overwritten.
        Some(unsafe { std::slice::from_raw_parts(self.space.top, count) })
    }

    /// Lowers the watermark until that many words, or all, lie above it.
    #[cold]
    pub(in crate::gcc) fn lower_watermark(&mut self, count: usize) {
        let (from, to) = (
            self.space.len().saturating_sub(count),
            self.watermark_index(),
        );
        if from < to {
            self.saved.extend(self.space.words()[from..to].iter().rev());
            self.watermark = self.space.at(from);
        }
    }

    /// Sets the checkpoint, and reserves room for that many more words.
    pub(in crate::gcc) fn checkpoint(&mut self, room: usize) {
        self.scanned = self.scanned.min(self.watermark_index());
        self.space.reserve(room);
        self.watermark = self.space.top;
        self.saved.clear();
    }

    pub(in crate::gcc) fn clear(&mut self) {
        self.space.clear();
        self.watermark = self.space.top;
        self.checkpoint(0);
    }

    /// The words that a collection must update: all, or those that may be young.
    pub(super) fn roots(&mut self, all: bool) -> &mut [Word] {
        self.checkpoint(0);
        let scanned = std::mem::replace(&mut self.scanned, self.space.len());
        &mut self.space.words_mut()[if all { 0 } else { scanned }..]
    }

    fn watermark_index(&self) -> usize {
        (self.watermark.addr() - self.space.at(0).addr()) / Word::BYTES
    }
}
