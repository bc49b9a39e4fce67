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

/// What only the machine can tell of a game's faults, saved before each failed move is undone.
pub(crate) struct GameFaults<'a> {
    lambda_man: &'a LambdaMan,
    symbols: OnceCell<Symbols<'a>>,
    firsts: Vec<First>,
    /// Machine code's symbols can take longer to work out than a whole game.
    wants_reports: bool,
    /// The latest fault in one line, if that is wanted.
    latest: Option<String>,
}

/// The first fault of its kind.
struct First {
    failure: Failure,
    line: String,
    report: Option<String>,
}

impl<'a> GameFaults<'a> {
    /// To explain every fault, and not just the first of each kind, takes time.
    pub(crate) fn new(lambda_man: &'a LambdaMan, explains_all: bool) -> Self {
        Self {
            lambda_man,
            symbols: OnceCell::new(),
            firsts: Vec::new(),
            wants_reports: true,
            latest: explains_all.then(String::new),
        }
    }

    /// Leaves nothing to [`show`](Self::show).
    pub(crate) fn without_reports(mut self) -> Self {
        self.wants_reports = false;
        self
    }

    /// Finishes a run within `Game::step_with`.
    pub(crate) fn watch(&mut self, machine: &mut Machine) {
        let Err(fault) = machine.finish().result else {
            return;
        };
        let line = || explain(&fault, Some(machine), self.lambda_man.source_map());
        if let Some(latest) = &mut self.latest {
            *latest = line();
        }
        let failure = Failure::Fault(fault.clone());
        if self.first(&failure).is_none() && self.firsts.len() < SHOWN_FAULTS {
            let symbols = || self.symbols.get_or_init(|| self.lambda_man.symbols());
            let report = self
                .wants_reports
                .then(|| report(&fault, machine, symbols()));
            let line = line();
            self.firsts.push(First {
                failure,
                line,
                report,
            });
        }
    }

    /// The latest move's failure in one line.
    pub(crate) fn explain_latest(&self, failure: &Failure) -> String {
        match (failure, &self.latest) {
            (Failure::Fault(_), Some(line)) => line.clone(),
            _ => self.explain_first(failure),
        }
    }

    /// The first failure of its kind in one line.
    pub(crate) fn explain_first(&self, failure: &Failure) -> String {
        match (self.first(failure), failure) {
            (Some(first), _) => first.line.clone(),
            (None, Failure::Fault(fault)) => explain(fault, None, self.lambda_man.source_map()),
            (None, other) => other.to_string(),
        }
    }

    /// Writes each report to standard error, with when and how often it applied.
    pub(crate) fn show(&self, statistics: &Statistics) {
        for group in &statistics.failures {
            if let Some(First {
                report: Some(report),
                ..
            }) = self.first(&group.failure)
            {
                let when = occasions(group.tick, group.count);
                terminal::note(format_args!("Lambda-Man failed {when}:\n{report}\n"));
            }
        }
    }

    fn first(&self, failure: &Failure) -> Option<&First> {
        self.firsts
            .iter()
            .find(|first| first.failure.resembles(failure))
    }
}
