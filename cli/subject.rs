//! What the profiler and the debugger work on: all that `run` takes, or all that `play` does.

use std::path::PathBuf;

use anyhow::Result;
use lambdaman_emulator::gcc::{Engine, Machine, Value};

use crate::load::LambdaMan;
use crate::options::{EngineName, GameOptions, Setup};
use crate::symbols::Symbols;
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct SubjectOptions {
    /// A program to run apart from any game: .lm, .js or .gcc [default: play a game]
    #[arg(conflicts_with_all = ["map", "lambdaman", "ghosts", "rules"])]
    file: Option<PathBuf>,
    /// The arguments of its `main`, or for machine code the slots of the first frame
    #[arg(value_name = "INT", allow_negative_numbers = true)]
    integers: Vec<i32>,
    /// Make the run fault after this many cycles; in a game, lower the limit of `main` and each move
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
    #[command(flatten)]
    game: GameOptions,
}

pub(crate) enum Subject {
    Run(Run),
    Game(Setup),
}

/// A program with its arguments.
pub(crate) struct Run {
    pub(crate) lambda_man: LambdaMan,
    arguments: Vec<Value>,
    max_cycles: Option<u64>,
}

impl SubjectOptions {
    pub(crate) fn load(&self) -> Result<Subject> {
        if let EngineName::Native = self.game.settings.engine {
            terminal::warn("--engine native has no effect: only the interpreter can be stepped");
        }
        let Some(file) = &self.file else {
            let mut setup = self.game.load()?;
            setup.settings.engine = Engine::Interpreter;
            setup.max_cycles = self.max_cycles;
            return Ok(Subject::Game(setup));
        };
        Ok(Subject::Run(Run {
            lambda_man: self.game.program.load(file)?,
            arguments: self.integers.iter().copied().map(Value::from).collect(),
            max_cycles: self.max_cycles,
        }))
    }
}

impl Subject {
    pub(crate) fn lambda_man(&self) -> &LambdaMan {
        match self {
            Self::Run(run) => &run.lambda_man,
            Self::Game(setup) => &setup.lambda_man,
        }
    }

    /// The symbols of Lambda-Man's program, then those of each ghost program.
    pub(crate) fn symbols(&self) -> Vec<Symbols<'_>> {
        let ghosts = match self {
            Self::Run(_) => &[][..],
            Self::Game(setup) => &setup.ghosts,
        };
        let ghosts = ghosts.iter().map(|ghost| ghost.symbols());
        std::iter::once(self.lambda_man().symbols())
            .chain(ghosts)
            .collect()
    }
}

impl Run {
    /// A machine that is about to run the first instruction.
    pub(crate) fn start(&self) -> Machine {
        let mut machine = Machine::new(&self.lambda_man.program, Engine::Interpreter);
        machine.start_run(&self.arguments, self.max_cycles);
        machine
    }
}
