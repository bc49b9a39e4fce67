//! Read-only views of values, frames and control entries, and the printing of values.

use std::fmt::{self, Write};

use super::Address;
use super::heap::{Heap, Word};

/// Enough to print the world of the largest map, ghosts and all.
const PRINTED_PAIRS: usize = 250_000;

/// A value inside a machine.
///
/// It prints as `5`, `(1, (2, 0))` or `{12 <env>}`. Shared structure can stand for more pairs than
/// any disk holds, so printing stops after 250,000 of them, or as many as the precision says
/// (`{:.20}`), and ends in `... (cut short)`.
#[derive(Clone, Copy)]
pub struct ValueView<'a> {
    pub(super) heap: &'a Heap,
    pub(super) word: Word,
}

impl<'a> ValueView<'a> {
    /// The value, if it is an integer.
    pub fn as_integer(self) -> Option<i32> {
        self.word.as_integer()
    }

    /// The halves, if it is a pair.
    pub fn as_pair(self) -> Option<(Self, Self)> {
        let (first, second) = self.heap.pair(self.word)?;
        let view = |word| Self { word, ..self };
        Some((view(first), view(second)))
    }

    /// The address and frame, if it is a closure.
    pub fn as_closure(self) -> Option<(Address, FrameView<'a>)> {
        let heap = self.heap;
        let (address, word) = heap.closure(self.word)?;
        Some((address, FrameView { heap, word }))
    }
}

impl fmt::Display for ValueView<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pairs_left = out.precision().unwrap_or(PRINTED_PAIRS);
        // Each second half that is still to come, with the brackets that close after it.
        let mut pending = Vec::new();
        let (mut value, mut brackets) = (*self, 0);
        loop {
            if let Some((first, second)) = value.as_pair() {
                if pairs_left == 0 {
                    return out.write_str("... (cut short)");
                }
                pairs_left -= 1;
                out.write_char('(')?;
                pending.push((second, brackets + 1));
                (value, brackets) = (first, 0);
                continue;
            }
            if let Some(integer) = value.as_integer() {
                write!(out, "{integer}")?;
            } else if let Some((address, _)) = value.as_closure() {
                write!(out, "{{{address} <env>}}")?;
            }
            (0..brackets).try_for_each(|_| out.write_char(')'))?;
            let Some(next) = pending.pop() else {
                return Ok(());
            };
            out.write_str(", ")?;
            (value, brackets) = next;
        }
    }
}

/// A frame inside a machine.
#[derive(Clone, Copy)]
pub struct FrameView<'a> {
    pub(super) heap: &'a Heap,
    pub(super) word: Word,
}

impl<'a> FrameView<'a> {
    /// How many slots it has.
    pub fn size(self) -> u32 {
        self.heap.header(self.word).0
    }

    /// Whether it is still to be filled.
    pub fn is_dummy(self) -> bool {
        self.heap.header(self.word).1
    }

    /// A slot's value, unless there is no such slot or the frame is a dummy.
    pub fn slot(self, slot: u32) -> Option<ValueView<'a>> {
        let word = self.heap.slot(self.word, slot)?;
        Some(ValueView {
            heap: self.heap,
            word,
        })
    }

    /// The frame that many parents up; 0 is this one.
    pub fn ancestor(self, depth: u32) -> Option<Self> {
        let word = self.heap.ancestor(self.word, depth)?;
        Some(Self { word, ..self })
    }
}

/// An entry of the control stack.
#[derive(Clone, Copy)]
pub enum ControlEntry<'a> {
    /// Where `JOIN` will go.
    Join(Address),
    /// Where `RTN` will resume, and in which frame.
    Return(Address, FrameView<'a>),
}
