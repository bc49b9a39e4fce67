//! The instructions that read, write and fill frames.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::emitter::{AlwaysFaults, Emitted, Emitter, WORD, in_heap};
use super::plan::Speculation;
use super::state::{Fact, FactValue, Operand, State};
use crate::gcc::heap::{FIRST_SLOT, Heap, JOURNAL_FILTER_WORDS, Word};
use crate::gcc::slice::SLICE_WORDS;

const SLOTS: u32 = FIRST_SLOT as u32;

/// What is known of the size of a frame in the heap.
#[derive(Clone, Copy)]
pub(super) struct SizeCheck {
    /// It has at least this many slots.
    slots: u32,
    /// The constant in the guard on its header. A later access to a higher slot raises this
    /// constant instead of adding a guard.
    bound: Option<Value>,
}

/// A loop-invariant guard that a frame has a slot, perhaps with the journalling of that slot.
#[derive(Clone, Copy)]
pub(super) struct FrameCheck {
    depth: u32,
    slot: u32,
    journalled: bool,
}

/// A store to a constant index. The journal filter lets it be journalled once per slice.
#[derive(Clone, Copy)]
pub(super) struct ConstantIndex {
    index: u32,
    /// Whether its frame is likely to be older than the slice, like a frame of globals.
    is_long_lived: bool,
}

/// The offset of a frame's word from its tagged pointer.
pub(super) fn offset(index: u32) -> i32 {
    WORD * index as i32 - Word::FRAME as i32
}

impl Emitter<'_> {
    pub(super) fn new_frame(
        &mut self,
        parent: Operand,
        slots: Vec<Operand>,
        dummy: bool,
    ) -> Operand {
        let header = Operand::Constant(Word::header(slots.len() as u32, dummy));
        self.state.new_object(
            Word::FRAME,
            [header, parent].into_iter().chain(slots).collect(),
        )
    }

    /// Records the size of a frame whose header has just been written. Returns false for a dummy.
    pub(super) fn record_frame_size(&mut self, frame: Value, header: Operand) -> bool {
        let Operand::Constant(header) = header else {
            return false;
        };
        let (slots, dummy) = header.as_header();
        if !dummy {
            self.record_size_check(frame, SizeCheck { slots, bound: None });
        }
        !dummy
    }

    fn record_size_check(&mut self, frame: Value, check: SizeCheck) {
        let number = FactValue::Number(self.size_checks.len() as u64);
        self.state.facts.insert((frame, Fact::SizeCheck), number);
        self.size_checks.push(check);
    }

    pub(super) fn ancestor(&mut self, depth: u32) -> Operand {
        let frame = self.state.resolve(self.state.frame);
        (0..depth).fold(frame, |frame, _| self.field(frame, Word::FRAME, 1))
    }

    pub(super) fn load_slot(&mut self, depth: u32, slot: u32) -> Emitted<Operand> {
        let frame = self.ancestor(depth);
        self.guard_slot(frame, slot)?;
        Ok(self.field(frame, Word::FRAME, SLOTS + slot))
    }

    pub(super) fn store_slot(&mut self, depth: u32, slot: u32) -> Emitted<()> {
        let (operand, frame, index) = (self.pop(), self.ancestor(depth), SLOTS + slot);
        self.guard_slot(frame, slot)?;
        if let Operand::Virtual(object) = frame {
            self.state.objects[object].fields[index as usize] = operand;
            return Ok(());
        }
        self.flush_integer_guards();
        let (frame, value) = (self.word(frame), self.word(operand));
        self.journal_once(frame, index, depth > 0);
        self.store(value, frame, offset(index));
        // Any other frame in the heap may alias this one.
        self.state
            .facts
            .retain(|&(_, fact), _| fact != Fact::Field(index));
        self.state.learn_field(frame, index, operand);
        Ok(())
    }

    /// Fills the current frame, which must be a dummy and the closure's.
    pub(super) fn fill(&mut self, closure_frame: Operand, values: Vec<Operand>) -> Emitted<()> {
        let size = values.len() as u32;
        let [dummy, filled] =
            [true, false].map(|dummy| Operand::Constant(Word::header(size, dummy)));
        match (self.ancestor(0), closure_frame) {
            (Operand::Virtual(index), Operand::Virtual(other)) if index == other => {
                let fields = &mut self.state.objects[index].fields;
                if fields[0] != dummy {
                    return Err(AlwaysFaults);
                }
                *fields = [filled, fields[1]].into_iter().chain(values).collect();
            }
            (Operand::Dynamic(frame), Operand::Dynamic(other)) => {
                if frame != other {
                    self.guard_comparison(IntCC::Equal, frame, other);
                }
                self.flush_integer_guards();
                let (header, expected) = (self.load(frame, offset(0)), self.word(dummy));
                self.guard_comparison(IntCC::Equal, header, expected);
                self.journal_once(frame, 0, false);
                self.record_frame_size(frame, filled);
                for (index, operand) in [(0, filled)].into_iter().chain((SLOTS..).zip(values)) {
                    let value = self.word(operand);
                    self.store(value, frame, offset(index));
                    self.state.learn_field(frame, index, operand);
                }
            }
            _ => return Err(AlwaysFaults),
        }
        Ok(())
    }

    pub(super) fn guard_slot(&mut self, frame: Operand, slot: u32) -> Emitted<()> {
        let bound = Word::header(slot, false).bits();
        if let Operand::Virtual(index) = frame {
            let header = self.state.objects[index].fields[0];
            let exists = matches!(header, Operand::Constant(header) if header.bits() > bound);
            return exists.then_some(()).ok_or(AlwaysFaults);
        }
        let frame = self.word(frame);
        let earlier_check = self.state.number(frame, Fact::SizeCheck);
        match earlier_check.map(|number| &mut self.size_checks[number as usize]) {
            Some(check) if check.slots > slot => {}
            Some(SizeCheck {
                slots,
                bound: Some(constant),
            }) if self.speculation >= Speculation::Shapes => {
                *slots = slot + 1;
                let instruction = self.cursor.func.dfg.value_def(*constant).unwrap_inst();
                self.cursor.func.replace(instruction).iconst(I64, bound);
            }
            _ => {
                let (header, bound) = (self.load(frame, offset(0)), self.constant(bound));
                self.guard_comparison(IntCC::SignedGreaterThan, header, bound);
                let (slots, bound) = (slot + 1, Some(bound));
                self.record_size_check(frame, SizeCheck { slots, bound });
            }
        }
        Ok(())
    }

    /// The guards that the loop's body has added since its header, on frames that stay the same
    /// from one iteration to the next. They can be hoisted out of the loop.
    pub(super) fn checks_since(&self, header: &State) -> Vec<FrameCheck> {
        let parent = |state: &State, frame| match frame {
            Operand::Virtual(index) => Some(state.objects[index].fields[1]),
            Operand::Dynamic(frame) => state.field(frame, 1),
            _ => None,
        };
        let chain = |state| {
            std::iter::successors(Some(State::resolve(state, state.frame)), move |&frame| {
                parent(state, frame)
            })
        };
        let (mut checks, mut shared, mut header_frames) = (Vec::new(), false, chain(header));
        for (depth, frame) in (0..).zip(chain(&self.state)) {
            let same = header_frames.next() == Some(frame);
            let Operand::Dynamic(frame) = frame else {
                continue;
            };
            shared |= same;
            let is_new = |key: &&_| shared && !header.facts.contains_key(*key);
            let keys = self.state.facts.keys().filter(|key| key.0 == frame);
            for key in keys.filter(is_new) {
                let slot = match key.1 {
                    Fact::Journalled(index) => index.checked_sub(SLOTS),
                    Fact::SizeCheck => self
                        .state
                        .number(frame, key.1)
                        .and_then(|number| self.size_checks[number as usize].slots.checked_sub(1)),
                    _ => None,
                };
                checks.extend(slot.map(|slot| FrameCheck {
                    depth,
                    slot,
                    journalled: key.1 != Fact::SizeCheck,
                }));
            }
        }
        checks
    }

    pub(super) fn hoist(&mut self, check: FrameCheck) {
        if let frame @ Operand::Dynamic(pointer) = self.ancestor(check.depth)
            && self.guard_slot(frame, check.slot).is_ok()
            && check.journalled
        {
            self.journal_once(pointer, SLOTS + check.slot, check.depth > 0);
        }
    }

    fn journal_once(&mut self, frame: Value, index: u32, is_long_lived: bool) {
        let fact = (frame, Fact::Journalled(index));
        if self.state.facts.insert(fact, FactValue::Holds).is_some() {
            return;
        }
        let constant_index = ConstantIndex {
            index,
            is_long_lived,
        };
        self.journal(frame, Some(constant_index), |emitter| {
            let constant = emitter.constant(index.into());
            (constant, emitter.load(frame, offset(index)))
        });
    }

    fn skip_if(&mut self, condition: Value, target: Block) {
        let next = self.new_block();
        self.ins().brif(condition, target, &[], next, &[]);
        self.switch_to(next);
    }

    fn skip_if_fresh(&mut self, frame: Value, target: Block) {
        // The nursery has this much room after the checkpoint, so no older frame lies within it.
        let room = (SLICE_WORDS * Word::BYTES) as i64;
        let checkpoint = self.load(self.processor, in_heap(Heap::CHECKPOINT));
        let distance = self.ins().isub(frame, checkpoint);
        let fresh = self.compare(IntCC::UnsignedLessThan, distance, room);
        self.skip_if(fresh, target);
    }

    /// Skips to `target` if the journal filter has this word. Returns the word's key, and the
    /// offset of its entry in the filter.
    fn skip_if_in_filter(&mut self, frame: Value, index: u32, target: Block) -> (Value, i32) {
        let index = index as usize;
        let (round, position) = (index / JOURNAL_FILTER_WORDS, index % JOURNAL_FILTER_WORDS);
        // Keys cannot collide: a frame that has this word is long enough for the key to lie inside
        // it.
        let key = self.add(frame, (round * Word::BYTES) as i64);
        let address = in_heap(Heap::JOURNAL_FILTER + position * Word::BYTES);
        let stored = self.load(self.processor, address);
        let same = self.ins().icmp(IntCC::Equal, stored, key);
        self.skip_if(same, target);
        (key, address)
    }

    /// The write barrier. Unless the frame was allocated in this slice, journals the index and the
    /// old value that `entry` gives.
    pub(super) fn journal(
        &mut self,
        frame: Value,
        constant_index: Option<ConstantIndex>,
        entry: impl FnOnce(&mut Self) -> (Value, Value),
    ) {
        if self.state.facts.contains_key(&(frame, Fact::Fresh)) {
            return;
        }
        let next = self.new_block();
        // The test that is likelier to skip the journal comes first.
        let filter_entry = match constant_index {
            Some(ConstantIndex {
                index,
                is_long_lived: true,
            }) => {
                let filter_entry = self.skip_if_in_filter(frame, index, next);
                self.skip_if_fresh(frame, next);
                Some(filter_entry)
            }
            _ => {
                self.skip_if_fresh(frame, next);
                constant_index
                    .map(|constant_index| self.skip_if_in_filter(frame, constant_index.index, next))
            }
        };
        if let Some((key, address)) = filter_entry {
            self.store(key, self.processor, address);
        }
        let (index, previous) = entry(self);
        let top = self.load(self.processor, in_heap(Heap::JOURNAL));
        let limit = self.load(self.processor, in_heap(Heap::JOURNAL_LIMIT));
        self.guard_comparison(IntCC::UnsignedLessThan, top, limit);
        for (number, word) in (0..).zip([frame, index, previous]) {
            self.store(word, top, WORD * number);
        }
        let top = self.add(top, (3 * WORD).into());
        self.store(top, self.processor, in_heap(Heap::JOURNAL));
        self.ins().jump(next, &[]);
        self.switch_to(next);
    }
}
