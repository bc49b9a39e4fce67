//! How much a search may play: a number of games, or a time.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// Under a limit on time, the clock is read after about this many games on each thread.
const GAMES_PER_BATCH: usize = 4;

#[derive(Clone, Copy)]
pub(super) enum Limit {
    Games(usize),
    Time(Duration),
}

pub(super) struct Budget {
    pub(super) limit: Limit,
    started: Instant,
    /// Games that were found in the results count too, so that a resumed search goes the same way.
    pub(super) games: AtomicUsize,
}

impl Budget {
    pub(super) fn start(limit: Limit) -> Self {
        let (started, games) = (Instant::now(), AtomicUsize::new(0));
        Self {
            limit,
            started,
            games,
        }
    }

    /// From 0 to 1.
    pub(super) fn share_spent(&self) -> f64 {
        match self.limit {
            Limit::Games(games) => self.games.load(Ordering::Relaxed) as f64 / games as f64,
            Limit::Time(time) => self.started.elapsed().div_duration_f64(time),
        }
    }

    /// How many maps to play next, if no more than `share` of the budget is to be spent.
    pub(super) fn next_maps(&self, share: f64, games_per_map: usize) -> usize {
        match self.limit {
            Limit::Games(games) => {
                let allowed = (games as f64 * share).round() as usize;
                allowed.saturating_sub(self.games.load(Ordering::Relaxed)) / games_per_map
            }
            Limit::Time(_) if self.share_spent() >= share => 0,
            Limit::Time(_) => {
                (GAMES_PER_BATCH * rayon::current_num_threads()).div_ceil(games_per_map)
            }
        }
    }
}

/// `90`, `90s`, `15m` or `2h`.
pub(super) fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let seconds_per_unit = match &text[number.len()..] {
        "" | "s" => 1.0,
        "m" | "min" => 60.0,
        "h" => 3600.0,
        _ => f64::NAN,
    };
    let seconds = number.trim().parse().unwrap_or(f64::NAN) * seconds_per_unit;
    let time = Duration::try_from_secs_f64(seconds)
        .ok()
        .filter(|time| !time.is_zero());
    time.ok_or("a time looks like 90s, 15m or 2h")
}
