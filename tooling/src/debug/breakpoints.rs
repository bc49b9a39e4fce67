//! The breakpoints that the user has set, and those that are in the program.

use std::fmt::{self, Display};

use anyhow::{Context, Result, bail};
use lambdaman_emulator::game::Tick;
use lambdaman_emulator::gcc::{Address, Instruction};

use super::condition::Condition;
use super::location::{self, Kind, Location, LookupScope, Site};
use super::processor::{Granularity, Processor};
use super::program::{Code, Player, Programs};
use super::warnings;
use super::watch::Watch;
use crate::symbols::Strides;
use crate::text::{printable, with_commas};

pub(super) struct Breakpoints<'a> {
    all: Vec<Breakpoint<'a>>,
    latest_number: usize,
    /// Lambda-Man's instructions, and how many can run from each without passing a breakpoint.
    code: &'a [Instruction],
    strides: Strides,
    has_stops: bool,
    /// Whether the user has been told that the code is optimised.
    has_warned: bool,
}

struct Breakpoint<'a> {
    number: usize,
    trigger: Trigger<'a>,
    /// Of the ghosts that share a program, only this one stops.
    ghost: Option<Player>,
    condition: Option<Condition>,
}

enum Trigger<'a> {
    Location(Location<'a>),
    Tick(Tick),
    /// The last move before Lambda-Man is caught.
    Death,
    Watch(Watch<'a>),
}

impl<'a> Trigger<'a> {
    fn place(&self) -> Option<&Location<'a>> {
        match self {
            Self::Location(place) | Self::Watch(Watch { place, .. }) => Some(place),
            Self::Tick(_) | Self::Death => None,
        }
    }
}

/// Why a processor has to stop, and the level to select.
pub(super) struct Hit {
    pub(super) heading: String,
    pub(super) level: usize,
}

impl Hit {
    pub(super) fn at(level: usize, heading: impl Into<String>) -> Self {
        let heading = heading.into();
        Self { heading, level }
    }
}

impl<'a> Breakpoints<'a> {
    pub(super) fn new(code: &'a [Instruction]) -> Self {
        let mut breakpoints = Self {
            all: Vec::new(),
            latest_number: 0,
            code,
            strides: Strides::new(&[], |_| false),
            has_stops: false,
            has_warned: false,
        };
        breakpoints.update_strides();
        breakpoints
    }

    /// Takes `[PLACE | tick N | death] [ghost N] [if CONDITION]`, and describes the new breakpoint.
    pub(super) fn add(
        &mut self,
        words: &[String],
        programs: &Programs<'a>,
        mut here: LookupScope<'a>,
        current: Option<Site>,
    ) -> Result<String> {
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let (mut words, condition) = match words.iter().position(|&word| word == "if") {
            Some(at) => (&words[..at], Some(words[at + 1..].join(" ").parse()?)),
            None => (&words[..], None),
        };
        let (mut ghost, mut others) = (None, programs.all());
        if let [place @ .., "ghost", index] = words {
            let player = programs.ghost(number(index, "a ghost's index")?)?;
            (here.program, here.file) = (programs.of(player), None);
            (ghost, others) = (Some(player), &[]);
            words = if place.is_empty() { &["*0"] } else { place };
        }
        let trigger = match *words {
            ["tick", _] if programs.all().len() == 1 => bail!("only a game has ticks"),
            ["tick", _] if condition.is_some() => bail!("a tick cannot have a condition"),
            ["death"] if programs.all().len() == 1 => bail!("only a game has deaths"),
            ["death"] if condition.is_some() => bail!("a death cannot have a condition"),
            ["death"] => Trigger::Death,
            ["tick", tick] => Trigger::Tick(number(tick, "a tick")?),
            [] => Trigger::Location(Location::at(
                here.program,
                current.context("no program is running")?,
            )),
            _ => Trigger::Location(location::find(&words.join(" "), here, others)?),
        };
        Ok(self.insert(trigger, ghost, condition))
    }

    pub(super) fn add_watch(&mut self, watch: Watch<'a>) -> String {
        let (ghost, is_optimised) = (watch.ghost, watch.place.program.symbols.is_optimised());
        let note = "  note: the code is optimised, so the variable may be unknown at some lines; -O0 keeps it\n";
        self.insert(Trigger::Watch(watch), ghost, None) + if is_optimised { note } else { "" }
    }

    pub(super) fn forget_watched_values(&self) {
        for breakpoint in &self.all {
            if let Trigger::Watch(watch) = &breakpoint.trigger {
                watch.forget();
            }
        }
    }

    fn insert(
        &mut self,
        trigger: Trigger<'a>,
        ghost: Option<Player>,
        condition: Option<Condition>,
    ) -> String {
        let note = self.note(&trigger).unwrap_or_default();
        self.latest_number += 1;
        let breakpoint = Breakpoint {
            number: self.latest_number,
            trigger,
            ghost,
            condition,
        };
        let text = format!("{breakpoint}\n{note}");
        self.all.push(breakpoint);
        self.update_strides();
        text
    }

    /// Warns that optimising may have removed stops. The general warning is given only once.
    fn note(&mut self, trigger: &Trigger) -> Option<String> {
        let Trigger::Location(place) = trigger else {
            return None;
        };
        if !place.program.symbols.is_optimised() || matches!(place.kind, Kind::Address) {
            return None;
        }
        let is_first = !std::mem::replace(&mut self.has_warned, true);
        let warning = warnings::specific(place).or(is_first.then(|| warnings::GENERAL.into()))?;
        Some(format!("  note: {warning}; -O0 keeps every stop\n"))
    }

    /// Deletes all breakpoints if no number is given.
    pub(super) fn delete(&mut self, numbers: &[usize]) -> Result<()> {
        let is_missing = |&&number: &&usize| {
            self.all
                .iter()
                .all(|breakpoint| breakpoint.number != number)
        };
        if let Some(number) = numbers.iter().find(is_missing) {
            bail!("there is no breakpoint {number}");
        }
        (self.all)
            .retain(|breakpoint| !numbers.is_empty() && !numbers.contains(&breakpoint.number));
        self.update_strides();
        Ok(())
    }

    /// The coarsest granularity that misses no breakpoint, and no call or return if those are `counted`.
    pub(super) fn granularity(&self, counted: bool) -> Granularity<'_> {
        match self.has_stops || counted {
            true => Granularity::Stride(&self.strides),
            false => Granularity::Free,
        }
    }

    /// The first breakpoint at the processor's next instruction.
    pub(super) fn hit(&self, processor: &Processor) -> Option<Hit> {
        let address = processor.address();
        let is_brk = matches!(processor.program.code, Code::Gcc(_))
            && self.code.get(address as usize) == Some(&Instruction::Brk);
        let own = self
            .all
            .iter()
            .find_map(|breakpoint| breakpoint.hit(processor));
        own.or(is_brk.then(|| Hit::at(0, "BRK")))
    }

    /// The first breakpoint on a tick after a player's `previous` move, up to this move's.
    pub(super) fn due(&self, player: Player, previous: Option<Tick>, now: Tick) -> Option<String> {
        let is_due = |breakpoint: &&Breakpoint| match breakpoint.trigger {
            Trigger::Tick(tick) => previous < Some(tick) && tick <= now,
            _ => false,
        };
        let mut due = self.all.iter().filter(is_due);
        let first = due.find(|breakpoint| breakpoint.ghost.unwrap_or_default() == player)?;
        Some(format!("Breakpoint {}", first.number))
    }

    /// The first breakpoint on a death by this ghost, or by any for `None`.
    pub(super) fn on_death(&self, ghost: Option<usize>) -> Option<usize> {
        let is_meant = |breakpoint: &&Breakpoint| {
            let both = breakpoint.ghost.zip(ghost.map(Player::Ghost));
            matches!(breakpoint.trigger, Trigger::Death)
                && both.is_none_or(|(wanted, ghost)| wanted == ghost)
        };
        Some(self.all.iter().find(is_meant)?.number)
    }

    /// Whether any breakpoint could stop a ghost.
    pub(super) fn concern_ghosts(&self) -> bool {
        self.all.iter().any(|breakpoint| match &breakpoint.trigger {
            Trigger::Tick(_) => breakpoint.ghost.is_some(),
            other => other.place().is_some_and(|place| place.program.index > 0),
        })
    }

    fn update_strides(&mut self) {
        let is_brk = |&instruction: &Instruction| instruction == Instruction::Brk;
        let mut stops: Vec<_> = self.code.iter().map(is_brk).collect();
        for breakpoint in &self.all {
            if let Some(place) = breakpoint.trigger.place()
                && place.program.index == 0
            {
                (place.sites.iter()).for_each(|site| stops[site.address as usize] = true);
            }
        }
        self.strides = Strides::new(self.code, |address: Address| stops[address as usize]);
        self.has_stops = stops.contains(&true);
    }
}

/// Ticks are shown with commas, so they may be given with them.
fn number<T: std::str::FromStr>(word: &str, what: &str) -> Result<T> {
    let number = word.replace(',', "").parse().ok();
    number.with_context(|| format!("`{word}` is not {what}"))
}

impl Breakpoint<'_> {
    fn hit(&self, processor: &Processor) -> Option<Hit> {
        let Location { program, sites, .. } = self.trigger.place()?;
        let is_other = |ghost| ghost != processor.player;
        if program.index != processor.program.index || self.ghost.is_some_and(is_other) {
            return None;
        }
        let found = sites.binary_search_by_key(&processor.address(), |site| site.address);
        let level = sites[found.ok()?].level;
        if let Trigger::Watch(watch) = &self.trigger {
            let change = watch.change(processor, &processor.inner_level(level))?;
            return Some(Hit::at(
                level,
                format!("Breakpoint {}: {change}", self.number),
            ));
        }
        let holds =
            |condition: &Condition| condition.holds(processor, &processor.inner_level(level));
        let heading = match self.condition.as_ref().map(holds) {
            Some(Ok(false)) => return None,
            Some(Ok(true)) | None => format!("Breakpoint {}", self.number),
            Some(Err(error)) => {
                let cause = printable(&error.to_string());
                format!(
                    "Breakpoint {}: its condition is unknown, as {cause}",
                    self.number
                )
            }
        };
        Some(Hit { heading, level })
    }
}

impl Display for Breakpoints<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.all.is_empty() {
            return out.write_str("No breakpoints\n");
        }
        self.all
            .iter()
            .try_for_each(|breakpoint| writeln!(out, "{breakpoint}"))
    }
}

impl Display for Breakpoint<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Breakpoint {} ", self.number)?;
        match &self.trigger {
            Trigger::Tick(tick) => write!(out, "on tick {}", with_commas((*tick).into()))?,
            Trigger::Watch(watch) => write!(out, "{watch}")?,
            Trigger::Death => write!(out, "on the move before a death")?,
            Trigger::Location(place @ Location { program, sites, .. }) => {
                let frame = place.frame(sites[0]);
                let line = program.symbols.place(&frame, sites[0].address);
                write!(out, "in {} at {line}", frame.function)?;
                if sites.len() > 1 {
                    write!(out, " ({} addresses)", sites.len())?;
                }
            }
        }
        if let Some(ghost) = self.ghost {
            write!(out, ", for {ghost}")?;
        }
        if let Some(condition) = &self.condition {
            out.write_str(", if ")?;
            condition.fmt(out)?;
        }
        Ok(())
    }
}
