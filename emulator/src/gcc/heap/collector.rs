//! A generational copying collector. It copies depth first, so a list and its items end up side by
//! side.
//!
//! A minor collection moves the nursery's survivors to the end of the old space. A full one moves
//! everything to a new old space, and so counts the live cells exactly.

use std::ops::Range;

use super::{FIRST_SLOT, Heap, Space, Stack, Word};
use crate::gcc::cells;

/// The tag of a forwarding pointer, which replaces the first word of an object that has been
/// copied.
const FORWARDED: u64 = 7;

/// The old space may grow by this many nurseries, beyond doubling, between full collections.
const OLD_HEADROOM: usize = 1;

/// The nursery doubles once this many times its size has been promoted.
const PROMOTIONS_BEFORE_GROWTH: usize = 8;

/// A nursery is large enough if no more than one word in this many survives it.
const SURVIVOR_RATIO: usize = 25;

/// A larger to-space is unmapped after a collection.
const MAX_KEPT_TO_SPACE_WORDS: usize = 1 << 21;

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
        self.process_journal();
        let young = self.nursery.len();
        if full || self.old.len() > self.old_limit || self.old.room() < young {
            self.collect_all(roots);
        } else {
            let before = self.old.len();
            self.collect_nursery(roots);
            self.adapt_nursery(young, self.old.len() - before);
        }
        self.nursery.clear();
        self.ancestors.clear();
        if self.nursery.room() < room + self.nursery_limit {
            self.nursery = Space::with_capacity(2 * room + self.nursery_limit);
        }
        self.checkpoint = self.nursery.top;
    }

    /// A larger nursery has fewer survivors, but costs page faults and outgrows the cache. So it
    /// doubles only once copying has cost more than that would.
    fn adapt_nursery(&mut self, young: usize, survivors: usize) {
        if young > self.nursery_limit && survivors > young / SURVIVOR_RATIO {
            self.promoted += survivors;
            if self.promoted > PROMOTIONS_BEFORE_GROWTH * self.nursery_limit {
                self.nursery_limit = (2 * self.nursery_limit).min(self.max_nursery_limit);
                self.promoted = 0;
            }
        }
    }

    fn collect_nursery(&mut self, roots: Roots) {
        let from = self.nursery.at(0).addr()..self.nursery.top.addr();
        let mut copier = Copier::new(from, &mut self.old);
        for slot in self.stores.remembered.drain(..) {
            // SAFETY: it is a slot of an old frame, and those have not moved.
            copier.update(unsafe { &mut *slot });
        }
        copier.trace(roots, false);
        self.old_cells += copier.cells;
    }

    fn collect_all(&mut self, roots: Roots) {
        let headroom = OLD_HEADROOM * self.nursery_limit;
        let capacity = 2 * (self.old.len() + self.nursery.len() + headroom);
        if self.to_space.room() < capacity {
            self.to_space = Space::with_capacity(capacity + capacity.min(MAX_KEPT_TO_SPACE_WORDS));
        }
        let mut copier = Copier::new(0..usize::MAX, &mut self.to_space);
        copier.update(&mut self.no_frame);
        copier.cells = 0;
        copier.trace(roots, true);
        // Objects that only the undo log keeps alive do not count towards the memory limit.
        self.old_cells = copier.cells;
        for store in &mut self.stores.undo_log {
            copier.update(&mut store.frame);
            copier.update(&mut store.previous);
        }
        self.uncounted_cells = copier.cells - self.old_cells;
        self.stores.remembered.clear();
        self.stores.undo_filter.fill(0);

        std::mem::swap(&mut self.old, &mut self.to_space);
        self.old_limit = 2 * self.old.len() + headroom;
        if self.to_space.len() > MAX_KEPT_TO_SPACE_WORDS {
            self.to_space = Space::empty();
        }
        self.to_space.clear();
    }
}

struct Copier<'a> {
    /// The addresses of the from-space.
    from: Range<usize>,
    /// The to-space, which has room for everything in the from-space.
    to: &'a mut Space,
    /// The work list: words of copied objects that still point into the from-space.
    pending: Vec<*mut Word>,
    cells: u64,
}

impl<'a> Copier<'a> {
    fn new(from: Range<usize>, to: &'a mut Space) -> Self {
        Self {
            from,
            to,
            pending: Vec::new(),
            cells: 0,
        }
    }

    fn trace(&mut self, roots: Roots, full: bool) {
        let stacks = roots.stacks.into_iter().flat_map(|stack| stack.roots(full));
        stacks
            .chain(roots.others)
            .for_each(|root| self.update(root));
    }

    /// Copies everything that is reachable from a root, and updates the root.
    fn update(&mut self, root: &mut Word) {
        let (start, length) = (self.from.start, self.from.len());
        let must_copy =
            |word: Word| word.tag() != 0 && (word.0 as usize).wrapping_sub(start) < length;
        if !must_copy(*root) {
            return;
        }
        let (mut slot, mut top, mut live): (*mut Word, _, _) = (root, self.to.top, self.cells);
        // SAFETY: `slot` is always the root or a word of a copy, and points to an original. That
        // has two words, and a frame has as many more as its header says.
        unsafe {
            loop {
                let (object, tag) = ((*slot).target(), (*slot).tag());
                let (first, second) = (*object, *object.add(1));
                if first.tag() == FORWARDED {
                    *slot = Word::pointer(first.target(), tag);
                } else {
                    let copy = top;
                    (*copy, *copy.add(1)) = (first, second);
                    *object = Word::pointer(copy, FORWARDED);
                    *slot = Word::pointer(copy, tag);
                    top = copy.add(2);
                    live += cells::PAIR_OR_CLOSURE;
                    if tag == Word::FRAME {
                        let (size, dummy) = first.as_header();
                        for index in FIRST_SLOT..FIRST_SLOT + size as usize {
                            // A dummy's slots may hold anything, such as an undone filling.
                            *top = if dummy {
                                Word::ZERO
                            } else {
                                *object.add(index)
                            };
                            self.pending.extend(must_copy(*top).then_some(top));
                            top = top.add(1);
                        }
                        live += cells::frame(size) - cells::PAIR_OR_CLOSURE;
                    }
                    if must_copy(first) {
                        self.pending
                            .extend(must_copy(second).then_some(copy.add(1)));
                        slot = copy;
                        continue;
                    } else if must_copy(second) {
                        slot = copy.add(1);
                        continue;
                    }
                }
                let Some(next) = self.pending.pop() else {
                    break;
                };
                slot = next;
            }
        }
        (self.to.top, self.cells) = (top, live);
    }
}
