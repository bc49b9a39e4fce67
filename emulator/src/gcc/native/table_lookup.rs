//! Emits the lookup in a [`Table`], and the indexed instructions of its leaf.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};

use super::emitter::{Emitted, Emitter};
use super::frames::offset;
use super::state::{Fact, Operand, Register};
use super::table::Table;
use crate::gcc::Instruction;
use crate::gcc::heap::FIRST_SLOT;

impl Emitter<'_> {
    /// Does the work of the comparisons, and returns the leaf's varying operands.
    pub(super) fn look_up(&mut self, table: &Table) -> Emitted<Vec<Value>> {
        let index = self.load_slot(table.index.0, table.index.1)?;
        self.guard_tag(index, 0)?;
        let (number, columns) = (
            self.row_number(table, index),
            1 + table.varying.len() as i32,
        );
        let column_bytes = size_of::<i32>() as i32;
        let bytes = self
            .ins()
            .imul_imm_s(number, i64::from(columns * column_bytes));
        let row = self.add(bytes, table.rows.as_ptr().expose_provenance() as i64);
        let mut read = |column| {
            self.cursor
                .ins()
                .sload32(MemFlagsData::trusted(), row, column * column_bytes)
        };
        let operands = (1..columns).map(&mut read).collect();
        let fuel = &mut self.state.registers[Register::Fuel as usize];
        if table.cycles.start() == table.cycles.end() {
            fuel.offset -= table.cycles.start();
        } else {
            let cycles = read(0);
            fuel.base = self.cursor.ins().isub(fuel.base, cycles);
        }
        Ok(operands)
    }

    fn row_number(&mut self, table: &Table, index: Operand) -> Value {
        let covered = (table.rows.len() / (1 + table.varying.len())) as i64 * table.stride;
        let index = self.unpack(index);
        let mut distance = self.add(index, -table.origin);
        if table.open_ended[0] {
            let lowest = self.constant(0);
            distance = self.ins().smax(distance, lowest);
        }
        if table.open_ended[1] {
            let highest = self.constant(covered - 1);
            distance = self.ins().smin(distance, highest);
        }
        if table.open_ended != [true; 2] {
            let inside = self.compare(IntCC::UnsignedLessThan, distance, covered);
            self.guard(inside, true);
        }
        if table.stride > 1 {
            self.divide_positive(distance, table.stride as u64)
        } else {
            distance
        }
    }

    /// Does an `LD`, `ST` or `LDC` whose last operand has been looked up.
    pub(super) fn indexed(&mut self, instruction: Instruction, operand: Value) {
        let slots = offset(FIRST_SLOT as u32);
        let result = match instruction {
            Instruction::Ld(depth, _) => {
                let (_, address) = self.locate(depth, operand);
                self.load(address, slots)
            }
            Instruction::St(depth, _) => {
                let stored = self.pop();
                self.flush_integer_guards();
                let (value, (frame, address)) = (self.word(stored), self.locate(depth, operand));
                self.journal(frame, None, |emitter| {
                    (
                        emitter.add(operand, FIRST_SLOT as i64),
                        emitter.load(address, slots),
                    )
                });
                self.store(value, address, slots);
                let is_slot =
                    |fact| matches!(fact, Fact::Field(index) if index as usize >= FIRST_SLOT);
                return self.state.facts.retain(|&(_, fact), _| !is_slot(fact));
            }
            _ => {
                let constant = self.ins().ishl_imm_s(operand, 32);
                self.state.learn_tag(constant, 0);
                constant
            }
        };
        self.state.data.push(Operand::Dynamic(result));
    }

    /// Guards that a frame has the slot. Returns the frame, and the frame's pointer plus that many
    /// words.
    fn locate(&mut self, depth: u32, slot: Value) -> (Value, Value) {
        let frame = self.ancestor(depth);
        let frame = self.word(frame);
        let (header, bytes) = (self.load(frame, offset(0)), self.ins().ishl_imm_s(slot, 3));
        self.guard_comparison(IntCC::SignedGreaterThan, header, bytes);
        (frame, self.ins().iadd(frame, bytes))
    }
}
