//! Shows a fault at its place in the source, with the offending value and the call stack.

use std::cell::OnceCell;
use std::fmt::Write;

use lambdaman_compiler::{Diagnostic, SourceMap};
use lambdaman_emulator::game::{Failure, Statistics};
use lambdaman_emulator::gcc::{Cause, Fault, Machine};

use crate::load::LambdaMan;
use crate::summary::occasions;
use crate::symbols::{self, Binding, CallStack, Level, Symbols};
use crate::terminal::{self, printable};

/// A value is printed up to this many pairs.
const SHOWN_PAIRS: usize = 20;

/// A game's report has room for this many kinds of fault.
const SHOWN_FAULTS: usize = 5;

/// All about the fault that has just stopped `machine`, for standard error.
pub(crate) fn report(fault: &Fault, machine: &Machine, symbols: &Symbols) -> String {
    let map = symbols.source_map();
    let stack = CallStack::of_machine(symbols, machine);
    let variables =
        |level: &Level| map.map_or(Vec::new(), |map| symbols::locals(map, machine, level));
    let blamed = stack.blamed();
    let message = match map {
        Some(map) => format!("fault: {}", cause(fault, Some(machine), map)),
        None => format!("fault: {fault}"),
    };
    let mut text = match blamed.frame.span {
        Some(span) => terminal::render(symbols.sources(), &Diagnostic::error(span, message)),
        None => format!("error: {message}"),
    };
    let is_long = |each: &&Binding| each.value.is_some() && !each.is_short();
    for binding in variables(&blamed).iter().filter(is_long) {
        _ = write!(text, "\n  where {binding:.SHOWN_PAIRS$}");
    }
    let rows = stack.render(|level| format!("  {}", stack.describe(level, &variables(level))));
    format!("{text}\ncall stack, innermost first:\n{}", rows.trim_end())
}

/// A fault in one line. The machine, if it has just stopped there, knows the callers and the value.
pub(crate) fn explain(fault: &Fault, machine: Option<&Machine>, map: Option<&SourceMap>) -> String {
    let Some(map) = map else {
        return fault.to_string();
    };
    let symbols = Symbols::Compiled(map);
    let stack = match machine {
        Some(machine) => CallStack::of_machine(&symbols, machine),
        None => CallStack::new(&symbols, vec![fault.address]),
    };
    let Level { frame, address, .. } = stack.blamed();
    let (cause, place) = (cause(fault, machine, map), symbols.place(&frame, address));
    format!("{cause}, in {} at {place}", frame.function)
}

/// A failed move in one line.
pub(crate) fn explain_failure(failure: &Failure, map: Option<&SourceMap>) -> String {
    match failure {
        Failure::Fault(fault) => explain(fault, None, map),
        other => other.to_string(),
    }
}

/// The program's own words if it failed on purpose, and otherwise the machine's.
fn cause(fault: &Fault, machine: Option<&Machine>, map: &SourceMap) -> String {
    // A limit can strike at a deliberate failure's address too.
    let is_deliberate = matches!(fault.cause, Cause::WrongKind { .. });
    let Some(failure) = map.failure(fault.address).filter(|_| is_deliberate) else {
        return fault.cause.to_string();
    };
    let message = printable(failure.message);
    let culprit = machine.and_then(|machine| machine.data_stack().next());
    match culprit.filter(|_| failure.has_culprit) {
        Some(culprit) => format!("{message}: {culprit:.SHOWN_PAIRS$}"),
        None => message,
    }
}

/// The report of the first fault of each kind in a game.
pub(crate) struct GameFaults<'a> {
    lambda_man: &'a LambdaMan,
    symbols: OnceCell<Symbols<'a>>,
    reports: Vec<(Failure, String)>,
}

impl<'a> GameFaults<'a> {
    pub(crate) fn new(lambda_man: &'a LambdaMan) -> Self {
        Self {
            lambda_man,
            symbols: OnceCell::new(),
            reports: Vec::new(),
        }
    }

    /// Finishes a run within `Game::step_with`: afterwards a failed move's variables are undone.
    pub(crate) fn watch(&mut self, machine: &mut Machine) {
        let Err(fault) = machine.finish().result else {
            return;
        };
        let failure = Failure::Fault(fault.clone());
        let is_known = self.reports.iter().any(|(old, _)| old.resembles(&failure));
        if !is_known && self.reports.len() < SHOWN_FAULTS {
            let symbols = self.symbols.get_or_init(|| self.lambda_man.symbols());
            self.reports
                .push((failure, report(&fault, machine, symbols)));
        }
    }

    /// Writes each report to standard error, with when and how often it applied.
    pub(crate) fn show(&self, statistics: &Statistics) {
        for (failure, report) in &self.reports {
            let mut groups = statistics.failures.iter();
            if let Some(group) = groups.find(|group| group.failure.resembles(failure)) {
                let when = occasions(group.tick, group.count);
                terminal::note(format_args!("Lambda-Man failed {when}:\n{report}\n"));
            }
        }
    }
}
