//! How compiled code represents cells, arrays and collections, which to the machine are pairs of
//! closures.

use lambdaman_emulator::gcc::{FrameView, ValueView};
use serde::{Deserialize, Serialize};

use super::SourceMap;

/// The second half of the pair that is JavaScript's `undefined` where a number could be.
pub(crate) const UNDEFINED_MARKER: i32 = -2_059_303_211;
/// The same for `null`.
pub(crate) const NULL_MARKER: i32 = UNDEFINED_MARKER + 1;

/// The representations that a program was compiled with. A record is a tuple of the named fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Layout {
    /// The function of the closure that reads a cell, whose frame holds the value.
    cell: Option<u32>,
    /// The function of the closure that reads a table, whose frame holds the length and the slots.
    table: Option<u32>,
    /// A long array is a tree of tables. These are the strides of its levels, down to 1.
    #[serde(default = "first_strides")]
    strides: [usize; 3],
    /// The record that is a library array. Without a field `table`, it is that table itself.
    array: Vec<String>,
    /// The record that is a JavaScript array: see `arrays.lm` in its runtime. Without one, the array
    /// is just its tail.
    #[serde(default)]
    javascript_parts: Vec<String>,
    /// The record that the cell of a JavaScript array's tail holds.
    javascript_array: Vec<String>,
}

impl Layout {
    pub(super) fn new(cell: Option<u32>, table: Option<u32>) -> Self {
        Self {
            strides: [0x20000, 0x400, 1],
            array: fields("get set length fold fill"),
            javascript_parts: fields("head head-length tail"),
            ..Self::of_first_release(cell, table)
        }
    }

    /// The layout of a map that states none.
    pub(super) fn of_first_release(cell: Option<u32>, table: Option<u32>) -> Self {
        Self {
            cell,
            table,
            strides: first_strides(),
            array: fields("table length"),
            javascript_parts: Vec::new(),
            javascript_array: fields("direct store length start has-holes"),
        }
    }
}

fn first_strides() -> [usize; 3] {
    [0x10000, 0x100, 1]
}

fn fields(names: &str) -> Vec<String> {
    names.split(' ').map(str::to_owned).collect()
}

/// An array of the library's or of JavaScript's, in a machine that runs compiled code.
#[derive(Clone, Copy)]
pub struct SourceArray<'a> {
    map: &'a SourceMap,
    /// The elements of the first come before those of the second.
    segments: [Option<Segment<'a>>; 2],
}

/// A run of the slots of a library array.
#[derive(Clone, Copy)]
struct Segment<'a> {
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
        let whole = self.library_array(value).or_else(|| {
            self.tail(value).filter(|_| {
                (self.tables.layout.iter()).all(|layout| layout.javascript_parts.is_empty())
            })
        });
        let segments = match whole {
            Some(_) => [whole, None],
            None => {
                let names = &self.tables.layout.as_ref()?.javascript_parts;
                let head = self.library_array(field(value, names, "head")?)?;
                [Some(head), Some(self.tail(field(value, names, "tail")?)?)]
            }
        };
        Some(SourceArray {
            map: self,
            segments,
        })
    }

    /// The keys and values of a JavaScript `Map` or `Set`: see `collections.lm` in its runtime.
    pub(super) fn collection_entries<'a>(
        &self,
        collection: ValueView<'a>,
    ) -> impl Iterator<Item = [ValueView<'a>; 2]> {
        let link = |entry: ValueView<'a>| self.cell_contents(entry.as_pair()?.1)?.as_pair();
        let first = collection.as_pair().map(|(_, first)| first);
        let chain = std::iter::successors(first, move |&entry| Some(link(entry)?.0));
        chain.filter_map(move |entry| {
            let (is_deleted, value) = link(entry)?.1.as_pair()?;
            (is_deleted.as_integer()? == 0).then_some([entry.as_pair()?.0, value])
        })
    }

    fn tail<'a>(&self, cell: ValueView<'a>) -> Option<Segment<'a>> {
        let state = self.cell_contents(cell)?;
        let names = &self.tables.layout.as_ref()?.javascript_array;
        let size = |name| size(field(state, names, name)?);
        Some(Segment {
            length: size("length")?,
            start: size("start")?,
            has_holes: size("has-holes")? != 0,
            ..self.library_array(field(state, names, "store")?)?
        })
    }

    fn library_array<'a>(&self, value: ValueView<'a>) -> Option<Segment<'a>> {
        let names = &self.tables.layout.as_ref()?.array;
        let table = field(value, names, "table").unwrap_or(value);
        let length = size(field(value, names, "length")?)?;
        self.table_slot(table, 0).map(|_| Segment {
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
        let segments = self.segments.iter().flatten();
        segments.map(|segment| segment.length).sum()
    }

    /// The element at an index below the length, unless it has never been assigned.
    pub fn get(self, index: usize) -> Option<ValueView<'a>> {
        let [first, second] = self.segments;
        match index.checked_sub(first?.length) {
            None => first?.get(index, self.map),
            Some(index) => second?.get(index, self.map),
        }
    }
}

impl<'a> Segment<'a> {
    fn get(self, index: usize, map: &SourceMap) -> Option<ValueView<'a>> {
        let (mut part, mut index) = (self.table, self.start + index);
        for stride in map.tables.layout.as_ref()?.strides {
            if stride < self.capacity || stride == 1 {
                part = map.table_slot(part, index.checked_div(stride)?)?;
                index %= stride;
            }
        }
        match self.has_holes {
            true => Some(part.as_pair()?.0),
            false => Some(part),
        }
    }
}
