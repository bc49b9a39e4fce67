//! The debugger.
//!
//! The debugger plays the whole game from start to end (`execution.rs`). Wherever a program has to
//! stop, it reads commands (`command_loop.rs`) until one of them resumes. A game is deterministic, so
//! `back` replays it from the start, without stopping.

mod breakpoints;
mod command;
mod command_loop;
mod condition;
mod console;
mod execution;
mod expression;
mod help;
mod location;
mod processor;
mod program;
mod state;
mod stepping;
mod view;
mod warnings;
mod watch;

use anyhow::Result;
use lambdaman_emulator::game::{Failure, Tick};
use lambdaman_emulator::gcc::{Address, Instruction};
use lambdaman_emulator::ghc;
use rustc_hash::FxHashMap;

use self::breakpoints::Breakpoints;
pub use self::console::Console;
use self::program::{Player, Programs};
use self::stepping::Stepping;
use crate::setup::{GhostTestSetup, Target};

/// The most ticks from one move of Lambda-Man's to the next.
const LONGEST_MOVE: Tick = 137;

struct Debugger<'a> {
    programs: Programs<'a>,
    breakpoints: Breakpoints<'a>,
    console: &'a mut dyn Console,
    goal: Goal<'a>,
    /// How many more times the goal has to be reached.
    repeats: u32,
    history: History,
}

/// Where the programs are to stop next. Breakpoints and faults may come first.
enum Goal<'a> {
    /// The very first instruction.
    Beginning,
    Breakpoint,
    /// The start of a player's move of this number.
    Move(Player, u64),
    /// The same, with nothing shown and no stop on the way.
    Rewind(Player, u64),
    /// The start of Lambda-Man's first move on or after this tick, likewise.
    Tick(Tick),
    /// The first line of the present run, where this heading is to be shown.
    FirstLine(String),
    Stepping(Stepping<'a>),
}

/// What has happened since the latest start.
#[derive(Default)]
struct History {
    /// Each player's latest move.
    moves: FxHashMap<Player, Move>,
    /// The failures that have stopped the game once, and will not again.
    failures: Vec<Failure>,
    /// The same for the ghosts, by program.
    ghost_faults: Vec<(usize, ghc::Ending, Option<Address>)>,
}

#[derive(Clone, Copy)]
struct Move {
    /// Counted from 1, after 0 for Lambda-Man's `main`.
    number: u64,
    tick: Tick,
}

/// Why a run or a game is abandoned.
enum Abort {
    Restart,
    Quit,
    Error(anyhow::Error),
}

impl From<anyhow::Error> for Abort {
    fn from(error: anyhow::Error) -> Self {
        Self::Error(error)
    }
}

/// Obeys the commands from the console until they end.
pub fn debug(target: &Target, console: &mut dyn Console) -> Result<()> {
    let (symbols, lambda_man) = (target.symbols(), target.lambda_man());
    let code = lambda_man.program.instructions();
    let statements = lambda_man.source_map().map(|map| map.statements(code));
    let programs = Programs::new(target, &symbols, statements.as_ref());
    let mut debugger = Debugger::new(programs, code, console);
    match target {
        Target::Run(run) => debugger.repeat(|debugger| debugger.play_run(run)),
        Target::Game(setup) => {
            if let Some(last) = setup.until_tick {
                debugger.goal = Goal::Tick(last.saturating_sub(LONGEST_MOVE - 1));
            }
            debugger.repeat(|debugger| debugger.play_game(setup))
        }
    }
}

/// The same for one of a ghost's tests.
pub fn debug_ghost_test(test: &GhostTestSetup, console: &mut dyn Console) -> Result<()> {
    let symbols = test.ghost.symbols();
    let programs = Programs::of_ghost(&test.ghost, &symbols);
    Debugger::new(programs, &[], console).repeat(|debugger| debugger.play_ghost_test(test))
}

impl<'a> Debugger<'a> {
    /// `code` is Lambda-Man's.
    fn new(programs: Programs<'a>, code: &'a [Instruction], console: &'a mut dyn Console) -> Self {
        Self {
            programs,
            breakpoints: Breakpoints::new(code),
            console,
            goal: Goal::Beginning,
            repeats: 0,
            history: History::default(),
        }
    }

    /// Plays from the start, as often as the user asks for that.
    fn repeat(&mut self, play: impl Fn(&mut Self) -> Result<(), Abort>) -> Result<()> {
        loop {
            self.history = History::default();
            match play(self) {
                Err(Abort::Restart) => {}
                Err(Abort::Error(error)) => return Err(error),
                Ok(()) | Err(Abort::Quit) => return Ok(()),
            }
        }
    }
}

impl Goal<'_> {
    /// Whether the way there is played with nothing shown and no stop.
    fn is_silent(&self) -> bool {
        matches!(self, Self::Rewind(..) | Self::Tick(_))
    }
}

impl History {
    /// Notes that a player starts a move, and gives the one before it.
    fn add_move(&mut self, player: Player, tick: Tick) -> Option<Move> {
        let number = self.next_move(player);
        self.moves.insert(player, Move { number, tick })
    }

    /// The number that a player's next move will have.
    fn next_move(&self, player: Player) -> u64 {
        let first = u64::from(player != Player::LambdaMan);
        (self.moves.get(&player)).map_or(first, |latest| latest.number + 1)
    }
}
