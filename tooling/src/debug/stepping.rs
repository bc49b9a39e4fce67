//! When `step`, `next` and `finish` have gone far enough.
//!
//! An inlined function has no entry on the control stack, so a place is a depth of real calls and,
//! within the running call, a chain of inlined ones.

use std::cmp::Ordering;

use lambdaman_emulator::gcc::Address;

use super::processor::Processor;
use crate::symbols::{Frame, Level, Symbols};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StepKind {
    Step,
    Next,
    Instruction,
    NextInstruction,
    Finish,
}

pub(super) struct Stepping<'a> {
    pub(super) step_kind: StepKind,
    symbols: &'a Symbols<'a>,
    depth: isize,
    address: Address,
    /// Outermost first, down to the level that the step started in.
    chain: Vec<Frame<'a>>,
    /// The library is passed through, unless the step started in it.
    enters_library: bool,
}

impl<'a> Stepping<'a> {
    /// `symbols` are the processor's, and `level` is the selected one.
    pub(super) fn new(
        step_kind: StepKind,
        symbols: &'a Symbols<'a>,
        processor: &Processor,
        level: &Level,
    ) -> Self {
        let mut chain = symbols.frames(level.address);
        chain.drain(..level.inlined_calls);
        chain.reverse();
        let is_in_source = processor.program.source(level.address).is_some();
        if !is_in_source && step_kind != StepKind::Finish {
            chain.clear();
        }
        Self {
            step_kind,
            symbols,
            depth: processor.depth - level.call as isize,
            address: level.address,
            chain,
            enters_library: is_in_source && !symbols.is_own(&level.frame),
        }
    }

    /// Whether the processor is inside a call that is being stepped over.
    pub(super) fn is_waiting(&self, processor: &Processor) -> bool {
        match self.step_kind {
            StepKind::Step | StepKind::Instruction => false,
            StepKind::Finish if self.chain.len() == 1 => processor.depth >= self.depth,
            // From the compiler's own code, the first line may well be inside a call.
            StepKind::Next if self.chain.is_empty() => false,
            StepKind::Next if processor.depth == self.depth + 1 => {
                let frames = self.symbols.frames(processor.address());
                !self.is_nested(&frames[frames.len() - 1])
            }
            _ => processor.depth > self.depth,
        }
    }

    /// Whether a function is written inside the one that the step started in. A loop is such a
    /// function, and `next` must not take it for a call.
    fn is_nested(&self, frame: &Frame) -> bool {
        let outer = self
            .chain
            .last()
            .and_then(|innermost| innermost.function.definition);
        let both = outer.zip(frame.function.definition);
        both.is_some_and(|(outer, inner)| outer != inner && outer.contains(inner))
    }

    pub(super) fn has_returned(&self, processor: &Processor) -> bool {
        processor.depth < self.depth
    }

    /// The number of the level to select, if the step ends here.
    pub(super) fn stop_level(&self, processor: &Processor) -> Option<usize> {
        if self.is_waiting(processor) {
            return None;
        }
        let address = processor.address();
        let mut chain = match self.step_kind {
            StepKind::Instruction | StepKind::NextInstruction => return Some(0),
            StepKind::Finish => self.symbols.frames(address),
            StepKind::Step | StepKind::Next => processor.program.source(address)?,
        };
        chain.reverse();
        let innermost = chain.len() - 1;
        let index = match (self.step_kind, processor.depth.cmp(&self.depth)) {
            (StepKind::Finish, Ordering::Equal) => {
                return Some(innermost - self.returned_to(&chain)?);
            }
            (StepKind::Finish, _) => {
                let call = self.symbols.frames(address.wrapping_sub(1));
                let is_same = |(old, new): &(&Frame, &Frame)| old.function == new.function;
                let shared = call.iter().rev().zip(&chain).take_while(is_same).count();
                return Some(chain.len() - shared.max(1));
            }
            (_, Ordering::Equal) if !self.chain.is_empty() => self.moved_to(&chain, address)?,
            (StepKind::Next, Ordering::Greater) if !self.chain.is_empty() => 0,
            _ => innermost,
        };
        let may_stop = |frame: &Frame| self.enters_library || self.symbols.is_own(frame);
        let shown = chain[..=index].iter().rposition(may_stop)?;
        // Do not stop in the library while the user's line is still the same.
        let is_new = processor.depth != self.depth || self.unchanged_frames(&chain) <= shown;
        (shown == index || is_new).then_some(innermost - shown)
    }

    /// The index in `chain` of the frame that shows the progress, if there has been any.
    fn moved_to(&self, chain: &[Frame], address: Address) -> Option<usize> {
        let (unchanged_frames, innermost) = (self.unchanged_frames(chain), chain.len() - 1);
        let has_looped = address <= self.address;
        match (
            self.chain.get(unchanged_frames),
            chain.get(unchanged_frames),
        ) {
            (None, None) => has_looped.then_some(innermost),
            (None, Some(new)) if self.step_kind == StepKind::Next && self.is_nested(new) => {
                Some(unchanged_frames)
            }
            (None, Some(_)) if self.step_kind == StepKind::Next => {
                has_looped.then_some(unchanged_frames - 1)
            }
            (Some(old), Some(new)) if self.step_kind == StepKind::Next => {
                Some(unchanged_frames.saturating_sub(usize::from(old.function != new.function)))
            }
            _ => Some(innermost),
        }
    }

    /// How many of the outer frames are still on the lines where they were.
    fn unchanged_frames(&self, chain: &[Frame]) -> usize {
        let line = |frame: &Frame| frame.span.map(|span| self.symbols.line(span));
        let is_same = |(old, new): &(&Frame, &Frame)| {
            old.function == new.function && old.span.is_some() && line(old) == line(new)
        };
        self.chain.iter().zip(chain).take_while(is_same).count()
    }

    /// If the inlined function has ended, the index of the frame that control is now in.
    fn returned_to(&self, chain: &[Frame]) -> Option<usize> {
        let (own, callers) = self.chain.split_last()?;
        let is_inside = chain.starts_with(callers)
            && (chain.get(callers.len())).is_some_and(|frame| frame.function == own.function);
        (!is_inside).then(|| callers.len().min(chain.len()) - 1)
    }
}

/// The outermost level of the running call that is at a line of the user's own.
pub(super) fn user_line(processor: &Processor) -> Option<usize> {
    let symbols = processor.program.symbols;
    let frames = processor.program.source(processor.address())?;
    let is_own = |frame: &Frame| symbols.source_map().is_none() || symbols.is_own(frame);
    frames.iter().rposition(is_own)
}
