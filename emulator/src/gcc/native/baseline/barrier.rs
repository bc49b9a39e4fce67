//! The machine code of the write barrier. Only the test that usually skips it is in line.

use super::assembler::{Assembler, Label, Opcode, Operand, Register, SCRATCH, fixed};
use crate::gcc::heap::{Heap, JOURNAL_ENTRY_BYTES, journal_filter_entry};
use crate::gcc::native::emitter::{WORD, in_heap};
use crate::gcc::native::frames::offset;
use crate::gcc::native::ir::{self, Test};

/// The part of a barrier for a constant index that comes after the region's blocks.
pub(super) struct SlowPath {
    start: Label,
    back: Label,
    frame: Register,
    index: u32,
    is_long_lived: bool,
}

fn field(offset: usize) -> Operand {
    Operand::Memory(fixed(ir::Register::Processor), in_heap(offset))
}

impl Assembler {
    pub(super) fn barrier(&mut self, frame: Register, index: u32, is_long_lived: bool) -> SlowPath {
        let (start, back) = (self.new_label(), self.new_label());
        if is_long_lived {
            self.compare_with_filter(frame, index);
            self.jump_if(Test::NotEqual, start);
        } else {
            self.compare_with_slice(frame, start);
            self.jump_if(Test::NotBelow, start);
        }
        self.bind(back);
        SlowPath {
            start,
            back,
            frame,
            index,
            is_long_lived,
        }
    }

    pub(super) fn slow_path(&mut self, path: SlowPath, bail: Label) {
        let SlowPath {
            start,
            back,
            frame,
            index,
            is_long_lived,
        } = path;
        self.bind(start);
        let (key, entry) = self.compare_with_filter(frame, index);
        if !is_long_lived {
            self.jump_if(Test::Equal, back);
        }
        self.emit(Opcode::Store, key, entry);
        if is_long_lived {
            self.skip_if_fresh(frame, back);
        }
        self.append(frame, Operand::Memory(frame, offset(index)), bail);
        self.store_constant(Operand::Memory(SCRATCH, WORD), index.into());
        self.jump(back);
    }

    pub(super) fn indexed_barrier(&mut self, frame: Register, index: Register, bail: Label) {
        let end = self.new_label();
        self.skip_if_fresh(frame, end);
        self.append(
            frame,
            Operand::Indexed(frame, index, WORD.ilog2() as u8, offset(0)),
            bail,
        );
        self.emit(Opcode::Store, index, Operand::Memory(SCRATCH, WORD));
        self.bind(end);
    }

    /// Gives the register with the word's key, and its entry in the filter.
    fn compare_with_filter(&mut self, frame: Register, index: u32) -> (Register, Operand) {
        let (key_offset, entry) = journal_filter_entry(index);
        let key = if key_offset == 0 { frame } else { SCRATCH };
        if key != frame {
            self.emit(Opcode::LoadAddress, key, Operand::Memory(frame, key_offset));
        }
        self.emit(Opcode::Compare, key, field(entry));
        (key, field(entry))
    }

    /// Jumps if the frame is below the checkpoint, and otherwise compares it with the heap's top.
    fn compare_with_slice(&mut self, frame: Register, older: Label) {
        self.emit(Opcode::Compare, frame, field(Heap::CHECKPOINT));
        self.jump_if(Test::Below, older);
        self.emit(
            Opcode::Compare,
            frame,
            Operand::Register(fixed(ir::Register::HeapTop)),
        );
    }

    fn skip_if_fresh(&mut self, frame: Register, target: Label) {
        let older = self.new_label();
        self.compare_with_slice(frame, older);
        self.jump_if(Test::Below, target);
        self.bind(older);
    }

    /// Adds an entry without its index, and leaves its address in the scratch register.
    fn append(&mut self, frame: Register, word: Operand, bail: Label) {
        self.emit(Opcode::Load, SCRATCH, field(Heap::JOURNAL));
        self.emit(Opcode::Compare, SCRATCH, field(Heap::JOURNAL_LIMIT));
        self.jump_if(Test::NotBelow, bail);
        self.add_constant(field(Heap::JOURNAL), JOURNAL_ENTRY_BYTES);
        self.emit(Opcode::Store, frame, Operand::Memory(SCRATCH, 0));
        self.copy_memory(Operand::Memory(SCRATCH, 2 * WORD), word);
    }
}
