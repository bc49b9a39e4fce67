//! Follows compiled code to where control arrives in each copy of a piece of source.
//!
//! Inlining and unrolling make many copies of a piece of source, and within a copy other code may
//! come between its instructions. So an instruction is an entrance if it can be the first of its
//! copy to run, at all or in a turn of a loop, or if it looks just like such a one, as a loop's test
//! does when it is repeated at the bottom.

use std::mem::{Discriminant, discriminant};

use lambdaman_emulator::gcc::{Address, Instruction};
use rustc_hash::FxHashSet;

/// What an instruction is to the wanted source.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// It is no place to stop, and so parts nothing.
    Silent,
    Other,
    Member(Member),
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    /// Tells the copies apart.
    pub(super) copy: usize,
    /// Tells the expressions of all copies apart.
    pub(super) expression: usize,
    pub(super) level: usize,
    pub(super) is_inlined: bool,
}

/// The entrances, in order, given each instruction's role.
pub(super) fn find(code: &[Instruction], roles: &[Role]) -> Vec<usize> {
    Flow::new(code, roles).entrances()
}

pub(super) fn member(roles: &[Role], address: usize) -> Option<Member> {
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
            let mut next = instruction.successors(address as Address);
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
            .filter(|&&address| self.can_be_first(address) || self.comes_round(address));
        let firsts: FxHashSet<_> = firsts.flat_map(|&address| self.looks(address)).collect();
        arrivals.retain(|&address| self.looks(address).any(|look| firsts.contains(&look)));
        arrivals
    }

    /// Whether the stop before this one can be outside its copy.
    fn is_arrival(&self, address: usize) -> bool {
        let is_silent = |earlier: usize| matches!(self.roles[earlier], Role::Silent);
        let is_outside = |&earlier: &usize| self.parts(earlier, address);
        self.backwards(address, is_silent).any(|variable| {
            self.starts.contains(&variable) || self.predecessors[variable].iter().any(is_outside)
        })
    }

    fn can_be_first(&self, address: usize) -> bool {
        let is_inlined = member(self.roles, address).is_some_and(|member| member.is_inlined);
        self.backwards(address, |earlier| self.copy(earlier) != self.copy(address))
            .any(|each| self.starts.contains(&each) || (is_inlined && self.sequels.contains(&each)))
    }

    /// Whether a loop leads back here with no other piece of the copy on the way. What comes first
    /// in the copy may have been hoisted out of that loop.
    fn comes_round(&self, address: usize) -> bool {
        let is_own = |earlier: usize| self.copy(earlier) == self.copy(address);
        let outside = self.backwards(address, |earlier| !is_own(earlier));
        let mut exits = outside
            .flat_map(|variable| &self.predecessors[variable])
            .filter(|&&each| is_own(each));
        exits.any(|&exit| {
            let mut piece = self.backwards(exit, |earlier| !self.parts(earlier, address));
            piece.any(|each| each == address)
        })
    }

    /// Whether an instruction is a stop outside the copy that `address` is in.
    fn parts(&self, other: usize, address: usize) -> bool {
        !matches!(self.roles[other], Role::Silent) && self.copy(other) != self.copy(address)
    }

    /// An instruction is known by its expression and its kind, and by those of the test that it
    /// leads straight to: only the way into a loop sets its variables before that test.
    fn looks(&self, address: usize) -> impl Iterator<Item = (usize, Discriminant<Instruction>)> {
        let mut run = (address..self.code.len()).take_while(|&later| !self.parts(later, address));
        let end = run
            .find(|&later| self.code[later].successors(later as Address) != [later as Address + 1]);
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
