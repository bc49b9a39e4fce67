//! The routines that compiled code calls for what the machine lacks. Each is written once, and only
//! if the program uses it.

mod bit_and;
mod table;

use lambdaman_emulator::gcc::Instruction::*;

pub(super) use self::table::{TableHelper, TableUses};
use super::assembler::{Assembler, Label, Unit};
use super::counting::CounterHelper;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Helper {
    /// A cell is a frame behind a pair of closures: one gets, and one sets and returns no value.
    NewCell,
    Table(TableHelper),
    BitAnd,
    Counter(CounterHelper),
}

impl Helper {
    /// What labelled code calls it.
    pub(super) fn label(self) -> String {
        match self {
            Self::NewCell => "new_cell".into(),
            Self::Table(helper) => format!("table.{}", helper.label()),
            Self::BitAnd => "bit_and".into(),
            Self::Counter(CounterHelper::NewStep) => "new_step".into(),
            Self::Counter(CounterHelper::Step) => "step".into(),
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::NewCell => "captured variable",
            Self::Table(helper) => helper.name(),
            Self::BitAnd => "bit operation",
            Self::Counter(_) => "start of move",
        }
    }
}

impl Assembler<'_> {
    /// `start` is the label of the helper's first instruction.
    pub(super) fn write_helper(&mut self, helper: Helper, start: Label) {
        match helper {
            Helper::NewCell => self.new_cell(),
            Helper::Table(helper) => self.table_helper(helper, start),
            Helper::BitAnd => self.bit_and(),
            Helper::Counter(helper) => self.counter_helper(helper),
        }
    }

    fn helper(&mut self, helper: Helper, spare_labels: u32) -> Label {
        self.unit(Unit::Helper(helper), spare_labels as usize)
    }

    fn new_cell(&mut self) {
        self.recorder.cell_reader = Some(self.place);
        let (get, set) = (self.label(), self.label());
        self.write([Ldf(get), Ldf(set), Cons, Rtn]);
        self.define(get);
        self.write([Ld(1, 0), Rtn]);
        self.define(set);
        self.write([Ld(0, 0), St(1, 0), Rtn]);
    }
}
