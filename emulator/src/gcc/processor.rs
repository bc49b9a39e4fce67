//! The state that both engines work on.

use std::cell::Cell;

use super::heap::{Heap, Roots, Stack, Word};
use super::trace::{Describer, Trace};
use super::value::Handles;
use super::view::ValueView;
use super::{Address, MAX_INSTRUCTIONS, cells};

/// A control entry is two words: a frame, then a code address. A join entry has 0 for its frame
/// and this added to its address, which puts it past every return address.
pub(super) const JOIN_FLAG: Address = 2 * MAX_INSTRUCTIONS as Address;

pub(super) struct Processor {
    pub(super) program_counter: Address,
    pub(super) frame: Word,
    /// How many more cycles the present slice may take.
    pub(super) fuel: u64,
    /// Since native code last bailed out. The more they are, the longer a slice may be.
    pub(super) cycles_since_bailout: u64,
    /// Tells native code whether `traces` is present.
    #[cfg(feature = "native")]
    pub(super) keeps_traces: u64,
    pub(super) data: Stack,
    /// Its bottom entry is a sentinel, which returns to [`stop_address`].
    pub(super) control: Stack,
    pub(super) heap: Heap,
    pub(super) handles: Handles,
    /// `None` if traces are discarded.
    pub(super) traces: Option<Vec<Trace>>,
    pub(super) describer: Option<Describer>,
    /// The value of the wrong kind, just after that fault. It is not a root for the collector.
    pub(super) culprit: Cell<Word>,
}

/// An address that no instruction of a program of that length can push on the control stack.
pub(super) fn stop_address(instructions: usize) -> Address {
    instructions as Address + 1
}

impl Processor {
    pub(super) fn new(nursery_words: usize) -> Self {
        let heap = Heap::new(nursery_words);
        Self {
            program_counter: 0,
            frame: heap.no_frame(),
            fuel: 0,
            cycles_since_bailout: 0,
            #[cfg(feature = "native")]
            keeps_traces: 1,
            data: Stack::new(),
            control: Stack::new(),
            heap,
            handles: Handles::new(),
            traces: Some(Vec::new()),
            describer: None,
            culprit: Cell::new(Word::ZERO),
        }
    }

    pub(super) fn view(&self, word: Word) -> ValueView<'_> {
        ValueView {
            heap: &self.heap,
            word,
        }
    }

    /// Drops what the last run left behind.
    pub(super) fn clear(&mut self) {
        self.data.clear();
        self.control.clear();
        self.frame = self.heap.no_frame();
    }

    #[inline(always)]
    pub(super) fn push_control(&mut self, frame: Word, address: Address) {
        self.control.push(frame);
        self.control.push(Word::code(address));
    }

    /// An upper bound on the live cells, which is exact after a full collection.
    pub(super) fn cells_upper_bound(&self) -> u64 {
        self.heap.cells_upper_bound() + self.stack_cells()
    }

    pub(super) fn stack_cells(&self) -> u64 {
        let entries = (self.control.words().len() / 2).saturating_sub(1);
        cells::stacks(self.data.words().len(), entries)
    }

    /// Makes sure that this many words can be allocated.
    pub(super) fn reserve(&mut self, words: usize) {
        if self.heap.needs_collection(words) {
            self.collect(false, words);
        }
    }

    pub(super) fn collect(&mut self, full: bool, room: usize) {
        let mut others = self.handles.live();
        others.push(self.frame);
        let stacks = [&mut self.data, &mut self.control];
        let others = &mut others;
        self.heap.collect(Roots { stacks, others }, full, room);
        self.frame = others[others.len() - 1];
        self.handles.update(others);
    }
}
