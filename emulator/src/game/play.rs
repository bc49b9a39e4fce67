//! A game in progress: who is due when, and the order of things within a tick.

use super::ghost_run::Interrupts;
use super::player::{Driver, Player};
use super::rules::{self, GHOST_SPEEDS};
use super::{
    Actor, Death, Direction, Event, GhostRun, Map, Outcome, Rules, Statistics, Tick, World,
};
use crate::gcc::{self, Engine, Machine};
use crate::ghc::{self, Processor};

/// How to play a game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// The rule set.
    pub rules: Rules,
    /// What runs the programs.
    pub engine: Engine,
    /// Whether the programs' traces become [`Event`]s. Printing them takes time.
    pub traces: bool,
}

/// A game, which goes on one examined tick at a time or to its end at once.
pub struct Game {
    world: World,
    settings: Settings,
    player: Player,
    ghost_programs: Vec<ghc::Program>,
    ghost_processors: Vec<Processor>,
    /// When Lambda-Man's program next runs. Tick 0 is for `main`.
    lambda_man_due: Tick,
    /// When the ghosts of each speed next move. A map with under four ghosts has fewer entries.
    ghosts_due: Vec<Tick>,
    /// The ghosts that decided on this tick, and what they asked for.
    requests: Vec<(usize, Direction)>,
    events: Vec<Event>,
    statistics: Statistics,
}

impl Game {
    /// Sets a game up, and runs nothing yet.
    ///
    /// With k `ghosts`, ghost i runs program i mod k. With none, all run the empty program.
    pub fn new(
        map: &Map,
        lambda_man: &gcc::Program,
        ghosts: &[ghc::Program],
        settings: Settings,
    ) -> Self {
        let world = World::new(map, settings.rules);
        let count = map.ghost_starts().len();
        let ghost_programs = match ghosts {
            [] => vec![ghc::Program::default()],
            given => given.to_vec(),
        };
        let by_ghost = ghost_programs.iter().cycle().take(count);
        Self {
            player: Player::new(lambda_man, &world, settings.engine, settings.traces),
            world,
            settings,
            ghost_processors: by_ghost.map(Processor::new).collect(),
            ghost_programs,
            lambda_man_due: 0,
            ghosts_due: (0..count.min(GHOST_SPEEDS))
                .map(|speed| rules::ghost_ticks(speed, false))
                .collect(),
            requests: Vec::new(),
            events: Vec::new(),
            statistics: Statistics {
                ghosts: vec![Default::default(); count],
                ..Statistics::default()
            },
        }
    }

    /// Lowers the limit on the cycles of `main` and of each move. It cannot raise the contest's.
    pub fn limit_cycles(&mut self, max_cycles: u64) {
        self.player.max_cycles = max_cycles;
    }

    /// Plays on to the end.
    pub fn finish(&mut self) -> Outcome {
        loop {
            self.step();
            if let Some(outcome) = self.world.outcome() {
                return outcome;
            }
        }
    }

    /// Plays the next tick on which anything is due; the first step runs `main` on tick 0.
    /// Once the game is over, it does nothing.
    pub fn step(&mut self) {
        self.step_with(|_| {});
    }

    /// Like [`step`](Self::step), for debuggers and profilers. If Lambda-Man's program runs on
    /// this tick, `driver` gets his machine before the first instruction. It may
    /// [`advance`](Machine::advance) the run as far as it likes, and the game does the rest.
    pub fn step_with(&mut self, mut driver: impl FnMut(&mut Machine)) {
        self.events.clear();
        match self.next_tick() {
            None => {}
            Some(0) => self.run_main(&mut driver),
            Some(tick) => self.play_tick(tick, &mut driver),
        }
        for event in &self.events {
            self.statistics.record(self.world.tick(), event);
            if let Event::PillEaten(position) | Event::PowerPillEaten(position) = event {
                self.player.clear(*position);
            }
        }
    }

    /// The tick that the next step will play, unless the game is over.
    pub fn next_tick(&self) -> Option<Tick> {
        let soonest = self.world.next_timer().min(self.lambda_man_due);
        let soonest = self.ghosts_due.iter().copied().fold(soonest, Tick::min);
        self.world.outcome().is_none().then_some(soonest)
    }

    /// Whether the next step will run Lambda-Man's program.
    pub fn lambda_man_is_due(&self) -> bool {
        self.next_tick() == Some(self.lambda_man_due)
    }

    /// A copy of the run that a ghost will make in the next step, if it is due then.
    pub fn preview_ghost(&self, ghost: usize) -> Option<GhostRun<'_>> {
        let processor = self.ghost_processors.get(ghost)?;
        let is_due = self.next_tick() == Some(self.ghosts_due[ghost % GHOST_SPEEDS]);
        is_due.then(|| GhostRun::new(processor.clone(), &self.world, ghost))
    }

    /// If Lambda-Man's move is due, the death that will follow it before his next. To find out, it
    /// tries the move and takes it back, unless no ghost is near enough.
    pub fn preview_death(&mut self) -> Option<Death> {
        // Until his next move he takes one step, and a ghost at most two.
        const REACH: u32 = 3;
        let (
            tick,
            Actor {
                position,
                direction,
            },
        ) = (self.lambda_man_due, self.world.lambda_man());
        let is_near = |ghost: &Actor| {
            u32::from(ghost.position.x.abs_diff(position.x))
                + u32::from(ghost.position.y.abs_diff(position.y))
                <= REACH
        };
        if tick == 0 || !self.lambda_man_is_due() || !self.world.ghosts().iter().any(is_near) {
            return None;
        }
        let saved = (
            self.world.clone(),
            self.ghost_processors.clone(),
            self.ghosts_due.clone(),
        );
        let (events, statistics) = (self.events.clone(), self.statistics.clone());
        self.world.begin_tick(tick);
        let request = self.player.preview_request(&self.world);
        self.move_all(tick, request.or(Some(direction)));
        while let Some(next) = self.next_tick().filter(|&next| next < self.lambda_man_due) {
            self.world.begin_tick(next);
            self.move_all(next, None);
        }
        let death = self.statistics.deaths.get(statistics.deaths.len()).cloned();
        (self.world, self.ghost_processors, self.ghosts_due) = saved;
        (self.lambda_man_due, self.events, self.statistics) = (tick, events, statistics);
        death
    }

    /// The world after the latest step.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// What happened in the latest step.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// What the programs have cost so far, and where they went wrong.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// Lambda-Man's processor, as his latest run left it.
    pub fn machine(&self) -> &Machine {
        self.player.machine()
    }

    /// The ghosts' processors, by index.
    pub fn ghost_processors(&self) -> &[Processor] {
        &self.ghost_processors
    }

    fn run_main(&mut self, driver: Driver) {
        let (world, programs) = (&self.world, &self.ghost_programs);
        self.player
            .run_main(world, programs, driver, &mut self.events);
        self.lambda_man_due = rules::WALKING_TICKS;
    }

    fn play_tick(&mut self, tick: Tick, driver: Driver) {
        self.world.begin_tick(tick);
        let request = (self.lambda_man_due == tick).then(|| {
            let request = self.player.decide(&self.world, driver, &mut self.events);
            request.unwrap_or(self.world.lambda_man().direction)
        });
        self.move_all(tick, request);
    }

    /// The rest of a tick, once Lambda-Man has made his request, if he was due.
    fn move_all(&mut self, tick: Tick, request: Option<Direction>) {
        self.run_ghosts(tick);

        if let Some(request) = request {
            self.lambda_man_due += self.world.move_lambda_man(request);
        }
        for (ghost, request) in self.requests.drain(..) {
            self.world.move_ghost(ghost, request);
        }
        for (speed, due) in self.ghosts_due.iter_mut().enumerate() {
            if *due == tick {
                *due += rules::ghost_ticks(speed, self.world.fright_ends().is_some());
            }
        }
        self.world
            .end_tick(&mut self.events, &mut self.statistics.deaths);
    }

    fn run_ghosts(&mut self, tick: Tick) {
        if !self.ghosts_due.contains(&tick) {
            return;
        }
        for (ghost, processor) in self.ghost_processors.iter_mut().enumerate() {
            if self.ghosts_due[ghost % GHOST_SPEEDS] != tick {
                continue;
            }
            let mut interrupts = Interrupts {
                world: &self.world,
                ghost,
                request: self.world.ghosts()[ghost].direction,
                traces: self.settings.traces.then_some(&mut self.events),
            };
            let ending = processor.run(self.settings.engine, interrupts.handler());
            self.requests.push((ghost, interrupts.request));
            self.statistics.ghosts[ghost].record(tick, processor, ending);
        }
    }
}
