//! A finished game, for people and as JSON.

use std::fmt::{self, Display, Formatter};

use lambdaman_emulator::game::{
    Game, GhostStatistics, MAIN_CYCLES, MOVE_CYCLES, Mishap, Outcome, Tick,
};
use lambdaman_emulator::ghc::{Ending, Processor};
use serde_json::{Value, json};

use crate::fault::GameFaults;
use crate::load::Ghost;
use crate::options::Setup;
use crate::terminal::{counted, grouped, printable};

/// The most kinds of failure that are listed for people.
const MAX_FAILURES: usize = 10;

pub(crate) struct Summary<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) game: &'a Game,
    pub(crate) faults: &'a GameFaults<'a>,
}

impl Summary<'_> {
    pub(crate) fn json(&self) -> Value {
        let (world, statistics) = (self.game.world(), self.game.statistics());
        let failures = self.faults.groups().iter().map(|group| {
            let (first, count) = (&group.examples[0], group.count);
            json!({"cause": first.line, "tick": first.tick, "count": count, "examples": group.examples})
        });
        json!({
            "outcome": world.outcome().map(|outcome| outcome.to_string()),
            "score": world.score(),
            "lives": world.lives(),
            "tick": world.tick(),
            "pills_left": world.pills(),
            "moves": statistics.moves,
            "cycles": statistics.cycles,
            "main_cycles": statistics.main_cycles,
            "costliest_move_cycles": statistics.costliest_move.map(|(_, cycles)| cycles),
            "failed_moves": statistics.failed_moves(),
            "failures": failures.collect::<Value>(),
            "ghost_cycles": statistics.ghost_cycles(),
            "ghosts": self.ghosts().map(|ghost| ghost.json()).collect::<Value>(),
        })
    }

    /// The ghost programs that some ghost ran.
    fn ghosts(&self) -> impl Iterator<Item = GhostSummary<'_>> {
        let (programs, all) = (&self.setup.ghosts, &self.game.statistics().ghosts);
        let used = programs.iter().take(all.len()).enumerate();
        used.map(|(index, ghost)| {
            GhostSummary::new(ghost, all[index..].iter().step_by(programs.len()))
        })
    }

    fn write_outcome(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let world = self.game.world();
        let pills = counted(world.pills() as u64, "pill");
        let verdict = match world.outcome() {
            None => format!("Stopped with {pills} left"),
            Some(Outcome::Won) => "Won".into(),
            Some(Outcome::Lost) if world.tick() == world.time_limit() => {
                format!("Lost: time ran out with {pills} left")
            }
            Some(Outcome::Lost) => format!("Lost: caught with {pills} left"),
        };
        writeln!(out, "{verdict}")?;
        row(out, "score", grouped(world.score()))?;
        row(out, "lives", world.lives())?;
        row(out, "ticks", grouped(world.tick().into()))
    }

    fn write_lambda_man(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let statistics = self.game.statistics();
        let limit = |contest: u64| contest.min(self.setup.max_cycles.unwrap_or(contest));
        row(out, "moves", grouped(statistics.moves))?;
        row(
            out,
            "main",
            share(statistics.main_cycles, limit(MAIN_CYCLES)),
        )?;
        if let Some((tick, cycles)) = statistics.costliest_move {
            let (cost, tick) = (share(cycles, limit(MOVE_CYCLES)), grouped(tick.into()));
            row(out, "costliest move", format!("{cost}, on tick {tick}"))?;
        }
        row(out, "failed moves", grouped(statistics.failed_moves()))?;
        let groups = self.faults.groups();
        for group in groups.iter().take(MAX_FAILURES) {
            if let [only] = &group.examples[..] {
                writeln!(out, "    {}: {}", group.heading(), only.line)?;
                continue;
            }
            writeln!(out, "    {}:", group.heading())?;
            for example in &group.examples {
                writeln!(
                    out,
                    "      {}: {}",
                    occasions(example.tick, 1),
                    example.line
                )?;
            }
        }
        match groups.len().saturating_sub(MAX_FAILURES) {
            0 => Ok(()),
            more => writeln!(out, "    and {}", counted(more as u64, "other cause")),
        }
    }
}

impl Display for Summary<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.write_outcome(out)?;
        self.write_lambda_man(out)?;
        self.ghosts().try_for_each(|ghost| ghost.fmt(out))
    }
}

/// The totals of all ghosts that ran one program.
struct GhostSummary<'a> {
    ghost: &'a Ghost,
    longest_run: u32,
    mishaps: Vec<Mishap>,
}

impl<'a> GhostSummary<'a> {
    fn new(ghost: &'a Ghost, users: impl Iterator<Item = &'a GhostStatistics>) -> Self {
        let mut total = GhostStatistics::default();
        users.for_each(|user| total.absorb(user));
        Self {
            ghost,
            longest_run: total.longest_run,
            mishaps: total.mishaps,
        }
    }

    fn json(&self) -> Value {
        let mishaps = self.mishaps.iter().map(|mishap| {
            json!({
                "cause": cause(mishap.ending),
                "address": mishap.address,
                "tick": mishap.tick,
                "count": mishap.count,
            })
        });
        json!({
            "program": self.ghost.name,
            "longest_run": self.longest_run,
            "mishaps": mishaps.collect::<Value>(),
        })
    }
}

impl Display for GhostSummary<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (name, longest, most) = (
            printable(&self.ghost.name),
            self.longest_run,
            Processor::MAX_CYCLES,
        );
        let text = format!("{name}, longest run {longest} of {most} instructions");
        row(out, "ghost", text)?;
        self.mishaps.iter().try_for_each(|mishap| {
            let (when, cause) = (occasions(mishap.tick, mishap.count), cause(mishap.ending));
            let place = printable(&self.ghost.place(mishap.address));
            writeln!(out, "    {when}: {cause} at {place}")
        })
    }
}

pub(crate) fn cause(ending: Ending) -> &'static str {
    match ending {
        Ending::DividedByZero => "divided by zero",
        Ending::OutOfCycles => "hit the limit",
        _ => "stopped",
    }
}

pub(crate) fn row(out: &mut Formatter<'_>, label: &str, value: impl Display) -> fmt::Result {
    writeln!(out, "  {label:<16}{value}")
}

pub(crate) fn share(cycles: u64, limit: u64) -> String {
    let percent = 100.0 * cycles as f64 / limit.max(1) as f64;
    format!("{}, {percent:.1}% of the limit", counted(cycles, "cycle"))
}

pub(crate) fn occasions(first: Tick, count: u64) -> String {
    let tick = grouped(first.into());
    match (first, count) {
        (0, 1) => "in main".into(),
        (_, 1) => format!("on tick {tick}"),
        _ => format!("{} times from tick {tick}", grouped(count)),
    }
}
