//! `watch`: an expression that is read at each line, to stop when its value has changed.

use std::cell::RefCell;
use std::fmt::{self, Display};

use anyhow::{Result, ensure};
use lambdaman_compiler::Span;
use lambdaman_emulator::gcc::Address;

use super::expression::{Evaluated, Expression};
use super::location::{Kind, Location, Site};
use super::processor::{Core, Processor};
use super::program::{Player, Program};
use crate::symbols::{self, Level};
use crate::text::printable;

/// A change is shown up to this many parts.
const SHOWN_PARTS: usize = 40;

pub(super) struct Watch<'a> {
    text: String,
    expression: Expression,
    /// Where it is read.
    pub(super) place: Location<'a>,
    /// Each ghost has its own registers and memory, so only one is watched.
    pub(super) ghost: Option<Player>,
    /// The whole value when it was last read, and the same cut short.
    latest: RefCell<Option<(String, String)>>,
}

impl<'a> Watch<'a> {
    /// A local variable that is in scope at the `stop` is watched alone. Otherwise, any of its name is.
    pub(super) fn new(
        text: &str,
        program: Program<'a>,
        stop: Option<(&Processor, Level)>,
    ) -> Result<Self> {
        let expression: Expression = text.parse()?;
        let sites = match (program.symbols.source_map(), stop) {
            (Some(_), _) => lines_in_scope(&expression, program, stop),
            (None, Some((processor, level))) => {
                expression.read(processor, &level)?;
                program
                    .addresses()
                    .map(|address| Site { address, level: 0 })
                    .collect()
            }
            (None, None) => Vec::new(),
        };
        ensure!(!sites.is_empty(), "no line has a variable for `{text}`");
        let watch = Self {
            text: printable(text),
            expression,
            place: Location {
                program,
                sites,
                kind: Kind::Address,
            },
            ghost: stop
                .map(|(processor, _)| processor.player)
                .filter(|&player| player != Player::LambdaMan),
            latest: RefCell::default(),
        };
        if let Some((processor, level)) = stop {
            watch.change(processor, &level);
        }
        Ok(watch)
    }

    /// Reads the value, and says how it has changed, if it has. It is passed over where it is unknown.
    pub(super) fn change(&self, processor: &Processor, level: &Level) -> Option<String> {
        let value = self
            .expression
            .read(processor, level)
            .ok()
            .filter(|value| !matches!(value, Evaluated::Missing(_)))?;
        let (whole, mut latest) = (value.to_string(), self.latest.borrow_mut());
        if latest.as_ref().is_some_and(|(old, _)| *old == whole) {
            return None;
        }
        let short = format!("{value:.SHOWN_PARTS$}");
        let (_, old_short) = latest.replace((whole, short.clone()))?;
        Some(format!("{} was {old_short}, and is now {short}", self.text))
    }

    pub(super) fn forget(&self) {
        self.latest.take();
    }
}

/// The start of each of the user's lines from which the expression's variable can be seen.
fn lines_in_scope(
    expression: &Expression,
    program: Program,
    stop: Option<(&Processor, Level)>,
) -> Vec<Site> {
    let (symbols, Some(map)) = (program.symbols, program.symbols.source_map()) else {
        return Vec::new();
    };
    let meant = stop.and_then(|(processor, level)| match &processor.core {
        Core::Gcc(machine) => expression
            .variables()
            .find_map(|name| symbols::variable(map, machine, &level, name)),
        Core::Ghc(_) => None,
    });
    let names = map.names().filter(|name| match meant {
        Some(meant) => name.definition == meant.definition,
        None => expression.variables().any(|own| own == name.name),
    });
    let scopes: Vec<Option<Span>> = names.map(|name| name.scope).collect();
    let is_in_scope = |&&(address, level): &&(Address, usize)| {
        let frame = symbols
            .frames(address)
            .get(level)
            .copied()
            .filter(|frame| symbols.is_own(frame));
        let here = frame.and_then(|frame| frame.span);
        here.is_some_and(|here| {
            scopes
                .iter()
                .any(|scope| scope.is_none_or(|scope| scope.contains(here)))
        })
    };
    let lines = program
        .statements
        .iter()
        .flat_map(|statements| &statements.lines);
    lines
        .filter(is_in_scope)
        .map(|&(address, level)| Site { address, level })
        .collect()
}

impl Display for Watch<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "on a change of {}", self.text)
    }
}
