//! What the profiler and the debugger work on: all that `run` takes, or all that `play` does.

use std::path::PathBuf;

use anyhow::Result;
use lambdaman_emulator::gcc::{Engine, Machine, Value};

use crate::load::LambdaMan;
use crate::options::{GameOptions, Setup};
use crate::symbols::Symbols;

#[derive(clap::Args)]
pub(crate) struct SubjectOptions {
    /// A program to run apart from any game: .lm, .js or .gcc [default: play a game]
    #[arg(conflicts_with_all = ["map", "lambdaman", "ghosts", "rules"])]
    file: Option<PathBuf>,
    /// The arguments of its `main`, or for machine code the slots of the first frame
    #[arg(value_name = "INT", allow_negative_numbers = true)]
    integers: Vec<i32>,
    /// Make it fault after this many cycles [default: no limit]
    #[arg(long, value_name = "N", requires = "file")]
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
    /// Whatever `--engine` says, only the interpreter can be watched closely.
    pub(crate) fn load(&self) -> Result<Subject> {
        let Some(file) = &self.file else {
            let mut setup = self.game.load()?;
            setup.settings.engine = Engine::Interpreter;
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
