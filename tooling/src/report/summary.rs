//! A finished game, for people and as JSON.

use std::fmt::{self, Display, Formatter};

use lambdaman_emulator::game::{
    Death, Game, GhostStatistics, MAIN_CYCLES, MOVE_CYCLES, Outcome, Position,
};
use lambdaman_emulator::ghc::{Ending, Processor};
use serde_json::{Value, json};

use crate::fault::Failures;
use crate::program::Ghost;
use crate::setup::GameSetup;
use crate::text::{counted, occurrences, printable, share_of_limit, with_commas, write_field};

/// The most kinds of failure that are listed for people.
const MAX_FAILURES: usize = 10;

pub struct Summary<'a> {
    pub setup: &'a GameSetup,
    pub game: &'a Game,
    pub failures: &'a Failures<'a>,
}

impl Summary<'_> {
    pub fn json(&self) -> Value {
        let (world, statistics) = (self.game.world(), self.game.statistics());
        let failures = self.failures.groups().iter().map(|group| {
            let (first, count) = (&group.examples[0], group.count);
            json!({"cause": first.line, "tick": first.tick, "count": count, "examples": group.examples})
        });
        json!({
            "map": self.setup.map_name,
            "lambdaman": self.setup.lambda_man.name,
            "outcome": world.outcome().map(|outcome| outcome.to_string()),
            "score": world.score(),
            "lives": world.lives(),
            "tick": world.tick(),
            "deaths": statistics.deaths.iter().map(death_json).collect::<Value>(),
            "pills_left": world.pills(),
            "moves": statistics.moves,
            "cycles": statistics.cycles,
            "main_cycles": statistics.main_cycles,
            "costliest_move_cycles": statistics.costliest_move.map(|(_, cycles)| cycles),
            "failed_moves": statistics.failed_moves(),
            "failures": failures.collect::<Value>(),
            "ghost_cycles": statistics.ghost_cycles(),
            "ghosts": self.ghosts().map(ghost_json).collect::<Value>(),
        })
    }

    /// Each ghost program that was run, with the totals of all ghosts that ran it.
    fn ghosts(&self) -> impl Iterator<Item = (&Ghost, GhostStatistics)> {
        let (programs, all) = (&self.setup.ghosts, &self.game.statistics().ghosts);
        let used = programs.iter().take(all.len()).enumerate();
        used.map(|(index, ghost)| {
            let mut total = GhostStatistics::default();
            for user in all[index..].iter().step_by(programs.len()) {
                total.absorb(user);
            }
            (ghost, total)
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
        write_field(out, "score", with_commas(world.score()))?;
        write_field(out, "lives", world.lives())?;
        write_field(out, "ticks", with_commas(world.tick().into()))?;
        for death in &self.game.statistics().deaths {
            write_field(out, "caught", self.setup.describe_death(death))?;
        }
        write_field(out, "map", printable(&self.setup.map_name))
    }

    fn write_lambda_man(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let statistics = self.game.statistics();
        let limit = |contest: u64| contest.min(self.setup.max_cycles.unwrap_or(contest));
        write_field(out, "bot", printable(&self.setup.lambda_man.name))?;
        write_field(out, "moves", with_commas(statistics.moves))?;
        let main = share_of_limit(statistics.main_cycles, limit(MAIN_CYCLES));
        write_field(out, "main", main)?;
        if let Some((tick, cycles)) = statistics.costliest_move {
            let cost = share_of_limit(cycles, limit(MOVE_CYCLES));
            let tick = with_commas(tick.into());
            write_field(out, "costliest move", format!("{cost}, on tick {tick}"))?;
        }
        write_field(out, "failed moves", with_commas(statistics.failed_moves()))?;
        let groups = self.failures.groups();
        for group in groups.iter().take(MAX_FAILURES) {
            if let [only] = &group.examples[..] {
                writeln!(out, "    {}: {}", group.heading(), only.line)?;
                continue;
            }
            writeln!(out, "    {}:", group.heading())?;
            for example in &group.examples {
                let when = occurrences(example.tick, 1);
                writeln!(out, "      {when}: {}", example.line)?;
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
        for (ghost, total) in self.ghosts() {
            let (name, most) = (printable(&ghost.name), Processor::MAX_CYCLES);
            let longest = total.longest_run;
            let text = format!("{name}, longest run {longest} of {most} instructions");
            write_field(out, "ghost", text)?;
            for mishap in &total.mishaps {
                let (when, cause) = (occurrences(mishap.tick, mishap.count), cause(mishap.ending));
                let place = printable(&ghost.place(mishap.address));
                writeln!(out, "    {when}: {cause} at {place}")?;
            }
        }
        Ok(())
    }
}

fn death_json(death: &Death) -> Value {
    let Position { x, y } = death.lambda_man.position;
    json!({"tick": death.tick, "x": x, "y": y, "ghost": death.ghost})
}

fn ghost_json((ghost, total): (&Ghost, GhostStatistics)) -> Value {
    let mishaps = total.mishaps.iter().map(|mishap| {
        json!({
            "cause": cause(mishap.ending),
            "address": mishap.address,
            "tick": mishap.tick,
            "count": mishap.count,
        })
    });
    json!({
        "program": ghost.name,
        "longest_run": total.longest_run,
        "mishaps": mishaps.collect::<Value>(),
    })
}

pub(crate) fn cause(ending: Ending) -> &'static str {
    match ending {
        Ending::DividedByZero => "divided by zero",
        Ending::OutOfCycles => "hit the limit",
        _ => "stopped",
    }
}
