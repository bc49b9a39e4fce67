//! A game or a single run, loaded and ready to start any number of times.

use lambdaman_compiler::{Scenario, Test};
use lambdaman_emulator::game::{Death, Game, Map, Position, Settings, Tick};
use lambdaman_emulator::gcc::{Engine, Machine, Value};

use crate::program::{Ghost, LambdaMan};
use crate::symbols::Symbols;
use crate::text::{printable, with_commas};

/// All that a game needs, loaded.
pub struct GameSetup {
    pub map: Map,
    pub map_name: String,
    pub lambda_man: LambdaMan,
    pub ghosts: Vec<Ghost>,
    pub settings: Settings,
    /// Lowers the limit on `main` and on each move.
    pub max_cycles: Option<u64>,
    /// No later tick is played.
    pub until_tick: Option<Tick>,
}

impl GameSetup {
    /// The tick that one of its games plays next, unless that game is to end here.
    pub fn next_tick(&self, game: &Game) -> Option<Tick> {
        let last = self.until_tick.unwrap_or(Tick::MAX);
        game.next_tick().filter(|&tick| tick <= last)
    }

    /// "on tick 5,000 at (3, 4), by ghost 2 (patrol.gasm)".
    pub(crate) fn describe_death(&self, death: &Death) -> String {
        let (tick, Position { x, y }) = (with_commas(death.tick.into()), death.lambda_man.position);
        let program = printable(&self.ghosts[death.ghost % self.ghosts.len()].name);
        format!(
            "on tick {tick} at ({x}, {y}), by ghost {} ({program})",
            death.ghost
        )
    }

    /// A fresh game.
    pub fn game(&self) -> Game {
        let ghosts = self.ghosts.iter().map(|ghost| ghost.program.clone());
        let ghosts: Vec<_> = ghosts.collect();
        let mut game = Game::new(&self.map, &self.lambda_man.program, &ghosts, self.settings);
        game.limit_cycles(self.max_cycles.unwrap_or(u64::MAX));
        game
    }
}

/// What the profiler and the debugger work on.
pub enum Target {
    Run(RunSetup),
    Game(GameSetup),
}

/// A program with its arguments.
pub struct RunSetup {
    pub lambda_man: LambdaMan,
    pub arguments: Vec<Value>,
    pub max_cycles: Option<u64>,
    pub engine: Engine,
    /// The test that this is the code of, if it is.
    pub test: Option<Box<Test>>,
}

/// One of a ghost's tests.
pub struct GhostTestSetup {
    pub ghost: Ghost,
    pub index: usize,
}

impl GhostTestSetup {
    pub(crate) fn scenario(&self) -> &Scenario {
        &self.ghost.assembly.tests()[self.index]
    }
}

impl Target {
    pub fn lambda_man(&self) -> &LambdaMan {
        match self {
            Self::Run(run) => &run.lambda_man,
            Self::Game(setup) => &setup.lambda_man,
        }
    }

    /// The symbols of Lambda-Man's program, then those of each ghost program.
    pub fn symbols(&self) -> Vec<Symbols<'_>> {
        let mut symbols = vec![self.lambda_man().symbols()];
        if let Self::Game(setup) = self {
            symbols.extend(setup.ghosts.iter().map(Ghost::symbols));
        }
        symbols
    }
}

impl RunSetup {
    /// A machine that is about to run the first instruction.
    pub fn start(&self) -> Machine {
        let mut machine = Machine::new(&self.lambda_man.program, self.engine);
        machine.start_run(&self.arguments, self.max_cycles);
        machine
    }
}
