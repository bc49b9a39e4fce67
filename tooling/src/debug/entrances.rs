//! Finds where control enters a line or a function, once for each time that the source does.

use std::hash::Hash;

use lambdaman_compiler::{FileId, Span};
use lambdaman_emulator::gcc::Address;
use rustc_hash::FxHashMap;

use super::arrivals::{self, Member, Role, member};
use super::place::Site;
use super::program::{Code, Program, Round};
use crate::symbols::Frame;

/// Where the calls of some functions start, those that have become rounds of a loop included.
pub(super) fn of_functions(program: Program, is_wanted: impl Fn(&Frame) -> bool) -> Vec<Site> {
    let openings = entrances(program, |frame, round| {
        let is_looped = program.recursion(frame).is_some_and(|each| !each.is_merged);
        // A JavaScript function may have a loop of its own, whose rounds are no calls.
        let round = round.filter(|_| is_looped);
        (is_wanted(frame) && may_open(program, frame, round)).then_some(round)
    });
    // The opening itself may have been folded away.
    match openings.is_empty() {
        true => entrances(program, |frame, _| is_wanted(frame).then_some(None)),
        false => openings,
    }
}

pub(super) fn of_line(program: Program, file: FileId, line: usize) -> Vec<Site> {
    let is_here = |span: Span| span.file() == file && program.symbols.line(span).number == line;
    let openings = entrances(program, |frame, round| {
        // A loop that never leaves its line still comes back to its opening.
        let has_opening = (program.recursion(frame)).is_some_and(|each| is_here(each.opening));
        let counts = !has_opening || may_open(program, frame, round);
        (frame.span.is_some_and(is_here) && counts).then_some(round)
    });
    match openings.is_empty() {
        true => entrances(program, |frame, round| {
            frame.span.is_some_and(is_here).then_some(round)
        }),
        false => openings,
    }
}

/// In a recursion that has been reshaped, a call starts with the opening, or with a round whose
/// test has been left out.
fn may_open(program: Program, frame: &Frame, round: Round) -> bool {
    program.recursion(frame).is_none_or(|recursion| {
        round > Some(0) || (frame.span).is_some_and(|span| span.contains(recursion.opening))
    })
}

/// For a frame that it wants, `select` gives the round that it is to count in.
fn entrances(program: Program, select: impl Fn(&Frame, Round) -> Option<Round>) -> Vec<Site> {
    let (mut copies, mut expressions) = (FxHashMap::default(), FxHashMap::default());
    let role = |address| {
        let Some(innermost) = program.stop_level(address) else {
            return Role::Silent;
        };
        let mut frames = program.symbols.frames(address);
        let selected =
            |(level, frame)| Some((level, select(frame, program.round(address, level))?));
        let Some((level, round)) = frames.iter().enumerate().skip(innermost).find_map(selected)
        else {
            return Role::Other;
        };
        let callers = frames.split_off(level + 1);
        let Frame {
            function, inlined, ..
        } = frames[level];
        let copy = intern(&mut copies, (function, callers, round));
        Role::Member(Member {
            copy,
            expression: intern(&mut expressions, (copy, frames)),
            level,
            is_inlined: inlined,
        })
    };
    let roles: Vec<_> = program.addresses().map(role).collect();
    let copy = |address| Some(member(&roles, address)?.copy);
    let addresses = match (program.code, program.symbols.source_map()) {
        (Code::Gcc(code), Some(_)) => arrivals::find(code, &roles),
        // Assembly runs in the order in which it was written.
        _ => (0..roles.len())
            .filter(|&address| copy(address) != copy(address.wrapping_sub(1)))
            .collect(),
    };
    let site = |address: usize| {
        Some(Site {
            address: address as Address,
            level: member(&roles, address)?.level,
        })
    };
    addresses.into_iter().filter_map(site).collect()
}

/// A number that stands for the key.
fn intern<K: Hash + Eq>(numbers: &mut FxHashMap<K, usize>, key: K) -> usize {
    let fresh = numbers.len();
    *numbers.entry(key).or_insert(fresh)
}
