//! Profiles a game: each of Lambda-Man's moves, and the ghosts' programs.

use lambdaman_emulator::game::{Event, Game, GhostRun, MAIN_CYCLES, MOVE_CYCLES};
use lambdaman_emulator::gcc::Machine;

use super::breakdown::{Breakdown, Costs};
use super::context::{ContextId, Contexts};
use super::model::{Move, Part, Profile, Section};
use super::recorder::{BlockCounts, Recorder};
use crate::setup::GameSetup;
use crate::symbols::Symbols;
use crate::text::{printable, with_commas};

pub struct GameRecorder<'a> {
    recorder: Recorder<'a>,
    max_cycles: u64,
    moves: Vec<Move>,
    whole: BlockCounts,
    costliest: Option<(Move, BlockCounts)>,
    /// One for each ghost program, or none if they are not wanted.
    ghosts: Vec<GhostRecorder<'a>>,
}

struct GhostRecorder<'a> {
    name: &'a str,
    contexts: Contexts<'a>,
    costs: Costs,
}

impl<'a> GameRecorder<'a> {
    /// `symbols` are Lambda-Man's, then the ghost programs'.
    pub fn new(setup: &'a GameSetup, symbols: &'a [Symbols<'a>], parts: &[Part]) -> Self {
        let wanted = symbols[1..].iter().zip(&setup.ghosts);
        let wanted = wanted.filter(|_| parts.contains(&Part::Ghosts));
        let ghosts = wanted.map(|(symbols, ghost)| GhostRecorder {
            name: &ghost.name,
            contexts: Contexts::new(symbols),
            costs: Costs::default(),
        });
        Self {
            recorder: Recorder::new(&setup.lambda_man.program, &symbols[0]),
            max_cycles: setup.max_cycles.unwrap_or(u64::MAX),
            moves: Vec::new(),
            whole: BlockCounts::default(),
            costliest: None,
            ghosts: ghosts.collect(),
        }
    }

    /// Plays one step. `on_end` gets Lambda-Man's machine at the end of his run, if he has one.
    pub fn step(&mut self, game: &mut Game, mut on_end: impl FnMut(&mut Machine)) {
        let programs = self.ghosts.len();
        for ghost in (0..game.world().ghosts().len()).filter(|_| programs > 0) {
            if let Some(run) = game.preview_ghost(ghost) {
                self.ghosts[ghost % programs].record(run);
            }
        }
        let mut counts = BlockCounts::default();
        game.step_with(|machine| {
            counts = self.recorder.record(machine).0;
            on_end(machine);
        });
        let Some(latest) = latest_move(game, self.max_cycles) else {
            return;
        };
        self.moves.push(latest);
        self.whole.add_all(&counts);
        let most = self.costliest.as_ref().map_or(0, |(most, _)| most.cycles);
        if latest.tick > 0 && latest.cycles > most {
            self.costliest = Some((latest, counts));
        }
    }

    pub fn finish(self) -> Profile {
        let recorder = &self.recorder;
        let mut sections = vec![recorder.section(Part::Whole, "The whole game", &self.whole)];
        sections.extend(self.costliest.iter().map(|(costliest, counts)| {
            let tick = with_commas(costliest.tick.into());
            let title = format!("The costliest move, on tick {tick}");
            recorder.section(Part::Costliest, &title, counts)
        }));
        let used = self.ghosts.iter().filter(|ghost| !ghost.costs.is_empty());
        sections.extend(used.map(|ghost| Section {
            part: Part::Ghosts,
            title: format!("Ghost program {}", printable(ghost.name)),
            breakdown: Breakdown::new(&ghost.contexts, &ghost.costs),
        }));
        Profile {
            cycles: self.moves.iter().map(|turn| turn.cycles).sum(),
            peak_live_cells: recorder.peak.cells,
            moves: self.moves,
            sections,
        }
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

impl GhostRecorder<'_> {
    fn record(&mut self, mut run: GhostRun) {
        loop {
            let calls = self.contexts.symbols.ghost_calls(run.processor());
            let enter = |outer, &call| self.contexts.call(outer, call);
            let context = calls[1..].iter().rfold(ContextId::default(), enter);
            let before = run.processor().cycles();
            let ending = run.step();
            if run.processor().cycles() > before {
                self.costs.entry((context, calls[0])).or_default().cycles += 1;
            }
            if ending.is_some() {
                return;
            }
        }
    }
}
