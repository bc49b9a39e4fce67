//! The instructions that do not jump.

use smallvec::smallvec;

use super::emitter::{Emitted, Emitter};
use super::state::{Condition, Operand};
use crate::gcc::Instruction::{self, *};
use crate::gcc::heap::Word;

impl Emitter<'_> {
    pub(super) fn instruction(&mut self, instruction: Instruction) -> Emitted<()> {
        let result = match instruction {
            Ldc(constant) => Operand::integer(constant),
            Ld(depth, slot) => self.load_slot(depth, slot)?,
            St(depth, slot) => return self.store_slot(depth, slot),
            Add | Sub | Mul | Div | Ceq | Cgt | Cgte => self.binary(instruction)?,
            Atom => {
                let operand = self.pop();
                match (operand, self.state.tag(operand)) {
                    (Operand::Dynamic(value), None) => {
                        Operand::Flag(Condition::IsInteger(value), true)
                    }
                    (_, tag) => Operand::integer((tag == Some(0)).into()),
                }
            }
            Cons => {
                let halves = self.pop_many(2);
                self.state.new_object(Word::PAIR, halves)
            }
            Car | Cdr => {
                let pair = self.pop();
                self.guard_tag(pair, Word::PAIR)?;
                self.field(pair, Word::PAIR, (instruction == Cdr).into())
            }
            Ldf(address) => {
                let fields = smallvec![Operand::Constant(Word::code(address)), self.state.frame];
                self.state.new_object(Word::CLOSURE, fields)
            }
            Dum(size) => {
                self.state.frame = self.new_dummy(size);
                return Ok(());
            }
            // Its node has checked that traces are discarded.
            Dbug => {
                self.pop();
                return Ok(());
            }
            Brk => return Ok(()),
            _ => unreachable!("{instruction} is a jump, or is left to the interpreter"),
        };
        self.state.data.push(result);
        Ok(())
    }
}
