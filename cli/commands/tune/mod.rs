//! `lman tune`: the best values for some constants of a bot or of ghosts.

mod budget;
mod rounds;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use lambdaman_tooling::contest::tuning::{
    self, Candidate, Report, Search, Variation, most_candidates,
};
use lambdaman_tooling::contest::{Comparison, Side};
use lambdaman_tooling::definitions::{Constants, Definition};
use lambdaman_tooling::program::Rejected;
use lambdaman_tooling::source::ProgramSource;
use rayon::prelude::*;

use self::budget::{Budget, Limit, parse_time};
use self::rounds::{Rounds, SEARCH_SHARE};
use super::opposition::OppositionOptions;
use super::runner::RunnerOptions;
use crate::files::{Project, load};
use crate::options::Definitions;
use crate::terminal::{self, refuse_if};

/// Under a limit on time, building the candidates may take this share of it.
const BUILD_SHARE: f64 = 0.15;

/// Find the best values for some integer constants of a bot or of ghosts
#[derive(clap::Args)]
#[command(after_help = "\
All settings play on the same maps, and the worse half is dropped after each round. A quarter of the
budget is kept to compare the winner with the present values on fresh maps.

Examples:
  lman tune bot.lm --vary margin=0,70,140 --vary depth=4..12
  lman tune ghost.gasm --vary PATIENCE=0..60:10 --against bot.lm --time 5m --results games.jsonl")]
pub(crate) struct Arguments {
    /// A bot, a team of ghosts or an entry, as for `compare` [default: the project's]
    #[arg(value_name = "BOT")]
    subject: Option<PathBuf>,
    /// A constant and its values: 0,70,140, or 4..12 with both ends, or 0..900:100 with a step
    /// [default: the project's]
    #[arg(long, value_name = "NAME=VALUES")]
    vary: Vec<Variation>,
    /// Play at most this many games
    #[arg(long, value_name = "N", default_value_t = 1000)]
    games: u32,
    /// Play for about this long instead, such as 90s, 15m or 2h
    #[arg(long, value_parser = parse_time, conflicts_with = "games")]
    time: Option<Duration>,
    #[command(flatten)]
    definitions: Definitions,
    #[command(flatten)]
    runner: RunnerOptions,
    /// Print the ranking and the verdict as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    opposition: OppositionOptions,
}

/// What is being tuned.
struct Subject {
    side: Side,
    programs: Vec<ProgramSource>,
    variations: Vec<Variation>,
}

pub(crate) fn execute(arguments: Arguments) -> Result<()> {
    let budget = Budget::start(
        arguments
            .time
            .map_or(Limit::Games(arguments.games as usize), Limit::Time),
    );
    let project = match arguments.subject {
        Some(_) => Project::find()?,
        None => Some(Project::instead_of("a BOT")?),
    };
    let subject = Subject::load(&arguments, project.as_ref())?;
    let opponents = arguments
        .opposition
        .opponents(subject.side, project.as_ref())?;
    let mut maps = arguments.opposition.maps(project.as_ref())?;
    maps.fill_to(1)?;
    maps.warn_of_repeats();
    let runner = arguments.runner.start()?;

    let values = subject.present_values()?;
    let started = Instant::now();
    let present = Candidate::build(
        subject.side,
        &subject.programs,
        subject.setting(&values),
        terminal::show_new,
    )?;
    let most = match budget.limit {
        Limit::Games(games) => {
            most_candidates((games as f64 * SEARCH_SHARE) as usize, opponents.len())
        }
        Limit::Time(time) => {
            // One build and one game show what there is time for.
            let build_time = started.elapsed();
            let trial = present.player().games(&opponents, &maps.list).next();
            trial.map(|game| game.play(runner.settings, ""));
            let fitting = |each| time.div_duration_f64(each) * rayon::current_num_threads() as f64;
            let games = fitting(started.elapsed() - build_time) * (SEARCH_SHARE - BUILD_SHARE);
            let builds = (fitting(build_time) * BUILD_SHARE) as usize;
            most_candidates(games as usize, opponents.len())
                .min(builds)
                .max(1)
        }
    };
    refuse_if(most == 0, "--games is too low to compare even two settings")?;
    let mut search = Search::new(subject.side, present, subject.challengers(&values, most)?);

    let mut rounds = Rounds::new(&runner, &opponents, &budget, maps)?;
    rounds.search(&mut search)?;
    let fresh = rounds.confirm(&search)?;
    drop(rounds);
    ensure!(
        !search.has_winner() || !fresh.is_empty(),
        "no fresh map is left to confirm the winner: give a larger --size"
    );
    let report = Report {
        search: &search,
        confirmation: search
            .has_winner()
            .then(|| Comparison::new(subject.side, &fresh, opponents.len())),
        games: budget.games.into_inner() as u64,
    };
    match arguments.json {
        true => terminal::print_json(&report.json()),
        false => terminal::print(report),
    }
}

impl Subject {
    /// Of an entry or a project, it is the bot, unless only the ghosts have the first constant.
    fn load(arguments: &Arguments, project: Option<&Project>) -> Result<Self> {
        let variations = match project {
            Some(project) if arguments.vary.is_empty() => project.variations.clone(),
            _ => arguments.vary.clone(),
        };
        let load = |side| match (&arguments.subject, project) {
            (None, Some(project)) => load::side(side, &project.programs(side)?),
            (subject, _) => load::side(side, subject.as_slice()),
        };
        let has_constant = |side: &Side| {
            let constants = load(*side).map(|programs| Constants::of(&programs));
            constants.is_ok_and(|constants| {
                variations
                    .iter()
                    .take(1)
                    .any(|first| constants.has(&first.name))
            })
        };
        let side = (arguments.opposition.side)
            .or_else(|| load::side_of(arguments.subject.as_ref()?))
            .or_else(|| {
                [Side::Lambdaman, Side::Ghosts]
                    .into_iter()
                    .find(has_constant)
            })
            .unwrap_or(Side::Lambdaman);
        let mut programs = load(side)?;
        arguments.definitions.apply(&mut programs)?;
        if variations.is_empty() {
            let known = Constants::of(&programs).listed();
            return Err(terminal::usage_error(format!(
                "give --vary NAME=VALUES; {known}"
            )));
        }
        for (index, Variation { name, .. }) in variations.iter().enumerate() {
            let is_repeated = variations[..index]
                .iter()
                .any(|earlier| earlier.name == *name);
            refuse_if(is_repeated, format!("`{name}` is varied twice"))?;
        }
        Ok(Self {
            side,
            programs,
            variations,
        })
    }

    fn present_values(&self) -> Result<Vec<i32>> {
        let names = self.variations.iter().map(|variation| &variation.name);
        let values = Constants::of(&self.programs).values(names)?.into_iter();
        values
            .map(i32::try_from)
            .collect::<Result<_, _>>()
            .context("a varied constant must fit in 32 bits")
    }

    fn setting(&self, values: &[i32]) -> Vec<Definition> {
        let names = self
            .variations
            .iter()
            .map(|variation| variation.name.clone());
        names
            .zip(values)
            .map(|(name, &value)| Definition { name, value })
            .collect()
    }

    /// At most `most` other settings, built. One that cannot be built is left out, with a warning.
    fn challengers(&self, present: &[i32], most: usize) -> Result<Vec<Candidate>> {
        let (settings, is_all) = tuning::settings(&self.variations, present, most);
        refuse_if(
            settings.is_empty(),
            "--vary gives no values but the present ones",
        )?;
        if !is_all {
            terminal::warn(format_args!(
                "the budget is too small for every setting, so a random {most} of them are tried"
            ));
        }
        let build = |values: &Vec<i32>| {
            Candidate::build(self.side, &self.programs, self.setting(values), |_, _| {})
        };
        let built: Vec<_> = settings.par_iter().map(build).collect();
        let mut challengers = Vec::new();
        for (values, candidate) in settings.iter().zip(built) {
            match candidate {
                Ok(candidate) => challengers.push(candidate),
                Err(error) => {
                    let mut errors = error
                        .downcast_ref::<Rejected>()
                        .into_iter()
                        .flat_map(|rejected| &rejected.diagnostics);
                    let cause = errors
                        .find(|found| found.is_error())
                        .map_or(error.to_string(), |first| first.message().into());
                    let setting = Candidate::describe(&self.setting(values));
                    terminal::warn(format_args!("{setting} is left out: {cause}"));
                }
            }
        }
        ensure!(!challengers.is_empty(), "no other setting can be built");
        Ok(challengers)
    }
}
