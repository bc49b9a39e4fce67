//! Emits the IR for guards, for the stacks in memory, and for materialising virtual objects.

use std::mem::offset_of;

use smallvec::SmallVec;

use super::frames::SizeCheck;
use super::ir::{
    Arithmetic, Ending, Function, Input, Instruction, Operation, Register, Test, UNUSED, Value,
};
use super::linkage::ExitReason;
use super::plan::{Plan, Speculation};
use super::state::{Condition, Fact, FactValue, Fields, Operand, State};
use crate::gcc::heap::{FIRST_SLOT, Stack, Word};
use crate::gcc::processor::Processor;

pub(super) const WORD: i32 = Word::BYTES as i32;
pub(super) const DATA_WATERMARK: i32 = (offset_of!(Processor, data) + Stack::WATERMARK) as i32;

/// The offset in the processor of a field of its heap.
pub(super) const fn in_heap(field: usize) -> i32 {
    (offset_of!(Processor, heap) + field) as i32
}

/// The instruction being translated faults whenever it is reached.
pub(super) struct AlwaysFaults;

pub(super) type Emitted<T> = Result<T, AlwaysFaults>;

/// A test and its inputs.
pub(super) type Comparison = (Test, [Input; 2]);

pub(super) fn compare(x: impl Into<Input>, test: Test, y: impl Into<Input>) -> Comparison {
    (test, [x.into(), y.into()])
}

pub(super) struct Emitter<'a> {
    pub(super) function: &'a mut Function,
    /// Code goes to the end of its block.
    pub(super) state: State,
    pub(super) speculation: Speculation,
    pub(super) size_checks: Vec<SizeCheck>,
    /// Those whose results are operands.
    pub(super) comparisons: Vec<Comparison>,
    /// The bitwise OR of the words that were used as integers and have not been guarded yet.
    pub(super) unguarded_integers: Option<Value>,
}

impl<'a> Emitter<'a> {
    /// Starts a region's function afresh.
    pub(super) fn begin(function: &'a mut Function, plan: &Plan) -> Self {
        function.clear();
        function.bail_status = Word::code(plan.nodes[0].address).bits() + ExitReason::BAIL;
        let entry = function.new_block();
        Self {
            state: State::new(entry, function.new_parameter(entry)),
            function,
            speculation: plan.speculation,
            size_checks: Vec::new(),
            comparisons: Vec::new(),
            unguarded_integers: None,
        }
    }

    /// Emits code for another state, at the end of that state's block.
    pub(super) fn within<T>(
        &mut self,
        state: &mut State,
        action: impl FnOnce(&mut Self) -> T,
    ) -> T {
        std::mem::swap(&mut self.state, state);
        let result = action(self);
        std::mem::swap(&mut self.state, state);
        result
    }

    pub(super) fn emit(&mut self, operation: Operation, inputs: [Input; 2]) {
        self.push(operation, inputs, None);
    }

    pub(super) fn evaluate(&mut self, operation: Operation, inputs: [Input; 2]) -> Value {
        let value = self.function.new_value();
        self.push(operation, inputs, Some(value));
        value
    }

    fn push(&mut self, operation: Operation, inputs: [Input; 2], output: Option<Value>) {
        let block = &mut self.function.blocks[self.state.block];
        block.instructions.push(Instruction {
            operation,
            inputs,
            output,
        });
    }

    pub(super) fn end(&mut self, ending: Ending, arguments: impl IntoIterator<Item = Input>) {
        let block = &mut self.function.blocks[self.state.block];
        block.ending = ending;
        block.arguments.extend(arguments);
    }

    pub(super) fn load(&mut self, base: impl Into<Input>, offset: i32) -> Value {
        self.evaluate(Operation::Load(offset), [base.into(), UNUSED])
    }

    pub(super) fn store(&mut self, value: impl Into<Input>, base: impl Into<Input>, offset: i32) {
        self.emit(Operation::Store(offset), [base.into(), value.into()]);
    }

    pub(super) fn compute(
        &mut self,
        x: impl Into<Input>,
        operation: Arithmetic,
        y: impl Into<Input>,
    ) -> Value {
        self.evaluate(Operation::Compute(operation), [x.into(), y.into()])
    }

    pub(super) fn add(&mut self, value: impl Into<Input>, amount: i64) -> Value {
        match value.into() {
            Input::Value(value) if amount == 0 => value,
            input => self.compute(input, Arithmetic::Add, amount),
        }
    }

    /// Bails out unless the comparison holds.
    pub(super) fn guard(&mut self, (test, inputs): Comparison) {
        self.emit(Operation::Guard(test), inputs);
    }

    /// The comparison that holds if the condition equals `truth`.
    pub(super) fn comparison_for(&self, condition: Condition, truth: bool) -> Comparison {
        let (test, inputs) = match condition {
            Condition::NonZero(value) => compare(value, Test::SharesBit, value),
            Condition::IsInteger(value) => compare(value, Test::SharesNoBit, Word::TAG_MASK as i64),
            Condition::Comparison(index) => self.comparisons[index as usize],
        };
        (test.negated_unless(truth), inputs)
    }

    /// 1 if the condition equals `truth`, else 0.
    pub(super) fn bit(&mut self, condition: Condition, truth: bool) -> Value {
        let (test, inputs) = self.comparison_for(condition, truth);
        self.evaluate(Operation::SetIf(test), inputs)
    }

    /// Guards an operand's tag. Integers are guarded in batches, by [`Self::flush_integer_guards`].
    pub(super) fn guard_tag(&mut self, operand: Operand, tag: u64) -> Emitted<()> {
        match (operand, self.state.tag(operand)) {
            (Operand::Dynamic(value), None) => {
                if tag == 0 {
                    let union = self
                        .unguarded_integers
                        .map(|others| self.compute(others, Arithmetic::Or, value));
                    self.unguarded_integers = union.or(Some(value));
                } else {
                    self.guard(compare(value, Test::SharesBit, tag as i64));
                }
                self.state.learn_tag(value, tag);
                Ok(())
            }
            (_, known) => (known == Some(tag)).then_some(()).ok_or(AlwaysFaults),
        }
    }

    /// Emits one guard for all the words that were used as integers. Arithmetic on a pointer could
    /// give a word that looks like a pointer, so this must come before any store or branch.
    pub(super) fn flush_integer_guards(&mut self) {
        if let Some(union) = self.unguarded_integers.take() {
            self.guard(compare(union, Test::SharesNoBit, Word::TAG_MASK as i64));
        }
    }

    /// The operand as an input. A virtual object is materialised, with all that it points to.
    pub(super) fn word(&mut self, operand: Operand) -> Input {
        match self.state.resolve(operand) {
            Operand::Constant(word) => word.bits().into(),
            Operand::Dynamic(value) => value.into(),
            Operand::Flag(condition, truth) => {
                let bit = self.bit(condition, truth);
                self.compute(bit, Arithmetic::ShiftLeft, 32).into()
            }
            Operand::Virtual(index) => self.materialise(index).into(),
        }
    }

    /// The same, for an operand that is known to be an object.
    pub(super) fn pointer(&mut self, object: Operand) -> Value {
        match self.word(object) {
            Input::Value(value) => value,
            other => unreachable!("{other:?} is no object"),
        }
    }

    fn materialise(&mut self, index: usize) -> Value {
        self.flush_integer_guards();
        let mut unwritten = SmallVec::new();
        let pointer = self.place(index, &mut unwritten);
        while let Some((index, object, offset)) = unwritten.pop() {
            let mut fields = std::mem::take(&mut self.state.objects[index].fields);
            if self.state.objects[index].tag == Word::FRAME
                && !self.record_frame_size(object, fields[0])
            {
                fields.truncate(FIRST_SLOT);
            }
            for (number, &field) in (0..).zip(&fields) {
                let value = match self.state.resolve(field) {
                    Operand::Virtual(child) => self.place(child, &mut unwritten).into(),
                    field => self.word(field),
                };
                self.store(value, Register::HeapTop, offset + WORD * number as i32);
                self.state.learn_field(object, number, field);
            }
        }
        pointer
    }

    fn place(&mut self, index: usize, unwritten: &mut SmallVec<[(usize, Value, i32); 8]>) -> Value {
        let object = &self.state.objects[index];
        let (pointer, offset) = self.allocate(object.tag, object.fields.len() as i32);
        self.state.objects[index].materialised = Some(pointer);
        unwritten.push((index, pointer, offset));
        pointer
    }

    /// Gives the new object's pointer, and its offset from the heap's register.
    pub(super) fn allocate(&mut self, tag: u64, words: i32) -> (Value, i32) {
        let offset = self.advance(Register::HeapTop, words);
        let pointer = self.add(Register::HeapTop, i64::from(offset) + tag as i64);
        self.state.learn_tag(pointer, tag);
        if tag == Word::FRAME {
            self.state
                .facts
                .insert((pointer, Fact::Fresh), FactValue::Holds);
        }
        (pointer, offset)
    }

    /// A word of an object whose tag is known, and which is known to have that word.
    pub(super) fn field(&mut self, object: Operand, tag: u64, index: u32) -> Operand {
        if let Operand::Virtual(object) = self.state.resolve(object) {
            return self
                .state
                .resolve(self.state.objects[object].fields[index as usize]);
        }
        let object = self.pointer(object);
        self.state.field(object, index).unwrap_or_else(|| {
            let field = Operand::Dynamic(self.load(object, WORD * index as i32 - tag as i32));
            self.state.learn_field(object, index, field);
            field
        })
    }

    /// Moves a top by some words, and returns where it was as an offset from its register.
    pub(super) fn advance(&mut self, top: Register, words: i32) -> i32 {
        let offset = &mut self.state.offsets[top as usize];
        std::mem::replace(offset, *offset + WORD * words)
    }

    /// Adds to a register, so that `left` is still to be added.
    pub(super) fn settle(&mut self, register: Register, left: i32) {
        let amount = std::mem::replace(&mut self.state.offsets[register as usize], left) - left;
        if amount != 0 {
            self.emit(
                Operation::Advance(register),
                [i64::from(amount).into(), UNUSED],
            );
        }
    }

    pub(super) fn pop(&mut self) -> Operand {
        self.reload(1);
        let top = self.state.data.pop().expect("a value has been reloaded");
        self.state.resolve(top)
    }

    /// Pops that many values, and returns them in the order of their pushing.
    pub(super) fn pop_many(&mut self, count: usize) -> Fields {
        self.reload(count);
        self.state
            .data
            .drain(self.state.data.len() - count..)
            .collect()
    }

    /// Takes values from the data stack in memory until the state holds that many.
    pub(super) fn reload(&mut self, count: usize) {
        let missing = count.saturating_sub(self.state.data.len()) as i32;
        if missing > 0 {
            let lowest = self.advance(Register::DataTop, -missing) - WORD * missing;
            let top = self.add(Register::DataTop, lowest.into());
            self.emit(
                Operation::GuardWord(Test::NotGreater, DATA_WATERMARK),
                [Register::Processor.into(), top.into()],
            );
            for index in (0..missing).rev() {
                let value = self.load(Register::DataTop, lowest + WORD * index);
                self.state.data.insert(0, Operand::Dynamic(value));
            }
        }
    }

    /// Moves values to the data stack in memory until the state holds no more than that many.
    pub(super) fn spill(&mut self, kept: usize) {
        let excess = self.state.data.len().saturating_sub(kept);
        for index in 0..excess {
            self.push_to_memory(Register::DataTop, self.state.data[index]);
        }
        self.state.data.drain(..excess);
    }

    fn push_to_memory(&mut self, top: Register, operand: Operand) {
        let value = self.word(operand);
        let offset = self.advance(top, 1);
        self.store(value, top, offset);
    }

    /// Moves the state's control entries to memory.
    pub(super) fn spill_control(&mut self) {
        for (frame, address) in std::mem::take(&mut self.state.control) {
            self.push_to_memory(Register::ControlTop, frame);
            self.push_to_memory(Register::ControlTop, Operand::Constant(Word::code(address)));
        }
    }
}
