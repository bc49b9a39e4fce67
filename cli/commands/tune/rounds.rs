//! Plays the rounds of a search and its confirmation, within the budget.

use std::ops::Range;
use std::sync::atomic::Ordering;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use lambdaman_tooling::contest::results::GameResult;
use lambdaman_tooling::contest::tuning::Search;
use lambdaman_tooling::contest::{MAX_MAPS, Matchup, Player};
use lambdaman_tooling::text::counted;

use super::budget::Budget;
use crate::commands::opposition::Maps;
use crate::commands::runner::{Runner, progress_bar};
use crate::terminal;

/// The share of the budget, and of any given maps, that goes to the search. The rest confirms it.
pub(super) const SEARCH_SHARE: f64 = 0.75;
/// A confidence interval needs two maps.
const FEWEST_FRESH_MAPS: usize = 2;
const PROGRESS_STEPS: usize = 1000;

pub(super) struct Rounds<'a> {
    runner: &'a Runner,
    opponents: &'a [Player],
    budget: &'a Budget,
    maps: Maps,
    progress: ProgressBar,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(
        runner: &'a Runner,
        opponents: &'a [Player],
        budget: &'a Budget,
        maps: Maps,
    ) -> Result<Self> {
        let progress = progress_bar(PROGRESS_STEPS, "{percent}% of the budget, about {eta} left")?;
        Ok(Self {
            runner,
            opponents,
            budget,
            maps,
            progress,
        })
    }

    pub(super) fn search(&mut self, search: &mut Search) -> Result<()> {
        let available = self.available_maps();
        let for_search = ((available as f64 * SEARCH_SHARE) as usize)
            .min(available.saturating_sub(FEWEST_FRESH_MAPS));
        ensure!(
            for_search > 0,
            "tuning needs at least 3 different maps, since some are kept to confirm the winner"
        );
        let rounds = search.rounds();
        for round in 1..=rounds {
            let share = SEARCH_SHARE * round as f64 / rounds as f64;
            // Each round has half the candidates of the last, and so twice the maps.
            let most = (for_search >> (rounds - round)).max(1);
            loop {
                let (played, fewest) =
                    (search.maps_played(), usize::from(search.maps_played() == 0));
                let wanted = self
                    .budget
                    .next_maps(share, search.players() * self.opponents.len());
                let maps = self.take_maps(played..(played + wanted.max(fewest)).min(most))?;
                if maps.is_empty() {
                    break;
                }
                let results = self.play(&search.games(self.opponents, &self.maps.list[maps]))?;
                search.record(&results, self.opponents.len());
            }
            let (settings, maps) = (
                search.players(),
                counted(search.maps_played() as u64, "map"),
            );
            let line = format!("round {round} of {rounds}: {settings} settings on {maps}");
            self.progress.suspend(|| terminal::note(line));
            search.drop_worse_half();
        }
        Ok(())
    }

    /// The winner's games on fresh maps, and then those of the present values.
    pub(super) fn confirm(&mut self, search: &Search) -> Result<Vec<GameResult>> {
        let (mut winner, mut present) = (Vec::new(), Vec::new());
        let (mut played, mut fewest) = (search.maps_played(), FEWEST_FRESH_MAPS);
        while search.has_winner() {
            let wanted = self
                .budget
                .next_maps(1.0, 2 * self.opponents.len())
                .max(std::mem::take(&mut fewest));
            let maps = self.take_maps(played..played + wanted)?;
            if maps.is_empty() {
                break;
            }
            played = maps.end;
            let mut results =
                self.play(&search.confirmation(self.opponents, &self.maps.list[maps]))?;
            present.extend(results.split_off(results.len() / 2));
            winner.extend(results);
        }
        Ok([winner, present].concat())
    }

    fn available_maps(&self) -> usize {
        match self.maps.can_generate() {
            true => MAX_MAPS as usize,
            false => self.maps.list.len(),
        }
    }

    /// As much of the range as there are maps for.
    fn take_maps(&mut self, wanted: Range<usize>) -> Result<Range<usize>> {
        let end = wanted.end.min(self.available_maps());
        self.maps.fill_to(end)?;
        Ok(wanted.start..end.min(self.maps.list.len()))
    }

    fn play(&self, matchups: &[Matchup]) -> Result<Vec<GameResult>> {
        let (budget, progress) = (self.budget, &self.progress);
        let before = budget.games.load(Ordering::Relaxed);
        let results = self.runner.play_reporting(matchups, || {
            budget.games.fetch_add(1, Ordering::Relaxed);
            progress.set_position((budget.share_spent() * PROGRESS_STEPS as f64) as u64);
        });
        budget
            .games
            .store(before + matchups.len(), Ordering::Relaxed);
        results
    }
}
