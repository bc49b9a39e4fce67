//! What a game's programs cost, and where they went wrong.

use super::{Actor, Event, Failure, Tick};
use crate::ghc::{Ending, Processor};

/// Totals for a game so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Lambda-Man's cycles: `main` and all moves, failed ones too.
    pub cycles: u64,
    /// The cycles of `main` alone.
    pub main_cycles: u64,
    /// How many moves Lambda-Man has made.
    pub moves: u64,
    /// The tick and the cycles of the first of his costliest moves.
    pub costliest_move: Option<(Tick, u64)>,
    /// His failures, in order of first occurrence.
    pub failures: Vec<FailureGroup>,
    /// One entry for each ghost on the map.
    pub ghosts: Vec<GhostStatistics>,
    /// Each time that a ghost has caught him.
    pub deaths: Vec<Death>,
}

/// The moment at which a ghost catches Lambda-Man, before all go back to their starts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Death {
    /// When it was.
    pub tick: Tick,
    /// The index of that ghost.
    pub ghost: usize,
    /// Where Lambda-Man was.
    pub lambda_man: Actor,
    /// Where all the ghosts were.
    pub ghosts: Vec<Actor>,
}

/// The failures of one kind at one address.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FailureGroup {
    /// The first of them.
    pub failure: Failure,
    /// When that was; 0 for `main`.
    pub tick: Tick,
    /// How many there were.
    pub count: u64,
}

/// Totals for one ghost.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GhostStatistics {
    /// Every instruction that it began.
    pub cycles: u64,
    /// The most instructions in one run.
    pub longest_run: u32,
    /// Its runs that did not halt, in order of first occurrence.
    pub mishaps: Vec<Mishap>,
}

/// A ghost's runs that ran out of cycles, or that divided by zero at one address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mishap {
    /// How they ended.
    pub ending: Ending,
    /// Where the first of them ended.
    pub address: u8,
    /// When that was.
    pub tick: Tick,
    /// How many there were.
    pub count: u64,
}

impl Statistics {
    /// How many moves failed. A failed `main` counts as one.
    pub fn failed_moves(&self) -> u64 {
        self.failures.iter().map(|group| group.count).sum()
    }

    /// Every instruction that any ghost began.
    pub fn ghost_cycles(&self) -> u64 {
        self.ghosts.iter().map(|ghost| ghost.cycles).sum()
    }

    pub(super) fn record(&mut self, tick: Tick, event: &Event) {
        match event {
            Event::LambdaManRan { cycles } => self.record_run(tick, *cycles),
            Event::LambdaManFailed(failure) => self.record_failure(tick, failure),
            _ => {}
        }
    }

    fn record_run(&mut self, tick: Tick, cycles: u64) {
        self.cycles += cycles;
        if tick == 0 {
            self.main_cycles = cycles;
            return;
        }
        self.moves += 1;
        if self.costliest_move.is_none_or(|(_, most)| cycles > most) {
            self.costliest_move = Some((tick, cycles));
        }
    }

    fn record_failure(&mut self, tick: Tick, failure: &Failure) {
        let mut groups = self.failures.iter_mut();
        match groups.find(|group| group.failure.resembles(failure)) {
            Some(group) => group.count += 1,
            None => self.failures.push(FailureGroup {
                failure: failure.clone(),
                tick,
                count: 1,
            }),
        }
    }
}

impl GhostStatistics {
    /// Adds another ghost's totals, as for all the ghosts that run one program.
    pub fn absorb(&mut self, other: &Self) {
        self.cycles += other.cycles;
        self.longest_run = self.longest_run.max(other.longest_run);
        other.mishaps.iter().for_each(|&mishap| self.add(mishap));
        self.mishaps.sort_by_key(|mishap| mishap.tick);
    }

    #[inline]
    pub(super) fn record(&mut self, tick: Tick, processor: &Processor, ending: Option<Ending>) {
        self.cycles += u64::from(processor.cycles());
        self.longest_run = self.longest_run.max(processor.cycles());
        if let Some(ending) = ending.filter(|&ending| ending != Ending::Halted) {
            self.add(Mishap {
                ending,
                address: processor.address(),
                tick,
                count: 1,
            });
        }
    }

    fn add(&mut self, new: Mishap) {
        let is_alike = |old: &&mut Mishap| {
            old.ending == new.ending
                && (new.ending == Ending::OutOfCycles || old.address == new.address)
        };
        let Some(old) = self.mishaps.iter_mut().find(is_alike) else {
            return self.mishaps.push(new);
        };
        let first = if new.tick < old.tick { new } else { *old };
        *old = Mishap {
            count: old.count + new.count,
            ..first
        };
    }
}
