//! Finds where control enters a line or a function, once for each time that the source does.
//!
//! Inlining and unrolling make many copies of a piece of source, and within a copy other code may
//! come between its instructions. So an instruction is an entrance if it can be the first of its
//! copy to run, or if it looks just like such a one, as a loop's test does when it is repeated at
//! the bottom.

use std::hash::Hash;
use std::mem::{Discriminant, discriminant};

use lambdaman_compiler::{FileId, Span};
use lambdaman_emulator::gcc::{Address, Instruction};
use rustc_hash::{FxHashMap, FxHashSet};

use super::place::Site;
use super::program::{Code, Program, Round};
use crate::symbols::{Frame, successors};

/// What an instruction is to the wanted source.
#[derive(Clone, Copy)]
enum Role {
    /// It is no place to stop, and so parts nothing.
    Silent,
    Other,
    Member(Member),
}

#[derive(Clone, Copy)]
struct Member {
    /// Tells the copies apart.
    copy: usize,
    /// Tells the expressions of all copies apart.
    expression: usize,
    level: usize,
    is_inlined: bool,
}

/// Where the calls of some functions start, those that have become rounds of a loop included.
pub(super) fn of_functions(program: Program, is_wanted: impl Fn(&Frame) -> bool) -> Vec<Site> {
    let openings = entrances(program, |frame, round| {
        let is_looped = program.recursion(frame).is_some_and(|each| !each.is_merged);
        // A JavaScript function may have a loop of its own, whose rounds are no calls.
        let round = round.filter(|_| is_looped);
        (is_wanted(frame) && may_open(program, frame, round)).then_some(round)
    });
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
        (Code::Gcc(code), Some(_)) => Flow::new(code, &roles).entrances(),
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

fn member(roles: &[Role], address: usize) -> Option<Member> {
    match roles.get(address)? {
        Role::Member(member) => Some(*member),
        Role::Silent | Role::Other => None,
    }
}

struct Flow<'a> {
    code: &'a [Instruction],
    roles: &'a [Role],
    predecessors: Vec<Vec<usize>>,
    /// Where functions start.
    starts: FxHashSet<usize>,
    /// Where a function goes on that has been entered already, in the test before its `SEL`.
    sequels: FxHashSet<usize>,
}

impl<'a> Flow<'a> {
    fn new(code: &'a [Instruction], roles: &'a [Role]) -> Self {
        let mut flow = Self {
            code,
            roles,
            predecessors: vec![Vec::new(); code.len()],
            starts: FxHashSet::from_iter([0]),
            sequels: FxHashSet::default(),
        };
        for (address, &instruction) in code.iter().enumerate() {
            let mut next = successors(code, address as Address);
            match instruction {
                Instruction::Ldf(start) => _ = flow.starts.insert(start as usize),
                // This is a call, whose opening test has been copied in front of it.
                Instruction::Sel(yes, no) => {
                    next = vec![address as Address + 1];
                    let test = flow.copy(address.wrapping_sub(1));
                    let is_entered = test.is_some() && test != flow.copy(address);
                    let set = if is_entered {
                        &mut flow.sequels
                    } else {
                        &mut flow.starts
                    };
                    set.extend([yes as usize, no as usize]);
                }
                _ => {}
            }
            for to in next.into_iter().filter(|&to| (to as usize) < code.len()) {
                flow.predecessors[to as usize].push(address);
            }
        }
        flow
    }

    fn entrances(&self) -> Vec<usize> {
        let mut arrivals: Vec<_> = (0..self.code.len())
            .filter(|&address| self.copy(address).is_some() && self.is_arrival(address))
            .collect();
        let firsts = arrivals
            .iter()
            .filter(|&&address| self.can_be_first(address));
        let firsts: FxHashSet<_> = firsts.flat_map(|&address| self.looks(address)).collect();
        arrivals.retain(|&address| self.looks(address).any(|look| firsts.contains(&look)));
        arrivals
    }

    /// Whether the stop before this one can be outside its copy.
    fn is_arrival(&self, address: usize) -> bool {
        let is_silent = |earlier: usize| matches!(self.roles[earlier], Role::Silent);
        let is_outside =
            |&earlier: &usize| !is_silent(earlier) && self.copy(earlier) != self.copy(address);
        self.backwards(address, is_silent).any(|each| {
            self.starts.contains(&each) || self.predecessors[each].iter().any(is_outside)
        })
    }

    fn can_be_first(&self, address: usize) -> bool {
        let is_inlined = member(self.roles, address).is_some_and(|member| member.is_inlined);
        self.backwards(address, |earlier| self.copy(earlier) != self.copy(address))
            .any(|each| self.starts.contains(&each) || (is_inlined && self.sequels.contains(&each)))
    }

    /// An instruction is known by its expression and its kind, and by those of the test that it
    /// leads straight to: only the way into a loop sets its variables before that test.
    fn looks(&self, address: usize) -> impl Iterator<Item = (usize, Discriminant<Instruction>)> {
        let is_inside = |&later: &usize| {
            matches!(self.roles[later], Role::Silent) || self.copy(later) == self.copy(address)
        };
        let mut run = (address..self.code.len()).take_while(is_inside);
        let end =
            run.find(|&later| successors(self.code, later as Address) != [later as Address + 1]);
        let test =
            end.filter(|&end| matches!(self.code[end], Instruction::Tsel(yes, no) if yes != no));
        let look = |at: usize| {
            Some((
                member(self.roles, at)?.expression,
                discriminant(&self.code[at]),
            ))
        };
        std::iter::once(address).chain(test).filter_map(look)
    }

    /// An address, and those that lead to it by way of such as `may_pass`.
    fn backwards(
        &self,
        address: usize,
        may_pass: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = usize> {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![address]);
        std::iter::from_fn(move || {
            let current = pending.pop()?;
            let earlier = self.predecessors[current].iter().copied();
            pending.extend(earlier.filter(|&each| may_pass(each) && seen.insert(each)));
            Some(current)
        })
    }

    fn copy(&self, address: usize) -> Option<usize> {
        Some(member(self.roles, address)?.copy)
    }
}
