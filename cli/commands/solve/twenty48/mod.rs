//! `lman solve 2048`.

mod history;
mod one_move;
mod player;
mod train;
mod view;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::value_parser;
use lambdaman_solvers::twenty48::Expectimax;
use lambdaman_tooling::text::{counted, with_commas};

use self::history::{History, WINNING_TILE};
use self::player::Player;
use self::view::View;
use super::common::CommonOptions;
use super::sample;
use crate::terminal::{self, refuse_if};

/// Play 2048 by expectimax, by a network that learns, or yourself
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("mode").args(["board", "interactive", "train", "watch"]))]
#[command(after_help = "\
Examples:
  lman solve 2048 --seed 7 --watch
  lman solve 2048 --games 100 --until 2048
  lman solve 2048 --interactive
  lman solve 2048 --train --minutes 1 --weights net.weights
  lman solve 2048 --weights net.weights --games 100
  lman solve 2048 --board 2,2,4,0,0,0,0,0,0,0,0,0,0,0,0,0 --move L")]
pub(super) struct Arguments {
    /// The seed of the spawns
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with_all = ["board", "train"])]
    seed: u32,
    /// How many games to play, each with the next seed, or to train on [default: 1, or no limit]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    #[arg(conflicts_with_all = ["board", "interactive"])]
    games: Option<u32>,
    /// How many spawns expectimax looks ahead, each with the move that answers it
    #[arg(long, value_name = "N", default_value_t = 3)]
    #[arg(value_parser = value_parser!(u8).range(..=12))]
    #[arg(conflicts_with_all = ["board", "interactive", "train", "weights"])]
    depth: u8,
    /// Stop a game when it has this tile [default: play until stuck]
    #[arg(long, value_name = "TILE", conflicts_with_all = ["board", "interactive", "train"])]
    until: Option<u64>,
    /// Show each move
    #[arg(long, conflicts_with = "json")]
    watch: bool,
    /// The pause after each move that is watched on a terminal, in milliseconds [default: 20]
    #[arg(long, value_name = "MS")]
    delay: Option<u16>,
    /// Play yourself, with the arrow keys or W, A, S and D
    #[arg(long, conflicts_with_all = ["weights", "json"])]
    interactive: bool,
    /// Train the network in --weights, which is new unless that file exists
    #[arg(long)]
    train: bool,
    /// How long to train [default: 5, or no limit with --games]
    #[arg(long, value_name = "N", value_parser = train::read_minutes)]
    minutes: Option<Duration>,
    /// A network, which plays without search [default for --train: 2048.weights]
    #[arg(long, value_name = "FILE", conflicts_with = "board")]
    weights: Option<PathBuf>,
    /// Make one move on these 16 tiles, row by row with 0 for an empty cell, and spawn nothing
    #[arg(long, value_name = "A,B,...", requires = "direction")]
    board: Option<String>,
    /// The move to make on --board
    #[arg(long = "move", value_name = "MOVE", ignore_case = true)]
    direction: Option<one_move::DirectionName>,
}

pub(super) fn execute(arguments: Arguments, common: CommonOptions) -> Result<()> {
    // Clap's `requires` would let these pass beside any option that excludes the required one.
    let (has_delay, has_minutes) = (arguments.delay.is_some(), arguments.minutes.is_some());
    refuse_if(has_delay && !arguments.watch, "--delay needs --watch")?;
    refuse_if(has_minutes && !arguments.train, "--minutes needs --train")?;
    let is_unpaired = arguments.board.is_some() != arguments.direction.is_some();
    refuse_if(is_unpaired, "--board and --move go together")?;
    common.refuse_json_with("--watch", arguments.watch)?;
    common.refuse_json_with("--interactive", arguments.interactive)?;
    if let (Some(board), Some(direction)) = (&arguments.board, arguments.direction) {
        one_move::make(board, direction, common)
    } else if arguments.train {
        common.require_native("--train")?;
        let path = arguments.weights.unwrap_or_else(|| "2048.weights".into());
        train::train(&path, arguments.minutes, arguments.games, common)
    } else if arguments.interactive {
        common.require_native("--interactive")?;
        let history = View::open()?.play(arguments.seed)?;
        history.report(common, true)
    } else {
        play_games(&arguments, common)
    }
}

fn play_games(arguments: &Arguments, common: CommonOptions) -> Result<()> {
    let depth = arguments.depth;
    let mut player = if let Some(path) = &arguments.weights {
        common.require_native("--weights")?;
        Player::Network(train::read_network(path)?)
    } else if let Some(sample) = sample::compile(common.on, "2048")? {
        Player::Sample { sample, depth }
    } else {
        Player::Expectimax(Expectimax::new(depth))
    };
    let games = arguments.games.unwrap_or(1);
    let mut wins = 0;
    for seed in (0..games).map(|game| arguments.seed.wrapping_add(game)) {
        let history = play_game(&mut player, seed, arguments)?;
        wins += u32::from(history.is_won());
        history.report(common, games == 1)?;
        if terminal::is_stdout_closed() {
            break;
        }
    }
    if games > 1 && !common.json {
        let (wins, games) = (with_commas(wins.into()), counted(games.into(), "game"));
        terminal::print(format_args!("{WINNING_TILE} in {wins} of {games}\n"))?;
    }
    Ok(())
}

fn play_game(player: &mut Player, seed: u32, arguments: &Arguments) -> Result<History> {
    let view = arguments.watch.then(View::open).transpose()?;
    let delay = Duration::from_millis(arguments.delay.unwrap_or(20).into());
    player.play(seed, &|history| {
        let is_watched = (view.as_ref()).map_or(Ok(true), |view| view.watch(history, delay))?;
        let largest = history.board.largest_tile();
        Ok(is_watched && arguments.until.is_none_or(|tile| largest < tile))
    })
}
