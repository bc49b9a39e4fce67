//! Where a debugger may stop, and where each line and each call starts.

use std::hash::Hash;

use lambdaman_emulator::gcc::Instruction::{Ld, Ldc, Sel};
use lambdaman_emulator::gcc::{Address, Instruction};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::entry_points::{FlowGraph, Member, Members};
use super::{SourceFrame, SourceMap};
use crate::source::Span;

/// The statement boundaries of compiled code. A *level* is an index into an instruction's
/// [frames](SourceMap::frames).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SourceStatements {
    /// For each address, the innermost level for which it is a stopping point, if there is one.
    pub stops: Vec<Option<usize>>,
    /// The addresses at which a run of a line starts, in order, each with the level of that line.
    pub lines: Vec<(Address, usize)>,
    /// The same for calls, including those that were inlined or became trips of a loop.
    pub calls: Vec<(Address, usize)>,
}

/// Which copy of an unrolled loop's body a frame is in, if any.
type Round = Option<usize>;

impl SourceMap {
    /// The statement boundaries of the `code` that this map describes.
    pub fn statements(&self, code: &[Instruction]) -> SourceStatements {
        self.tables.statements.clone().unwrap_or_else(|| {
            let stops = self.stops(code);
            let graph = FlowGraph::new(code, &stops);
            SourceStatements {
                lines: self.line_starts(&graph, &stops),
                calls: self.call_starts(&graph, &stops),
                stops,
            }
        })
    }

    /// These are not stopping points: the compiler's own routines, a function's prologue, and a
    /// load that was scheduled ahead of earlier lines. Code that an inlined function has no source
    /// for, such as the counting of a `for`, is a stopping point of its caller.
    fn stops(&self, code: &[Instruction]) -> Vec<Option<usize>> {
        let mut stops = vec![None; code.len()];
        let mut next_operation = 0;
        for (address, instruction) in code.iter().enumerate().rev() {
            if !matches!(instruction, Ld(..) | Ldc(_)) {
                next_operation = address;
            }
            // `SEL` belongs to the caller, but its operand is the callee's first test.
            let is_tested = matches!(code.get(address + 1), Some(Sel(..)));
            if is_tested || self.encloses(address as Address, next_operation as Address) {
                stops[address] = (self.frames(address as Address))
                    .position(|frame| frame.span.is_some() && frame.span != frame.definition);
            }
        }
        let names: FxHashSet<_> = self.names().map(|name| name.definition).collect();
        let is_prologue = |&address: &usize| {
            self.frames(address as Address).next().is_some_and(|frame| {
                // A variable that starts as a constant is no parameter.
                let is_constant = matches!(code[address], Ldc(_));
                frame.span.is_some_and(|span| names.contains(&span))
                    && (!is_constant || frame.span == frame.definition)
            })
        };
        for (entry, _) in self.entries() {
            for address in (entry as usize..code.len()).take_while(is_prologue) {
                stops[address].take_if(|level| *level == 0);
            }
        }
        stops
    }

    /// Whether the second instruction's source is part of the first's, or is called from there.
    fn encloses(&self, outer: Address, inner: Address) -> bool {
        let [outer, inner] = [outer, inner].map(|address| Vec::from_iter(self.frames(address)));
        let Some(level) = inner
            .len()
            .checked_sub(outer.len())
            .filter(|_| !outer.is_empty())
        else {
            return false;
        };
        let spans = outer[0].span.zip(inner[level].span);
        outer[1..] == inner[level + 1..]
            && spans.is_some_and(|(outer, inner)| outer.contains(inner))
    }

    fn line_starts(&self, graph: &FlowGraph, stops: &[Option<usize>]) -> Vec<(Address, usize)> {
        let line = |span: Span| (span.file(), self.sources.line_index(span));
        let select = |frame: &SourceFrame, round, is_strict: bool| {
            let key = line(frame.span?);
            // A loop on one line never leaves the line, but each trip starts with its opening.
            let opening = frame
                .definition
                .and_then(|function| self.recursion(function));
            let has_opening = opening.is_some_and(|recursion| line(recursion.opening) == key);
            (!is_strict || !has_opening || self.may_open(frame, round)).then_some((key, round))
        };
        self.starts(graph, stops, select)
    }

    fn call_starts<'a>(
        &'a self,
        graph: &FlowGraph,
        stops: &[Option<usize>],
    ) -> Vec<(Address, usize)> {
        let select = |frame: &SourceFrame<'a>, round: Round, is_strict: bool| {
            let recursion = frame
                .definition
                .and_then(|function| self.recursion(function));
            // A JavaScript function may have a loop of its own, whose trips are no calls.
            let round =
                round.filter(|_| is_strict && recursion.is_some_and(|found| !found.is_merged));
            (!is_strict || self.may_open(frame, round)).then_some((frame.function, round))
        };
        self.starts(graph, stops, select)
    }

    /// In a recursion that the optimiser has reshaped, a call starts with the opening, or with a
    /// copy of the loop's body whose test has been left out.
    fn may_open(&self, frame: &SourceFrame, round: Round) -> bool {
        let recursion = frame
            .definition
            .and_then(|function| self.recursion(function));
        recursion.is_none_or(|recursion| {
            round > Some(0)
                || frame
                    .span
                    .is_some_and(|span| span.contains(recursion.opening))
        })
    }

    /// The entry points of each line or function. `select` says which one a frame belongs to, and
    /// in which round. It is asked strictly at first, so that only openings count, and again for
    /// the lines or functions whose opening has been folded away.
    fn starts<'a, K: Hash + Eq + Copy>(
        &'a self,
        graph: &FlowGraph,
        stops: &[Option<usize>],
        select: impl Fn(&SourceFrame<'a>, Round, bool) -> Option<(K, Round)>,
    ) -> Vec<(Address, usize)> {
        let (mut starts, mut found) = (Vec::new(), FxHashSet::default());
        for is_strict in [true, false] {
            let mut groups = FxHashMap::<K, Members>::default();
            let (mut copies, mut expressions) = (FxHashMap::default(), FxHashMap::default());
            for (address, stop) in stops.iter().enumerate() {
                let at = address as Address;
                let levels = self.frames(at).zip(self.places(at)).enumerate();
                let innermost = self
                    .places(at)
                    .next()
                    .map(|place| (place.extent, place.caller));
                for (level, (frame, place)) in levels.skip(stop.unwrap_or(usize::MAX)) {
                    let selected = select(&frame, self.round(at, level), is_strict);
                    if let Some((key, round)) = selected.filter(|(key, _)| !found.contains(key)) {
                        groups
                            .entry(key)
                            .or_default()
                            .entry(address)
                            .or_insert_with(|| {
                                let copy = *copies
                                    .entry((key, frame.definition, place.caller, round))
                                    .or_insert(address);
                                let expression =
                                    *expressions.entry((key, copy, innermost)).or_insert(address);
                                Member {
                                    copy,
                                    expression,
                                    level,
                                    is_inlined: frame.inlined,
                                }
                            });
                    }
                }
            }
            for (key, members) in groups {
                for address in graph.entry_points(&members) {
                    starts.push((address as Address, members[&address].level));
                    found.insert(key);
                }
            }
        }
        starts.sort_unstable();
        starts
    }
}
