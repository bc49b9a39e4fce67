//! Running a program in one call.

use super::{Engine, Fault, Machine, Program, Value};

/// All that a run shows, with its values printed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The top of the data stack, if the run stopped with one.
    pub result: Option<String>,
    /// The fault, if the run ended in one.
    pub fault: Option<Fault>,
    /// The cycles that it took.
    pub cycles: u64,
    /// What `DBUG` traced.
    pub traces: Vec<String>,
}

/// Runs a program from address 0 in a parentless frame of the arguments.
///
/// ```
/// use lambdaman_emulator::gcc::{self, Engine, Instruction::*, Program};
///
/// let program = Program::new(vec![Ld(0, 0), Ldc(2), Mul, Ldc(0), Cons, Rtn])?;
/// let report = gcc::run(&program, &[21], Engine::Auto, None);
/// assert_eq!(report.result.as_deref(), Some("(42, 0)"));
/// assert_eq!(report.cycles, 6);
/// # Ok::<(), gcc::ProgramTooLarge>(())
/// ```
pub fn run(
    program: &Program,
    arguments: &[i32],
    engine: Engine,
    cycle_limit: Option<u64>,
) -> Report {
    report(&mut Machine::new(program, engine), arguments, cycle_limit)
}

pub(super) fn report(machine: &mut Machine, arguments: &[i32], cycle_limit: Option<u64>) -> Report {
    let arguments: Vec<_> = arguments.iter().copied().map(Value::from).collect();
    let outcome = machine.run(&arguments, cycle_limit);
    let (result, fault) = match outcome.result {
        Ok(value) => (value.map(|value| machine.view(&value).to_string()), None),
        Err(fault) => (None, Some(fault)),
    };
    Report {
        result,
        fault,
        cycles: outcome.cycles,
        traces: machine.take_traces(),
    }
}
