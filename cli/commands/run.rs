//! `lman run`: one program, apart from any game.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use lambdaman_emulator::gcc::{Engine, Machine, Outcome, Value};
use lambdaman_tooling::fault;
use lambdaman_tooling::program::LambdaMan;
use lambdaman_tooling::report::trace;
use lambdaman_tooling::testing::CYCLES_BETWEEN_TRACES;
use lambdaman_tooling::text::counted;
use serde_json::json;

use crate::options::{ENGINES, ProgramOptions, one_of};
use crate::terminal;

/// A run that nobody reads goes on this long to find its exit status. It may be endless.
const CYCLES_AFTER_STDOUT_CLOSES: u64 = 200_000_000;

/// Run a program from its start, and print its traces and its result
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman run fibonacci.lm 25
  lman run program.gcc 3 -4 --max-cycles 1000000 --json")]
pub(crate) struct Arguments {
    /// The program: .lm, .js or .gcc
    file: PathBuf,
    /// The arguments of `main`, or for machine code the slots of the first frame
    #[arg(value_name = "INT", allow_negative_numbers = true)]
    integers: Vec<i32>,
    /// Fault after this many cycles [default: no limit]
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
    /// What runs the program; only the speed differs
    #[arg(long, default_value = "auto", value_parser = one_of(ENGINES))]
    engine: Engine,
    #[command(flatten)]
    program: ProgramOptions,
    /// Print the traces, result, fault and cycles as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let lambda_man = arguments.program.load(&arguments.file)?;
    let integers: Vec<_> = arguments.integers.into_iter().map(Value::from).collect();
    let mut machine = Machine::new(&lambda_man.program, arguments.engine);
    machine.start_run(&integers, arguments.max_cycles);

    let outcome = if arguments.json {
        run_as_json(&mut machine, &lambda_man)?
    } else {
        run_as_text(&mut machine, &lambda_man)?
    };
    let has_faulted = outcome.is_some_and(|outcome| outcome.result.is_err());
    Ok(ExitCode::from(u8::from(has_faulted)))
}

fn run_as_text(machine: &mut Machine, lambda_man: &LambdaMan) -> Result<Option<Outcome>> {
    lambda_man.describe_traces(machine, false);
    let Some(outcome) = finish_printing_traces(machine)? else {
        return Ok(None);
    };
    match &outcome.result {
        Ok(Some(value)) => terminal::print(format_args!("{}\n", machine.view(value)))?,
        Ok(None) => terminal::note("no result: the data stack is empty"),
        Err(fault) => terminal::show_fault(fault, machine, &lambda_man.symbols()),
    }
    terminal::note(counted(outcome.cycles, "cycle"));
    Ok(Some(outcome))
}

fn run_as_json(machine: &mut Machine, lambda_man: &LambdaMan) -> Result<Option<Outcome>> {
    terminal::print(r#"{"trace":["#)?;
    let mut separator = "";
    let outcome = finish(machine, |trace| {
        format!("{}{}", std::mem::replace(&mut separator, ","), json!(trace))
    })?;
    let Some(outcome) = outcome else {
        return Ok(None);
    };
    let value = outcome.result.as_ref().ok().and_then(Option::as_ref);
    let explain = |fault| {
        fault::explain(
            fault,
            Some(&*machine),
            lambda_man.source_map(),
            fault::Notation::Machine,
        )
    };
    terminal::print(format_args!(
        "],\"result\":{},\"fault\":{},\"cycles\":{}}}\n",
        json!(value.map(|value| machine.view(value).to_string())),
        json!(outcome.result.as_ref().err().map(explain)),
        outcome.cycles,
    ))?;
    Ok(Some(outcome))
}

/// Runs to the end, printing each trace on a line.
pub(super) fn finish_printing_traces(machine: &mut Machine) -> Result<Option<Outcome>> {
    finish(machine, |trace| format!("trace: {trace}\n"))
}

/// Runs to the end, printing each trace as `format` gives it. Gives `None` if standard output was
/// closed, and the run did not end soon after.
fn finish(
    machine: &mut Machine,
    mut format: impl FnMut(&String) -> String,
) -> Result<Option<Outcome>> {
    while !terminal::is_stdout_closed() {
        let outcome = machine.advance(CYCLES_BETWEEN_TRACES);
        let traces: String = trace::take_described(machine)
            .iter()
            .map(&mut format)
            .collect();
        terminal::print(traces)?;
        if outcome.is_some() {
            return Ok(outcome);
        }
    }
    machine.discard_traces();
    Ok(machine.advance(CYCLES_AFTER_STDOUT_CLOSES))
}
