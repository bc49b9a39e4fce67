//! A game or a single run, loaded and ready to start any number of times.

use lambdaman_emulator::game::{Game, Map, Settings};
use lambdaman_emulator::gcc::{Engine, Machine, Value};

use crate::program::{Ghost, LambdaMan};
use crate::symbols::Symbols;

/// All that a game needs, loaded.
pub struct GameSetup {
    pub map: Map,
    pub map_name: String,
    pub lambda_man: LambdaMan,
    pub ghosts: Vec<Ghost>,
    pub settings: Settings,
    /// Lowers the limit on `main` and on each move.
    pub max_cycles: Option<u64>,
}

impl GameSetup {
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
        let mut machine = Machine::new(&self.lambda_man.program, Engine::Interpreter);
        machine.start_run(&self.arguments, self.max_cycles);
        machine
    }
}
