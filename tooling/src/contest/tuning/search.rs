//! The rounds of a search: who is still in it, and how each candidate has done.

use anyhow::Result;

use crate::contest::comparison::log_score;
use crate::contest::results::GameResult;
use crate::contest::{Matchup, NamedMap, Player, Side};
use crate::definitions::{Definition, replace};
use crate::program::Warn;
use crate::source::ProgramSource;

/// Bounds the memory that the candidates' code takes.
const MAX_CANDIDATES: usize = 1000;
/// Fewer maps than this in the first round would make it a lottery.
const FEWEST_MAPS: usize = 3;

/// The programs with one value for each varied constant.
pub struct Candidate {
    pub(super) setting: Vec<Definition>,
    player: Player,
    /// The logarithm of the score on each map that it has played.
    pub(super) scores: Vec<f64>,
    pub(super) failed_moves: u64,
}

impl Candidate {
    pub fn build(
        side: Side,
        programs: &[ProgramSource],
        setting: Vec<Definition>,
        warn: Warn,
    ) -> Result<Self> {
        let mut programs = programs.to_vec();
        programs
            .iter_mut()
            .for_each(|program| replace(program, &setting));
        Ok(Self {
            player: Player::build(side, &Self::describe(&setting), &programs, warn)?,
            setting,
            scores: Vec::new(),
            failed_moves: 0,
        })
    }

    /// "margin=70 depth=8".
    pub fn describe(setting: &[Definition]) -> String {
        Vec::from_iter(setting.iter().map(Definition::to_string)).join(" ")
    }

    pub fn player(&self) -> &Player {
        &self.player
    }
}

pub struct Search {
    pub(super) side: Side,
    /// The present values play every round, as the measure of the others.
    pub(super) present: Candidate,
    /// Those still in the search come first, and after each round they are ranked.
    pub(super) challengers: Vec<Candidate>,
    remaining: usize,
}

/// The most challengers that a search of this many games can tell apart.
pub fn most_candidates(games: usize, opponents: usize) -> usize {
    let needed = |count: usize| (count + 1) * opponents * FEWEST_MAPS * rounds(count);
    (1..=MAX_CANDIDATES)
        .take_while(|&count| needed(count) <= games)
        .count()
}

fn rounds(challengers: usize) -> usize {
    challengers.next_power_of_two().ilog2().max(1) as usize
}

impl Search {
    pub fn new(side: Side, present: Candidate, challengers: Vec<Candidate>) -> Self {
        let remaining = challengers.len();
        Self {
            side,
            present,
            challengers,
            remaining,
        }
    }

    pub fn rounds(&self) -> usize {
        rounds(self.challengers.len())
    }

    /// How many candidates play in this round, with the present values.
    pub fn players(&self) -> usize {
        self.remaining + 1
    }

    pub fn maps_played(&self) -> usize {
        self.present.scores.len()
    }

    /// The games of this round's candidates on some more maps.
    pub fn games<'a>(&'a self, opponents: &'a [Player], maps: &'a [NamedMap]) -> Vec<Matchup<'a>> {
        let playing = self.challengers[..self.remaining]
            .iter()
            .chain([&self.present]);
        playing
            .flat_map(|candidate| candidate.player.games(opponents, maps))
            .collect()
    }

    /// Takes the results of [`games`](Self::games), in their order.
    pub fn record(&mut self, results: &[GameResult], opponents: usize) {
        let by_candidate = results.chunks(results.len() / self.players());
        let playing = self.challengers[..self.remaining]
            .iter_mut()
            .chain([&mut self.present]);
        for (candidate, games) in playing.zip(by_candidate) {
            candidate
                .scores
                .extend(games.chunks(opponents).map(log_score));
            candidate.failed_moves += games.iter().map(|game| game.failed_moves).sum::<u64>();
        }
    }

    /// Ends a round. Of two that are level, the one that changes fewer constants goes first.
    pub fn drop_worse_half(&mut self) {
        let (present, side) = (&self.present, self.side);
        let changes = |candidate: &Candidate| {
            let pairs = candidate.setting.iter().zip(&present.setting);
            pairs.filter(|(new, old)| new != old).count()
        };
        self.challengers[..self.remaining].sort_by(|one, other| {
            let by_gain = gain(other, present, side).total_cmp(&gain(one, present, side));
            by_gain.then(changes(one).cmp(&changes(other)))
        });
        self.remaining = self.remaining.div_ceil(2);
    }

    /// After the last round, the best challenger, if it has done better than the present values.
    pub(super) fn winner(&self) -> Option<&Candidate> {
        let best = self.challengers.first();
        best.filter(|best| gain(best, &self.present, self.side) > 0.0)
    }

    /// The games that compare the winner with the present values, if there is a winner.
    pub fn confirmation<'a>(
        &'a self,
        opponents: &'a [Player],
        maps: &'a [NamedMap],
    ) -> Vec<Matchup<'a>> {
        let rivals = self
            .winner()
            .into_iter()
            .flat_map(|winner| [winner, &self.present]);
        rivals
            .flat_map(|rival| rival.player.games(opponents, maps))
            .collect()
    }

    pub fn has_winner(&self) -> bool {
        self.winner().is_some()
    }
}

/// The mean logarithm of a candidate's score over that of the present values, on the same maps.
pub(super) fn log_ratio(candidate: &Candidate, present: &Candidate) -> f64 {
    let differences = candidate
        .scores
        .iter()
        .zip(&present.scores)
        .map(|(new, old)| new - old);
    differences.sum::<f64>() / candidate.scores.len().max(1) as f64
}

/// Positive if the candidate has done better than the present values.
pub(super) fn gain(candidate: &Candidate, present: &Candidate, side: Side) -> f64 {
    match side {
        Side::Lambdaman => log_ratio(candidate, present),
        Side::Ghosts => -log_ratio(candidate, present),
    }
}
