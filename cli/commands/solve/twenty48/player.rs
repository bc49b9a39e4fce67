//! One interface to the three players: expectimax, the network and the sample.

use anyhow::{Context, Result};
use lambdaman_emulator::gcc::Value;
use lambdaman_solvers::twenty48::{Board, Direction, Expectimax, Game, Network};

use super::one_move::decode_board;
use crate::commands::solve::common::Solver;
use crate::commands::solve::sample::{self, Sample, SampleRun};

/// The number of the sample's `whole-game` request.
const WHOLE_GAME: i32 = 1;

#[derive(Clone, Copy)]
pub(super) struct Position {
    pub(super) board: Board,
    pub(super) score: u64,
}

impl Position {
    pub(super) fn of(game: &Game) -> Self {
        Self {
            board: game.board(),
            score: game.score(),
        }
    }
}

/// A move, and the position after its spawn.
pub(super) type Turn = (Direction, Position);

pub(super) enum Player {
    Expectimax(Expectimax),
    Network(Network),
    Sample { sample: Sample, depth: u8 },
}

impl Player {
    pub(super) fn expectimax(depth: u8, solver: Solver) -> Result<Self> {
        Ok(match Sample::for_solver(solver, "2048")? {
            Some(sample) => Self::Sample { sample, depth },
            None => Self::Expectimax(Expectimax::new(depth)),
        })
    }

    /// A new game, and its first position.
    pub(super) fn start(&mut self, seed: u32) -> Result<(RunningGame<'_>, Position)> {
        let choose: Choose<'_> = match self {
            Self::Expectimax(player) => Box::new(|board| player.choose(board)),
            Self::Network(network) => Box::new(|board| network.choose(board)),
            Self::Sample { sample, depth } => return start_sample(sample, seed, *depth),
        };
        let game = Game::new(seed);
        let position = Position::of(&game);
        Ok((RunningGame::Native(game, choose), position))
    }
}

type Choose<'a> = Box<dyn FnMut(Board) -> Option<Direction> + 'a>;

/// A game in progress, with its player.
pub(super) enum RunningGame<'a> {
    Native(Game, Choose<'a>),
    /// The sample holds the game's state, and gives a function that plays the next move.
    Sample(Box<SampleRun>, Value),
}

impl RunningGame<'_> {
    /// Makes the next move, unless the board is stuck.
    pub(super) fn play(&mut self) -> Result<Option<Turn>> {
        match self {
            Self::Native(game, choose) => Ok(choose(game.board()).map(|direction| {
                game.play(direction);
                (direction, Position::of(game))
            })),
            Self::Sample(run, function) => play_sample(run, function),
        }
    }

    pub(super) fn cycles(&self) -> Option<u64> {
        match self {
            Self::Native(..) => None,
            Self::Sample(run, _) => Some(run.cycles),
        }
    }
}

fn start_sample(sample: &Sample, seed: u32, depth: u8) -> Result<(RunningGame<'static>, Position)> {
    let mut run = sample.start();
    let request = [WHOLE_GAME, seed.cast_signed(), depth.into()].map(Value::from);
    let request = run.machine.tuple(&request);
    let answer = run.main(&[request])?;
    let (board, function) = run.split_pair(&answer)?;
    let board = decode_board(&mut run, board)?;
    Ok((
        RunningGame::Sample(Box::new(run), function),
        Position { board, score: 0 },
    ))
}

fn play_sample(run: &mut SampleRun, function: &Value) -> Result<Option<Turn>> {
    let answer = run.call(function)?;
    let Some((direction, position)) = run.machine.split(&answer) else {
        return Ok(None);
    };
    let direction = Direction::ALL.get(sample::integer::<usize>(&direction)?);
    let (board, score) = run.split_pair(&position)?;
    let position = Position {
        board: decode_board(run, board)?,
        score: sample::integer(&score)?,
    };
    Ok(Some((*direction.context(sample::WRONG_SHAPE)?, position)))
}
