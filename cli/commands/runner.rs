//! Plays many games on all cores, apart from those whose results are known.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lambdaman_emulator::game::Settings;
use lambdaman_tooling::contest::Matchup;
use lambdaman_tooling::contest::results::GameResult;
use lambdaman_tooling::text::counted;
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::files::Results;
use crate::options::SettingsOptions;
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct RunnerOptions {
    /// Add each finished game to this file, and do not play again those that it has
    #[arg(long, value_name = "FILE")]
    pub(crate) results: Option<PathBuf>,
    /// Take finished games from these results files too
    #[arg(long, value_name = "FILE", num_args = 1..)]
    merge: Vec<PathBuf>,
    /// How many games to play at once [default, and most: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    settings: SettingsOptions,
}

pub(crate) struct Runner {
    results: Mutex<Results>,
    pub(super) settings: Settings,
}

impl RunnerOptions {
    /// Starts the threads and reads the results files.
    pub(crate) fn start(&self) -> Result<Runner> {
        // Idle workers spin for a while, so the threads are limited to the number of cores.
        let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let threads = self.threads.map_or(0, |wanted| wanted.min(cores).get());
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(MAIN_THREAD_STACK)
            .build_global()?;
        let resumed = self.results.as_deref().map(Results::resume);
        let mut results = resumed.transpose()?.unwrap_or_default();
        self.merge.iter().try_for_each(|path| results.merge(path))?;
        Ok(Runner {
            results: Mutex::new(results),
            settings: self.settings.into(),
        })
    }
}

/// Workers compile entries, so they get as much stack as the main thread has for `lman build`.
const MAIN_THREAD_STACK: usize = 8 << 20;

impl Runner {
    /// A record for each matchup, in their order. Shows the progress of these games.
    pub(crate) fn play(&self, matchups: &[Matchup]) -> Result<Vec<GameResult>> {
        let known = self.count_known(matchups);
        if known > 0 {
            let all = counted(matchups.len() as u64, "game");
            terminal::note(format_args!("{known} of {all} found in the results"));
        }
        let progress = progress_bar(
            matchups.len() - known,
            "{pos}/{len} games, about {eta} left",
        )?;
        self.play_reporting(matchups, || progress.inc(1))
    }

    pub(crate) fn count_known(&self, matchups: &[Matchup]) -> usize {
        let results = self.results.lock();
        let is_known =
            |matchup: &&Matchup| results.get(&matchup.key(self.settings.rules)).is_some();
        matchups.iter().filter(is_known).count()
    }

    /// The same, but calls `after_game` for each game that has to be played.
    pub(crate) fn play_reporting(
        &self,
        matchups: &[Matchup],
        after_game: impl Fn() + Sync,
    ) -> Result<Vec<GameResult>> {
        let results = || self.results.lock();
        let rules = self.settings.rules;
        let keys: Vec<_> = matchups.iter().map(|matchup| matchup.key(rules)).collect();
        let mut unplayed: Vec<_> = matchups.iter().zip(&keys).collect();
        let mut distinct = HashSet::new();
        unplayed.retain(|(_, key)| results().get(key).is_none() && distinct.insert(*key));
        // Large maps go first, so that no thread is left alone with a long game at the end.
        unplayed.sort_by_key(|(matchup, _)| {
            let map = &matchup.map.contents;
            Reverse(map.width() * map.height())
        });

        let games = unplayed.into_iter().par_bridge();
        games.try_for_each(|(matchup, key)| {
            let record = matchup.play(self.settings, key);
            after_game();
            results().add(record)
        })?;

        let records = matchups.iter().zip(&keys).map(|(matchup, key)| {
            matchup.complete(results().get(key).expect("it was known or played"), rules)
        });
        Ok(records.collect())
    }
}

/// What `--games` prints before a report, if it is given.
pub(super) fn list_games(is_wanted: bool, games: &[GameResult]) -> String {
    match is_wanted {
        true => String::from_iter(games.iter().map(GameResult::describe)) + "\n",
        false => String::new(),
    }
}

/// It shows only on a terminal.
pub(super) fn progress_bar(length: usize, template: &str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template(&format!("{{bar:40}} {template}"))?;
    let bar = ProgressBar::new(length as u64).with_style(style);
    bar.tick();
    Ok(bar.with_finish(ProgressFinish::AndClear))
}
