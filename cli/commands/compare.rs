//! `lman compare`: is one bot, or one team of ghosts, better than another?

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lambdaman_compiler::{Language, Options};
use lambdaman_tooling::contest::{Comparison, Matchup, NamedBot, NamedMap, NamedTeam, Side};
use lambdaman_tooling::text::counted;

use super::runner::RunnerOptions;
use crate::files::{self, Submission, load};
use crate::options::{Choices, RecipeOptions, one_of};
use crate::terminal;

const SIDES: Choices<Side> = &[
    (
        Side::Lambdaman,
        "lambdaman",
        "The higher score is the better",
    ),
    (Side::Ghosts, "ghosts", "The lower score is the better"),
];

/// Find out which of two bots, or of two teams of ghosts, is the better
#[derive(clap::Args)]
#[command(after_help = "\
A, B and the opponents are each a program, a folder or archive as for `tournament`, or up to four
ghost programs with commas between them.

Examples:
  lman compare new.lm old.lm
  lman compare new.lm old.lm --against example:patrol rival.zip --maps 100 --size 31x31
  lman compare chaser.gasm,ambusher.gasm example:patrol --against bot.lm --map maps/")]
pub(crate) struct Arguments {
    /// The one to judge
    a: PathBuf,
    /// The one to measure it by
    b: PathBuf,
    /// The opponents of both [default: example:patrol for bots, example:wave for ghosts]
    #[arg(long, value_name = "OPPONENT", num_args = 1..)]
    against: Vec<PathBuf>,
    /// What to compare, if A and B are whole entries [default: lambdaman]
    #[arg(long, value_parser = one_of(SIDES))]
    side: Option<Side>,
    /// Play on these maps, or folders of them, and not on generated ones
    #[arg(long = "map", value_name = "FILE", num_args = 1..)]
    #[arg(conflicts_with_all = ["maps", "RecipeOptions"])]
    map_files: Vec<PathBuf>,
    #[command(flatten)]
    runner: RunnerOptions,
    /// Print the verdict and every game as JSON
    #[arg(long)]
    json: bool,
    /// How many maps to generate, with seeds that count up from --seed
    #[arg(long, value_name = "N", default_value_t = 40)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=10_000))]
    #[arg(help_heading = "Generated maps")]
    maps: u64,
    #[command(flatten, next_help_heading = "Generated maps")]
    recipe: RecipeOptions,
}

pub(crate) fn execute(arguments: Arguments) -> Result<()> {
    let rivals = [arguments.a.clone(), arguments.b.clone()];
    let programs_side = || rivals.iter().find_map(|path| side_of(path));
    let side = (arguments.side.or_else(programs_side)).unwrap_or(Side::Lambdaman);
    let opponents = match (&arguments.against[..], side) {
        ([], Side::Lambdaman) => &["example:patrol".into()],
        ([], Side::Ghosts) => &["example:wave".into()],
        (given, _) => given,
    };
    let (bots, teams) = match side {
        Side::Lambdaman => (&rivals[..], opponents),
        Side::Ghosts => (opponents, &rivals[..]),
    };
    let bots: Vec<_> = bots.iter().map(load_bot).collect::<Result<_>>()?;
    let teams: Vec<_> = teams.iter().map(load_team).collect::<Result<_>>()?;
    let maps = distinct(maps(&arguments)?);

    let mut matchups = Vec::new();
    for rival in 0..2 {
        for map in &maps {
            matchups.extend((0..opponents.len()).map(|opponent| {
                let (bot, team) = match side {
                    Side::Lambdaman => (&bots[rival], &teams[opponent]),
                    Side::Ghosts => (&bots[opponent], &teams[rival]),
                };
                Matchup { map, bot, team }
            }));
        }
    }
    let records = arguments.runner.start()?.play(&matchups)?;
    let comparison = Comparison::new(side, &records, opponents.len());
    match arguments.json {
        true => terminal::print_json(&comparison.json()),
        false => terminal::print(comparison),
    }
}

fn maps(arguments: &Arguments) -> Result<Vec<NamedMap>> {
    if !arguments.map_files.is_empty() {
        return load::named_maps(&arguments.map_files);
    }
    let recipe = arguments.recipe;
    let generate = |offset| {
        let seed = recipe.seed.wrapping_add(offset);
        let map = recipe.generate(seed)?;
        Ok(NamedMap::new(&format!("seed {seed}"), map))
    };
    (0..arguments.maps).map(generate).collect()
}

/// A map that came twice would give the same games twice, and so narrow the interval for nothing.
fn distinct(mut maps: Vec<NamedMap>) -> Vec<NamedMap> {
    let (given, mut seen) = (maps.len(), HashSet::new());
    maps.retain(|map| seen.insert(map.fingerprint));
    if maps.len() < given {
        let distinct = counted(maps.len() as u64, "different map");
        terminal::warn(format_args!(
            "identical maps count once, which leaves {distinct} of {given}"
        ));
    }
    maps
}

/// Which side a program plays on. An entry has both.
fn side_of(path: &Path) -> Option<Side> {
    let first = programs_in(path).into_iter().next()?;
    // An example may be named without its extension.
    let language = Language::of_name(&first.to_string_lossy())
        .or_else(|| Language::of_name(&files::example_name(&first)?))?;
    Some(match language.is_for_ghosts() {
        true => Side::Ghosts,
        false => Side::Lambdaman,
    })
}

/// The paths of a list with commas, unless a file has that very name.
fn programs_in(path: &Path) -> Vec<PathBuf> {
    match path.to_str() {
        Some(list) if !path.exists() => list.split(',').map(PathBuf::from).collect(),
        _ => vec![path.into()],
    }
}

fn load_bot(path: impl AsRef<Path>) -> Result<NamedBot> {
    let path = path.as_ref();
    let name = path.display().to_string();
    let program = if Submission::is_at(path) {
        let submission = Submission::open(path)?;
        submission.lambda_man().with_context(|| name.clone())?
    } else {
        load::lambda_man(path, &Options::default())?.program
    };
    Ok(NamedBot::new(&name, program))
}

fn load_team(path: impl AsRef<Path>) -> Result<NamedTeam> {
    let path = path.as_ref();
    let name = path.display().to_string();
    let programs = if Submission::is_at(path) {
        let submission = Submission::open(path)?;
        submission.ghosts().with_context(|| name.clone())?
    } else {
        load::ghost_programs(&programs_in(path))?
    };
    Ok(NamedTeam::new(&name, programs))
}
