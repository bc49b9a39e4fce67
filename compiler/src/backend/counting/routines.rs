//! The code that reads the counter, and that starts it afresh for each move.
//!
//! The counter reaches [`MAIN_CYCLES`] at the limit, so a move starts it above 0. The slot
//! `CountStart` says where it started, and `IsIdle` whether the machine is between runs.

use lambdaman_emulator::game::{MAIN_CYCLES, MOVE_CYCLES};
use lambdaman_emulator::gcc::Instruction::*;

use super::{Callee, INCREMENT, Note};
use crate::backend::assembler::{Assembler, GlobalSlot, Unit};
use crate::backend::runtime::Helper;
use crate::ir::BlockId;

const LIMIT: i32 = MAIN_CYCLES as i32;
const MOVE_START: i32 = LIMIT - MOVE_CYCLES as i32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::backend) enum CounterHelper {
    /// Takes a step function, and returns the closure of `Step`.
    NewStep,
    /// Calls the step function, as a new move unless the program itself has called.
    Step,
}

impl Assembler<'_> {
    pub(in crate::backend) fn counter_helper(&mut self, helper: CounterHelper) {
        let step = Unit::Helper(Helper::Counter(CounterHelper::Step));
        if helper == CounterHelper::NewStep {
            let step = self.unit(step, 0);
            return self.write([Ldf(step), Rtn]);
        }
        self.depth = 2;
        let (new_move, nested) = (self.label(), self.label());
        let operands = [Ld(0, 0), Ld(0, 1), Ld(1, 0)];
        self.access(Ld, GlobalSlot::IsIdle);
        self.write([Tsel(new_move, nested)]);
        self.define(new_move);
        // The move has run three instructions by the end of this one, and perhaps an increment.
        self.write_noted(Ldc(MOVE_START + 3 + INCREMENT as i32), Note::Potential(-1));
        self.access(St, GlobalSlot::Counter);
        self.set(GlobalSlot::CountStart, MOVE_START);
        self.set(GlobalSlot::IsIdle, 0);
        self.write(operands);
        self.call(Ap(2), Callee::Step);
        self.end_run();
        self.write([Rtn]);
        self.define(nested);
        self.write(operands);
        self.call(Tap(2), Callee::Step);
    }

    /// Each reading includes its own last instructions.
    pub(in crate::backend) fn read_cycles_used(&mut self) {
        self.require_run();
        self.write_noted(Ldc(4), Note::Potential(1));
        self.access(Ld, GlobalSlot::Counter);
        self.write([Add]);
        self.access(Ld, GlobalSlot::CountStart);
        self.write([Sub]);
    }

    pub(in crate::backend) fn read_cycles_left(&mut self) {
        self.require_run();
        self.write_noted(Ldc(LIMIT - 2), Note::Potential(-1));
        self.access(Ld, GlobalSlot::Counter);
        self.write([Sub]);
    }

    /// In a move that has not started the counter, a reading would be wrong.
    fn require_run(&mut self) {
        let (idle, running) = (self.label(), self.label());
        self.access(Ld, GlobalSlot::IsIdle);
        self.write_noted(Tsel(idle, running), Note::Chance(0.0));
        self.define(idle);
        let message =
            "to count cycles, the step function must come from `make-bot` or `counted-step`";
        self.fail(message, false);
        self.define(running);
    }

    /// To be written wherever `main`, a move or the run ends.
    pub(in crate::backend) fn end_run(&mut self) {
        if self.counts() {
            self.set(GlobalSlot::IsIdle, 1);
        }
    }

    /// An increment for a routine that counts for itself, so that its price is 0.
    pub(in crate::backend) fn count(&mut self, cycles: u32) {
        if self.counts() {
            self.access(Ld, GlobalSlot::Counter);
            self.write([Ldc((i64::from(cycles) + INCREMENT) as i32), Add]);
            self.access(St, GlobalSlot::Counter);
        }
    }

    /// Takes the number of a loop's turns from the stack.
    pub(in crate::backend) fn count_turns(&mut self, header: BlockId) {
        self.write_noted(Ldc(0), Note::TurnPrice(header));
        self.write([Mul]);
        self.access(Ld, GlobalSlot::Counter);
        self.write([Add]);
        self.access(St, GlobalSlot::Counter);
    }

    fn set(&mut self, slot: GlobalSlot, value: i32) {
        self.write([Ldc(value)]);
        self.access(St, slot);
    }
}
