//! Records a game, and writes it as one self-contained page.

mod track;

use std::collections::HashMap;

use anyhow::Result;
use lambdaman_emulator::game::{
    Actor, Cell, Event, Game, MOVE_CYCLES, Outcome, Position, Tick, Vitality, World,
};
use serde::Serialize;

use track::Track;

use crate::fault::Failures;
use crate::report::trace;
use crate::setup::GameSetup;

/// A browser needs about eight times this in memory.
const MAX_TRACK_BYTES: usize = 32 << 20;
const MAX_TRACE_BYTES: usize = 8 << 20;

/// Past this many different causes of failure, each is given as the first of its group.
const MAX_CAUSES: usize = 10_000;

/// The page's modules, each after those that it imports.
const SCRIPTS: [&str; 7] = [
    include_str!("page/track.js"),
    include_str!("page/recording.js"),
    include_str!("page/sprites.js"),
    include_str!("page/maze.js"),
    include_str!("page/chart.js"),
    include_str!("page/panel.js"),
    include_str!("page/player.js"),
];

/// What `page/recording.js` reads. Every list is in the order of its ticks.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Recording {
    lambda_man_name: String,
    ghost_names: Vec<String>,
    map_name: String,
    /// The map's text at the start.
    rows: Vec<String>,
    cycle_limit: u64,
    /// Lambda-Man's, then each ghost's.
    tracks: Vec<Track>,
    statuses: Vec<(Tick, Status)>,
    /// The cycles of `main` and of each move.
    moves: Vec<(Tick, u64)>,
    eaten: Vec<(Tick, [u8; 2])>,
    /// Where each was, and the index of the ghost.
    deaths: Vec<(Tick, [u8; 2], usize)>,
    /// Each failed move, with the index of its cause.
    failures: Vec<(Tick, usize)>,
    causes: Vec<String>,
    traces: Vec<(Tick, String)>,
    /// The first tick whose traces did not all fit.
    traces_cut_at: Option<Tick>,
    last_tick: Tick,
    /// There is none if the recording stops before the game did.
    outcome: Option<String>,
    is_out_of_time: bool,
    #[serde(skip)]
    cause_numbers: HashMap<String, usize>,
    #[serde(skip)]
    track_bytes: usize,
    #[serde(skip)]
    trace_bytes: usize,
}

/// The score, the lives, when fright mode ends (or 0), and whether there is a fruit.
#[derive(PartialEq, Serialize)]
struct Status(u64, u8, Tick, bool);

impl Recording {
    pub fn new(setup: &GameSetup) -> Self {
        let row_text = |row: &[_]| row.iter().copied().map(Cell::symbol).collect();
        let ghost_names = setup.ghosts.iter().map(|ghost| ghost.name.clone());
        Self {
            lambda_man_name: setup.lambda_man.name.clone(),
            map_name: setup.map_name.clone(),
            ghost_names: ghost_names.collect(),
            rows: setup.map.rows().map(row_text).collect(),
            cycle_limit: MOVE_CYCLES,
            tracks: vec![Track::default(); 1 + setup.map.ghost_starts().len()],
            ..Self::default()
        }
    }

    /// Adds the game's latest tick. `logs` has the text of each of Lambda-Man's traces that is a `log`.
    pub fn record(&mut self, game: &Game, failures: &Failures, logs: &[Option<String>]) {
        if self.track_bytes > MAX_TRACK_BYTES {
            return;
        }
        let (world, tick) = (game.world(), game.world().tick());
        self.last_tick = tick;
        self.outcome = world.outcome().map(|outcome| outcome.to_string());
        self.is_out_of_time = world.outcome() == Some(Outcome::Lost) && tick == world.time_limit();
        match game
            .statistics()
            .deaths
            .last()
            .filter(|death| death.tick == tick)
        {
            // The page shows the catch on its own tick, and everyone back at the start on the next.
            Some(death) => {
                let Position { x, y } = death.lambda_man.position;
                self.deaths.push((tick, [x, y], death.ghost));
                self.record_actors(tick, death.lambda_man, &death.ghosts, world);
                if world.outcome().is_none() {
                    self.record_actors(tick + 1, world.lambda_man(), world.ghosts(), world);
                }
            }
            None => self.record_actors(tick, world.lambda_man(), world.ghosts(), world),
        }
        self.record_status(world);
        // Lambda-Man's traces are a tick's first events.
        let logs = logs
            .iter()
            .map(Option::as_deref)
            .chain(std::iter::repeat(None));
        for (event, log) in game.events().iter().zip(logs) {
            self.record_event(tick, event, log, failures);
        }
    }

    fn record_actors(&mut self, tick: Tick, lambda_man: Actor, ghosts: &[Actor], world: &World) {
        let ghosts = ghosts
            .iter()
            .copied()
            .zip(world.vitalities().iter().copied());
        let actors = std::iter::once((lambda_man, Vitality::Normal)).chain(ghosts);
        for (track, (actor, vitality)) in self.tracks.iter_mut().zip(actors) {
            self.track_bytes += track.record(tick, actor, vitality);
        }
    }

    fn record_status(&mut self, world: &World) {
        let fright_ends = world.fright_ends().unwrap_or(0);
        let has_fruit = world.fruit_goes().is_some();
        let status = Status(world.score(), world.lives(), fright_ends, has_fruit);
        if self.statuses.last().map(|(_, latest)| latest) != Some(&status) {
            self.statuses.push((world.tick(), status));
        }
    }

    fn record_event(&mut self, tick: Tick, event: &Event, log: Option<&str>, failures: &Failures) {
        let place = |position: Position| (tick, [position.x, position.y]);
        match *event {
            Event::LambdaManRan { cycles } => self.moves.push((tick, cycles)),
            Event::LambdaManFailed(ref failure) => {
                let cause = match self.causes.len() < MAX_CAUSES {
                    true => failures.explain_latest(failure),
                    false => failures.explain_group(failure),
                };
                let number = *self.cause_numbers.entry(cause).or_insert_with_key(|cause| {
                    self.causes.push(cause.clone());
                    self.causes.len() - 1
                });
                self.failures.push((tick, number));
            }
            Event::PillEaten(at) | Event::PowerPillEaten(at) => self.eaten.push(place(at)),
            _ => {}
        }
        if self.trace_bytes > MAX_TRACE_BYTES {
            self.traces_cut_at.get_or_insert(tick);
        } else if let Some(line) = log
            .map(String::from)
            .or_else(|| trace::line(event, failures))
        {
            self.trace_bytes += line.len();
            self.traces.push((tick, line));
        }
    }

    /// The page, with its style, its script and this recording inside.
    pub fn page(&self) -> Result<String> {
        // The modules become one, so their imports of each other go.
        let lines = SCRIPTS.iter().flat_map(|script| script.lines());
        let script: Vec<_> = lines.filter(|line| !line.starts_with("import ")).collect();
        // Without a `<`, no name or trace can close the element that holds it.
        let recording = serde_json::to_string(self)?.replace('<', "\\u003c");
        Ok(format!(
            include_str!("page/index.html"),
            style = include_str!("page/style.css"),
            script = script.join("\n"),
            recording = recording,
        ))
    }
}
