//! The write barrier. It journals stores into frames that are older than the slice.
//!
//! The journal serves three purposes: it rolls a slice back, it feeds the collector's remembered
//! set, and it feeds the undo log of a failed move.

use super::{FIRST_SLOT, Heap, Space, Word};

/// A journal entry is the frame, the index of the word in it, and what that word held.
const ENTRY_WORDS: usize = 3;

#[cfg(feature = "native")]
pub(in crate::gcc) const JOURNAL_ENTRY_BYTES: i32 = (ENTRY_WORDS * Word::BYTES) as i32;

#[cfg(feature = "native")]
const JOURNAL_FILTER_WORDS: usize = 256;

/// What to add to a frame's pointer to get the key of one of its words, and the offset in the heap of
/// that word's entry in the filter. Keys cannot collide: the frame is long enough to hold its key.
#[cfg(feature = "native")]
pub(in crate::gcc) fn journal_filter_entry(index: u32) -> (i32, usize) {
    let (round, position) = (
        index as usize / JOURNAL_FILTER_WORDS,
        index as usize % JOURNAL_FILTER_WORDS,
    );
    let filter = std::mem::offset_of!(Heap, stores.journal_filter);
    (
        (round * Word::BYTES) as i32,
        filter + position * Word::BYTES,
    )
}

pub(super) struct StoreLog {
    /// This slice's stores into frames that are not fresh.
    pub(super) journal: Space,
    /// Native code bails out instead of adding an entry from this address on. It may journal a slot
    /// before a loop that then never stores to it, so the slice's cycles do not bound its entries.
    /// Past the limit there is room for all the stores that the interpreter can make.
    #[cfg(feature = "native")]
    pub(super) journal_limit: usize,
    /// A direct-mapped cache of words that are in the journal or need not be, so that native code adds each once.
    #[cfg(feature = "native")]
    pub(super) journal_filter: [u64; JOURNAL_FILTER_WORDS],
    /// The remembered set: words of old frames that may hold young pointers.
    pub(super) remembered: Vec<*mut Word>,
    /// The stores that [`Heap::undo`] takes back, oldest first.
    pub(super) undo_log: Vec<Store>,
    undoable: bool,
    /// A direct-mapped cache of words that are in the undo log, so that a busy slot is logged once.
    pub(super) undo_filter: Box<[usize; 1024]>,
}

#[derive(Clone, Copy)]
pub(super) struct Store {
    pub(super) frame: Word,
    index: usize,
    pub(super) previous: Word,
}

impl Store {
    fn from_entry(&[frame, index, previous]: &[Word; ENTRY_WORDS]) -> Self {
        Self {
            frame,
            index: index.0 as usize,
            previous,
        }
    }

    fn address(self) -> *mut Word {
        self.frame.target().wrapping_add(self.index)
    }

    fn revert(self) {
        // SAFETY: the store was made there, and collections keep `frame` up to date.
        unsafe { *self.address() = self.previous };
    }
}

impl StoreLog {
    pub(super) fn new() -> Self {
        Self {
            journal: Space::empty(),
            #[cfg(feature = "native")]
            journal_limit: 0,
            #[cfg(feature = "native")]
            journal_filter: [0; _],
            remembered: Vec::new(),
            undo_log: Vec::new(),
            undoable: false,
            undo_filter: Box::new([0; _]),
        }
    }

    fn clear_journal(&mut self) {
        self.journal.clear();
        #[cfg(feature = "native")]
        self.journal_filter.fill(0);
    }
}

impl Heap {
    /// # Safety
    /// The frame must have a word of that index.
    #[inline(always)]
    pub(super) unsafe fn store(&mut self, frame: Word, index: usize, value: Word) {
        // SAFETY: the caller's promise.
        let previous = unsafe { frame.target().add(index).replace(value) };
        if !(self.checkpoint..self.nursery.top).contains(&frame.target()) {
            self.stores
                .journal
                .extend(&[frame, Word(index as u64), previous]);
        }
    }

    /// Begins a slice that makes at most that many stores, and may fill `dummy_words` with large dummies.
    pub(in crate::gcc) fn checkpoint(&mut self, stores: usize, dummy_words: usize) {
        self.process_journal();
        let (journal, words) = (&mut self.stores.journal, stores * ENTRY_WORDS);
        journal.reserve(2 * words);
        #[cfg(feature = "native")]
        {
            let entries = (journal.room() - words) / ENTRY_WORDS;
            self.stores.journal_limit = journal.at(entries * ENTRY_WORDS).addr();
        }
        self.checkpoint = self.nursery.top;
        self.large_dummy_limit = self.checkpoint.wrapping_add(dummy_words);
    }

    /// Undoes the slice's stores and allocations.
    #[cfg(feature = "native")]
    pub(in crate::gcc) fn roll_back(&mut self) {
        for entry in self.stores.journal.words().as_chunks().0.iter().rev() {
            Store::from_entry(entry).revert();
        }
        self.stores.clear_journal();
        self.nursery.top = self.checkpoint;
        self.ancestors.clear();
    }

    /// Makes all stores so far final, and says whether later ones can be undone.
    /// Only stores into old frames are logged, so the nursery must be empty if they can.
    pub(in crate::gcc) fn commit(&mut self, undoable: bool) {
        assert!(!undoable || self.nursery.len() == 0);
        self.process_journal();
        if !self.stores.undo_log.is_empty() {
            self.stores.undo_log.clear();
            self.stores.undo_filter.fill(0);
        }
        self.stores.undoable = undoable;
    }

    /// Undoes the stores since the last commit.
    pub(in crate::gcc) fn undo(&mut self) {
        self.process_journal();
        for store in self.stores.undo_log.iter().rev() {
            store.revert();
        }
        self.old_cells += std::mem::take(&mut self.uncounted_cells);
        self.commit(false);
    }

    /// Empties the journal into the remembered set and the undo log.
    pub(super) fn process_journal(&mut self) {
        let stores = &mut self.stores;
        let young = |word: Word| word.tag() != 0 && self.nursery.holds(word);
        let (entries, _) = stores.journal.words().as_chunks();
        for store in entries.iter().map(Store::from_entry) {
            // A young frame needs no record. A young pointer in an old frame came from an earlier
            // store, which has been recorded.
            if young(store.frame) || young(store.previous) {
                continue;
            }
            let address = store.address();
            if store.index == 0 {
                let slots = FIRST_SLOT..FIRST_SLOT + store.previous.as_header().0 as usize;
                stores
                    .remembered
                    .extend(slots.map(|index| address.wrapping_add(index)));
            // SAFETY: the store was made there, and nothing has moved since.
            } else if young(unsafe { *address }) {
                stores.remembered.push(address);
            }
            let undo_filter =
                &mut stores.undo_filter[address.addr() / Word::BYTES % stores.undo_filter.len()];
            if stores.undoable && *undo_filter != address.addr() {
                *undo_filter = address.addr();
                stores.undo_log.push(store);
            }
        }
        stores.clear_journal();
    }
}
