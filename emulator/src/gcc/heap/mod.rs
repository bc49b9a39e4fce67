//! Pairs, closures and frames, in two generations.
//!
//! Objects move only in [`Heap::collect`], which runs between slices of execution. Before each
//! slice the machine reserves all the room that it could use, so native code never checks.
//!
//! The `unsafe` blocks here rest on one rule, which the rest of `gcc` keeps: a pointer [`Word`]
//! given to a heap was made by that heap, and has been a root of every collection since.
#![allow(unsafe_code)]

mod ancestors;
mod collector;
mod mapping;
mod space;
mod stack;
mod word;
mod write_barrier;

use ancestors::AncestorCache;
pub(super) use ancestors::DISTANT_DEPTH;
pub(super) use collector::Roots;
use space::Space;
pub(super) use stack::Stack;
pub(super) use word::Word;
use write_barrier::StoreLog;
#[cfg(feature = "native")]
pub(super) use write_barrier::{JOURNAL_ENTRY_BYTES, journal_filter_entry};

use super::Address;

/// A frame's header and parent come before its slots.
pub(super) const FIRST_SLOT: usize = 2;

pub(super) struct Heap {
    nursery: Space,
    /// The nursery's top when the slice began. Objects above it are *fresh*: a rollback discards
    /// them, so stores into them need no journal.
    checkpoint: *mut Word,
    /// Native code makes a large dummy only if it ends below this.
    large_dummy_limit: *mut Word,
    old: Space,
    /// The cells in `old`, dead or alive.
    old_cells: u64,
    /// More cells in `old`, which only the undo log kept alive at the last full collection.
    uncounted_cells: u64,
    /// The length of `old` at which the next collection is a full one.
    old_limit: usize,
    /// The target of the next full collection. It is the previous `old`, which is kept while it is
    /// small because its pages are mapped already.
    to_space: Space,
    /// The nursery's size in words, past which it is collected.
    nursery_limit: usize,
    max_nursery_limit: usize,
    /// The words promoted from full nurseries with a high survival rate, since the nursery last
    /// grew.
    promoted: usize,
    stores: StoreLog,
    ancestors: AncestorCache,
    /// A sentinel: the parent of parentless frames, and of itself. It has no slots, so native code
    /// can follow parents without checking for the end.
    no_frame: Word,
}

#[cfg(feature = "native")]
impl Heap {
    pub(super) const TOP: usize = std::mem::offset_of!(Self, nursery.top);
    pub(super) const CHECKPOINT: usize = std::mem::offset_of!(Self, checkpoint);
    pub(super) const LARGE_DUMMY_LIMIT: usize = std::mem::offset_of!(Self, large_dummy_limit);
    pub(super) const JOURNAL: usize = std::mem::offset_of!(Self, stores.journal.top);
    pub(super) const JOURNAL_LIMIT: usize = std::mem::offset_of!(Self, stores.journal_limit);
}

impl Heap {
    pub(super) fn new(nursery_limit: usize) -> Self {
        let mut old = Space::with_capacity(FIRST_SLOT);
        let no_frame = Word::pointer(old.top, Word::FRAME);
        old.extend(&[Word::header(0, false), no_frame]);
        let nursery = Space::empty();
        Self {
            checkpoint: nursery.top,
            large_dummy_limit: nursery.top,
            nursery,
            old,
            old_cells: 0,
            uncounted_cells: 0,
            old_limit: 0,
            to_space: Space::empty(),
            nursery_limit,
            max_nursery_limit: 4 * nursery_limit,
            promoted: 0,
            stores: StoreLog::new(),
            ancestors: AncestorCache::default(),
            no_frame,
        }
    }

    #[inline(always)]
    pub(super) fn new_pair(&mut self, first: Word, second: Word) -> Word {
        Word::pointer(self.nursery.extend(&[first, second]), Word::PAIR)
    }

    #[inline(always)]
    pub(super) fn new_closure(&mut self, address: Address, frame: Word) -> Word {
        Word::pointer(
            self.nursery.extend(&[Word::code(address), frame]),
            Word::CLOSURE,
        )
    }

    #[inline(always)]
    pub(super) fn new_frame(&mut self, parent: Word, slots: &[Word]) -> Word {
        let frame = self
            .nursery
            .extend(&[Word::header(slots.len() as u32, false), parent]);
        self.nursery.extend(slots);
        Word::pointer(frame, Word::FRAME)
    }

    pub(super) fn new_dummy(&mut self, parent: Word, size: u32) -> Word {
        let frame = self.nursery.extend(&[Word::header(size, true), parent]);
        for _ in 0..size {
            self.nursery.extend(&[Word::ZERO]);
        }
        Word::pointer(frame, Word::FRAME)
    }

    /// The halves of a value, if it is a pair.
    #[inline(always)]
    pub(super) fn pair(&self, value: Word) -> Option<(Word, Word)> {
        (value.tag() == Word::PAIR).then(|| self.first_words(value))
    }

    /// The address and frame of a value, if it is a closure.
    #[inline(always)]
    pub(super) fn closure(&self, value: Word) -> Option<(Address, Word)> {
        let (code, frame) = (value.tag() == Word::CLOSURE).then(|| self.first_words(value))?;
        Some((code.as_code(), frame))
    }

    /// A frame's size, and whether it is a dummy.
    #[inline(always)]
    pub(super) fn header(&self, frame: Word) -> (u32, bool) {
        self.first_words(frame).0.as_header()
    }

    pub(super) fn no_frame(&self) -> Word {
        self.no_frame
    }

    /// The frame that many parents up.
    #[inline(always)]
    pub(super) fn ancestor(&self, frame: Word, depth: u32) -> Option<Word> {
        if depth >= DISTANT_DEPTH {
            return Some(self.distant_ancestor(frame, depth))
                .filter(|&found| found != self.no_frame);
        }
        (0..depth).try_fold(frame, |frame, _| {
            Some(self.first_words(frame).1).filter(|&parent| parent != self.no_frame)
        })
    }

    /// A frame's slot, unless it has no such slot or is a dummy.
    #[inline(always)]
    pub(super) fn slot(&self, frame: Word, slot: u32) -> Option<Word> {
        let exists = self.first_words(frame).0.bits() > Word::header(slot, false).bits();
        // SAFETY: the header says that the frame has this slot.
        exists.then(|| unsafe { *frame.target().add(FIRST_SLOT + slot as usize) })
    }

    /// Writes a frame's slot, unless it has no such slot or is a dummy.
    #[inline(always)]
    pub(super) fn set_slot(&mut self, frame: Word, slot: u32, value: Word) -> Option<()> {
        self.slot(frame, slot)?;
        // SAFETY: the slot could be read.
        unsafe { self.store(frame, FIRST_SLOT + slot as usize, value) };
        Some(())
    }

    /// Fills a dummy frame, whose size must be the number of values.
    pub(super) fn fill(&mut self, frame: Word, values: &[Word]) {
        let size = values.len() as u32;
        assert_eq!(self.header(frame), (size, true));
        // SAFETY: every frame has a header, and this one has a slot for each value.
        unsafe {
            self.store(frame, 0, Word::header(size, false));
            let slots = frame.target().add(FIRST_SLOT);
            slots.copy_from_nonoverlapping(values.as_ptr(), values.len());
        }
    }

    /// An upper bound on the live cells, which is exact after a full collection.
    pub(super) fn cells_upper_bound(&self) -> u64 {
        self.old_cells + self.nursery.len() as u64 / 2
    }

    #[inline(always)]
    fn first_words(&self, object: Word) -> (Word, Word) {
        debug_assert!(self.nursery.holds(object) || self.old.holds(object));
        // SAFETY: by the module's rule the pointer is valid, and every object has two words.
        unsafe { (*object.target(), *object.target().add(1)) }
    }
}
