//! The instructions that make, read, write and fill frames.

use smallvec::SmallVec;

use super::emitter::{AlwaysFaults, Emitted, Emitter, WORD, compare};
use super::helpers::Helper;
use super::ir::{BlockId, Input, Operation, Register, Test, Value};
use super::plan::Speculation;
use super::state::{Fact, FactValue, Fields, Operand, State};
use crate::gcc::heap::{DISTANT_DEPTH, FIRST_SLOT, Word};
use crate::gcc::slice::LARGE_DUMMY;

pub(super) const SLOTS: u32 = FIRST_SLOT as u32;

/// What is known of the size of a frame in the heap.
#[derive(Clone, Copy)]
pub(super) struct SizeCheck {
    /// It has at least this many slots.
    slots: u32,
    /// The block and the position of the guard on its header. A later access to a higher slot raises
    /// that guard's constant instead of adding another.
    guard: Option<(BlockId, usize)>,
}

/// A loop-invariant guard that a frame has a slot, perhaps with the journalling of that slot.
#[derive(Clone, Copy)]
pub(super) struct FrameCheck {
    depth: u32,
    slot: u32,
    journalled: bool,
}

/// The offset of a frame's word from its tagged pointer.
pub(super) fn offset(index: u32) -> i32 {
    WORD * index as i32 - Word::FRAME as i32
}

fn header(size: u32, dummy: bool) -> Operand {
    Operand::Constant(Word::header(size, dummy))
}

impl Emitter<'_> {
    /// A frame of that many values from the data stack.
    pub(super) fn new_frame(&mut self, parent: Operand, size: u32) -> Operand {
        if size < LARGE_DUMMY {
            let mut fields = self.pop_many(size as usize);
            fields.insert_from_slice(0, &[header(size, false), parent]);
            return self.state.new_object(Word::FRAME, fields);
        }
        let frame = self.new_large_frame(parent, size, false);
        self.pop_into(frame, size);
        Operand::Dynamic(frame)
    }

    pub(super) fn new_dummy(&mut self, size: u32) -> Operand {
        if size >= LARGE_DUMMY {
            return Operand::Dynamic(self.new_large_frame(self.state.frame, size, true));
        }
        let mut fields = Fields::from_elem(Operand::integer(0), FIRST_SLOT + size as usize);
        fields[..FIRST_SLOT].copy_from_slice(&[header(size, true), self.state.frame]);
        self.state.new_object(Word::FRAME, fields)
    }

    /// Such a frame is never virtual. Its slots are left unwritten.
    fn new_large_frame(&mut self, parent: Operand, size: u32, dummy: bool) -> Value {
        self.flush_integer_guards();
        let words = [header(size, dummy), parent].map(|operand| self.word(operand));
        let (frame, _) = self.allocate(Word::FRAME, (SLOTS + size) as i32);
        (0..)
            .zip(words)
            .for_each(|(index, word)| self.store(word, frame, offset(index)));
        self.state.learn_field(frame, 1, parent);
        self.record_frame_size(frame, header(size, dummy));
        frame
    }

    /// Fills a large frame from the data stack, whose depth its node has checked.
    fn pop_into(&mut self, frame: Value, count: u32) {
        self.flush_integer_guards();
        let held = self.state.data.len().min(count as usize);
        let (values, in_memory) = (self.pop_many(held), count - held as u32);
        for (index, operand) in (SLOTS + in_memory..).zip(values) {
            let value = self.word(operand);
            self.store(value, frame, offset(index));
        }
        if in_memory > 0 {
            let lowest =
                self.advance(Register::DataTop, -(in_memory as i32)) - WORD * in_memory as i32;
            let addresses = [
                self.add(frame, offset(SLOTS).into()),
                self.add(Register::DataTop, lowest.into()),
            ];
            self.emit(
                Operation::Call(Helper::Copy, in_memory),
                addresses.map(Input::from),
            );
        }
    }

    /// Records the size of a frame whose header has just been written. Returns false for a dummy.
    pub(super) fn record_frame_size(&mut self, frame: Value, header: Operand) -> bool {
        let Operand::Constant(header) = header else {
            return false;
        };
        let (slots, dummy) = header.as_header();
        if !dummy {
            self.record_size_check(frame, SizeCheck { slots, guard: None });
        }
        !dummy
    }

    fn record_size_check(&mut self, frame: Value, check: SizeCheck) {
        let number = FactValue::Number(self.size_checks.len() as u64);
        self.state.facts.insert((frame, Fact::SizeCheck), number);
        self.size_checks.push(check);
    }

    pub(super) fn ancestor(&mut self, depth: u32) -> Operand {
        self.ancestor_of(self.state.frame, depth)
    }

    /// It starts from the nearest ancestor that the region has found already.
    fn ancestor_of(&mut self, frame: Operand, depth: u32) -> Operand {
        let parents = std::iter::successors(Some(self.state.resolve(frame)), |&frame| {
            self.state.parent(frame)
        });
        let (left, frame) = (0..=depth)
            .rev()
            .zip(parents)
            .last()
            .expect("the frame itself is known");
        if left < DISTANT_DEPTH {
            return (0..left).fold(frame, |frame, _| self.field(frame, Word::FRAME, 1));
        }
        let frame = self.pointer(frame);
        let found = self
            .state
            .facts
            .iter()
            .filter_map(|(&key, &known)| match (key, known) {
                ((own, Fact::Ancestor(depth)), FactValue::Word(ancestor))
                    if own == frame && depth <= left =>
                {
                    Some((depth, ancestor))
                }
                _ => None,
            });
        let ancestor = match found.max_by_key(|&(depth, _)| depth) {
            Some((depth, nearest)) => self.ancestor_of(nearest, left - depth),
            None => {
                let inputs = [Register::Processor.into(), frame.into()];
                Operand::Dynamic(self.evaluate(Operation::Call(Helper::Ancestor, left), inputs))
            }
        };
        self.state
            .facts
            .insert((frame, Fact::Ancestor(left)), FactValue::Word(ancestor));
        ancestor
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
        let (pointer, value) = (self.pointer(frame), self.word(operand));
        self.journal_once(pointer, index, depth > 0);
        self.store(value, pointer, offset(index));
        // Any frame in the heap may alias this one, except its own ancestors and descendants.
        let chain = self
            .state
            .frames()
            .take(DISTANT_DEPTH as usize)
            .collect::<SmallVec<[_; 8]>>();
        let is_distinct =
            |other| chain.contains(&frame) && chain.contains(&Operand::Dynamic(other));
        self.state
            .facts
            .retain(|&(other, fact), _| fact != Fact::Field(index) || is_distinct(other));
        self.state.learn_field(pointer, index, operand);
        Ok(())
    }

    /// Fills the current frame from the data stack. It must be a dummy of that size, and the closure's.
    pub(super) fn fill(&mut self, closure_frame: Operand, size: u32) -> Emitted<()> {
        let [dummy, filled] = [true, false].map(|dummy| header(size, dummy));
        match (self.ancestor(0), closure_frame) {
            (Operand::Virtual(index), Operand::Virtual(other)) if index == other => {
                if self.state.objects[index].fields[0] != dummy {
                    return Err(AlwaysFaults);
                }
                let values = self.pop_many(size as usize);
                let fields = &mut self.state.objects[index].fields;
                fields[0] = filled;
                fields[FIRST_SLOT..].copy_from_slice(&values);
            }
            (Operand::Dynamic(frame), Operand::Dynamic(other)) => {
                if frame != other {
                    self.guard(compare(frame, Test::Equal, other));
                }
                self.flush_integer_guards();
                let [expected, new] = [dummy, filled].map(|header| self.word(header));
                self.emit(
                    Operation::GuardWord(Test::Equal, offset(0)),
                    [frame.into(), expected],
                );
                self.journal_once(frame, 0, false);
                self.store(new, frame, offset(0));
                self.record_frame_size(frame, filled);
                if size >= LARGE_DUMMY {
                    self.pop_into(frame, size);
                    return Ok(());
                }
                for (index, operand) in (SLOTS..).zip(self.pop_many(size as usize)) {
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
        let frame = self.pointer(frame);
        let earlier_check = self.state.number(frame, Fact::SizeCheck);
        match earlier_check.map(|number| &mut self.size_checks[number as usize]) {
            Some(check) if check.slots > slot => {}
            Some(SizeCheck {
                slots,
                guard: Some((block, position)),
            }) if self.speculation >= Speculation::Shapes => {
                *slots = slot + 1;
                self.function.blocks[*block].instructions[*position].inputs[1] = bound.into();
            }
            _ => {
                let guard = Some((
                    self.state.block,
                    self.function.blocks[self.state.block].instructions.len(),
                ));
                self.emit(
                    Operation::GuardWord(Test::Greater, offset(0)),
                    [frame.into(), bound.into()],
                );
                self.record_size_check(
                    frame,
                    SizeCheck {
                        slots: slot + 1,
                        guard,
                    },
                );
            }
        }
        Ok(())
    }

    /// The guards that the loop's body has added since its header, on frames that stay the same
    /// from one iteration to the next. They can be hoisted out of the loop.
    pub(super) fn checks_since(&self, header: &State) -> Vec<FrameCheck> {
        let (mut checks, mut shared, mut header_frames) = (Vec::new(), false, header.frames());
        for (depth, frame) in (0..).zip(self.state.frames()) {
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
        if self
            .state
            .facts
            .insert((frame, Fact::Journalled(index)), FactValue::Holds)
            .is_none()
        {
            self.journal(frame, i64::from(index).into(), is_long_lived);
        }
    }

    /// The write barrier, unless the frame is known to have been made in this slice.
    pub(super) fn journal(&mut self, frame: Value, index: Input, is_long_lived: bool) {
        if !self.state.facts.contains_key(&(frame, Fact::Fresh)) {
            self.emit(Operation::Journal { is_long_lived }, [frame.into(), index]);
        }
    }
}
