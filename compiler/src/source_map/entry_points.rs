//! Finds the instructions at which control enters each copy of a line or a function.
//!
//! Inlining and unrolling make many copies, and other code may be scheduled between the
//! instructions of one copy. A debugger should stop once for each run of a copy. So an entry point
//! is an instruction that can be the first of its copy to run, in a call or in one trip of a loop.
//! An instruction that the back end has duplicated from such a one counts too.

use std::mem::{Discriminant, discriminant};

use lambdaman_emulator::gcc::{Address, Instruction};
use rustc_hash::{FxHashMap, FxHashSet};

/// An instruction of the line or function in question.
#[derive(Clone, Copy)]
pub(super) struct Member {
    /// The lowest address of its copy.
    pub(super) copy: usize,
    /// The same number for all instructions of one expression in that copy.
    pub(super) expression: usize,
    pub(super) level: usize,
    pub(super) is_inlined: bool,
}

/// By address.
pub(super) type Members = FxHashMap<usize, Member>;

/// The control flow within each function.
pub(super) struct FlowGraph<'a> {
    code: &'a [Instruction],
    /// `None` where an instruction is not a stopping point. It does not end a run of a copy.
    stops: &'a [Option<usize>],
    predecessors: Vec<Vec<usize>>,
    /// Where the program and its closures start.
    entries: FxHashSet<usize>,
    /// Whether each instruction can be reached from one of those, and not only by `SEL`.
    follows_entry: Vec<bool>,
    /// The `SEL` instructions that call each address.
    callers: FxHashMap<usize, Vec<usize>>,
}

impl<'a> FlowGraph<'a> {
    pub(super) fn new(code: &'a [Instruction], stops: &'a [Option<usize>]) -> Self {
        let mut graph = Self {
            code,
            stops,
            predecessors: vec![Vec::new(); code.len()],
            entries: FxHashSet::from_iter([0]),
            follows_entry: vec![false; code.len()],
            callers: FxHashMap::default(),
        };
        for (address, &instruction) in code.iter().enumerate() {
            if let Instruction::Ldf(entry) = instruction {
                graph.entries.insert(entry as usize);
            } else if let Instruction::Sel(yes, no) = instruction {
                for target in [yes, no] {
                    let callers = graph.callers.entry(target as usize).or_default();
                    callers.push(address);
                }
            }
            for next in graph.successors(address) {
                graph.predecessors[next].push(address);
            }
        }
        let mut pending = Vec::from_iter(graph.entries.iter().copied());
        while let Some(address) = pending.pop() {
            if graph.follows_entry.get(address) == Some(&false) {
                graph.follows_entry[address] = true;
                pending.extend(graph.successors(address));
            }
        }
        graph
    }

    /// In compiled code, `SEL` is a call.
    fn successors(&self, address: usize) -> Vec<usize> {
        let next = match self.code[address] {
            Instruction::Sel(..) => vec![address as Address + 1],
            instruction => instruction.successors(address as Address),
        };
        let next = next.into_iter().map(|next| next as usize);
        next.filter(|&next| next < self.code.len()).collect()
    }

    /// The entry points among the members, in no order.
    pub(super) fn entry_points(&self, members: &Members) -> Vec<usize> {
        let search = Search {
            graph: self,
            members,
        };
        let mut candidates = Vec::from_iter(members.keys().copied());
        candidates.retain(|&address| search.follows_other_code(address));
        let is_first = |&&address: &&usize| {
            search.is_first_in_call(address) || search.is_first_in_loop(address)
        };
        let firsts = candidates.iter().filter(is_first);
        let firsts: FxHashSet<_> = firsts
            .flat_map(|&address| search.signatures(address))
            .collect();
        candidates.retain(|&address| {
            search
                .signatures(address)
                .any(|signature| firsts.contains(&signature))
        });
        candidates
    }

    /// An address, and those that lead to it by way of addresses that `may_pass` accepts.
    fn backwards(
        &self,
        address: usize,
        may_pass: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = usize> {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![address]);
        std::iter::from_fn(move || {
            let current = pending.pop()?;
            let predecessors = self.predecessors[current].iter().copied();
            pending
                .extend(predecessors.filter(|&earlier| may_pass(earlier) && seen.insert(earlier)));
            Some(current)
        })
    }
}

struct Search<'a> {
    graph: &'a FlowGraph<'a>,
    members: &'a Members,
}

impl Search<'_> {
    /// Whether the stopping point before this one can be outside its copy.
    fn follows_other_code(&self, address: usize) -> bool {
        let is_outside = |&earlier: &usize| self.is_outside(earlier, address);
        let mut run = self
            .graph
            .backwards(address, |earlier| self.graph.stops[earlier].is_none());
        run.any(|at| {
            self.starts_call(at, false) || self.graph.predecessors[at].iter().any(is_outside)
        })
    }

    fn is_first_in_call(&self, address: usize) -> bool {
        let Member {
            copy, is_inlined, ..
        } = self.members[&address];
        let mut before = self
            .graph
            .backwards(address, |earlier| self.copy(earlier) != Some(copy));
        // Code in front of the whole copy is reached without it, so the search can stop there.
        before
            .any(|at| at < copy && self.graph.follows_entry[at] || self.starts_call(at, is_inlined))
    }

    /// A call by `SEL` runs the callee's first test beforehand. If that test is a member, the call
    /// has started there, and the target of `SEL` counts only with `counts_any_call`.
    fn starts_call(&self, address: usize, counts_any_call: bool) -> bool {
        let starts_here = |&call: &usize| {
            let test = self.copy(call.wrapping_sub(1));
            counts_any_call || test.is_none() || test == self.copy(call)
        };
        let mut calls = self.graph.callers.get(&address).into_iter().flatten();
        self.graph.entries.contains(&address) || calls.any(starts_here)
    }

    /// Whether a loop leads back here with no other part of the copy on the way. What comes first
    /// in the copy may have been hoisted out of that loop.
    fn is_first_in_loop(&self, address: usize) -> bool {
        let is_own = |&earlier: &usize| self.copy(earlier) == self.copy(address);
        let outside = self.graph.backwards(address, |earlier| !is_own(&earlier));
        let exits = outside.flat_map(|at| &self.graph.predecessors[at]);
        exits.copied().filter(is_own).any(|exit| {
            let mut run = self
                .graph
                .backwards(exit, |earlier| !self.is_outside(earlier, address));
            run.any(|at| at == address)
        })
    }

    /// What a duplicate of an instruction has in common with it: its expression and opcode, or
    /// those of the branch that it leads straight to. The latter finds a loop's test at the bottom,
    /// since only the test at the top follows the stores of the loop's first values.
    fn signatures(
        &self,
        address: usize,
    ) -> impl Iterator<Item = (usize, Discriminant<Instruction>)> {
        let code = self.graph.code;
        let mut run = (address..code.len()).take_while(|&later| !self.is_outside(later, address));
        let end =
            run.find(|&later| code[later].successors(later as Address) != [later as Address + 1]);
        let branch =
            end.filter(|&end| matches!(code[end], Instruction::Tsel(yes, no) if yes != no));
        let signature =
            |at: usize| Some((self.members.get(&at)?.expression, discriminant(&code[at])));
        std::iter::once(address).chain(branch).filter_map(signature)
    }

    /// Whether `other` is a stopping point outside the copy that `address` is in.
    fn is_outside(&self, other: usize, address: usize) -> bool {
        self.graph.stops[other].is_some() && self.copy(other) != self.copy(address)
    }

    fn copy(&self, address: usize) -> Option<usize> {
        Some(self.members.get(&address)?.copy)
    }
}
