//! A copying collector (Cheney, "A nonrecursive list compacting algorithm", 1970).
//!
//! A minor collection moves the nursery's survivors to the end of the old space. A full one moves
//! everything to a new old space, and so counts the live cells exactly.

use std::ops::Range;

use super::{FIRST_SLOT, Heap, Space, Stack, Word, frame_cells};

/// The tag of a moved object's first word, which then points to the copy.
const MOVED: u64 = 7;

/// The old space may grow by this many nurseries, beyond doubling, between full collections.
const OLD_HEADROOM: usize = 4;

/// A larger spare space goes back to the system.
const LARGEST_SPARE_WORDS: usize = 1 << 21;

/// Everything outside the heap that points into it.
pub(in crate::gcc) struct Roots<'a> {
    pub(in crate::gcc) stacks: [&'a mut Stack; 2],
    pub(in crate::gcc) others: &'a mut [Word],
}

impl Heap {
    /// Whether to collect before allocating up to that many words.
    pub(in crate::gcc) fn needs_collection(&self, room: usize) -> bool {
        self.nursery.len() + self.stores.remembered.len() > self.nursery_limit
            || self.nursery.room() < room
    }

    /// Empties the nursery, and leaves it with room for that many words.
    pub(in crate::gcc) fn collect(&mut self, roots: Roots, full: bool, room: usize) {
        self.file_journal();
        let young = self.nursery.len();
        if full || self.old.len() > self.old_limit || self.old.room() < young {
            self.collect_all(roots);
        } else {
            self.collect_nursery(roots);
        }
        self.nursery.truncate(0);
        if self.nursery.room() < room + self.nursery_limit {
            self.nursery = Space::with_capacity(2 * room + self.nursery_limit);
        }
        self.mark = self.nursery.top;
    }

    fn collect_nursery(&mut self, roots: Roots) {
        let from = self.nursery.at(0).addr()..self.nursery.top.addr();
        let mut copier = Copier::new(from, &mut self.old);
        for place in self.stores.remembered.drain(..) {
            // SAFETY: the place is a slot of an old frame, and those have not moved.
            unsafe { *place = copier.forward(*place) };
        }
        copier.trace(roots, false);
        self.old_cells += copier.cells;
    }

    fn collect_all(&mut self, roots: Roots) {
        let headroom = OLD_HEADROOM * self.nursery_limit;
        let capacity = 2 * (self.old.len() + self.nursery.len() + headroom);
        if self.spare.room() < capacity {
            self.spare = Space::with_capacity(capacity + capacity.min(LARGEST_SPARE_WORDS));
        }
        let mut copier = Copier::new(0..usize::MAX, &mut self.spare);
        self.no_frame = copier.forward(self.no_frame);
        copier.cells = 0;
        copier.trace(roots, true);
        // What only the undo log keeps is not the program's, so it is counted apart.
        self.old_cells = copier.cells;
        for store in &mut self.stores.undo_log {
            store.frame = copier.forward(store.frame);
            store.previous = copier.forward(store.previous);
        }
        copier.scan();
        self.uncounted_cells = copier.cells - self.old_cells;
        self.stores.remembered.clear();
        self.stores.logged.fill(0);

        std::mem::swap(&mut self.old, &mut self.spare);
        self.old_limit = 2 * self.old.len() + headroom;
        if self.spare.len() > LARGEST_SPARE_WORDS {
            self.spare = Space::with_capacity(0);
        }
        self.spare.truncate(0);
    }
}

struct Copier<'a> {
    /// The addresses of the objects that are to move.
    from: Range<usize>,
    to: &'a mut Space,
    /// The copies below this word point only to other copies.
    scanned: *mut Word,
    cells: u64,
}

impl<'a> Copier<'a> {
    fn new(from: Range<usize>, to: &'a mut Space) -> Self {
        Self {
            from,
            scanned: to.top,
            to,
            cells: 0,
        }
    }

    fn trace(&mut self, roots: Roots, full: bool) {
        let stacks = roots.stacks.into_iter().flat_map(|stack| stack.roots(full));
        stacks
            .chain(roots.others)
            .for_each(|root| *root = self.forward(*root));
        self.scan();
    }

    /// Every word carries its tag, so the scan need not know where objects begin.
    fn scan(&mut self) {
        let mut place = self.scanned;
        while place < self.to.top {
            // SAFETY: the place is below the top of the space.
            unsafe { *place = self.forward(*place) };
            place = place.wrapping_add(1);
        }
        self.scanned = place;
    }

    /// The word, pointing to its object's copy if that is to move.
    #[inline(always)]
    fn forward(&mut self, word: Word) -> Word {
        let object = word.target();
        if word.tag() == 0 || !self.from.contains(&object.addr()) {
            return word;
        }
        // SAFETY: the word is a root or part of a live object, so it points to an object, which
        // has two words and as many slots as its header says.
        unsafe {
            let first = *object;
            if first.tag() == MOVED {
                return Word::pointer(first.target(), word.tag());
            }
            let copy = self.to.extend(&[first, *object.add(1)]);
            if word.tag() == Word::FRAME {
                let (size, dummy) = first.as_header();
                for slot in 0..size as usize {
                    // A dummy's slots may hold anything, such as the values of an undone filling.
                    let value = if dummy {
                        Word::ZERO
                    } else {
                        *object.add(FIRST_SLOT + slot)
                    };
                    self.to.extend(&[value]);
                }
                self.cells += frame_cells(size);
            } else {
                self.cells += 1;
            }
            *object = Word::pointer(copy, MOVED);
            Word::pointer(copy, word.tag())
        }
    }
}
