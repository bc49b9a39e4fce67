//! One interface to the three players: expectimax, the network and the sample.

use anyhow::{Context, Result};
use lambdaman_emulator::gcc::{Program, Value};
use lambdaman_solvers::twenty48::{Board, Direction, Expectimax, Game, Network};

use super::history::History;
use super::one_move::decode_board;
use crate::commands::solve::sample::{self, SampleRun};

/// The number of the sample's `whole-game` request.
const WHOLE_GAME: i32 = 1;

pub(super) enum Player {
    Expectimax(Expectimax),
    Network(Network),
    Sample { sample: Program, depth: u8 },
}

/// Is asked before each move whether the game goes on.
type Continues<'a> = &'a dyn Fn(&History) -> Result<bool>;

impl Player {
    /// Plays a game until its board is stuck, or until `continues` stops it.
    pub(super) fn play(&mut self, seed: u32, continues: Continues) -> Result<History> {
        match self {
            Self::Expectimax(player) => play(seed, |board| player.choose(board), continues),
            Self::Network(network) => play(seed, |board| network.choose(board), continues),
            Self::Sample { sample, depth } => play_sample(sample, seed, *depth, continues),
        }
    }
}

fn play(
    seed: u32,
    mut choose: impl FnMut(Board) -> Option<Direction>,
    continues: Continues,
) -> Result<History> {
    let mut game = Game::new(seed);
    let mut history = History::new(seed, game.board());
    while continues(&history)?
        && let Some(direction) = choose(game.board())
    {
        game.play(direction);
        history.add(direction, game.board(), game.score());
    }
    Ok(history)
}

/// The sample holds the game's state, and gives a function that plays the next move.
fn play_sample(sample: &Program, seed: u32, depth: u8, continues: Continues) -> Result<History> {
    let mut run = SampleRun::new(sample);
    let request = [WHOLE_GAME, seed.cast_signed(), depth.into()].map(Value::from);
    let request = run.machine.tuple(&request);
    let answer = run.main(&[request])?;
    let (board, next_move) = run.split_pair(&answer)?;
    let mut history = History::new(seed, decode_board(&mut run, board)?);
    while continues(&history)? {
        let answer = run.call(&next_move)?;
        let Some((direction, position)) = run.machine.split(&answer) else {
            break;
        };
        let direction = Direction::ALL.get(sample::integer::<usize>(&direction)?);
        let direction = *direction.context(sample::WRONG_SHAPE)?;
        let (board, score) = run.split_pair(&position)?;
        let board = decode_board(&mut run, board)?;
        history.add(direction, board, sample::integer(&score)?);
    }
    history.cycles = Some(run.cycles);
    Ok(history)
}
