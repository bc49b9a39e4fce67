//! The native engine, which compiles hot regions of a program through Cranelift's IR.
//!
//! Native code knows nothing of faults. When a check fails, or a branch goes where it has never
//! gone, the code *bails*: the slice is rolled back and run again, this time with the interpreter
//! taking over just before the spot. So a check costs one branch, and cold code is never compiled.

mod arithmetic;
mod code;
mod emitter;
mod frames;
mod indexing;
mod instructions;
mod jumps;
mod linkage;
mod merge;
mod plan;
mod planner;
mod profile;
mod quick;
mod state;
mod table;
mod translate;

use std::sync::OnceLock;

use super::interpreter::{Fallible, Pause};
use super::processor::{Processor, stop_address};
use super::{Address, Instruction};
use code::{Code, Departure};
use profile::Profile;
#[cfg(test)]
pub(super) use quick::SUITS_HOST as HAS_BASELINE;

/// Compiling an instruction costs about as much as interpreting it this often.
const BREAK_EVEN: u64 = if quick::SUITS_HOST { 800 } else { 4000 };

const SHORT_GAME_CYCLES: u64 = 50_000_000;

/// With fewer runs than this, the profile misses too many paths.
const LEAST_THRESHOLD: u32 = if quick::SUITS_HOST { 200 } else { 600 };

/// When to compile, and how.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tuning {
    /// How often the interpreter arrives at an address before that is compiled.
    pub(super) threshold: u32,
    /// A region is not entered in a slice's last so many cycles. Its inner loops may use them, so
    /// slices tend to end at the start of a region, where native code can resume at once.
    pub(super) reserve: u32,
    /// Whether to use only what every host has: Cranelift's back end and its memory provider.
    pub(super) is_portable: bool,
}

impl Tuning {
    /// The tuning for a machine that has run that many cycles.
    ///
    /// Compiling pays if the code will run [`BREAK_EVEN`] more times. Code is taken to go on at its
    /// present rate, for as long again plus the length of a short game.
    pub(super) fn after(cycles: u64) -> Self {
        let threshold =
            BREAK_EVEN - BREAK_EVEN * SHORT_GAME_CYCLES / cycles.saturating_add(SHORT_GAME_CYCLES);
        Self {
            threshold: (threshold as u32).max(LEAST_THRESHOLD),
            reserve: 1000,
            is_portable: false,
        }
    }

    pub(super) const EAGER: Self = Self {
        threshold: 0,
        reserve: 0,
        is_portable: false,
    };
}

/// What all the machines that run one program know about it.
pub(super) struct Shared {
    profile: Profile,
    /// Made when first needed; `None` if Cranelift cannot serve this host.
    code: OnceLock<Option<Code>>,
}

impl Shared {
    pub(super) fn new(instructions: usize) -> Self {
        Self {
            profile: Profile::new(instructions),
            code: OnceLock::new(),
        }
    }
}

/// Runs slices on a mixture of native code and the interpreter.
pub(super) struct Runner<'a> {
    pub(super) program: &'a [Instruction],
    pub(super) shared: &'a Shared,
    pub(super) tuning: Tuning,
}

/// A region bailed, so the slice must be rolled back.
struct Bailed<'a> {
    code: &'a Code,
    root: Address,
}

impl Runner<'_> {
    /// Runs some of the slice that the processor has begun, and at least one cycle.
    pub(super) fn run_slice(&self, processor: &mut Processor) -> Fallible<Pause> {
        let start = (processor.counter, processor.frame);
        let traces = processor.traces.as_ref().map_or(0, Vec::len);
        let fuel = processor.fuel;
        let (mut safe_cycles, mut risky_cycles) = (fuel, 0);
        loop {
            processor.fuel = safe_cycles;
            let Bailed { code, root } = match self.run_mixed(processor) {
                Ok(Ok(Pause::Resumable)) => break,
                Ok(ending) => {
                    processor.fuel += fuel - safe_cycles;
                    return ending;
                }
                Err(bailed) => bailed,
            };
            // The processor is unusable until it is rolled back, so that precedes any compiling.
            (processor.counter, processor.frame) = start;
            processor
                .traces
                .iter_mut()
                .for_each(|all| all.truncate(traces));
            processor.heap.return_to_mark();
            processor.data.return_to_mark();
            processor.control.return_to_mark();

            // The region can have run its whole size since it last stored the fuel.
            let reached = safe_cycles - processor.fuel;
            risky_cycles = reached + code.note_bail(root, self);
            // The start of a region stops short by the reserve, so try that first.
            safe_cycles = match reached + u64::from(self.tuning.reserve) {
                generous if generous < safe_cycles => generous,
                _ => reached.min(safe_cycles - 1),
            };
        }
        let done = safe_cycles - processor.fuel;
        // With no bail and no progress, the slice is too short for native code.
        let goal = if done + risky_cycles == 0 {
            fuel
        } else {
            risky_cycles.clamp(done, fuel)
        };
        processor.fuel = goal - done;
        let ending = processor.interpret(self.program, |from, to| {
            self.shared.profile.record(from, to);
            false
        });
        processor.fuel += fuel - goal;
        ending
    }

    /// Runs until the fuel is too low to go on.
    fn run_mixed(&self, processor: &mut Processor) -> Result<Fallible<Pause>, Bailed<'_>> {
        let (profile, threshold) = (&self.shared.profile, self.tuning.threshold);
        let mut hot = profile.arrive(processor.counter) >= threshold;
        while processor.fuel > 0 {
            if hot && let Some(code) = self.code_for(processor.counter) {
                match code.enter(processor) {
                    Departure::Uncompiled
                        if processor.counter == stop_address(self.program.len()) =>
                    {
                        return Ok(Ok(Pause::Stopped));
                    }
                    Departure::Uncompiled => {
                        hot = profile.arrive(processor.counter) >= threshold;
                        continue;
                    }
                    Departure::Unsupported => {}
                    Departure::OutOfFuel => break,
                    Departure::Bail(root) => return Err(Bailed { code, root }),
                }
            }
            match processor.interpret(self.program, |from, to| {
                profile.record(from, to) >= threshold
            }) {
                Ok(Pause::Resumable) => hot = true,
                ending => return Ok(ending),
            }
        }
        Ok(Ok(Pause::Resumable))
    }

    /// The program's code, if that has or can be given an entry at this address.
    fn code_for(&self, address: Address) -> Option<&Code> {
        let code = self
            .shared
            .code
            .get_or_init(|| Code::new(self.program.len(), self.tuning.is_portable))
            .as_ref()?;
        let inside = (address as usize) < self.program.len();
        (inside && (code.has_entry(address) || code.compile(address, self))).then_some(code)
    }
}
