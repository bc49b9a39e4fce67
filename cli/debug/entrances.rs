//! Finds where control enters a line or a function, once for each time that the source does.
//!
//! Inlining makes many copies of a piece of source, and within a copy other code may come between
//! its instructions. So an instruction is an entrance if it can be the first of its copy to run,
//! or if it looks just like such a one, as the later rounds of an unrolled loop do.

use std::mem::discriminant;

use lambdaman_compiler::Span;
use lambdaman_emulator::gcc::{Address, Instruction};
use rustc_hash::{FxHashMap, FxHashSet};

use super::place::Site;
use super::program::{Code, Program};
use crate::symbols::{Frame, successors};

/// An instruction of the wanted source.
#[derive(Clone, Copy)]
struct Member {
    /// Tells the copies apart.
    copy: usize,
    level: usize,
    span: Option<Span>,
}

pub(super) fn entrances(program: Program, is_wanted: impl Fn(&Frame) -> bool) -> Vec<Site> {
    let mut copies = FxHashMap::default();
    let member = |address| {
        let frames = program.source(address)?;
        let level = frames.iter().position(&is_wanted)?;
        let (Frame { function, span, .. }, fresh) = (frames[level], copies.len());
        let callers = frames[level + 1..].to_vec();
        let copy = *copies.entry((function, callers)).or_insert(fresh);
        Some(Member { copy, level, span })
    };
    let members: Vec<_> = program.addresses().map(member).collect();
    let copy = |address: usize| Some(members.get(address)?.as_ref()?.copy);
    let addresses = match (program.code, program.symbols.source_map()) {
        (Code::Gcc(code), Some(_)) => Flow::new(code, &members).entrances(),
        // Assembly runs in the order in which it was written.
        _ => (0..members.len())
            .filter(|&address| copy(address) != copy(address.wrapping_sub(1)))
            .collect(),
    };
    let site = |address: usize| {
        Some(Site {
            address: address as Address,
            level: members[address]?.level,
        })
    };
    addresses.into_iter().filter_map(site).collect()
}

struct Flow<'a> {
    code: &'a [Instruction],
    members: &'a [Option<Member>],
    predecessors: Vec<Vec<usize>>,
    /// The addresses that closures have.
    starts: FxHashSet<usize>,
}

impl<'a> Flow<'a> {
    fn new(code: &'a [Instruction], members: &'a [Option<Member>]) -> Self {
        let mut predecessors = vec![Vec::new(); code.len()];
        let mut starts = FxHashSet::from_iter([0]);
        for (address, &instruction) in code.iter().enumerate() {
            let mut next = successors(code, address as Address);
            match instruction {
                Instruction::Ldf(start) => _ = starts.insert(start as usize),
                // This is a call, whose opening test has been copied in front of it. If that
                // test was wanted, the function has been entered already.
                Instruction::Sel(yes, no) => {
                    next = vec![address as Address + 1];
                    let test = members.get(address.wrapping_sub(1)).copied().flatten();
                    if test.is_none_or(|test| members[address].is_some_and(|m| m.copy == test.copy))
                    {
                        starts.extend([yes as usize, no as usize]);
                    }
                }
                _ => {}
            }
            for to in next.into_iter().filter(|&to| (to as usize) < code.len()) {
                predecessors[to as usize].push(address);
            }
        }
        Self {
            code,
            members,
            predecessors,
            starts,
        }
    }

    fn entrances(&self) -> Vec<usize> {
        let from_outside = |&address: &usize| {
            let mut earlier = self.predecessors[address].iter();
            self.starts.contains(&address) || earlier.any(|&e| self.copy(e) != self.copy(address))
        };
        let members = (0..self.code.len()).filter(|&address| self.members[address].is_some());
        let mut arrivals: Vec<_> = members.filter(from_outside).collect();
        let looks = |&address: &usize| {
            let member = self.members[address].map(|member| (member.copy, member.span));
            (member, discriminant(&self.code[address]))
        };
        let firsts = arrivals
            .iter()
            .filter(|&&address| self.can_be_first(address));
        let firsts: FxHashSet<_> = firsts.map(looks).collect();
        arrivals.retain(|address| firsts.contains(&looks(address)));
        arrivals
    }

    fn can_be_first(&self, address: usize) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![address]);
        while let Some(current) = pending.pop() {
            if self.starts.contains(&current) {
                return true;
            }
            let earlier = self.predecessors[current].iter().copied();
            pending
                .extend(earlier.filter(|&e| self.copy(e) != self.copy(address) && seen.insert(e)));
        }
        false
    }

    fn copy(&self, address: usize) -> Option<usize> {
        self.members[address].map(|member| member.copy)
    }
}
