//! Finds distant ancestors quickly, for programs that make a frame for each variable.
//!
//! A frame's parent never changes, so the result of a long walk can be kept until objects move.

use std::cell::{Cell, OnceCell};

use super::{Heap, Word};

/// From this depth on, the cache is quicker than the walk.
pub(in crate::gcc) const DISTANT_DEPTH: u32 = 20;

const ENTRY_BITS: u32 = 11;

#[derive(Clone, Copy)]
struct Entry {
    frame: Word,
    /// The depth, with the generation above it.
    depth: u64,
    ancestor: Word,
}

/// It is direct-mapped, and made when first needed.
#[derive(Default)]
pub(super) struct AncestorCache {
    entries: OnceCell<Box<[Cell<Entry>]>>,
    /// Entries of other generations are out of date.
    generation: u32,
}

impl AncestorCache {
    pub(super) fn clear(&mut self) {
        self.generation = self.generation.wrapping_add(1);
        if self.generation == 0 {
            self.entries.take();
        }
    }

    fn entry(&self, frame: Word, depth: u32) -> &Cell<Entry> {
        let empty = Entry {
            frame: Word::ZERO,
            depth: 0,
            ancestor: Word::ZERO,
        };
        let entries = self
            .entries
            .get_or_init(|| vec![Cell::new(empty); 1 << ENTRY_BITS].into());
        let hash = (frame.0 ^ u64::from(depth) << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        &entries[(hash >> (64 - ENTRY_BITS)) as usize]
    }
}

impl Heap {
    /// The frame that many parents up, or else the sentinel.
    pub(in crate::gcc) fn distant_ancestor(&self, mut frame: Word, mut depth: u32) -> Word {
        // Native code may have allocated past the nursery's top, so this does not go by `first_words`.
        // SAFETY: by the module's rule the pointer is valid, and a frame's second word is its parent.
        let parent = |frame: Word| unsafe { *frame.target().add(1) };
        let fresh = self.checkpoint..self.nursery.end;
        // A fresh frame would be a poor key, since most are soon dropped.
        while depth > 0 && fresh.contains(&frame.target()) {
            (frame, depth) = (parent(frame), depth - 1);
        }
        let (entry, key) = (
            self.ancestors.entry(frame, depth),
            u64::from(self.ancestors.generation) << 32 | u64::from(depth),
        );
        if (entry.get().frame, entry.get().depth) != (frame, key) {
            let chain = std::iter::successors(Some(frame), |&frame| {
                (frame != self.no_frame).then(|| parent(frame))
            });
            let ancestor = chain
                .take((depth as usize).saturating_add(1))
                .last()
                .unwrap_or(frame);
            entry.set(Entry {
                frame,
                depth: key,
                ancestor,
            });
        }
        entry.get().ancestor
    }
}
