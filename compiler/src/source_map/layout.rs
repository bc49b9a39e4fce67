//! How compiled code represents cells and arrays, which to the machine are pairs of closures.

use lambdaman_emulator::gcc::{FrameView, ValueView};
use serde::{Deserialize, Serialize};

use super::SourceMap;

/// The representations that a program was compiled with. A record is a tuple of the named fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Layout {
    /// The function of the closure that reads a cell, whose frame holds the value.
    cell: Option<u32>,
    /// The function of the closure that reads a table, whose frame holds the length and the slots.
    table: Option<u32>,
    /// The most slots in one table of an array. A longer array is a tree of tables.
    table_slots: u16,
    /// The record of `array.lm` in the library.
    array: Vec<String>,
    /// The record that the cell of a JavaScript array holds: see `arrays.lm` in its runtime.
    javascript_array: Vec<String>,
}

impl Layout {
    /// Version 1 maps that state no layout have this one too.
    pub(super) fn new(cell: Option<u32>, table: Option<u32>) -> Self {
        let fields = |names: &str| names.split(' ').map(str::to_owned).collect();
        Self {
            cell,
            table,
            table_slots: 256,
            array: fields("table length"),
            javascript_array: fields("direct store length start has-holes"),
        }
    }
}

/// An array of the library's or of JavaScript's, in a machine that runs compiled code.
#[derive(Clone, Copy)]
pub struct SourceArray<'a> {
    map: &'a SourceMap,
    table: ValueView<'a>,
    capacity: usize,
    start: usize,
    length: usize,
    /// Whether each slot holds its element in a list, which may be empty.
    has_holes: bool,
}

impl SourceMap {
    /// What a value holds, if it is the cell of a variable or a field that is assigned.
    pub fn cell_contents<'a>(&self, value: ValueView<'a>) -> Option<ValueView<'a>> {
        self.frame_behind(value, self.tables.layout.as_ref()?.cell?)?
            .slot(0)
    }

    /// A value as an array, if it is one.
    pub fn array<'a>(&'a self, value: ValueView<'a>) -> Option<SourceArray<'a>> {
        self.library_array(value).or_else(|| {
            let (state, names) = (
                self.cell_contents(value)?,
                &self.tables.layout.as_ref()?.javascript_array,
            );
            let size = |name| size(field(state, names, name)?);
            Some(SourceArray {
                length: size("length")?,
                start: size("start")?,
                has_holes: size("has-holes")? != 0,
                ..self.library_array(field(state, names, "store")?)?
            })
        })
    }

    fn library_array<'a>(&'a self, value: ValueView<'a>) -> Option<SourceArray<'a>> {
        let names = &self.tables.layout.as_ref()?.array;
        let (table, length) = (
            field(value, names, "table")?,
            size(field(value, names, "length")?)?,
        );
        self.table_slot(table, 0).map(|_| SourceArray {
            map: self,
            table,
            capacity: length,
            start: 0,
            length,
            has_holes: false,
        })
    }

    fn table_slot<'a>(&self, table: ValueView<'a>, index: usize) -> Option<ValueView<'a>> {
        self.frame_behind(table, self.tables.layout.as_ref()?.table?)?
            .slot(1 + index as u32)
    }

    /// The frame of a pair of closures that get and set, if the first is of this function.
    fn frame_behind<'a>(&self, pair: ValueView<'a>, function: u32) -> Option<FrameView<'a>> {
        let (address, frame) = pair.as_pair()?.0.as_closure()?;
        (self.places(address).next()?.function == function).then_some(frame)
    }
}

fn field<'a>(record: ValueView<'a>, names: &[String], name: &str) -> Option<ValueView<'a>> {
    let index = names.iter().position(|field| field == name)?;
    let rest = (0..index).try_fold(record, |rest, _| Some(rest.as_pair()?.1))?;
    match index + 1 < names.len() {
        true => Some(rest.as_pair()?.0),
        false => Some(rest),
    }
}

fn size(value: ValueView) -> Option<usize> {
    value.as_integer()?.try_into().ok()
}

impl<'a> SourceArray<'a> {
    /// The number of elements.
    pub fn length(self) -> usize {
        self.length
    }

    /// The element at an index below the length, unless it has never been assigned.
    pub fn get(self, index: usize) -> Option<ValueView<'a>> {
        let slots = usize::from(self.map.tables.layout.as_ref()?.table_slots);
        let (mut part, index) = (self.table, self.start + index);
        for stride in [slots * slots, slots, 1] {
            if stride < self.capacity || stride == 1 {
                part = self
                    .map
                    .table_slot(part, index.checked_div(stride)?.checked_rem(slots)?)?;
            }
        }
        match self.has_holes {
            true => Some(part.as_pair()?.0),
            false => Some(part),
        }
    }
}
