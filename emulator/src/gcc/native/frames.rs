//! The instructions that read, write and fill frames.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::emitter::{Emitted, Emitter, Faults, WORD, in_heap};
use super::plan::Daring;
use super::state::{Fact, Knowledge, Operand};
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

    /// A `lasting` frame may be stored into many times in one slice, like a frame of globals.
    fn journal_once(&mut self, frame: Value, index: u32, lasting: bool) {
        if self
            .state
            .facts
            .insert((frame, Fact::Journalled(index)), Knowledge::Holds)
            .is_some()
        {
            return;
        }
        self.journal(frame, |emitter, done| {
            if lasting {
                let memo =
                    in_heap(Heap::JOURNALLED + index as usize % JOURNALLED_WORDS * Word::BYTES);
                let key = emitter.add(frame, offset(index).into());
                let noted = emitter.load(emitter.processor, memo);
                let same = emitter.cursor.ins().icmp(IntCC::Equal, noted, key);
                emitter.skip_if(same, done);
                emitter.store(key, emitter.processor, memo);
            }
            (
                emitter.constant(index.into()),
                emitter.load(frame, offset(index)),
            )
        });
    }

    fn skip_if(&mut self, condition: Value, target: Block) {
        let next = self.new_block();
        self.cursor.ins().brif(condition, target, &[], next, &[]);
        self.switch_to(next);
    }

    /// Unless the frame is fresh, adds to the journal an index in it and the word there.
    /// `entry` finds those, or skips to the block that it is given.
    pub(super) fn journal(
        &mut self,
        frame: Value,
        entry: impl FnOnce(&mut Self, Block) -> (Value, Value),
    ) {
        if self.state.facts.contains_key(&(frame, Fact::Fresh)) {
            return;
        }
        // The nursery has this much room after the mark, so no old frame lies within it.
        let mark = self.load(self.processor, in_heap(Heap::MARK));
        let distance = self.cursor.ins().isub(frame, mark);
        let fresh = self.compare(
            IntCC::UnsignedLessThan,
            distance,
            (SLICE_WORDS * Word::BYTES) as i64,
        );
        let next = self.new_block();
        self.skip_if(fresh, next);
        let (index, previous) = entry(self, next);
        let top = self.load(self.processor, in_heap(Heap::JOURNAL));
        for (number, word) in (0..).zip([frame, index, previous]) {
            self.store(word, top, WORD * number);
        }
        let top = self.add(top, (3 * WORD).into());
        self.store(top, self.processor, in_heap(Heap::JOURNAL));
        self.cursor.ins().jump(next, &[]);
        self.switch_to(next);
    }
}
