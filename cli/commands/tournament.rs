//! `lman tournament`: the contest's round robin.

use std::path::PathBuf;

use anyhow::Result;
use lambdaman_emulator::tournament::{Pairing, RoundRobin};
use lambdaman_tooling::contest::{self, Entry, League, Matchup, NamedMap};

use super::runner::{RunnerOptions, list_games};
use crate::files::{self, Output, load};
use crate::options::Definitions;
use crate::terminal::{self, usage_error};

/// Play a match between each two entries on each map
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman tournament alice/ bob.zip carol.tar.gz --map example:default maze.txt
  lman tournament entries/* --map maps/ --results games.jsonl --html report.html
  lman tournament entries/* --map maps/ --shard 2/8 --results shard2.jsonl
  lman tournament entries/* --map maps/ --merge shard*.jsonl")]
pub(crate) struct Arguments {
    /// Folders or archives with solution/lambdaman.gcc and ghost0.ghc to ghost3.ghc, or source
    #[arg(value_name = "ENTRY", required = true)]
    entries: Vec<PathBuf>,
    /// The maps, or folders of them
    #[arg(long = "map", value_name = "FILE", num_args = 1.., default_value = "example:default")]
    maps: Vec<PathBuf>,
    /// Play only the Kth of N equal shares of the games, counting from 1
    #[arg(long, value_name = "K/N", value_parser = parse_shard)]
    shard: Option<(usize, usize)>,
    #[command(flatten)]
    runner: RunnerOptions,
    #[command(flatten)]
    definitions: Definitions,
    /// Write a report as a web page
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// List every game, with how it ended and the command that plays it again
    #[arg(long, conflicts_with = "json")]
    games: bool,
    /// Print the standings and every game as JSON
    #[arg(long)]
    json: bool,
}

fn parse_shard(text: &str) -> Result<(usize, usize), &'static str> {
    text.split_once('/')
        .and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()))
        .filter(|(number, count)| (1..=*count).contains(number))
        .ok_or("a shard is K/N with K from 1 to N, such as 2/8")
}

pub(crate) fn execute(arguments: Arguments) -> Result<()> {
    if arguments.entries.len() < 2 {
        return Err(usage_error("a tournament needs at least two entries"));
    }
    let maps = load::named_maps(&arguments.maps)?;
    if arguments.shard.is_some() && arguments.runner.results.is_none() {
        terminal::warn("without --results, this shard cannot be merged with the others");
    }
    let runner = arguments.runner.start()?;
    let entries = files::load_entries(&arguments.entries, &arguments.definitions.definitions)?;
    let html = Output::create_if(arguments.html.as_deref())?;

    let can_play: Vec<bool> = entries.iter().map(|entry| entry.sides.is_ok()).collect();
    let round_robin = RoundRobin::new(maps.len(), &can_play);
    let (number, count) = arguments.shard.unwrap_or((1, 1));
    let (games, matchups): (Vec<_>, Vec<_>) = round_robin
        .games()
        .skip(number - 1)
        .step_by(count)
        .filter_map(|game| Some((game, matchup(game, &entries, &maps)?)))
        .unzip();
    let records = runner.play(&matchups)?;
    let list = list_games(arguments.games, &records);
    let records = games.into_iter().zip(records).collect();
    let league = League::new(&entries, &maps, &round_robin, records);

    // The games may have taken hours, so each output is written even if the other fails.
    let written = html.map_or(Ok(()), |html| html.finish(contest::page(&league)));
    let printed = if arguments.json {
        terminal::print_json(&league.json())
    } else {
        terminal::print(format_args!("{list}{league}"))
    };
    written.and(printed)
}

fn matchup<'a>(game: Pairing, entries: &'a [Entry], maps: &'a [NamedMap]) -> Option<Matchup<'a>> {
    let sides = |entry: usize| entries[entry].sides.as_ref().ok();
    Some(Matchup {
        map: &maps[game.map],
        bot: &sides(game.lambda_man)?.0,
        team: &sides(game.ghosts)?.1,
    })
}
