//! Proves a bound on the instructions of a ghost's run, whatever the game and its memory hold.
//!
//! It follows every path, knowing a range for some of the registers and bytes. To begin with those
//! are just the ones that hold return addresses. Whenever a path comes back to a state that it has
//! been in, the search starts again, and also follows what a test of that loop compares. Once no
//! path does, the longest is the bound.

use std::collections::BTreeSet;

use lambdaman_emulator::ghc::{Instruction, Processor};
use rustc_hash::FxHashMap;

use super::output::GhostAssembly;
use super::ranges::{self, State};
use crate::assembler::origin::file_and_line;
use crate::source::Sources;

const MAX_CYCLES: u32 = Processor::MAX_CYCLES;
/// The search gives up after this many states.
const MAX_STATES: usize = 50_000;

enum Outcome {
    Bounded(u32),
    /// The addresses of a path that may repeat, in rising order.
    Cycle(Vec<usize>),
    TooManyStates,
}

/// A state on the path that is being followed.
struct Visit {
    state: State,
    pending: Vec<State>,
    /// The most instructions after this one, so far.
    longest: u32,
}

impl GhostAssembly {
    /// The most instructions that a run could take if the machine did not cut it off.
    ///
    /// # Errors
    ///
    /// An address in a loop for which no bound was found.
    pub fn longest_run(&self) -> Result<u32, usize> {
        let code = &self.code.instructions;
        let mut followed = Vec::new();
        let mut outcome = search(code, &followed);
        loop {
            let cycle = match outcome {
                Outcome::Bounded(instructions) => return Ok(instructions),
                Outcome::TooManyStates => return Err(0),
                Outcome::Cycle(cycle) => cycle,
            };
            let head = cycle[0];
            let is_new_test = |address: &usize| {
                matches!(code[*address], Instruction::Jump(..)) && !followed.contains(address)
            };
            let tests: Vec<_> = cycle.iter().copied().filter(is_new_test).collect();
            // Each test that is followed multiplies the states, so single ones are tried first.
            let mut choices = tests
                .chunks(1)
                .chain((tests.len() > 1).then_some(&tests[..]));
            (outcome, followed) = choices
                .find_map(|choice| {
                    let more = [&followed, choice].concat();
                    match search(code, &more) {
                        Outcome::TooManyStates => None,
                        Outcome::Cycle(other) if other[0] == head && choice.len() < tests.len() => {
                            None
                        }
                        progress => Some((progress, more)),
                    }
                })
                .ok_or(head)?;
        }
    }

    /// A sentence on [`longest_run`](Self::longest_run) and the machine's limit.
    pub fn run_report(&self, sources: &Sources) -> String {
        match self.longest_run() {
            Ok(most) if most <= MAX_CYCLES => {
                format!("A run takes at most {most} of {MAX_CYCLES} instructions.\n")
            }
            Ok(most) => format!(
                "A run takes at most {most} instructions, so it may be cut off at {MAX_CYCLES}.\n"
            ),
            Err(address) => {
                let origin = &self.code.origins[address];
                let (line, statement) = (
                    file_and_line(origin.span, sources),
                    origin.statement(sources),
                );
                format!(
                    "A run may be cut off at {MAX_CYCLES} instructions: no bound was found for the loop \
                     through address {address}.\n  {line}  {statement}\n"
                )
            }
        }
    }
}

fn search(code: &[Instruction], followed: &[usize]) -> Outcome {
    let needed = ranges::needed(code, followed);
    // `None` marks a state on the present path.
    let mut known = FxHashMap::<State, Option<u32>>::default();
    let mut path = vec![Visit {
        state: State::START,
        pending: Vec::from_iter((!code.is_empty()).then_some(State::START)),
        longest: 0,
    }];
    loop {
        let last = path.len() - 1;
        let Some(state) = path[last].pending.pop() else {
            let Visit { state, longest, .. } = path.remove(last);
            let Some(before) = path.last_mut() else {
                return Outcome::Bounded(longest);
            };
            before.longest = before.longest.max(longest + 1);
            known.insert(state, Some(longest + 1));
            continue;
        };
        match known.get(&state) {
            Some(&Some(length)) => path[last].longest = path[last].longest.max(length),
            Some(None) => {
                let cycle = path[1..].iter().skip_while(|visit| visit.state != state);
                let addresses = BTreeSet::from_iter(cycle.map(|visit| visit.state.address.into()));
                return Outcome::Cycle(Vec::from_iter(addresses));
            }
            None if known.len() == MAX_STATES => return Outcome::TooManyStates,
            None => {
                known.insert(state.clone(), None);
                path.push(Visit {
                    pending: state.successors(code, &needed),
                    state,
                    longest: 0,
                });
            }
        }
    }
}
