//! The calls under way as the source has them, and their display with long recursions folded.

use std::fmt::Write;
use std::ops::Range;

use lambdaman_emulator::gcc::{Address, ControlEntry, Machine};
use rustc_hash::FxHashMap;

use super::{Frame, Function, Symbols};
use crate::text::with_commas;

/// The longest cycle of functions that is recognised as a recursion.
const MAX_PERIOD: usize = 8;

/// A recursion keeps this many of its innermost rounds, and its outermost one.
const INNER_ROUNDS: usize = 2;

/// What is still too long after folding keeps this many rows, and this many outermost calls.
const INNER_ROWS: usize = 24;
const OUTER_CALLS: usize = 6;

/// What the front ends call the code that leads up to `main`.
const TOP_LEVEL: &str = "top level";

pub(crate) struct CallStack<'a> {
    pub(super) symbols: &'a Symbols<'a>,
    /// The running instruction, then the calling one of each call under way.
    calls: Vec<Address>,
}

/// One frame of a call stack. Each call has one for its function and one for each inlined there.
#[derive(Clone, Copy)]
pub(crate) struct Level<'a> {
    /// Counted from 0 for the innermost.
    pub(crate) number: usize,
    /// Which call it is part of, counted likewise.
    pub(crate) call: usize,
    /// How many levels of that call are inside it.
    pub(crate) inlined_calls: usize,
    pub(crate) address: Address,
    pub(crate) frame: Frame<'a>,
}

/// Calls that are not shown, and how many of them make one round if they are a recursion.
struct Fold {
    calls: Range<usize>,
    period: Option<usize>,
}

impl<'a> CallStack<'a> {
    pub(crate) fn new(symbols: &'a Symbols<'a>, calls: Vec<Address>) -> Self {
        Self { symbols, calls }
    }

    pub(crate) fn of_machine(symbols: &'a Symbols<'a>, machine: &Machine) -> Self {
        let program = machine.program().instructions();
        let callers = machine.control_stack().map(|entry| match entry {
            ControlEntry::Return(next, _) | ControlEntry::Join(next) => next - 1,
        });
        let callers = callers.filter(|&address| symbols.is_call(program[address as usize]));
        let calls = std::iter::once(machine.address()).chain(callers);
        Self::new(symbols, calls.collect())
    }

    /// Innermost first.
    pub(crate) fn levels(&self) -> impl Iterator<Item = Level<'a>> {
        self.levels_of(0..self.calls.len(), 0)
    }

    /// The innermost level in the user's own text, or else the innermost of all.
    pub(crate) fn blamed(&self) -> Level<'a> {
        let own = self
            .levels()
            .find(|level| self.symbols.is_own(&level.frame));
        own.or(self.levels().next()).expect("a call is under way")
    }

    /// Whether the program is still computing its top-level values.
    pub(super) fn is_at_top_level(&self) -> bool {
        let outermost = self
            .levels_of(self.calls.len() - 1..self.calls.len(), 0)
            .last();
        outermost.is_some_and(|level| level.frame.function.name == TOP_LEVEL)
    }

    /// A line for each level that is not folded away, as `row` writes it.
    pub(crate) fn render(&self, row: impl Fn(&Level) -> String) -> String {
        let (functions, sizes) = self.outlines();
        let (mut text, mut shown, mut number) = (String::new(), 0, 0);
        let end = Fold {
            calls: self.calls.len()..self.calls.len(),
            period: None,
        };
        for Fold { calls, period } in folds(&functions).into_iter().chain([end]) {
            for level in self.levels_of(shown..calls.start, number) {
                _ = writeln!(text, "{}", row(&level));
            }
            number += sizes[shown..calls.end].iter().sum::<u32>() as usize;
            shown = calls.end;
            if !calls.is_empty() {
                let (count, of) = (
                    with_commas(calls.len() as u64),
                    self.round(calls.start, period),
                );
                _ = writeln!(text, "      ... {count} more calls{of}");
            }
        }
        text
    }

    fn levels_of(&self, calls: Range<usize>, first: usize) -> impl Iterator<Item = Level<'a>> {
        let frames = calls.flat_map(|call| {
            let frames = self.symbols.frames(self.calls[call]).into_iter();
            frames
                .enumerate()
                .map(move |(inner, frame)| (call, inner, frame))
        });
        frames
            .zip(first..)
            .map(|((call, inlined_calls, frame), number)| Level {
                inlined_calls,
                number,
                call,
                address: self.calls[call],
                frame,
            })
    }

    /// For each call, a number that stands for its function, and how many levels it has.
    fn outlines(&self) -> (Vec<u32>, Vec<u32>) {
        let mut numbers = FxHashMap::<Function, u32>::default();
        let mut known = FxHashMap::default();
        let outline = |&address| {
            *known.entry(address).or_insert_with(|| {
                let (frames, next) = (self.symbols.frames(address), numbers.len() as u32);
                let function = frames[frames.len() - 1].function;
                let number = *numbers.entry(function).or_insert(next);
                (number, frames.len() as u32)
            })
        };
        self.calls.iter().map(outline).unzip()
    }

    /// " of even?, odd?"
    fn round(&self, first: usize, period: Option<usize>) -> String {
        let Some(period) = period else {
            return String::new();
        };
        let levels = self.levels_of(first..first + period, 0);
        let outermost = levels.filter(|level| !level.frame.inlined);
        let names: Vec<_> = outermost.map(|l| l.frame.function.to_string()).collect();
        format!(" of {}", names.join(", "))
    }
}

fn folds(functions: &[u32]) -> Vec<Fold> {
    let (mut folds, mut call, mut rows) = (Vec::new(), 0, 0);
    while call < functions.len() && rows < INNER_ROWS {
        let Some((period, length)) = recursion(&functions[call..]) else {
            (call, rows) = (call + 1, rows + 1);
            continue;
        };
        folds.push(Fold {
            calls: call + INNER_ROUNDS * period..call + length - period,
            period: Some(period),
        });
        (call, rows) = (call + length, rows + (INNER_ROUNDS + 1) * period + 1);
    }
    let calls = call..functions.len().saturating_sub(OUTER_CALLS);
    let period = None;
    folds.extend((calls.len() > 1).then_some(Fold { calls, period }));
    folds
}

/// The period and the length of a repetition at the start, if it is worth folding.
fn recursion(functions: &[u32]) -> Option<(usize, usize)> {
    (1..=MAX_PERIOD).find_map(|period| {
        let pairs = functions.iter().zip(functions.get(period..)?);
        let length = period + pairs.take_while(|(one, next)| one == next).count();
        (length >= (INNER_ROUNDS + 3) * period).then_some((period, length))
    })
}
