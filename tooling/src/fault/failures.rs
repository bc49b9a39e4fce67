//! Groups a game's failed moves by the mistake behind them.

use std::cell::OnceCell;
use std::mem::discriminant;

use lambdaman_compiler::SourceMap;
use lambdaman_emulator::game::{Event, Failure, Game, Tick};
use lambdaman_emulator::gcc::{Fault, Machine};

use super::report::{Notation, cause, explain, report};

use crate::program::LambdaMan;
use crate::symbols::Symbols;
use crate::text::occurrences;

/// A game's report has room for this many kinds of fault.
const SHOWN_FAULTS: usize = 5;

/// A group of failures quotes at most this many different values.
const MAX_EXAMPLES: usize = 3;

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
pub struct Failures<'a> {
    lambda_man: &'a LambdaMan,
    symbols: OnceCell<Symbols<'a>>,
    groups: Vec<FailureGroup>,
    /// Machine code's symbols can take longer to work out than a whole game.
    wants_reports: bool,
    colour: bool,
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
    pub examples: Vec<Example>,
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
        let when = occurrences(self.examples[0].tick, self.count);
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

impl<'a> Failures<'a> {
    /// To explain every fault, and not just the examples of each group, takes time.
    pub fn new(lambda_man: &'a LambdaMan, explains_all: bool) -> Self {
        Self {
            lambda_man,
            symbols: OnceCell::new(),
            groups: Vec::new(),
            wants_reports: false,
            colour: false,
            explains_all,
            latest: Explanation::default(),
        }
    }

    /// Also keeps the full [`reports`](Self::reports).
    pub fn with_reports(mut self, colour: bool) -> Self {
        (self.wants_reports, self.colour) = (true, colour);
        self
    }

    /// Finishes Lambda-Man's run, and looks at the machine if it faults.
    pub fn watch(&mut self, machine: &mut Machine) {
        let Err(fault) = machine.finish().result else {
            return;
        };
        let map = self.lambda_man.source_map();
        let cause = cause(&fault, Some(machine), map, Notation::Machine);
        let group = self.group_of(&fault.clone().into());
        let is_example = group.is_none_or(|group| self.groups[group].wants_example(&cause));
        let line = (is_example || self.explains_all)
            .then(|| explain(&fault, Some(machine), map, Notation::Machine));
        let is_reported = self.wants_reports && group.is_none() && self.groups.len() < SHOWN_FAULTS;
        let symbols = || self.symbols.get_or_init(|| self.lambda_man.symbols());
        self.latest = Explanation {
            cause,
            line: line.unwrap_or_default(),
            report: is_reported.then(|| report(&fault, machine, symbols(), self.colour)),
        };
    }

    /// Counts the failure of the game's latest tick, if it had one.
    pub fn record(&mut self, game: &Game) {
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
    pub fn explain_latest(&self, failure: &Failure) -> String {
        match failure {
            Failure::Fault(_) => self.latest.line.clone(),
            other => other.to_string(),
        }
    }

    /// The first failure that came from the same mistake, once this one has been recorded.
    pub(crate) fn explain_group(&self, failure: &Failure) -> String {
        let first = self
            .group_of(failure)
            .map(|group| &self.groups[group].examples[0].line);
        format!(
            "as before, when it was: {}",
            first.map_or("", String::as_str)
        )
    }

    /// In the order of their first failures.
    pub(crate) fn groups(&self) -> &[FailureGroup] {
        &self.groups
    }

    /// The report on the first fault of each group, under a line that says when and how often.
    pub fn reports(&self) -> impl Iterator<Item = String> {
        self.groups.iter().filter_map(|group| {
            let (heading, report) = (group.heading(), group.report.as_ref()?);
            let has_others = group.examples.len() > 1;
            let which = if has_others { ". The first" } else { "" };
            Some(format!("Lambda-Man failed {heading}{which}:\n{report}\n"))
        })
    }

    fn group_of(&self, failure: &Failure) -> Option<usize> {
        let map = self.lambda_man.source_map();
        let mut groups = self.groups.iter();
        groups.position(|group| is_same(&group.first, failure, map))
    }
}
