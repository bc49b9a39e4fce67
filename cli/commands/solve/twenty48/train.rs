//! Trains the network, and keeps it in a file.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use lambdaman_solvers::twenty48::Network;
use lambdaman_tooling::text::{counted, printable, with_commas};
use serde_json::json;

use super::history::WINNING_TILE;
use crate::commands::solve::common::CommonOptions;
use crate::files::{self, Output};
use crate::terminal;
use crate::terminal::Interruption;

const DEFAULT_TIME: Duration = Duration::from_secs(5 * 60);
/// Four times the size of a network.
const MAX_BYTES: u64 = 64 << 20;
/// Progress is shown after this many games.
const GAMES_PER_REPORT: u32 = 1000;

pub(super) fn read_minutes(text: &str) -> Result<Duration> {
    let minutes: f64 = text.parse()?;
    Duration::try_from_secs_f64(minutes * 60.0)
        .ok()
        .context("it is not a length of time")
}

pub(super) fn read_network(path: &Path) -> Result<Network> {
    let bytes = files::read_bytes(path, MAX_BYTES)?;
    Network::from_bytes(&bytes).with_context(|| format!("cannot read {}", path.display()))
}

/// Trains until either limit is met, or until Ctrl-C. The file changes only at the end.
pub(super) fn train(
    path: &Path,
    time: Option<Duration>,
    games: Option<u32>,
    common: CommonOptions,
) -> Result<()> {
    // Opened first, so that no training is spent on a file that cannot be written.
    let output = Output::create(path)?;
    let mut network = if path.is_file() {
        read_network(path)?
    } else {
        Network::default()
    };
    let time = time.unwrap_or(games.map_or(DEFAULT_TIME, |_| Duration::MAX));
    let started = Instant::now();
    let interruption = Interruption::watch()?;
    terminal::note("Training. Ctrl-C stops early, and keeps what has been learnt.");
    let mut schedule = (0..games.unwrap_or(u32::MAX))
        .take_while(|_| started.elapsed() < time && !interruption.is_requested());
    loop {
        let (mut played, mut wins, mut points) = (0, 0, 0);
        for _ in schedule.by_ref().take(GAMES_PER_REPORT as usize) {
            let game = network.train();
            played += 1;
            wins += u64::from(game.board().largest_tile() >= WINNING_TILE);
            points += game.score();
        }
        if played == 0 {
            break;
        }
        terminal::note(format_args!(
            "{:>4} s {:>9} games: mean score {:>7}, {WINNING_TILE} in {:.1}% of the last {}",
            started.elapsed().as_secs(),
            with_commas(network.games().into()),
            with_commas(points / played),
            100.0 * wins as f64 / played as f64,
            with_commas(played),
        ));
    }
    output.finish(network.to_bytes())?;
    let (name, games) = (path.display().to_string(), network.games());
    let count = counted(games.into(), "game");
    let text = format!("{} has learnt from {count}\n", printable(&name));
    common.print_answer(&text, json!({"weights": name, "games": games}), None)
}
