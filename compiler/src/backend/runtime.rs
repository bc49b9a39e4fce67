//! The code behind cells and tables. Each is a frame, reached through a pair of closures: one that
//! gets, and one that sets and returns no value.

use lambdaman_emulator::gcc::Instruction::*;

use super::assembler::{Assembler, GlobalSlot, Label, Unit};
use crate::ir::TableShape;

/// A new table's slots are filled in runs of these lengths.
const FILL_RUNS: [u32; 3] = [32, 8, 1];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Helper {
    NewCell,
    /// Pushes a table's length and slots, and goes on to `FinishTable`.
    NewTable(TableShape),
    /// Runs in the table's frame, and returns its closures.
    FinishTable {
        width: u32,
        stride: u32,
    },
    /// Checks an index against the table's length, then dispatches.
    Check(Access),
    /// Finds the slot by halving. A tree's lower half is the tree for half the width.
    Dispatch(Access),
    OutOfRange,
}

/// A read or write of one of a table's first `width` slots, a power of two.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Access {
    width: u32,
    stride: u32,
    writes: bool,
}

impl Helper {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::NewCell => "captured variable",
            Self::NewTable(_) | Self::FinishTable { .. } => "new table",
            Self::Check(_) | Self::Dispatch(_) | Self::OutOfRange => "table access",
        }
    }
}

impl Assembler<'_> {
    pub(super) fn write_helper(&mut self, helper: Helper) {
        match helper {
            Helper::NewCell => {
                self.recorder.cell_reader = Some(self.place);
                let (get, set) = (self.label(), self.label());
                self.write([Ldf(get), Ldf(set), Cons, Rtn]);
                self.define(get);
                self.write([Ld(1, 0), Rtn]);
                self.define(set);
                self.write([Ld(0, 0), St(1, 0), Rtn]);
            }
            Helper::NewTable(shape) => self.new_table(shape),
            Helper::FinishTable { width, stride } => {
                let first = if stride == 1 {
                    Helper::Check
                } else {
                    Helper::Dispatch
                };
                let [get, set] = [false, true].map(|writes| {
                    self.helper(first(Access {
                        width,
                        stride,
                        writes,
                    }))
                });
                self.write([Ldf(get), Ldf(set), Cons, Rtn]);
            }
            Helper::Check(access) => {
                let (beyond, within) = (
                    self.helper(Helper::OutOfRange),
                    self.helper(Helper::Dispatch(access)),
                );
                self.write([Ld(0, 0), Ld(1, 0), Cgte, Tsel(beyond, within)]);
            }
            Helper::Dispatch(access) => {
                self.recorder.table_reader = Some(self.place);
                self.dispatch(access, 0);
            }
            Helper::OutOfRange => {
                self.write([Ld(0, 0)]);
                self.fail("index out of range for its table", true);
            }
        }
    }

    fn helper(&mut self, helper: Helper) -> Label {
        self.unit(Unit::Helper(helper), 0)
    }

    /// The frame holds the length, the items and the fill. Once pushed, the length becomes a count.
    fn new_table(&mut self, shape: TableShape) {
        let (count, items, fill) = (0, 1, 2);
        let count_down = |step: u32| [Ld(0, count), Ldc(step as i32), Sub, St(0, count)];
        let [next_item, take_item, no_items, done] = [(); 4].map(|()| self.label());
        self.write([Ld(0, count), Ldc(shape.slots() as i32), St(0, count)]);
        self.define(next_item);
        self.write([Ld(0, items), Atom, Tsel(no_items, take_item)]);
        self.define(take_item);
        self.write([Ld(0, items), Car, Ld(0, items), Cdr, St(0, items)]);
        self.write(count_down(1));
        self.write([Ld(0, count), Tsel(next_item, done)]);
        self.define(no_items);
        for run in FILL_RUNS.into_iter().filter(|&run| run <= shape.slots()) {
            let (again, onward) = (self.label(), self.label());
            let test = [Ld(0, count), Ldc(run as i32), Cgte, Tsel(again, onward)];
            self.write(test);
            self.define(again);
            self.write((0..run).map(|_| Ld(0, fill)));
            self.write(count_down(run));
            self.write(test);
            self.define(onward);
        }
        self.define(done);
        let (width, stride) = (shape.slots().next_power_of_two(), shape.stride());
        let finish = self.slot(GlobalSlot::Closure(Unit::Helper(Helper::FinishTable {
            width,
            stride,
        })));
        self.write([Ld(1, finish), Tap(1 + shape.slots())]);
    }

    /// The tree for the slots from `first` on.
    fn dispatch(&mut self, access: Access, first: u32) {
        if access.width == 1 {
            return self.leaf(access, first);
        }
        let half = Access {
            width: access.width / 2,
            ..access
        };
        let middle = first + half.width;
        let upper = self.label();
        let lower = if first == 0 {
            self.helper(Helper::Dispatch(half))
        } else {
            self.label()
        };
        let bound = (middle * access.stride) as i32;
        self.write([Ld(0, 0), Ldc(bound), Cgte, Tsel(upper, lower)]);
        if first > 0 {
            self.define(lower);
            self.dispatch(half, first);
        }
        self.define(upper);
        self.dispatch(half, middle);
    }

    fn leaf(&mut self, Access { stride, writes, .. }: Access, index: u32) {
        let slot = 1 + index;
        if stride == 1 && index == 0 {
            // Negative indices all end up here, so no other access has to look for them.
            let (negative, zero) = (self.helper(Helper::OutOfRange), self.label());
            self.write([Ld(0, 0), Tsel(negative, zero)]);
            self.define(zero);
        } else if stride > 1 {
            self.write([Ld(0, 0), Ldc((index * stride) as i32), Sub]);
        }
        match (stride, writes) {
            (1, false) => self.write([Ld(1, slot), Rtn]),
            (1, true) => self.write([Ld(0, 1), St(1, slot), Rtn]),
            (_, false) => self.write([Ld(1, slot), Car, Tap(1)]),
            (_, true) => self.write([Ld(0, 1), Ld(1, slot), Cdr, Tap(2)]),
        }
    }
}
