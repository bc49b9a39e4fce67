//! The code behind tables.
//!
//! A table's frame holds its length and then its slots. The table itself is the tuple
//! `(get set length fold fill)`, whose closures run below that frame. `set` and `fill` return no
//! value. `fold` and `fill` are 0 in a program that does not use them.
//!
//! Where cycles are counted, `get`, `set` and `fill` count their own, mostly once at their start.

use lambdaman_emulator::gcc::Instruction::{self, *};
use rustc_hash::FxHashMap;

use super::Helper;
use crate::backend::assembler::{Assembler, Label, Unit};
use crate::backend::counting::{Callee, Note};
use crate::ir::{Operation, Program, TableShape};

/// A new table's slots are filled in runs of these lengths.
const FILL_RUNS: [u32; 3] = [32, 8, 1];
/// A large table takes its first items in runs of this length.
const ITEM_RUN: u32 = 8;

/// The cycles of one level of a tree, and of the test that finds index 0.
const LEVEL: u32 = 4;
const ZERO_TEST: u32 = 2;

const LENGTH: Instruction = Ld(1, 0);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::backend) enum TableHelper {
    /// Pushes a table's length and slots, and goes on to `Finish`.
    New(TableShape),
    /// Runs in the table's frame, and returns the tuple.
    Finish(TableShape),
    /// The top of the tree for one shape, which checks the index and counts where it has to.
    CheckedTree {
        shape: TableShape,
        access: Access,
    },
    /// Finds a slot among the first `width`, a power of two, by halving. Its lower half is the tree
    /// for half the width.
    Tree {
        width: u32,
        access: Access,
    },
    /// Replaces `state` by `(f state element)` for each element. One serves all tables of a stride.
    Fold {
        stride: u32,
    },
    /// Sets the slots from last to first. Each table of this stride enters at its own last slot.
    Fill {
        stride: u32,
    },
    /// Counts the cycles of `Fill` for one shape, and goes on to it.
    CountedFill(TableShape),
    OutOfRange,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::backend) struct Access {
    stride: u32,
    writes: bool,
}

/// What a program does with its tables.
#[derive(Default)]
pub(in crate::backend) struct TableUses {
    folds: bool,
    fills: bool,
    /// For each stride.
    most_slots: FxHashMap<u32, u32>,
}

impl TableUses {
    pub(in crate::backend) fn of(program: &Program) -> Self {
        let mut uses = Self::default();
        let functions = program.functions.iter();
        for instruction in functions.flat_map(|function| function.instructions()) {
            match instruction.operation {
                Operation::TableFolder => uses.folds = true,
                Operation::FillTable => uses.fills = true,
                Operation::NewTable(shape) => {
                    let most = uses.most_slots.entry(shape.stride()).or_default();
                    *most = shape.slots().max(*most);
                }
                _ => {}
            }
        }
        uses
    }
}

impl TableHelper {
    // These turn a table into one of its closures.
    pub(in crate::backend) const GETTER: [Instruction; 1] = [Car];
    pub(in crate::backend) const SETTER: [Instruction; 2] = [Cdr, Car];
    pub(in crate::backend) const FOLDER: [Instruction; 4] = [Cdr, Cdr, Cdr, Car];
    pub(in crate::backend) const FILLER: [Instruction; 4] = [Cdr, Cdr, Cdr, Cdr];

    pub(super) fn label(self) -> String {
        let size = |shape: TableShape| match shape.least_length() {
            0 => format!("{}x{}", shape.slots(), shape.stride()),
            least => format!("{}x{}_from{least}", shape.slots(), shape.stride()),
        };
        let verb = |access: Access| if access.writes { "set" } else { "get" };
        match self {
            Self::New(shape) => format!("new_{}", size(shape)),
            Self::Finish(shape) => format!("finish_{}", size(shape)),
            Self::CheckedTree { shape, access } => {
                format!("checked_{}_{}", verb(access), size(shape))
            }
            Self::Tree { width, access } => format!("{}_{width}x{}", verb(access), access.stride),
            Self::Fold { stride } => format!("fold_x{stride}"),
            Self::Fill { stride } => format!("fill_x{stride}"),
            Self::CountedFill(shape) => format!("counted_fill_{}", size(shape)),
            Self::OutOfRange => "out_of_range".into(),
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::New(_) | Self::Finish(_) => "new table",
            Self::CheckedTree { .. } | Self::Tree { .. } | Self::OutOfRange => "table access",
            Self::Fold { .. } => "table fold",
            Self::Fill { .. } | Self::CountedFill(_) => "table fill",
        }
    }
}

impl Assembler<'_> {
    pub(super) fn table_helper(&mut self, helper: TableHelper, start: Label) {
        // The others are closures of the table's frame.
        self.depth += u32::from(!matches!(
            helper,
            TableHelper::New(_) | TableHelper::Finish(_)
        ));
        match helper {
            TableHelper::New(shape) => self.new_table(shape),
            TableHelper::Finish(shape) => self.finish_table(shape),
            TableHelper::CheckedTree { shape, access } => {
                self.recorder.table_reader = Some(self.place);
                let width = shape.slots().next_power_of_two();
                if access.stride == 1 {
                    self.count(LEVEL * width.ilog2() + 2 + u32::from(access.writes));
                    self.checked_tree(0, width, 0, shape, access);
                } else {
                    let tree = self.tree_label(0, width, access);
                    self.count_and_jump(LEVEL * width.ilog2() + 8, tree);
                }
            }
            TableHelper::Tree { width, access } => {
                self.recorder.table_reader = Some(self.place);
                self.tree(0, width, access);
            }
            TableHelper::Fold { stride } => self.fold(stride),
            TableHelper::Fill { stride } => self.fill(stride, start),
            TableHelper::CountedFill(shape) => {
                let (fill, per_slot) = (
                    self.fill_label(shape),
                    if shape.stride() == 1 { 2 } else { 7 },
                );
                self.count_and_jump(per_slot * shape.slots() + 1, fill);
            }
            TableHelper::OutOfRange => self.out_of_range(),
        }
    }

    fn count_and_jump(&mut self, cycles: u32, target: Label) {
        self.count(cycles + 2);
        self.write([Ldc(0), Tsel(target, target)]);
    }

    fn fill_label(&mut self, shape: TableShape) -> Label {
        let stride = shape.stride();
        let most = self.table_uses.most_slots[&stride];
        self.helper(Helper::Table(TableHelper::Fill { stride }), most) + shape.slots()
    }

    fn out_of_range(&mut self) {
        self.write([Ld(0, 0)]);
        self.fail("index out of range for its table", true);
    }

    fn table_label(&mut self, helper: TableHelper) -> Label {
        self.helper(Helper::Table(helper), 0)
    }

    /// The frame holds the length, the items and the fill. Once pushed, the length becomes a count.
    fn new_table(&mut self, shape: TableShape) {
        let (count, items, fill) = (0, 1, 2);
        let count_down = |step: u32| [Ld(0, count), Ldc(step as i32), Sub, St(0, count)];
        let [next_item, take_item, no_items, done] = [(); 4].map(|()| self.label());
        let take = [Ld(0, items), Car, Ld(0, items), Cdr, St(0, items)];
        self.write([Ld(0, count), Ldc(shape.slots() as i32), St(0, count)]);
        if shape.slots() >= 4 * ITEM_RUN {
            // A run counts its items once, at its end or where they run out.
            let (run, mut ends) = (self.label(), vec![no_items]);
            ends.extend((1..ITEM_RUN).map(|_| self.label()));
            self.define(run);
            for &end in &ends {
                let more = self.label();
                self.write([Ld(0, items), Atom]);
                self.write_noted(Tsel(end, more), Note::Chance(0.01));
                self.define(more);
                self.write(take);
            }
            self.write(count_down(ITEM_RUN));
            self.write([
                Ld(0, count),
                Ldc(ITEM_RUN as i32),
                Cgt,
                Tsel(run, next_item),
            ]);
            for (taken, end) in (0..).zip(ends).skip(1) {
                self.define(end);
                self.write(count_down(taken));
                self.write([Ldc(0), Tsel(no_items, no_items)]);
            }
        }
        self.define(next_item);
        self.write([Ld(0, items), Atom, Tsel(no_items, take_item)]);
        self.define(take_item);
        self.write(take);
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
        let finish = Unit::Helper(Helper::Table(TableHelper::Finish(shape)));
        self.enter(finish, Tap(1 + shape.slots()));
    }

    fn finish_table(&mut self, shape: TableShape) {
        let (slots, stride) = (shape.slots(), shape.stride());
        let [get, set] = [false, true].map(|writes| {
            let access = Access { stride, writes };
            match stride == 1 || self.counts() {
                true => self.table_label(TableHelper::CheckedTree { shape, access }),
                false => self.tree_label(0, slots, access),
            }
        });
        let fold = match self.table_uses.folds {
            true => Ldf(self.table_label(TableHelper::Fold { stride })),
            false => Ldc(0),
        };
        let fill = match self.table_uses.fills {
            true if self.counts() => Ldf(self.table_label(TableHelper::CountedFill(shape))),
            true => Ldf(self.fill_label(shape)),
            false => Ldc(0),
        };
        self.write([Ldf(get), Ldf(set), Ld(0, 0), fold, fill]);
        self.write([Cons, Cons, Cons, Cons, Rtn]);
    }

    /// The tree for slots of which some may be beyond the table's length. It compares the index
    /// with the length only on the way to those. `skipped` levels above it have needed no test.
    fn checked_tree(
        &mut self,
        first: u32,
        width: u32,
        skipped: u32,
        shape: TableShape,
        access: Access,
    ) {
        // Every index that is too high leads to the last slot, so that one is always checked.
        let unchecked = shape.least_length().min(shape.slots() - 1);
        let (half, middle) = (width / 2, first + width / 2);
        if first >= unchecked && first + width <= shape.slots() {
            let beyond = self.table_label(TableHelper::OutOfRange);
            let within = self.tree_label(first, width, access);
            if skipped == 0 {
                self.count(LEVEL);
            }
            self.write([Ld(0, 0), LENGTH, Cgte, Tsel(beyond, within)]);
        } else if middle >= shape.slots() {
            self.checked_tree(first, half, skipped + 1, shape, access);
        } else {
            let upper = self.label();
            let lower = match middle <= unchecked {
                true => self.tree_label(first, half, access),
                false => self.label(),
            };
            self.write([Ld(0, 0), Ldc(middle as i32), Cgte, Tsel(upper, lower)]);
            if middle > unchecked {
                self.define(lower);
                self.checked_tree(first, half, skipped, shape, access);
            }
            self.define(upper);
            self.checked_tree(middle, half, skipped, shape, access);
        }
    }

    /// The label of the subtree for `width` slots from `first` on. It checks no index but a negative one.
    fn tree_label(&mut self, first: u32, width: u32, access: Access) -> Label {
        let whole = (first + width).next_power_of_two();
        let tree = TableHelper::Tree {
            width: whole,
            access,
        };
        self.helper(Helper::Table(tree), whole) + first / width
    }

    fn tree(&mut self, first: u32, width: u32, access: Access) {
        if (first, width, access.stride) == (0, 1, 1) {
            self.count(ZERO_TEST);
            self.leaf_if_zero(access);
            return self.out_of_range();
        } else if width == 1 {
            return self.leaf(first, access);
        }
        let (half, middle) = (width / 2, first + width / 2);
        let (upper, bound) = (
            self.tree_label(middle, half, access),
            middle * access.stride,
        );
        let lower = match bound {
            1 => {
                let negative = self.leaf_if_zero(access);
                self.count(ZERO_TEST);
                negative
            }
            _ => self.tree_label(first, half, access),
        };
        self.write([Ld(0, 0), Ldc(bound as i32), Cgte, Tsel(upper, lower)]);
        if first > 0 {
            self.define(lower);
            self.tree(first, half, access);
        }
        self.define(upper);
        self.tree(middle, half, access);
    }

    /// Reaches the first element if the index is 0, and otherwise goes on. Gives the label for a
    /// negative index. Those all come this way, so no other access has to look for them.
    fn leaf_if_zero(&mut self, access: Access) -> Label {
        let (zero, other) = (self.label(), self.label());
        self.write([Ld(0, 0), Tsel(other, zero)]);
        self.define(zero);
        self.leaf(0, access);
        self.define(other);
        self.table_label(TableHelper::OutOfRange)
    }

    fn leaf(&mut self, index: u32, Access { stride, writes }: Access) {
        let slot = 1 + index;
        if stride > 1 {
            self.write([Ld(0, 0)]);
            if index > 0 {
                self.write([Ldc((index * stride) as i32), Sub]);
            }
        }
        match (stride, writes) {
            (1, false) => self.write([Ld(1, slot), Rtn]),
            (1, true) => self.write([Ld(0, 1), St(1, slot), Rtn]),
            (_, false) => self.write([Ld(1, slot), Car, Tap(1)]),
            (_, true) => self.write([Ld(0, 1), Ld(1, slot), Cdr, Car, Tap(2)]),
        }
    }

    /// The frame holds the first state and the function. The state then stays on the stack.
    fn fold(&mut self, stride: u32) {
        let (function, done) = (Ld(0, 1), self.label());
        self.note_closure(
            Unit::Helper(Helper::Table(TableHelper::Fold { stride })),
            true,
        );
        self.write([Ld(0, 0)]);
        for index in 0..self.table_uses.most_slots[&stride] {
            let next = self.label();
            self.write([LENGTH, Ldc((index * stride) as i32), Cgt]);
            self.write_noted(Tsel(next, done), Note::Chance(0.99));
            self.define(next);
            if stride == 1 {
                self.write([Ld(1, 1 + index), function]);
            } else {
                self.write([function, Ld(1, 1 + index)]);
                self.write(TableHelper::FOLDER);
            }
            self.call(Ap(2), Callee::Applied);
        }
        self.define(done);
        self.write([Rtn]);
    }

    /// The label `start + slots` is the way in for a table of that many slots.
    fn fill(&mut self, stride: u32, start: Label) {
        for slot in (1..=self.table_uses.most_slots[&stride]).rev() {
            self.define(start + slot);
            self.write([Ld(0, 0)]);
            if stride == 1 {
                self.write([St(1, slot)]);
            } else {
                self.write([Ld(1, slot)]);
                self.write(TableHelper::FILLER);
                self.write([Ap(1)]);
            }
        }
        self.write([Rtn]);
    }
}
