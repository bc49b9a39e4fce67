//! One interface to a running GCC or GHC.

use lambdaman_emulator::game::{Event, GhostRun};
use lambdaman_emulator::gcc::{Address, Fault, Instruction, Machine, ValueView};
use lambdaman_emulator::ghc;

use super::program::{Player, Program};
use crate::fault;
use crate::report::{summary, trace};
use crate::symbols::{CallStack, Level, Strides};
use crate::text::{counted, printable};

/// Without breakpoints, traces are printed and Ctrl-C is checked after this many cycles.
const FREE_CYCLES: u64 = 1 << 20;

/// A result is printed up to this many pairs.
const RESULT_PAIRS: usize = 200;

pub(super) struct Processor<'a> {
    pub(super) player: Player,
    pub(super) program: Program<'a>,
    pub(super) core: Core<'a>,
    /// Goes up with each call and down with each return, except at [`Granularity::Free`].
    pub(super) depth: isize,
    /// How many of a ghost's traces have been taken.
    traced: usize,
}

pub(super) enum Core<'a> {
    Gcc(&'a mut Machine),
    Ghc(Box<GhostRun<'a>>),
}

/// How far Lambda-Man's machine runs between two checks. A ghost always goes by one instruction.
#[derive(Clone, Copy)]
pub(super) enum Granularity<'a> {
    Instruction,
    Stride(&'a Strides),
    Free,
}

pub(super) enum Ending {
    Done,
    Fault(Fault),
    GhostFault(ghc::Ending),
}

impl<'a> Processor<'a> {
    pub(super) fn new(player: Player, program: Program<'a>, core: Core<'a>) -> Self {
        Self {
            player,
            program,
            core,
            depth: 0,
            traced: 0,
        }
    }

    pub(super) fn address(&self) -> Address {
        match &self.core {
            Core::Gcc(machine) => machine.address(),
            Core::Ghc(run) => run.processor().address().into(),
        }
    }

    pub(super) fn cycles(&self) -> u64 {
        match &self.core {
            Core::Gcc(machine) => machine.cycles(),
            Core::Ghc(run) => run.processor().cycles().into(),
        }
    }

    pub(super) fn stack(&self) -> CallStack<'a> {
        let symbols = self.program.symbols;
        match &self.core {
            Core::Gcc(machine) => CallStack::of_machine(symbols, machine),
            Core::Ghc(run) => CallStack::new(symbols, symbols.ghost_calls(run.processor())),
        }
    }

    /// A level of the running call, found without the cost of the whole stack.
    pub(super) fn inner_level(&self, number: usize) -> Level<'a> {
        let call = CallStack::new(self.program.symbols, vec![self.address()]);
        let level = call.levels().take(number + 1).last();
        level.expect("an address has a frame")
    }

    pub(super) fn advance(&mut self, granularity: Granularity) -> Option<Ending> {
        let (start, symbols) = (self.address(), self.program.symbols);
        match &mut self.core {
            Core::Gcc(machine) => {
                let cycles = match granularity {
                    Granularity::Instruction => 1,
                    Granularity::Stride(strides) => strides.at(start),
                    Granularity::Free => FREE_CYCLES,
                };
                // Short steps would mislead the native engine about which code is hot.
                let outcome = match granularity {
                    Granularity::Free => machine.advance(cycles),
                    _ => machine.interpret(cycles, |_| false),
                };
                if let Some(outcome) = outcome {
                    return Some(outcome.result.map_or_else(Ending::Fault, |_| Ending::Done));
                }
                if !matches!(granularity, Granularity::Free) {
                    let last = start as usize + cycles as usize - 1;
                    self.depth += match machine.program().instructions()[last] {
                        Instruction::Rtn => -1,
                        Instruction::Join if symbols.source_map().is_some() => -1,
                        other => symbols.is_call(other).into(),
                    };
                }
                None
            }
            Core::Ghc(run) => {
                let ending = run.step();
                if !matches!(granularity, Granularity::Free) {
                    self.refresh_depth();
                }
                ending.map(|ending| match ending {
                    ghc::Ending::Halted => Ending::Done,
                    mishap => Ending::GhostFault(mishap),
                })
            }
        }
    }

    /// Recounts a ghost's [`depth`](Self::depth), which only its return addresses show.
    pub(super) fn refresh_depth(&mut self) {
        if let Core::Ghc(run) = &self.core {
            self.depth = self.program.symbols.ghost_calls(run.processor()).len() as isize;
        }
    }

    /// What has been traced since the last time.
    pub(super) fn take_traces(&mut self) -> Vec<Event> {
        match &mut self.core {
            Core::Gcc(machine) => {
                let traces = trace::take_described(machine).into_iter();
                traces.map(Event::LambdaManTraced).collect()
            }
            Core::Ghc(run) => {
                let taken = std::mem::replace(&mut self.traced, run.traces().len());
                run.traces()[taken..].to_vec()
            }
        }
    }

    /// A value of which nothing is known, with at most this many parts.
    pub(super) fn show(&self, value: ValueView, parts: usize) -> String {
        match self.program.symbols.source_map() {
            Some(map) => printable(&format!("{:.parts$}", map.value(value, None))),
            None => format!("{value:.parts$}"),
        }
    }

    /// How the run ended, in one line. In a game the state is left out, as it would hide the rest.
    pub(super) fn describe(&self, ending: &Ending, is_in_game: bool) -> String {
        let cycles = counted(self.cycles(), "cycle");
        match (ending, &self.core) {
            (Ending::Fault(fault), Core::Gcc(machine)) => {
                let cause = fault::explain(
                    fault,
                    Some(machine),
                    self.program.symbols.source_map(),
                    fault::Notation::Source,
                );
                format!("Fault after {cycles}: {cause}")
            }
            (Ending::GhostFault(mishap), _) => format!("The ghost {}", summary::cause(*mishap)),
            (_, Core::Gcc(machine)) => match machine.data_stack().next() {
                Some(value) if is_in_game && let Some((state, rest)) = value.as_pair() => {
                    let state = state.as_integer().map_or("...".into(), |n| n.to_string());
                    let is_compiled = self.program.symbols.source_map().is_some();
                    let (separator, rest) =
                        (if is_compiled { " ." } else { "," }, self.show(rest, 8));
                    format!("Finished after {cycles}: ({state}{separator} {rest})")
                }
                Some(value) => format!(
                    "Finished after {cycles}: {}",
                    self.show(value, RESULT_PAIRS)
                ),
                None => format!("Finished after {cycles}, with no result"),
            },
            (_, Core::Ghc(run)) => {
                let way = run
                    .direction()
                    .map_or("nowhere".into(), |way| way.to_string());
                let request = run.request();
                format!("Finished after {cycles}: the ghost asks for {request} and goes {way}")
            }
        }
    }
}
