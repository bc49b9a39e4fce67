//! Shows a fault at its place in the source, with the offending value and the call stack.

use std::cell::OnceCell;
use std::fmt::Write;
use std::mem::discriminant;

use lambdaman_compiler::{Diagnostic, SourceMap};
use lambdaman_emulator::game::{Event, Failure, Game, Tick};
use lambdaman_emulator::gcc::{Cause, Fault, Machine};

use crate::load::LambdaMan;
use crate::summary::occasions;
use crate::symbols::{self, Binding, CallStack, Level, Symbols};
use crate::terminal::{self, printable};

/// A value is printed up to this many pairs.
const SHOWN_PAIRS: usize = 20;

/// A game's report has room for this many kinds of fault.
const SHOWN_FAULTS: usize = 5;

/// A group of failures quotes at most this many different values.
const MAX_EXAMPLES: usize = 3;

/// All about the fault that has just stopped `machine`, for standard error.
pub(crate) fn report(fault: &Fault, machine: &Machine, symbols: &Symbols) -> String {
    let map = symbols.source_map();
    let stack = CallStack::of_machine(symbols, machine);
    let variables =
        |level: &Level| map.map_or(Vec::new(), |map| symbols::locals(map, machine, level));
    let blamed = stack.blamed();
    let message = match map {
        Some(_) => format!("fault: {}", cause(fault, Some(machine), map)),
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
    let (cause, place) = (
        cause(fault, machine, Some(map)),
        symbols.place(&frame, address),
    );
    format!("{cause}, in {} at {place}", frame.function)
}

/// The program's own words if it failed on purpose, and otherwise the machine's.
fn cause(fault: &Fault, machine: Option<&Machine>, map: Option<&SourceMap>) -> String {
    // A limit can strike at a deliberate failure's address too.
    let is_deliberate = matches!(fault.cause, Cause::WrongKind { .. });
    let failure = map.and_then(|map| map.failure(fault.address));
    let Some(failure) = failure.filter(|_| is_deliberate) else {
        return fault.cause.to_string();
    };
    let message = printable(failure.message);
    let culprit = machine.and_then(|machine| machine.data_stack().next());
    match culprit.filter(|_| failure.has_culprit) {
        Some(culprit) => format!("{message}: {culprit:.SHOWN_PAIRS$}"),
        None => message,
    }
}

/// Whether two failures are one mistake in the source, of which inlining may have made copies.
pub(crate) fn is_same(one: &Failure, other: &Failure, map: Option<&SourceMap>) -> bool {
    let (Failure::Fault(first), Failure::Fault(second), Some(map)) = (one, other, map) else {
        return one.resembles(other);
    };
    let origin = |fault: &Fault| {
        let span = map.frames(fault.address).next()?.span?;
        let message = map.failure(fault.address).map(|failure| failure.message);
        Some((span, message, discriminant(&fault.cause)))
    };
    one.resembles(other) || origin(first).is_some_and(|first| Some(first) == origin(second))
}

/// A game's failed moves, grouped by the mistake behind them.
///
/// Call [`watch`](Self::watch) within each `Game::step_with`, while the machine still holds the
/// callers and the value, and [`record`](Self::record) after it.
pub(crate) struct GameFaults<'a> {
    lambda_man: &'a LambdaMan,
    symbols: OnceCell<Symbols<'a>>,
    groups: Vec<FailureGroup>,
    /// Machine code's symbols can take longer to work out than a whole game.
    wants_reports: bool,
    explains_all: bool,
    /// What the machine told of the latest fault.
    latest: Explanation,
}

#[derive(Default)]
struct Explanation {
    cause: String,
    /// The cause and the place. Empty if it was not needed.
    line: String,
    report: Option<String>,
}

/// The failures that come from one mistake.
pub(crate) struct FailureGroup {
    first: Failure,
    pub(crate) count: u64,
    /// The first failure, and the first few after it that quote other values.
    pub(crate) examples: Vec<Example>,
    report: Option<String>,
}

#[derive(serde::Serialize)]
pub(crate) struct Example {
    pub(crate) tick: Tick,
    /// The cause and the place.
    #[serde(rename = "cause")]
    pub(crate) line: String,
    #[serde(skip)]
    cause: String,
}

impl FailureGroup {
    /// "on tick 127", or "5 times from tick 127, with differing values".
    pub(crate) fn heading(&self) -> String {
        let when = occasions(self.examples[0].tick, self.count);
        match self.examples.len() {
            1 => when,
            _ => when + ", with differing values",
        }
    }

    fn wants_example(&self, cause: &str) -> bool {
        let is_known = self.examples.iter().any(|example| example.cause == cause);
        !is_known && self.examples.len() < MAX_EXAMPLES
    }
}

impl<'a> GameFaults<'a> {
    /// To explain every fault, and not just the examples of each group, takes time.
    pub(crate) fn new(lambda_man: &'a LambdaMan, explains_all: bool) -> Self {
        Self {
            lambda_man,
            symbols: OnceCell::new(),
            groups: Vec::new(),
            wants_reports: true,
            explains_all,
            latest: Explanation::default(),
        }
    }

    /// Leaves nothing to [`show`](Self::show).
    pub(crate) fn without_reports(mut self) -> Self {
        self.wants_reports = false;
        self
    }

    /// Finishes Lambda-Man's run, and looks at the machine if it faults.
    pub(crate) fn watch(&mut self, machine: &mut Machine) {
        let Err(fault) = machine.finish().result else {
            return;
        };
        let map = self.lambda_man.source_map();
        let cause = cause(&fault, Some(machine), map);
        let group = self.group_of(&fault.clone().into());
        let is_example = group.is_none_or(|group| self.groups[group].wants_example(&cause));
        let line = (is_example || self.explains_all).then(|| explain(&fault, Some(machine), map));
        let is_reported = self.wants_reports && group.is_none() && self.groups.len() < SHOWN_FAULTS;
        let symbols = || self.symbols.get_or_init(|| self.lambda_man.symbols());
        self.latest = Explanation {
            cause,
            line: line.unwrap_or_default(),
            report: is_reported.then(|| report(&fault, machine, symbols())),
        };
    }

    /// Counts the failure of the game's latest tick, if it had one.
    pub(crate) fn record(&mut self, game: &Game) {
        for event in game.events() {
            if let Event::LambdaManFailed(failure) = event {
                self.add(failure, game.world().tick());
            }
        }
    }

    fn add(&mut self, failure: &Failure, tick: Tick) {
        let line = self.explain_latest(failure);
        let cause = match failure {
            Failure::Fault(_) => self.latest.cause.clone(),
            _ => line.clone(),
        };
        let index = self.group_of(failure).unwrap_or_else(|| {
            self.groups.push(FailureGroup {
                first: failure.clone(),
                count: 0,
                examples: Vec::new(),
                report: self.latest.report.take(),
            });
            self.groups.len() - 1
        });
        let group = &mut self.groups[index];
        group.count += 1;
        if group.wants_example(&cause) {
            group.examples.push(Example { tick, line, cause });
        }
    }

    /// The latest move's failure in one line, if all are explained.
    pub(crate) fn explain_latest(&self, failure: &Failure) -> String {
        match failure {
            Failure::Fault(_) => self.latest.line.clone(),
            other => other.to_string(),
        }
    }

    /// In the order of their first failures.
    pub(crate) fn groups(&self) -> &[FailureGroup] {
        &self.groups
    }

    /// Writes each report to standard error, with when and how often it applied.
    pub(crate) fn show(&self) {
        for group in &self.groups {
            if let Some(report) = &group.report {
                let which = if group.examples.len() > 1 {
                    ". The first"
                } else {
                    ""
                };
                let heading = group.heading();
                terminal::note_styled(format_args!(
                    "Lambda-Man failed {heading}{which}:\n{report}\n"
                ));
            }
        }
    }

    fn group_of(&self, failure: &Failure) -> Option<usize> {
        let map = self.lambda_man.source_map();
        let mut groups = self.groups.iter();
        groups.position(|group| is_same(&group.first, failure, map))
    }
}
