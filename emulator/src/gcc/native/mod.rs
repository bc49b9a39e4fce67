//! The native engine: a JIT compiler for the hot regions of a program.
//!
//! Native code raises no faults. When a guard fails, or a branch goes where the profile has never
//! seen it go, the code *bails out*. Deoptimisation is by rollback: the slice is undone and run
//! again, and this time the interpreter takes over just before that point. So a guard costs one
//! branch, needs no snapshot of the state, and cold code is never compiled.

mod arithmetic;
mod baseline;
mod code;
mod emitter;
mod frames;
mod helpers;
mod instructions;
mod ir;
mod jumps;
mod linkage;
mod merge;
mod peel;
mod plan;
mod planner;
mod portable;
mod profile;
mod state;
mod supported;
mod table;
mod table_lookup;
mod translate;
mod tuning;

use std::sync::OnceLock;

use super::interpreter::{Fallible, Pause};
use super::processor::{Processor, stop_address};
use super::{Address, Instruction};
#[cfg(test)]
pub(super) use baseline::SUPPORTS_HOST as HAS_BASELINE;
use code::Code;
use linkage::ExitReason;
use plan::CompilerInput;
use profile::Profile;
pub(super) use tuning::Tuning;

/// The profile and the compiled code, which all machines that run one program share.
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

/// A region bailed out, so the slice must be rolled back.
struct Bailout<'a> {
    code: &'a Code,
    root: Address,
}

impl Runner<'_> {
    /// Runs at least one cycle of the slice that the processor has begun.
    ///
    /// After a bailout it runs native code again for `safe_cycles`, which stops short of the failed
    /// guard, and then interprets until `risky_cycles`, which is past it.
    pub(super) fn run_slice(&self, processor: &mut Processor) -> Fallible<Pause> {
        let start = (processor.program_counter, processor.frame);
        let traces = processor.traces.as_ref().map_or(0, Vec::len);
        processor.keeps_traces = processor.traces.is_some().into();
        let fuel = processor.fuel;
        let (mut safe_cycles, mut risky_cycles) = (fuel, 0);
        loop {
            processor.fuel = safe_cycles;
            let Bailout { code, root } = match self.run_mixed(processor) {
                Ok(Ok(Pause::Resumable)) => break,
                Ok(ending) => {
                    processor.fuel += fuel - safe_cycles;
                    return ending;
                }
                Err(bailout) => bailout,
            };
            // The processor is unusable until it is rolled back, so that precedes any compiling.
            (processor.program_counter, processor.frame) = start;
            if let Some(all) = &mut processor.traces {
                all.truncate(traces);
            }
            processor.cycles_since_bailout = 0;
            processor.heap.roll_back();
            processor.data.roll_back();
            processor.control.roll_back();

            // The region can have run its whole size beyond what the fuel says.
            let reached = safe_cycles.saturating_sub(processor.fuel);
            risky_cycles = reached + code.record_bailout(root, self.compiler_input());
            // A region is not entered within the fuel margin, so first try adding that margin.
            safe_cycles = match reached + u64::from(self.tuning.fuel_margin) {
                with_margin if with_margin < safe_cycles => with_margin,
                _ => reached.min(safe_cycles - 1),
            };
        }
        let done = safe_cycles - processor.fuel;
        // With no bailout and no progress, the slice is too short for native code.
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
    fn run_mixed(&self, processor: &mut Processor) -> Result<Fallible<Pause>, Bailout<'_>> {
        let (profile, threshold) = (&self.shared.profile, self.tuning.threshold);
        let mut hot = profile.count_entry(processor.program_counter) >= threshold;
        while processor.fuel > 0 {
            if hot && let Some(code) = self.code_for(processor.program_counter) {
                match code.enter(processor) {
                    ExitReason::Uncompiled
                        if processor.program_counter == stop_address(self.program.len()) =>
                    {
                        return Ok(Ok(Pause::Stopped));
                    }
                    ExitReason::Uncompiled => {
                        hot = profile.count_entry(processor.program_counter) >= threshold;
                        continue;
                    }
                    ExitReason::Unsupported => {}
                    ExitReason::OutOfFuel => break,
                    ExitReason::Bail(root) => return Err(Bailout { code, root }),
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

    fn compiler_input(&self) -> CompilerInput<'_> {
        CompilerInput {
            program: self.program,
            profile: &self.shared.profile,
            tuning: self.tuning,
        }
    }

    /// The program's code, if it has a region at this address or one can be compiled now.
    fn code_for(&self, address: Address) -> Option<&Code> {
        let new_code = || Code::new(self.program.len(), self.tuning.is_portable);
        let code = self.shared.code.get_or_init(new_code).as_ref()?;
        let inside = (address as usize) < self.program.len();
        (inside && (code.has_entry(address) || code.compile(address, self.compiler_input())))
            .then_some(code)
    }
}
