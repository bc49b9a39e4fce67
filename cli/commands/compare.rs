//! `lman compare`: is one bot, or one team of ghosts, better than another?

use std::path::PathBuf;

use anyhow::Result;
use lambdaman_tooling::contest::{Comparison, MAX_MAPS, Side};

use super::opposition::{OppositionOptions, player};
use super::runner::{RunnerOptions, list_games};
use crate::files::{Project, load};
use crate::options::Definitions;
use crate::terminal::{self, usage_error};

const DEFAULT_MAPS: u64 = 40;

/// Find out which of two bots, or of two teams of ghosts, is the better
#[derive(clap::Args)]
#[command(after_help = "\
A, B and the opponents are each a program, a folder or archive as for `tournament`, or up to four
ghost programs with commas between them. -D changes A alone.

Examples:
  lman compare new.lm old.lm
  lman compare bot.lm -D depth=9
  lman compare new.lm old.lm --against example:patrol rival.zip --maps 100 --size 31x31
  lman compare chaser.gasm,ambusher.gasm example:patrol --against bot.lm --map maps/")]
pub(crate) struct Arguments {
    /// The one to judge [default: the project's]
    a: Option<PathBuf>,
    /// The one to measure it by [default: with -D, A as it is; or else the project's first opponent]
    b: Option<PathBuf>,
    #[command(flatten)]
    definitions: Definitions,
    #[command(flatten)]
    runner: RunnerOptions,
    /// List every game, with how it ended and the command that plays it again
    #[arg(long, conflicts_with = "json")]
    games: bool,
    /// Print the verdict and every game as JSON
    #[arg(long)]
    json: bool,
    /// How many maps to play: the project's, and then generated ones with seeds that count up [default: 40]
    #[arg(long, value_name = "N", conflicts_with = "map_files")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_MAPS))]
    maps: Option<u64>,
    #[command(flatten)]
    opposition: OppositionOptions,
}

pub(crate) fn execute(arguments: Arguments) -> Result<()> {
    let project = match arguments.a {
        Some(_) => Project::find()?,
        None => Some(Project::instead_of("A and B")?),
    };
    let given = arguments.a.iter().chain(&arguments.b);
    let side = arguments
        .opposition
        .side
        .or_else(|| given.clone().find_map(|path| load::side_of(path)));
    let side = side.unwrap_or(Side::Lambdaman);
    let [a, b] = rivals(&arguments, side, project.as_ref())?;

    let rivals = [
        player(side, &a, &arguments.definitions.definitions)?,
        player(side, &b, &[])?,
    ];
    let opponents = arguments.opposition.opponents(side, project.as_ref())?;
    let mut maps = arguments.opposition.maps(project.as_ref())?;
    maps.fill_to(arguments.maps.unwrap_or(DEFAULT_MAPS) as usize)?;
    maps.warn_of_repeats();
    maps.list
        .truncate(arguments.maps.unwrap_or(u64::MAX) as usize);

    let matchups = Vec::from_iter(
        rivals
            .iter()
            .flat_map(|rival| rival.games(&opponents, &maps.list)),
    );
    let records = arguments.runner.start()?.play(&matchups)?;
    let comparison = Comparison::new(side, &records, opponents.len());
    match arguments.json {
        true => terminal::print_json(&comparison.json()),
        false => terminal::print(format_args!(
            "{}{comparison}",
            list_games(arguments.games, &records)
        )),
    }
}

/// The paths of A and of B.
fn rivals(
    arguments: &Arguments,
    side: Side,
    project: Option<&Project>,
) -> Result<[Vec<PathBuf>; 2]> {
    let a = match (&arguments.a, project) {
        (None, Some(project)) => project.programs(side)?,
        (a, _) => a.as_slice().to_vec(),
    };
    let b = match &arguments.b {
        Some(b) => Some(vec![b.clone()]),
        None if !arguments.definitions.definitions.is_empty() => Some(a.clone()),
        None => project.and_then(|project| project.opponents_on(side).next().cloned()),
    };
    let message = "there is nothing to compare with: give B or -D, or list a rival among the project's opponents";
    Ok([a, b.ok_or_else(|| usage_error(message))?])
}
