//! Judges two rivals by the same games.
//!
//! Games on one map resemble each other, so the sample has one value for each map: the ratio of
//! the rivals' mean scores there. Ratios, unlike differences, give small and large maps equal
//! weight. The interval is for the mean of their logarithms.

use std::fmt;

use serde_json::{Value, json};

use super::interval::Interval;
use super::league::figure_text;
use super::results::{Ending, GameResult, highest};
use super::table::Table;
use crate::text::counted;

/// The most maps that one comparison generates.
pub const MAX_MAPS: u64 = 10_000;

const LABELS: [&str; 2] = ["A", "B"];

/// Who is judged. Lambda-Man wants a high score, and the ghosts a low one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Lambdaman,
    Ghosts,
}

impl Side {
    pub fn other(self) -> Self {
        match self {
            Self::Lambdaman => Self::Ghosts,
            Self::Ghosts => Self::Lambdaman,
        }
    }

    /// The heading over its mean number of points.
    pub(super) fn mean_heading(self) -> &'static str {
        match self {
            Self::Lambdaman => "mean score",
            Self::Ghosts => "mean conceded",
        }
    }

    /// What it does with points.
    pub(super) fn verb(self) -> &'static str {
        match self {
            Self::Lambdaman => "scores",
            Self::Ghosts => "concedes",
        }
    }
}

pub struct Comparison<'a> {
    side: Side,
    rivals: [&'a [GameResult]; 2],
    /// For each map, the logarithm of the score in A's games over that in B's.
    log_ratios: Vec<f64>,
}

/// One rival's totals.
#[derive(serde::Serialize)]
struct Totals<'a> {
    name: &'a str,
    mean_score: f64,
    better_on_maps: usize,
    games_won: usize,
    /// Of the games that Lambda-Man lost, those that he lost on time.
    out_of_time: usize,
    failed_moves: u64,
    /// In cycles for Lambda-Man, and in instructions for ghosts.
    costliest_move: Option<u64>,
}

impl<'a> Comparison<'a> {
    /// The records are A's and then B's, each by map and then by opponent.
    pub fn new(side: Side, records: &'a [GameResult], opponents: usize) -> Self {
        let (a, b) = records.split_at(records.len() / 2);
        let by_map = a.chunks(opponents).zip(b.chunks(opponents));
        Self {
            side,
            rivals: [a, b],
            log_ratios: by_map.map(|(a, b)| log_score(a) - log_score(b)).collect(),
        }
    }

    pub fn json(&self) -> Value {
        let (ratio, bounds) = self.ratio();
        json!({
            "side": self.side,
            "a": self.totals(0),
            "b": self.totals(1),
            "maps": self.log_ratios.len(),
            "ratio": ratio,
            "interval": bounds,
            "better": self.better().map(|rival| LABELS[rival].to_lowercase()),
            "more_maps": self.more_maps(),
            "games": self.rivals.concat(),
        })
    }

    pub(super) fn maps(&self) -> usize {
        self.log_ratios.len()
    }

    fn ratio(&self) -> (f64, Option<[f64; 2]>) {
        let Interval { mean, bounds } = Interval::of(&self.log_ratios);
        (mean.exp(), bounds.map(|bounds| bounds.map(f64::exp)))
    }

    /// Which rival is better at this log ratio: 0 for A, 1 for B, or neither.
    fn favoured(&self, log_ratio: f64) -> Option<usize> {
        let favours_b = (log_ratio > 0.0) == (self.side == Side::Ghosts);
        (log_ratio != 0.0).then_some(favours_b.into())
    }

    /// The rival who is better at both ends of the confidence interval.
    pub(super) fn better(&self) -> Option<usize> {
        let [low, high] = Interval::of(&self.log_ratios).bounds?;
        self.favoured(low)
            .filter(|&rival| self.favoured(high) == Some(rival))
    }

    /// About how many more maps would decide a close call, if they went as these have gone.
    fn more_maps(&self) -> Option<u64> {
        let (interval, count) = (Interval::of(&self.log_ratios), self.log_ratios.len());
        let is_open = self.better().is_none() && interval.mean != 0.0;
        let more = interval.size_to_exclude_zero(count).filter(|_| is_open)? - count as f64;
        // The estimate is rough, so two significant digits are plenty.
        let unit = 10f64.powf((more.log10().floor() - 1.0).max(0.0));
        Some(((more / unit).ceil() * unit) as u64)
    }

    /// "scores 1.100 times as much as B (95% confidence: 1.000 to 1.200)".
    pub(super) fn describe_ratio(&self, other: &str) -> String {
        let (ratio, bounds) = self.ratio();
        let interval =
            bounds.map(|[low, high]| format!(" (95% confidence: {low:.3} to {high:.3})"));
        let (verb, interval) = (self.side.verb(), interval.unwrap_or_default());
        format!("{verb} {ratio:.3} times as much as {other}{interval}")
    }

    fn totals(&self, rival: usize) -> Totals<'_> {
        let games = self.rivals[rival];
        let (name, victory) = match self.side {
            Side::Lambdaman => (&games[0].lambdaman, "won"),
            Side::Ghosts => (&games[0].ghosts, "lost"),
        };
        let favoured = self
            .log_ratios
            .iter()
            .filter_map(|&log_ratio| self.favoured(log_ratio));
        Totals {
            name,
            mean_score: mean_score(games),
            better_on_maps: favoured.filter(|&better| better == rival).count(),
            games_won: games.iter().filter(|game| game.outcome == victory).count(),
            out_of_time: games
                .iter()
                .filter(|game| game.ending == Some(Ending::OutOfTime))
                .count(),
            failed_moves: games.iter().map(|game| game.failed_moves).sum(),
            costliest_move: match self.side {
                Side::Lambdaman => highest(games, |game| game.costliest_move),
                Side::Ghosts => highest(games, |game| game.costliest_ghost_move),
            },
        }
    }

    /// The game in which A has done worst, compared with B in the same game.
    fn worst_game(&self) -> Option<&GameResult> {
        let [a, b] = self.rivals;
        let log_ratios = a
            .chunks(1)
            .zip(b.chunks(1))
            .map(|(a, b)| (log_score(a) - log_score(b), &a[0]));
        let losses = log_ratios.filter(|&(log_ratio, _)| self.favoured(log_ratio) == Some(1));
        Some(
            losses
                .max_by(|one, other| one.0.abs().total_cmp(&other.0.abs()))?
                .1,
        )
    }

    fn verdict(&self) -> String {
        match self.better() {
            Some(rival) => format!("{} is better.", LABELS[rival]),
            None if self.log_ratios.iter().all(|&log_ratio| log_ratio == 0.0) => {
                "They are level on every map.".into()
            }
            None => match self.more_maps() {
                Some(more @ ..=MAX_MAPS) => {
                    let more = counted(more, "more map");
                    format!(
                        "Too close to call: about {more} would decide, if this ratio is the true one."
                    )
                }
                None if self.log_ratios.len() == 1 => {
                    "Too close to call: one map gives no interval.".into()
                }
                _ => format!(
                    "Too close to call: even {} would not decide at this ratio.",
                    counted(MAX_MAPS, "more map")
                ),
            },
        }
    }
}

impl fmt::Display for Comparison<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new([
            "",
            self.side.mean_heading(),
            "better on maps",
            "games won",
            "out of time",
            "failed moves",
            "costliest move",
        ]);
        for (rival, label) in LABELS.iter().enumerate() {
            let totals = self.totals(rival);
            let figures = [
                totals.mean_score.round() as u64,
                totals.better_on_maps as u64,
                totals.games_won as u64,
                totals.out_of_time as u64,
                totals.failed_moves,
            ];
            let name = format!("{label} {}", totals.name);
            let figures = figures.map(Some).into_iter().chain([totals.costliest_move]);
            table.add(&name, figures.map(figure_text));
        }
        let games = counted(self.rivals[0].len() as u64, "game");
        let maps = counted(self.log_ratios.len() as u64, "map");
        write!(out, "{games} each on {maps}\n\n{table}\n")?;
        if let Some(worst) = self.worst_game() {
            writeln!(
                out,
                "A's worst game beside B's; --games lists them all:\n{}",
                worst.describe()
            )?;
        }
        writeln!(out, "A {}.\n{}", self.describe_ratio("B"), self.verdict())
    }
}

/// The logarithm of the mean score on one map. A score of 0 has none, so it counts as 1.
pub(super) fn log_score(games: &[GameResult]) -> f64 {
    mean_score(games).max(1.0).ln()
}

fn mean_score(games: &[GameResult]) -> f64 {
    games.iter().map(|game| game.score as f64).sum::<f64>() / games.len() as f64
}
