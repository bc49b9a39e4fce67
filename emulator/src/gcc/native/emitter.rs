//! Emits Cranelift's IR for guards, for the stacks in memory, and for materialising virtual
//! objects.

use std::mem::offset_of;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, SigRef, Value};

use super::frames::SizeCheck;
use super::linkage::Links;
use super::plan::Speculation;
use super::state::{BasePlusOffset, Condition, Fact, FactValue, Operand, Register, State};
use crate::gcc::heap::{FIRST_SLOT, Stack, Word};
use crate::gcc::processor::Processor;

pub(super) const WORD: i32 = Word::BYTES as i32;
pub(super) const FUEL: i32 = offset_of!(Processor, fuel) as i32;
const DATA_WATERMARK: i32 = (offset_of!(Processor, data) + Stack::WATERMARK) as i32;

/// The offset in the processor of a field of its heap.
pub(super) const fn in_heap(field: usize) -> i32 {
    (offset_of!(Processor, heap) + field) as i32
}

/// The instruction being translated faults whenever it is reached.
pub(super) struct AlwaysFaults;

pub(super) type Emitted<T> = Result<T, AlwaysFaults>;

pub(super) struct Emitter<'a> {
    pub(super) cursor: FuncCursor<'a>,
    pub(super) state: State,
    pub(super) processor: Value,
    pub(super) bail: Block,
    pub(super) links: Links,
    /// The signature that all regions have.
    pub(super) signature: SigRef,
    pub(super) speculation: Speculation,
    pub(super) size_checks: Vec<SizeCheck>,
    /// The bitwise OR of the words that were used as integers and have not been guarded yet.
    pub(super) unguarded_integers: Option<Value>,
}

impl Emitter<'_> {
    pub(super) fn new_block(&mut self) -> Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.append_block(block);
        block
    }

    pub(super) fn switch_to(&mut self, block: Block) {
        self.state.block = block;
        self.cursor.goto_bottom(block);
    }

    /// Continues emitting from another state, and returns the present one.
    pub(super) fn resume(&mut self, state: State) -> State {
        self.cursor.goto_bottom(state.block);
        std::mem::replace(&mut self.state, state)
    }

    /// Emits code for another state, at the end of that state's block.
    pub(super) fn within<T>(
        &mut self,
        state: &mut State,
        action: impl FnOnce(&mut Self) -> T,
    ) -> T {
        std::mem::swap(&mut self.state, state);
        self.cursor.goto_bottom(self.state.block);
        let result = action(self);
        std::mem::swap(&mut self.state, state);
        result
    }

    pub(super) fn ins(&mut self) -> impl InstBuilder<'_> {
        self.cursor.ins()
    }

    pub(super) fn constant(&mut self, bits: i64) -> Value {
        self.ins().iconst(I64, bits)
    }

    pub(super) fn load(&mut self, base: Value, offset: i32) -> Value {
        self.ins().load(I64, MemFlagsData::trusted(), base, offset)
    }

    pub(super) fn store(&mut self, value: Value, base: Value, offset: i32) {
        self.ins()
            .store(MemFlagsData::trusted(), value, base, offset);
    }

    pub(super) fn add(&mut self, value: Value, amount: i64) -> Value {
        if amount == 0 {
            value
        } else {
            self.ins().iadd_imm_s(value, amount)
        }
    }

    pub(super) fn compare(&mut self, condition: IntCC, value: Value, bits: i64) -> Value {
        self.ins().icmp_imm_s(condition, value, bits)
    }

    pub(super) fn equals(&mut self, value: Value, word: Word) -> Value {
        self.compare(IntCC::Equal, value, word.bits())
    }

    pub(super) fn mask(&mut self, value: Value, bits: u64) -> Value {
        self.ins().band_imm_s(value, bits as i64)
    }

    /// Bails out unless the condition equals `truth`.
    pub(super) fn guard(&mut self, condition: Value, truth: bool) {
        let next = self.new_block();
        let (yes, no) = if truth {
            (next, self.bail)
        } else {
            (self.bail, next)
        };
        self.ins().brif(condition, yes, &[], no, &[]);
        self.switch_to(next);
    }

    /// Bails out unless the comparison holds.
    pub(super) fn guard_comparison(&mut self, condition: IntCC, x: Value, y: Value) {
        let holds = self.ins().icmp(condition, x, y);
        self.guard(holds, true);
    }

    /// Guards an operand's tag. Integers are guarded in batches, by [`Self::flush_integer_guards`].
    pub(super) fn guard_tag(&mut self, operand: Operand, tag: u64) -> Emitted<()> {
        match (operand, self.state.tag(operand)) {
            (Operand::Dynamic(value), None) => {
                if tag == 0 {
                    let union = self
                        .unguarded_integers
                        .map(|others| self.ins().bor(others, value));
                    self.unguarded_integers = union.or(Some(value));
                } else {
                    let bit = self.mask(value, tag);
                    self.guard(bit, true);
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
            let tags = self.mask(union, Word::TAG_MASK);
            self.guard(tags, false);
        }
    }

    /// The operand as an IR value. A virtual object is materialised, with all that it points to.
    pub(super) fn word(&mut self, operand: Operand) -> Value {
        match self.state.resolve(operand) {
            Operand::Constant(word) => self.constant(word.bits()),
            Operand::Dynamic(value) => value,
            Operand::Flag(condition, truth) => {
                let code = if truth { IntCC::NotEqual } else { IntCC::Equal };
                let bit = match condition {
                    Condition::NonZero(value)
                        if truth && self.cursor.func.dfg.value_type(value) != I64 =>
                    {
                        value
                    }
                    Condition::NonZero(value) => self.compare(code, value, 0),
                    Condition::IsInteger(value) => {
                        let tag = self.mask(value, Word::TAG_MASK);
                        self.compare(code.complement(), tag, 0)
                    }
                };
                let wide = self.ins().uextend(I64, bit);
                self.ins().ishl_imm_s(wide, 32)
            }
            Operand::Virtual(index) => self.materialise(index),
        }
    }

    fn materialise(&mut self, index: usize) -> Value {
        self.flush_integer_guards();
        let mut unwritten = Vec::new();
        let pointer = self.allocate(index, &mut unwritten);
        while let Some((index, object, base, offset)) = unwritten.pop() {
            let mut fields = std::mem::take(&mut self.state.objects[index].fields);
            if self.state.objects[index].tag == Word::FRAME
                && !self.record_frame_size(object, fields[0])
            {
                fields.truncate(FIRST_SLOT);
            }
            for (number, field) in (0..).zip(fields) {
                let value = match self.state.resolve(field) {
                    Operand::Virtual(child) => self.allocate(child, &mut unwritten),
                    field => self.word(field),
                };
                self.store(value, base, offset + WORD * number as i32);
                self.state.learn_field(object, number, field);
            }
        }
        pointer
    }

    fn allocate(&mut self, index: usize, unwritten: &mut Vec<(usize, Value, Value, i32)>) -> Value {
        let (tag, words) = (
            self.state.objects[index].tag,
            self.state.objects[index].fields.len(),
        );
        let (base, offset) = self.advance(Register::HeapTop, words as i32);
        let pointer = self.add(base, i64::from(offset) + tag as i64);
        self.state.objects[index].materialised = Some(pointer);
        self.state.learn_tag(pointer, tag);
        if tag == Word::FRAME {
            self.state
                .facts
                .insert((pointer, Fact::Fresh), FactValue::Holds);
        }
        unwritten.push((index, pointer, base, offset));
        pointer
    }

    /// A word of an object whose tag is known, and which is known to have that word.
    pub(super) fn field(&mut self, object: Operand, tag: u64, index: u32) -> Operand {
        if let Operand::Virtual(object) = self.state.resolve(object) {
            return self
                .state
                .resolve(self.state.objects[object].fields[index as usize]);
        }
        let object = self.word(object);
        self.state.field(object, index).unwrap_or_else(|| {
            let field = Operand::Dynamic(self.load(object, WORD * index as i32 - tag as i32));
            self.state.learn_field(object, index, field);
            field
        })
    }

    /// Moves a top by some words, and returns where it was as a base and an offset.
    pub(super) fn advance(&mut self, top: Register, words: i32) -> (Value, i32) {
        let BasePlusOffset { base, offset } = self.state.registers[top as usize];
        self.state.registers[top as usize].offset += WORD * words;
        (base, offset)
    }

    /// The value of the register with that index, with its pending offset added.
    pub(super) fn register(&mut self, index: usize) -> Value {
        let BasePlusOffset { base, offset } = self.state.registers[index];
        let value = self.add(base, offset.into());
        self.state.registers[index] = value.into();
        value
    }

    pub(super) fn pop(&mut self) -> Operand {
        self.reload(1);
        let top = self.state.data.remove(self.state.data.len() - 1);
        self.state.resolve(top)
    }

    /// Pops that many values, and returns them in the order of their pushing.
    pub(super) fn pop_many(&mut self, count: usize) -> Vec<Operand> {
        self.reload(count);
        self.state.data.split_off(self.state.data.len() - count)
    }

    /// Takes values from the data stack in memory until the state holds that many.
    pub(super) fn reload(&mut self, count: usize) {
        let missing = count.saturating_sub(self.state.data.len()) as i32;
        if missing > 0 {
            let (base, offset) = self.advance(Register::DataTop, -missing);
            let lowest = offset - WORD * missing;
            let (top, watermark) = (
                self.add(base, lowest.into()),
                self.load(self.processor, DATA_WATERMARK),
            );
            self.guard_comparison(IntCC::SignedGreaterThanOrEqual, top, watermark);
            let load = |index| Operand::Dynamic(self.load(base, lowest + WORD * index));
            let values: Vec<_> = (0..missing).map(load).collect();
            self.state.data.splice(..0, values);
        }
    }

    /// Moves values to the data stack in memory until the state holds no more than that many.
    pub(super) fn spill(&mut self, kept: usize) {
        let excess = self.state.data.len().saturating_sub(kept);
        for operand in self.state.data.drain(..excess).collect::<Vec<_>>() {
            self.push_to_memory(Register::DataTop, operand);
        }
    }

    fn push_to_memory(&mut self, top: Register, operand: Operand) {
        let value = self.word(operand);
        let (base, offset) = self.advance(top, 1);
        self.store(value, base, offset);
    }

    /// Moves the state's control entries to memory.
    pub(super) fn spill_control(&mut self) {
        for (frame, address) in std::mem::take(&mut self.state.control) {
            self.push_to_memory(Register::ControlTop, frame);
            self.push_to_memory(Register::ControlTop, Operand::Constant(Word::code(address)));
        }
    }

    /// Writes the symbolic state to memory, and returns the arguments for another region.
    pub(super) fn flush_state(&mut self) -> [Value; 6] {
        self.spill(0);
        self.spill_control();
        let frame = self.word(self.state.frame);
        let [data, control, heap, fuel] = std::array::from_fn(|index| self.register(index));
        [self.processor, frame, data, control, heap, fuel]
    }
}
