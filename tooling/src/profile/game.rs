//! Profiles a game: some or all of Lambda-Man's moves, and the ghosts' programs.
//!
//! Only the moves that are profiled are interpreted. The others run on the game's own engine.

use std::num::NonZeroU64;

use lambdaman_emulator::game::{Event, Game, MAIN_CYCLES, MOVE_CYCLES};
use lambdaman_emulator::gcc::Machine;

use super::ghost::GhostRecorder;
use super::model::{Move, Part, Profile, Section};
use super::recorder::{Counts, Recorder};
use crate::setup::GameSetup;
use crate::symbols::Symbols;
use crate::text::{counted, with_commas};

/// Which moves are profiled. They are counted from 1, after 0 for `main`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sample {
    All,
    Every(NonZeroU64),
    One(u64),
}

impl Sample {
    fn includes(self, number: u64) -> bool {
        match self {
            Self::All => true,
            Self::Every(step) => number > 0 && number % step == 0,
            Self::One(wanted) => number == wanted,
        }
    }
}

pub struct GameRecorder<'a> {
    setup: &'a GameSetup,
    parts: &'a [Part],
    sample: Sample,
    recorder: Recorder<'a>,
    moves: Vec<Move>,
    sampled: Counts,
    /// The number of the costliest move so far, and its counts if it was in the sample.
    costliest: Option<(usize, Option<Counts>)>,
    /// One for each ghost program, or none if they are not wanted.
    ghosts: Vec<GhostRecorder<'a>>,
}

impl<'a> GameRecorder<'a> {
    /// `symbols` are Lambda-Man's, then the ghost programs'.
    pub fn new(
        setup: &'a GameSetup,
        symbols: &'a [Symbols<'a>],
        parts: &'a [Part],
        sample: Sample,
    ) -> Self {
        let wanted = symbols[1..].iter().zip(&setup.ghosts);
        let wanted = wanted.filter(|_| parts.contains(&Part::Ghosts));
        Self {
            setup,
            parts,
            sample,
            recorder: Recorder::new(&setup.lambda_man.program, &symbols[0]),
            moves: Vec::new(),
            sampled: Counts::default(),
            costliest: None,
            ghosts: wanted
                .map(|(symbols, ghost)| GhostRecorder::new(&ghost.name, symbols))
                .collect(),
        }
    }

    /// Whether the rest of the game would add nothing.
    pub fn is_complete(&self) -> bool {
        matches!(self.sample, Sample::One(number) if number < self.moves.len() as u64)
    }

    /// Plays one step. `on_end` gets Lambda-Man's machine at the end of his run, if he has one.
    pub fn step(&mut self, game: &mut Game, mut on_end: impl FnMut(&mut Machine)) {
        let (number, programs) = (self.moves.len(), self.ghosts.len());
        let is_sampled = self.sample.includes(number as u64);
        for ghost in (0..game.world().ghosts().len()).filter(|_| programs > 0 && is_sampled) {
            if let Some(run) = game.preview_ghost(ghost) {
                self.ghosts[ghost % programs].record(run);
            }
        }
        let is_recorded = is_sampled
            && self
                .parts
                .iter()
                .any(|part| matches!(part, Part::Whole | Part::Move));
        let mut counts = None;
        game.step_with(|machine| {
            counts = is_recorded.then(|| self.recorder.record(machine, || false).0);
            on_end(machine);
        });
        let Some(latest) = latest_move(game, self.setup.max_cycles.unwrap_or(u64::MAX)) else {
            return;
        };
        counts.iter().for_each(|counts| self.sampled.add(counts));
        let most = (self.costliest.as_ref()).map_or(0, |&(number, _)| self.moves[number].cycles);
        if number > 0 && latest.cycles > most {
            self.costliest = Some((number, counts));
        }
        self.moves.push(latest);
    }

    /// `game` is the one that has been played.
    pub fn finish(mut self, game: Game) -> Profile {
        let is_over = game.world().outcome().is_some();
        drop(game);
        let mut sections = Vec::from_iter(self.sampled_section(is_over));
        if let Some((number, counts)) = self
            .costliest
            .take()
            .filter(|_| self.parts.contains(&Part::Costliest))
        {
            let counts = counts.unwrap_or_else(|| self.replay(number));
            let title = format!("The costliest move, {}", self.when(number));
            sections.push(self.recorder.section(Part::Costliest, &title, &counts));
        }
        sections.extend(self.ghosts.iter().filter_map(GhostRecorder::section));
        Profile {
            subject: format!("{} on {}", self.setup.lambda_man.name, self.setup.map_name),
            cycles: self.moves.iter().map(|turn| turn.cycles).sum(),
            peak_live_cells: self.recorder.peak.cells,
            is_sampled: self.sample != Sample::All || !self.parts.contains(&Part::Whole),
            moves: self.moves,
            sections,
        }
    }

    fn sampled_section(&self, is_over: bool) -> Option<Section> {
        let (part, title) = match self.sample {
            Sample::All if is_over => (Part::Whole, "The whole game".into()),
            Sample::All => (Part::Whole, "The game so far".into()),
            Sample::Every(step) => (
                Part::Whole,
                format!("One in every {}", counted(step.get(), "move")),
            ),
            Sample::One(_) if !self.is_complete() => return None,
            Sample::One(0) => (Part::Move, "Lambda-Man's main".into()),
            Sample::One(number) => (
                Part::Move,
                format!(
                    "Move {}, {}",
                    with_commas(number),
                    self.when(number as usize)
                ),
            ),
        };
        self.parts
            .contains(&part)
            .then(|| self.recorder.section(part, &title, &self.sampled))
    }

    fn when(&self, number: usize) -> String {
        format!("on tick {}", with_commas(self.moves[number].tick.into()))
    }

    /// Plays the game again, to profile one move.
    fn replay(&mut self, number: usize) -> Counts {
        let (mut game, mut counts) = (self.setup.game(), Counts::default());
        while game.next_tick() != Some(self.moves[number].tick) {
            game.step();
        }
        game.step_with(|machine| counts = self.recorder.record(machine, || false).0);
        counts
    }
}

/// The run that Lambda-Man's program made in the latest step, if it was due.
fn latest_move(game: &Game, max_cycles: u64) -> Option<Move> {
    let (events, tick) = (game.events(), game.world().tick());
    let cycles = events.iter().find_map(|event| match event {
        Event::LambdaManRan { cycles } => Some(*cycles),
        _ => None,
    })?;
    Some(Move {
        tick,
        cycles,
        limit: max_cycles.min(if tick == 0 { MAIN_CYCLES } else { MOVE_CYCLES }),
        failed: (events.iter()).any(|event| matches!(event, Event::LambdaManFailed(_))),
    })
}
