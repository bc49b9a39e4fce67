//! `lman solve 2048`.

mod one_move;
mod player;
mod train;
mod view;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::value_parser;
use lambdaman_tooling::text::{counted, with_commas};
use serde_json::json;

use self::player::{Player, Position, Turn};
use self::view::View;
use super::{Common, refuse_if};
use crate::terminal;

/// The tile that wins a game.
const WINNING_TILE: u64 = 2048;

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

pub(super) fn execute(arguments: Arguments, common: Common) -> Result<ExitCode> {
    // Clap's `requires` would let these pass beside any option that excludes the required one.
    refuse_if(
        arguments.delay.is_some() && !arguments.watch,
        "--delay needs --watch",
    )?;
    refuse_if(
        arguments.minutes.is_some() && !arguments.train,
        "--minutes needs --train",
    )?;
    refuse_if(
        arguments.board.is_some() != arguments.direction.is_some(),
        "--board and --move go together",
    )?;
    common.refuse_json_with("--watch", arguments.watch)?;
    common.refuse_json_with("--interactive", arguments.interactive)?;
    if let (Some(board), Some(direction)) = (&arguments.board, arguments.direction) {
        one_move::make(board, direction, common)?;
    } else if arguments.train {
        common.require_native("--train")?;
        let path = arguments.weights.unwrap_or_else(|| "2048.weights".into());
        train::train(&path, arguments.minutes, arguments.games, common)?;
    } else if arguments.interactive {
        common.require_native("--interactive")?;
        let record = View::open()?.play(arguments.seed)?;
        record.report(common, true, None)?;
    } else {
        play_games(&arguments, common)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn play_games(arguments: &Arguments, common: Common) -> Result<()> {
    let mut player = match &arguments.weights {
        Some(path) => {
            common.require_native("--weights")?;
            Player::Network(train::read_network(path)?)
        }
        None => Player::expectimax(arguments.depth, common.on)?,
    };
    let games = arguments.games.unwrap_or(1);
    let mut wins = 0;
    for seed in (0..games).map(|game| arguments.seed.wrapping_add(game)) {
        let (record, cycles) = play_game(&mut player, seed, arguments)?;
        wins += u32::from(record.is_won());
        record.report(common, games == 1, cycles)?;
        if terminal::is_stdout_closed() {
            break;
        }
    }
    if games > 1 && !common.json {
        let games = counted(games.into(), "game");
        terminal::print(format_args!(
            "{WINNING_TILE} in {} of {games}\n",
            with_commas(wins.into())
        ))?;
    }
    Ok(())
}

fn play_game(
    player: &mut Player,
    seed: u32,
    arguments: &Arguments,
) -> Result<(Record, Option<u64>)> {
    let (mut table, position) = player.start(seed)?;
    let mut record = Record::new(seed, position);
    let view = arguments.watch.then(View::open).transpose()?;
    let delay = Duration::from_millis(arguments.delay.unwrap_or(20).into());
    loop {
        let is_wanted = view
            .as_ref()
            .map_or(Ok(true), |view| view.watch(&record, delay))?;
        let largest = record.position.board.largest_tile();
        let goes_on = is_wanted && arguments.until.is_none_or(|tile| largest < tile);
        match if goes_on { table.play()? } else { None } {
            Some(turn) => record.add(turn),
            None => return Ok((record, table.cycles())),
        }
    }
}

/// A game so far.
struct Record {
    seed: u32,
    position: Position,
    /// A letter for each move.
    moves: String,
}

impl Record {
    fn new(seed: u32, position: Position) -> Self {
        Self {
            seed,
            position,
            moves: String::new(),
        }
    }

    fn add(&mut self, (direction, position): Turn) {
        self.moves.push(['L', 'R', 'U', 'D'][direction as usize]);
        self.position = position;
    }

    fn is_won(&self) -> bool {
        self.position.board.largest_tile() >= WINNING_TILE
    }

    fn headline(&self) -> String {
        format!(
            "seed {}: score {} after {}, largest tile {}",
            self.seed,
            with_commas(self.position.score),
            counted(self.moves.len() as u64, "move"),
            self.position.board.largest_tile(),
        )
    }

    fn report(&self, common: Common, with_board: bool, cycles: Option<u64>) -> Result<()> {
        let Position { board, score } = self.position;
        let drawing = if with_board {
            board.to_string()
        } else {
            String::new()
        };
        let json = json!({
            "seed": self.seed,
            "won": self.is_won(),
            "score": score,
            "largest": board.largest_tile(),
            "board": board.tiles(),
            "moves": self.moves.len(),
            "directions": self.moves,
        });
        common.answer(&format!("{drawing}{}\n", self.headline()), json, cycles)
    }
}
