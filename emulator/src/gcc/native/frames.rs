//! The instructions that read, write and fill frames.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::emitter::{Emitted, Emitter, Faults, WORD, in_heap};
use super::plan::Daring;
use super::state::{Fact, Knowledge, Operand, State};
use crate::gcc::heap::{FIRST_SLOT, Heap, JOURNALLED_WORDS, Word};
use crate::gcc::limits::SLICE_WORDS;

const SLOTS: u32 = FIRST_SLOT as u32;

/// What is known of the size of a frame in the heap.
#[derive(Clone, Copy)]
pub(super) struct SizeCheck {
    /// It has at least this many slots.
    slots: u32,
    /// The constant that its header was compared with, which can still be raised.
    bound: Option<Value>,
}

/// A check that a frame has a slot, and perhaps its journalling too.
#[derive(Clone, Copy)]
pub(super) struct FrameCheck {
    depth: u32,
    slot: u32,
    journalled: bool,
}

/// A word whose index is known, so that it need be journalled only once a slice.
#[derive(Clone, Copy)]
pub(super) struct Memo {
    index: u32,
    /// Whether its frame is likely to be older than the slice, like a frame of globals.
    lasting: bool,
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

    /// Notes the size of a frame whose header has just been written, unless it is a dummy.
    pub(super) fn note_frame(&mut self, frame: Value, header: Operand) -> bool {
        let Operand::Constant(header) = header else {
            return false;
        };
        let (slots, dummy) = header.as_header();
        if !dummy {
            self.note_size(frame, SizeCheck { slots, bound: None });
        }
        !dummy
    }

    fn note_size(&mut self, frame: Value, check: SizeCheck) {
        let number = Knowledge::Number(self.size_checks.len() as u64);
        self.state.facts.insert((frame, Fact::SizeCheck), number);
        self.size_checks.push(check);
    }

    pub(super) fn ancestor(&mut self, depth: u32) -> Operand {
        let frame = self.state.resolve(self.state.frame);
        (0..depth).fold(frame, |frame, _| self.field(frame, Word::FRAME, 1))
    }

    pub(super) fn load_slot(&mut self, depth: u32, slot: u32) -> Emitted<Operand> {
        let frame = self.ancestor(depth);
        self.require_slot(frame, slot)?;
        Ok(self.field(frame, Word::FRAME, SLOTS + slot))
    }

    pub(super) fn store_slot(&mut self, depth: u32, slot: u32) -> Emitted<()> {
        let (operand, frame, index) = (self.pop(), self.ancestor(depth), SLOTS + slot);
        self.require_slot(frame, slot)?;
        if let Operand::Object(object) = frame {
            self.state.objects[object].fields[index as usize] = operand;
            return Ok(());
        }
        self.settle();
        let (frame, value) = (self.word(frame), self.word(operand));
        self.journal_once(frame, index, depth > 0);
        self.store(value, frame, offset(index));
        // Any other frame in the heap could be this one.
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
            (Operand::Object(index), Operand::Object(other)) if index == other => {
                let fields = &mut self.state.objects[index].fields;
                if fields[0] != dummy {
                    return Err(Faults);
                }
                *fields = [filled, fields[1]].into_iter().chain(values).collect();
            }
            (Operand::Dynamic(frame), Operand::Dynamic(other)) => {
                if frame != other {
                    let same = self.cursor.ins().icmp(IntCC::Equal, frame, other);
                    self.require(same, true);
                }
                self.settle();
                let (header, expected) = (self.load(frame, offset(0)), self.word(dummy));
                let fits = self.cursor.ins().icmp(IntCC::Equal, header, expected);
                self.require(fits, true);
                self.journal_once(frame, 0, false);
                self.note_frame(frame, filled);
                for (index, operand) in [(0, filled)].into_iter().chain((SLOTS..).zip(values)) {
                    let value = self.word(operand);
                    self.store(value, frame, offset(index));
                    self.state.learn_field(frame, index, operand);
                }
            }
            _ => return Err(Faults),
        }
        Ok(())
    }

    pub(super) fn require_slot(&mut self, frame: Operand, slot: u32) -> Emitted<()> {
        let bound = Word::header(slot, false).bits();
        if let Operand::Object(index) = frame {
            let header = self.state.objects[index].fields[0];
            let exists = matches!(header, Operand::Constant(header) if header.bits() > bound);
            return exists.then_some(()).ok_or(Faults);
        }
        let frame = self.word(frame);
        let passed = self.state.number(frame, Fact::SizeCheck);
        match passed.map(|number| &mut self.size_checks[number as usize]) {
            Some(check) if check.slots > slot => {}
            Some(SizeCheck {
                slots,
                bound: Some(constant),
            }) if self.daring >= Daring::Shapes => {
                *slots = slot + 1;
                let instruction = self.cursor.func.dfg.value_def(*constant).unwrap_inst();
                self.cursor.func.replace(instruction).iconst(I64, bound);
            }
            _ => {
                let (header, bound) = (self.load(frame, offset(0)), self.constant(bound));
                let exists = self
                    .cursor
                    .ins()
                    .icmp(IntCC::SignedGreaterThan, header, bound);
                self.require(exists, true);
                self.note_size(
                    frame,
                    SizeCheck {
                        slots: slot + 1,
                        bound: Some(bound),
                    },
                );
            }
        }
        Ok(())
    }

    /// The checks that the present state has passed and the head of its loop has not, of the frames
    /// that the two are bound to share.
    pub(super) fn checks_since(&self, head: &State) -> Vec<FrameCheck> {
        let parent = |state: &State, frame| match frame {
            Operand::Object(index) => Some(state.objects[index].fields[1]),
            Operand::Dynamic(frame) => state.field(frame, 1),
            _ => None,
        };
        let chain = |state| {
            std::iter::successors(Some(State::resolve(state, state.frame)), move |&frame| {
                parent(state, frame)
            })
        };
        let (mut checks, mut shared, mut theirs) = (Vec::new(), false, chain(head));
        for (depth, frame) in (0..).zip(chain(&self.state)) {
            let same = theirs.next() == Some(frame);
            let Operand::Dynamic(frame) = frame else {
                continue;
            };
            shared |= same;
            for (key, _) in self
                .state
                .facts
                .iter()
                .filter(|(key, _)| shared && key.0 == frame && !head.facts.contains_key(key))
            {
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

    pub(super) fn hoist(
        &mut self,
        FrameCheck {
            depth,
            slot,
            journalled,
        }: FrameCheck,
    ) {
        if let frame @ Operand::Dynamic(pointer) = self.ancestor(depth)
            && self.require_slot(frame, slot).is_ok()
            && journalled
        {
            self.journal_once(pointer, SLOTS + slot, depth > 0);
        }
    }

    fn journal_once(&mut self, frame: Value, index: u32, lasting: bool) {
        if self
            .state
            .facts
            .insert((frame, Fact::Journalled(index)), Knowledge::Holds)
            .is_some()
        {
            return;
        }
        let entry = |emitter: &mut Self| {
            (
                emitter.constant(index.into()),
                emitter.load(frame, offset(index)),
            )
        };
        self.journal(frame, Some(Memo { index, lasting }), entry);
    }

    fn skip_if(&mut self, condition: Value, target: Block) {
        let next = self.new_block();
        self.cursor.ins().brif(condition, target, &[], next, &[]);
        self.switch_to(next);
    }

    fn skip_if_fresh(&mut self, frame: Value, target: Block) {
        // The nursery has this much room after the mark, so no old frame lies within it.
        let room = (SLICE_WORDS * Word::BYTES) as i64;
        let mark = self.load(self.processor, in_heap(Heap::MARK));
        let distance = self.cursor.ins().isub(frame, mark);
        let fresh = self.compare(IntCC::UnsignedLessThan, distance, room);
        self.skip_if(fresh, target);
    }

    /// Returns the key that would note the frame's word as journalled, and the place for it.
    fn skip_if_noted(&mut self, frame: Value, index: u32, target: Block) -> (Value, i32) {
        let index = index as usize;
        let (round, position) = (index / JOURNALLED_WORDS, index % JOURNALLED_WORDS);
        // Each frame and round has its own key, as a frame that has this word is long enough.
        let key = self.add(frame, (round * Word::BYTES) as i64);
        let place = in_heap(Heap::JOURNALLED + position * Word::BYTES);
        let noted = self.load(self.processor, place);
        let same = self.cursor.ins().icmp(IntCC::Equal, noted, key);
        self.skip_if(same, target);
        (key, place)
    }

    /// Unless the frame is fresh, adds to the journal an index in it and the word there.
    pub(super) fn journal(
        &mut self,
        frame: Value,
        memo: Option<Memo>,
        entry: impl FnOnce(&mut Self) -> (Value, Value),
    ) {
        if self.state.facts.contains_key(&(frame, Fact::Fresh)) {
            return;
        }
        let next = self.new_block();
        // The test that is likelier to end the matter comes first.
        let note = match memo {
            Some(Memo {
                index,
                lasting: true,
            }) => {
                let note = self.skip_if_noted(frame, index, next);
                self.skip_if_fresh(frame, next);
                Some(note)
            }
            _ => {
                self.skip_if_fresh(frame, next);
                memo.map(|memo| self.skip_if_noted(frame, memo.index, next))
            }
        };
        if let Some((key, place)) = note {
            self.store(key, self.processor, place);
        }
        let (index, previous) = entry(self);
        let top = self.load(self.processor, in_heap(Heap::JOURNAL));
        let limit = self.load(self.processor, in_heap(Heap::JOURNAL_LIMIT));
        let has_room = self.cursor.ins().icmp(IntCC::UnsignedLessThan, top, limit);
        self.require(has_room, true);
        for (number, word) in (0..).zip([frame, index, previous]) {
            self.store(word, top, WORD * number);
        }
        let top = self.add(top, (3 * WORD).into());
        self.store(top, self.processor, in_heap(Heap::JOURNAL));
        self.cursor.ins().jump(next, &[]);
        self.switch_to(next);
    }
}
