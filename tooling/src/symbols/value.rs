//! Prints the values of compiled code, with its arrays and cells.

use std::fmt::{self, Display};

use lambdaman_compiler::{SourceArray, SourceMap};
use lambdaman_emulator::gcc::ValueView;

/// As many as the machine's own printing stops at.
const PRINTED_PARTS: usize = 250_000;

/// A value of a compiled program. It prints as the machine's does, but with `[1, 2]` for an array
/// and `<cell 1>` for a cell. The precision is the most pairs, elements and cells to print.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    pub(crate) map: &'a SourceMap,
    pub(crate) view: ValueView<'a>,
}

/// What is still to be printed. Values nest too deep to recurse on.
enum Pending<'a> {
    Text(&'static str),
    Value(ValueView<'a>),
    /// The elements from this index on.
    Elements(SourceArray<'a>, usize),
}

impl Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Pending::*;
        let mut room = out.precision().unwrap_or(PRINTED_PARTS);
        let mut pending = vec![Value(self.view)];
        while let Some(next) = pending.pop() {
            match next {
                Text(text) => out.write_str(text)?,
                Elements(array, index) if index == array.length() => out.write_str("]")?,
                Value(value) if value.as_pair().is_none() => write!(out, "{value}")?,
                _ if room == 0 => return out.write_str("... (cut short)"),
                Elements(array, index) => {
                    room -= 1;
                    let separator = if index + 1 < array.length() { ", " } else { "" };
                    let element = array.get(index).map_or(Text("<empty>"), Value);
                    pending.extend([Elements(array, index + 1), Text(separator), element]);
                }
                Value(value) => {
                    if let Some(array) = self.map.array(value) {
                        pending.extend([Elements(array, 0), Text("[")]);
                    } else if let Some(contents) = self.map.cell_contents(value) {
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
