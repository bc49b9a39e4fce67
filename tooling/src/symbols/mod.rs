//! Names and source lines for the addresses of any program, whatever it was written in.

mod listing;
mod stack;
mod strides;
mod variables;

use std::fmt::{self, Display};

use lambdaman_compiler::{SourceMap, Sources, Span};
use lambdaman_emulator::gcc::{Address, ControlEntry, FrameView, Instruction, Machine};
use lambdaman_emulator::ghc;

use crate::text::printable;

pub(crate) use self::listing::Listing;
pub(crate) use self::stack::{CallStack, Level};
pub(crate) use self::strides::Strides;
pub(crate) use self::variables::{Binding, globals, locals, variable, write_value};

/// A source line is shown up to this many characters.
const LONGEST_LINE: usize = 120;

/// What is known of a program besides its instructions.
pub enum Symbols<'a> {
    Compiled(&'a SourceMap),
    /// Assembly or machine code, for either processor.
    Listed(Listing),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Function<'a> {
    pub(crate) name: &'a str,
    /// What tells it from its namesakes.
    pub(crate) definition: Option<Span>,
}

/// A function, stopped at some place. An assembler's macro counts as an inlined function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Frame<'a> {
    pub(crate) function: Function<'a>,
    pub(crate) span: Option<Span>,
    /// Whether it was inlined into the next frame out.
    pub(crate) inlined: bool,
}

/// A line of a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Line<'a> {
    pub(crate) file: &'a str,
    /// Counted from 1.
    pub(crate) number: usize,
}

impl Symbols<'_> {
    pub(crate) fn sources(&self) -> &Sources {
        match self {
            Self::Compiled(map) => map.sources(),
            Self::Listed(listing) => listing.sources(),
        }
    }

    pub(crate) fn source_map(&self) -> Option<&SourceMap> {
        match self {
            Self::Compiled(map) => Some(map),
            Self::Listed(_) => None,
        }
    }

    pub(crate) fn is_optimised(&self) -> bool {
        self.source_map().is_some_and(SourceMap::is_optimised)
    }

    /// The function that an instruction comes from, then each one that it was inlined into.
    /// There is at least one, even outside the program.
    pub(crate) fn frames(&self, address: Address) -> Vec<Frame<'_>> {
        let mut frames: Vec<_> = match self {
            Self::Listed(listing) => listing.frames(address),
            Self::Compiled(map) => (map.frames(address))
                .map(|frame| Frame {
                    function: Function {
                        name: frame.function,
                        definition: frame.definition,
                    },
                    span: frame.span,
                    inlined: frame.inlined,
                })
                .collect(),
        };
        match &mut frames[..] {
            [] => frames.push(Frame::of("<nowhere>", None)),
            [.., inner, outer] if outer.only_wraps(inner.function) => {
                inner.inlined = false;
                frames.pop();
            }
            _ => {}
        }
        frames
    }

    /// Whether an instruction makes a call that will return. Only compiled code does so with `SEL`.
    pub(crate) fn is_call(&self, instruction: Instruction) -> bool {
        match instruction {
            Instruction::Sel(..) => self.source_map().is_some(),
            other => matches!(other, Instruction::Ap(_) | Instruction::Rap(_)),
        }
    }

    /// The current frame of a call, counted from the innermost. A function that was called by
    /// `SEL` runs in its caller's frame.
    pub(crate) fn frame_of_call<'m>(&self, machine: &'m Machine, call: usize) -> FrameView<'m> {
        let is_call = |entry: &ControlEntry| {
            self.source_map().is_some() || matches!(entry, ControlEntry::Return(..))
        };
        let entries = machine.control_stack().filter(is_call).take(call);
        entries.fold(machine.frame(), |inner, entry| match entry {
            ControlEntry::Return(_, frame) => frame,
            ControlEntry::Join(_) => inner,
        })
    }

    /// The address of a ghost's next instruction, and then that of each call under way.
    pub(crate) fn ghost_calls(&self, processor: &ghc::Processor) -> Vec<Address> {
        match self {
            Self::Listed(listing) => listing.ghost_calls(processor),
            Self::Compiled(_) => vec![processor.address().into()],
        }
    }

    /// A number for the routine that a ghost's instruction belongs to.
    pub(crate) fn ghost_routine(&self, address: u8) -> Option<usize> {
        match self {
            Self::Listed(listing) => listing.owner(address.into()),
            Self::Compiled(_) => None,
        }
    }

    pub(crate) fn line(&self, span: Span) -> Line<'_> {
        Line {
            file: self.sources().name(span.file()),
            number: self.sources().line_and_column(span).0,
        }
    }

    /// The text of the line on which a span starts, without its indentation.
    pub(crate) fn line_text(&self, span: Span) -> String {
        let text = self.sources().text(span.file());
        let start = text[..span.bytes().start]
            .rfind('\n')
            .map_or(0, |at| at + 1);
        excerpt(text[start..].lines().next().unwrap_or_default().trim())
    }

    /// Whether a frame is in the user's own text, and not in the library's or the compiler's.
    pub(crate) fn is_own(&self, frame: &Frame) -> bool {
        let is_library = |span: Span| self.sources().is_library(span.file());
        frame.span.is_some_and(|span| !is_library(span))
    }

    /// Where a frame is, in words. For machine code, the address comes first.
    pub(crate) fn place(&self, frame: &Frame, address: Address) -> String {
        match (self, frame.span.map(|span| self.line(span))) {
            (Self::Compiled(_), Some(line)) => line.to_string(),
            (Self::Listed(_), Some(line)) => format!("address {address}, {line}"),
            (_, None) => format!("address {address}"),
        }
    }
}

/// A source line, fit for a terminal.
pub(crate) fn excerpt(line: &str) -> String {
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => printable(&line[..end]) + "…",
        None => printable(line),
    }
}

impl<'a> Frame<'a> {
    /// Whether this is the entry function, which has no source and uses a span of the `main` that it calls.
    fn only_wraps(&self, inner: Function) -> bool {
        let spans = inner.definition.zip(self.span);
        self.function != inner
            && self.span == self.function.definition
            && spans.is_some_and(|(inner, call)| inner.contains(call))
    }

    /// A frame of a function that its name alone identifies.
    fn of(name: &'a str, span: Option<Span>) -> Self {
        let definition = None;
        Self {
            function: Function { name, definition },
            span,
            inlined: false,
        }
    }
}

impl Display for Function<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&printable(self.name))
    }
}

impl Display for Line<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", printable(self.file), self.number)
    }
}
