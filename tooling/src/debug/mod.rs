//! The debugger.
//!
//! A game calls its programs, so the debugger does not call the game for each command. It plays
//! from start to end ([`follow`]), and holds its conversation ([`converse`]) from within whatever
//! run has to stop. Nothing in a game is random, so going back is playing again with eyes shut.

mod arrivals;
mod breakpoints;
mod caveat;
mod command;
mod condition;
mod console;
mod converse;
mod entrances;
mod expression;
mod follow;
mod help;
mod motion;
mod place;
mod processor;
mod program;
mod state;
mod stops;
mod view;

use anyhow::Result;
use lambdaman_emulator::game::{Failure, Tick};
use lambdaman_emulator::gcc::Address;
use lambdaman_emulator::ghc;
use rustc_hash::FxHashMap;

use self::breakpoints::Breakpoints;
pub use self::console::Console;
use self::motion::Motion;
use self::program::{Player, Programs};
use self::stops::Stops;
use crate::setup::Target;

struct Debugger<'a> {
    programs: Programs<'a>,
    breakpoints: Breakpoints<'a>,
    console: &'a mut dyn Console,
    goal: Goal<'a>,
    /// How many more times the goal has to be reached.
    repeats: u32,
    history: History,
}

/// What the programs are running towards. Breakpoints and faults may come first.
enum Goal<'a> {
    /// The very first instruction.
    Beginning,
    Breakpoint,
    /// The start of a player's move of this number.
    Move(Player, u64),
    /// The same, with nothing shown and no stop on the way.
    Rewind(Player, u64),
    /// The first line of the present run, where this headline is to be shown.
    FirstLine(String),
    Motion(Motion<'a>),
}

/// What has happened since the latest start.
#[derive(Default)]
struct History {
    /// Each player's latest move.
    moves: FxHashMap<Player, Move>,
    /// The failures that have stopped the game once, and will not again.
    failures: Vec<Failure>,
    /// The same for the ghosts, by program.
    mishaps: Vec<(usize, ghc::Ending, Option<Address>)>,
}

#[derive(Clone, Copy)]
struct Move {
    /// Counted from 1, after 0 for Lambda-Man's `main`.
    number: u64,
    tick: Tick,
}

/// Why a run or a game is abandoned.
enum Leave {
    Restart,
    Quit,
    Error(anyhow::Error),
}

impl From<anyhow::Error> for Leave {
    fn from(error: anyhow::Error) -> Self {
        Self::Error(error)
    }
}

/// Obeys the commands from the console until they end.
pub fn debug(target: &Target, console: &mut dyn Console) -> Result<()> {
    let (symbols, stops) = (target.symbols(), Stops::new(target.lambda_man()));
    let mut debugger = Debugger {
        programs: Programs::new(target, &symbols, &stops),
        breakpoints: Breakpoints::new(target.lambda_man().program.instructions()),
        console,
        goal: Goal::Beginning,
        repeats: 0,
        history: History::default(),
    };
    loop {
        debugger.history = History::default();
        let flow = match target {
            Target::Run(run) => debugger.follow_run(run),
            Target::Game(setup) => debugger.follow_game(setup),
        };
        match flow {
            Err(Leave::Restart) => {}
            Err(Leave::Error(error)) => return Err(error),
            Ok(()) | Err(Leave::Quit) => return Ok(()),
        }
    }
}

impl History {
    /// The number that a player's next move will have.
    fn next_move(&self, player: Player) -> u64 {
        let first = u64::from(player != Player::LambdaMan);
        (self.moves.get(&player)).map_or(first, |latest| latest.number + 1)
    }
}
