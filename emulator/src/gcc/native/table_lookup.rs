//! Emits the lookup in a [`Table`], and the indexed instructions of its leaf.

use super::emitter::{Emitted, Emitter, WORD, compare};
use super::frames::offset;
use super::ir::Arithmetic::*;
use super::ir::{Operation, Register, Test, UNUSED, Value};
use super::plan::Speculation;
use super::state::{Fact, Operand};
use super::table::Table;
use crate::gcc::Instruction;
use crate::gcc::heap::FIRST_SLOT;

impl Emitter<'_> {
    /// Does the work of the comparisons, and returns the leaf's varying operands.
    pub(super) fn look_up(&mut self, table: &Table) -> Emitted<Vec<Value>> {
        let index = self.load_slot(table.index.0, table.index.1)?;
        self.guard_tag(index, 0)?;
        let (number, column_bytes) = (self.row_number(table, index), size_of::<i32>());
        let bytes = self.scale(
            number.into(),
            ((table.columns() * column_bytes) as i64).into(),
        );
        let row = self.add(bytes, table.rows.as_ptr().expose_provenance() as i64);
        let read = |emitter: &mut Self, column: usize| {
            emitter.evaluate(
                Operation::LoadSigned32((column * column_bytes) as i32),
                [row.into(), UNUSED],
            )
        };
        if table.cycles.start() == table.cycles.end() {
            self.state.offsets[Register::Fuel as usize] -= table.cycles.start();
        } else {
            let change = read(self, 0);
            self.emit(Operation::Advance(Register::Fuel), [change.into(), UNUSED]);
        }
        let operand = |(column, first): (usize, &Option<i32>)| match *first {
            Some(first) => self.add(number, first.into()),
            None => read(self, column),
        };
        Ok((1..).zip(&table.counting_from).map(operand).collect())
    }

    fn row_number(&mut self, table: &Table, index: Operand) -> Value {
        let covered = (table.rows.len() / table.columns()) as i64 * table.stride;
        let index = self.unpack(index);
        let mut distance = self.add(index, -table.origin);
        let clamps = table
            .open_ended
            .map(|is_open| is_open && self.speculation < Speculation::Shapes);
        if clamps[0] {
            distance = self.compute(distance, Maximum, 0);
        }
        if clamps[1] {
            distance = self.compute(distance, Minimum, covered - 1);
        }
        if clamps != [true; 2] {
            self.guard(compare(distance, Test::Below, covered));
        }
        self.divide_positive(distance, table.stride as u64)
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
                let index = self.add(operand, FIRST_SLOT as i64);
                self.journal(frame, index.into(), true);
                self.store(value, address, slots);
                let is_slot =
                    |fact| matches!(fact, Fact::Field(index) if index as usize >= FIRST_SLOT);
                return self.state.facts.retain(|&(_, fact), _| !is_slot(fact));
            }
            _ => {
                let constant = self.compute(operand, ShiftLeft, 32);
                self.state.learn_tag(constant, 0);
                constant
            }
        };
        self.state.data.push(Operand::Dynamic(result));
    }

    /// Guards that a frame has the slot. Returns the frame, and the frame's pointer plus that many words.
    fn locate(&mut self, depth: u32, slot: Value) -> (Value, Value) {
        let frame = self.ancestor(depth);
        let (frame, bytes) = (
            self.pointer(frame),
            self.scale(slot.into(), i64::from(WORD).into()),
        );
        self.emit(
            Operation::GuardWord(Test::Greater, offset(0)),
            [frame.into(), bytes.into()],
        );
        (frame, self.compute(bytes, Add, frame))
    }
}
