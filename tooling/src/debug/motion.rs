//! When `step`, `next` and `finish` have gone far enough.
//!
//! An inlined function has no entry on the control stack, so a place is a depth of real calls and,
//! within the running call, a chain of inlined ones.

use std::cmp::Ordering;

use lambdaman_emulator::gcc::Address;

use super::processor::Processor;
use crate::symbols::{Frame, Level, Symbols};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gait {
    Step,
    Next,
    Instruction,
    NextInstruction,
    Finish,
}

pub(super) struct Motion<'a> {
    pub(super) gait: Gait,
    symbols: &'a Symbols<'a>,
    depth: isize,
    address: Address,
    /// Outermost first, down to the level that the motion started in.
    chain: Vec<Frame<'a>>,
    /// The library is passed through, unless the motion started in it.
    enters_library: bool,
}

impl<'a> Motion<'a> {
    /// `symbols` are the processor's, and `level` is the selected one.
    pub(super) fn new(
        gait: Gait,
        symbols: &'a Symbols<'a>,
        processor: &Processor,
        level: &Level,
    ) -> Self {
        let mut chain = symbols.frames(level.address);
        chain.drain(..level.inlined_calls);
        chain.reverse();
        let is_in_source = processor.program.source(level.address).is_some();
        if !is_in_source && gait != Gait::Finish {
            chain.clear();
        }
        Self {
            gait,
            symbols,
            depth: processor.depth - level.call as isize,
            address: level.address,
            chain,
            enters_library: is_in_source && !symbols.is_own(&level.frame),
        }
    }

    /// Whether the processor is inside a call that only has to return.
    pub(super) fn is_waiting(&self, processor: &Processor) -> bool {
        match self.gait {
            Gait::Step | Gait::Instruction => false,
            Gait::Finish if self.chain.len() == 1 => processor.depth >= self.depth,
            // From the compiler's own code, the first line may well be inside a call.
            Gait::Next if self.chain.is_empty() => false,
            Gait::Next if processor.depth == self.depth + 1 => {
                let frames = self.symbols.frames(processor.address());
                !self.is_nested(&frames[frames.len() - 1])
            }
            _ => processor.depth > self.depth,
        }
    }

    /// Whether a function is written inside the one that the motion started in. A loop is such a
    /// function, and `next` must not take it for a call.
    fn is_nested(&self, frame: &Frame) -> bool {
        let outer = self.chain.last().and_then(|innermost| innermost.function.definition);
        let both = outer.zip(frame.function.definition);
        both.is_some_and(|(outer, inner)| outer != inner && outer.contains(inner))
    }

    pub(super) fn has_returned(&self, processor: &Processor) -> bool {
        processor.depth < self.depth
    }

    /// The number of the level to select, if the motion ends here.
    pub(super) fn arrival(&self, processor: &Processor) -> Option<usize> {
        if self.is_waiting(processor) {
            return None;
        }
        let address = processor.address();
        let mut chain = match self.gait {
            Gait::Instruction | Gait::NextInstruction => return Some(0),
            Gait::Finish => self.symbols.frames(address),
            Gait::Step | Gait::Next => processor.program.source(address)?,
        };
        chain.reverse();
        let innermost = chain.len() - 1;
        let index = match (self.gait, processor.depth.cmp(&self.depth)) {
            (Gait::Finish, Ordering::Equal) => return Some(innermost - self.left_for(&chain)?),
            (Gait::Finish, _) => {
                let call = self.symbols.frames(address.wrapping_sub(1));
                let is_same = |(old, new): &(&Frame, &Frame)| old.function == new.function;
                let shared = call.iter().rev().zip(&chain).take_while(is_same).count();
                return Some(chain.len() - shared.max(1));
            }
            (_, Ordering::Equal) if !self.chain.is_empty() => self.moved_to(&chain, address)?,
            (Gait::Next, Ordering::Greater) if !self.chain.is_empty() => 0,
            _ => innermost,
        };
        let may_stop = |frame: &Frame| self.enters_library || self.symbols.is_own(frame);
        let shown = chain[..=index].iter().rposition(may_stop)?;
        // In the library on behalf of a line that has not changed, there is nothing new to see.
        let is_new = processor.depth != self.depth || self.parting(&chain) <= shown;
        (shown == index || is_new).then_some(innermost - shown)
    }

    /// The index in `chain` of the frame that shows the progress, if there has been any.
    fn moved_to(&self, chain: &[Frame], address: Address) -> Option<usize> {
        let (parting, innermost) = (self.parting(chain), chain.len() - 1);
        let has_looped = address <= self.address;
        match (self.chain.get(parting), chain.get(parting)) {
            (None, None) => has_looped.then_some(innermost),
            (None, Some(new)) if self.gait == Gait::Next && self.is_nested(new) => Some(parting),
            (None, Some(_)) if self.gait == Gait::Next => has_looped.then_some(parting - 1),
            (Some(old), Some(new)) if self.gait == Gait::Next => {
                Some(parting.saturating_sub(usize::from(old.function != new.function)))
            }
            _ => Some(innermost),
        }
    }

    /// How many of the outer frames are still on the lines where they were.
    fn parting(&self, chain: &[Frame]) -> usize {
        let line = |frame: &Frame| frame.span.map(|span| self.symbols.line(span));
        let is_same = |(old, new): &(&Frame, &Frame)| {
            old.function == new.function && old.span.is_some() && line(old) == line(new)
        };
        self.chain.iter().zip(chain).take_while(is_same).count()
    }

    /// The index of the frame that the inlined function has been left for, if it has.
    fn left_for(&self, chain: &[Frame]) -> Option<usize> {
        let (own, callers) = self.chain.split_last()?;
        let is_inside = chain.starts_with(callers)
            && (chain.get(callers.len())).is_some_and(|frame| frame.function == own.function);
        (!is_inside).then(|| callers.len().min(chain.len()) - 1)
    }
}

/// The outermost level of the running call that is at a line of the user's own.
pub(super) fn own_line(processor: &Processor) -> Option<usize> {
    let symbols = processor.program.symbols;
    let frames = processor.program.source(processor.address())?;
    let is_own = |frame: &Frame| symbols.source_map().is_none() || symbols.is_own(frame);
    frames.iter().rposition(is_own)
}
