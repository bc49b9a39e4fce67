//! Sees the arrays and cells of compiled code, which to the machine are pairs of closures.

use std::fmt::{self, Display};

use lambdaman_compiler::SourceMap;
use lambdaman_emulator::gcc::{FrameView, ValueView};

/// As many as the machine's own printing stops at.
const PRINTED_PARTS: usize = 250_000;

/// The most slots in one table of an array. A longer array is a tree of them.
const TABLE_SLOTS: usize = 256;

/// A value of a compiled program. It prints as the machine's does, but with `[1, 2]` for an array
/// and `<cell 1>` for a cell. The precision is the most pairs, elements and cells to print.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    map: &'a SourceMap,
    view: ValueView<'a>,
}

/// An array of either language: see `array.lm` in the library, and JavaScript's `arrays.lm`.
#[derive(Clone, Copy)]
pub(crate) struct Array<'a> {
    pub(crate) length: usize,
    table: Value<'a>,
    capacity: usize,
    start: usize,
    /// Whether each slot holds its element in a list, which may be empty.
    has_holes: bool,
}

impl<'a> Value<'a> {
    pub(crate) fn new(map: &'a SourceMap, view: ValueView<'a>) -> Self {
        Self { map, view }
    }

    pub(crate) fn as_integer(self) -> Option<i32> {
        self.view.as_integer()
    }

    pub(crate) fn as_pair(self) -> Option<(Self, Self)> {
        let (first, second) = self.view.as_pair()?;
        Some((Self::new(self.map, first), Self::new(self.map, second)))
    }

    /// What it holds, if it is a cell.
    pub(crate) fn contents(self) -> Option<Self> {
        let view = self.frame_behind("<captured variable>")?.slot(0)?;
        Some(Self::new(self.map, view))
    }

    pub(crate) fn as_array(self) -> Option<Array<'a>> {
        self.as_library_array()
            .or_else(|| self.as_javascript_array())
    }

    fn as_library_array(self) -> Option<Array<'a>> {
        let (table, length) = self.as_pair()?;
        let length = table.table_slot(0).and(length.as_size())?;
        Some(Array {
            length,
            table,
            capacity: length,
            start: 0,
            has_holes: false,
        })
    }

    fn as_javascript_array(self) -> Option<Array<'a>> {
        let (_direct, rest) = self.contents()?.as_pair()?;
        let (store, rest) = rest.as_pair()?;
        let (length, rest) = rest.as_pair()?;
        let (start, has_holes) = rest.as_pair()?;
        Some(Array {
            length: length.as_size()?,
            start: start.as_size()?,
            has_holes: has_holes.as_integer()? != 0,
            ..store.as_library_array()?
        })
    }

    fn as_size(self) -> Option<usize> {
        self.as_integer()?.try_into().ok()
    }

    /// A table's frame starts with its length.
    fn table_slot(self, index: usize) -> Option<Self> {
        let view = self
            .frame_behind("<table access>")?
            .slot(1 + index as u32)?;
        Some(Self::new(self.map, view))
    }

    /// The frame of a pair of closures that get and set, if they are this routine of the compiler's.
    fn frame_behind(self, routine: &str) -> Option<FrameView<'a>> {
        let (address, frame) = self.view.as_pair()?.0.as_closure()?;
        (self.map.frames(address).next()?.function == routine).then_some(frame)
    }
}

impl<'a> Array<'a> {
    /// The element at an index below the length, unless it has never been assigned.
    pub(crate) fn get(self, index: usize) -> Option<Value<'a>> {
        let (mut part, index) = (self.table, self.start + index);
        for stride in [TABLE_SLOTS * TABLE_SLOTS, TABLE_SLOTS, 1] {
            if stride < self.capacity || stride == 1 {
                part = part.table_slot(index / stride % TABLE_SLOTS)?;
            }
        }
        match self.has_holes {
            true => Some(part.as_pair()?.0),
            false => Some(part),
        }
    }
}

/// What is still to be printed. Values nest too deep to recurse on.
enum Pending<'a> {
    Text(&'static str),
    Value(Value<'a>),
    /// The elements from this index on.
    Elements(Array<'a>, usize),
}

impl Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Pending::*;
        let mut room = out.precision().unwrap_or(PRINTED_PARTS);
        let mut pending = vec![Value(*self)];
        while let Some(next) = pending.pop() {
            match next {
                Text(text) => out.write_str(text)?,
                Elements(array, index) if index == array.length => out.write_str("]")?,
                Value(value) if value.as_pair().is_none() => write!(out, "{}", value.view)?,
                _ if room == 0 => return out.write_str("... (cut short)"),
                Elements(array, index) => {
                    room -= 1;
                    let separator = if index + 1 < array.length { ", " } else { "" };
                    let element = array.get(index).map_or(Text("<empty>"), Value);
                    pending.extend([Elements(array, index + 1), Text(separator), element]);
                }
                Value(value) => {
                    if let Some(array) = value.as_array() {
                        pending.extend([Elements(array, 0), Text("[")]);
                    } else if let Some(contents) = value.contents() {
                        room -= 1;
                        pending.extend([Text(">"), Value(contents), Text("<cell ")]);
                    } else if let Some((first, second)) = value.as_pair() {
                        room -= 1;
                        pending.extend([
                            Text(")"),
                            Value(second),
                            Text(", "),
                            Value(first),
                            Text("("),
                        ]);
                    }
                }
            }
        }
        Ok(())
    }
}
