//! An n-tuple network that learns by temporal differences.
//!
//! It estimates the points that are still to come from an afterstate: the board after a move and
//! before its spawn. The estimate is a sum of weights, one for the tiles in each tuple of cells, on
//! each of the board's symmetries.

use std::fmt::{self, Debug};

use super::bitboard::Bitboard;
use super::board::{Board, Direction};
use super::game::Game;
use crate::Error;

/// Groups of five learn within minutes, and their weights stay in a processor's cache.
const TUPLES: [[usize; 5]; 4] = [
    [0, 1, 2, 3, 4],
    [4, 5, 6, 7, 8],
    [0, 1, 2, 4, 5],
    [4, 5, 6, 8, 9],
];
const WEIGHTS_PER_TUPLE: usize = 16usize.pow(5);
const WEIGHTS: usize = TUPLES.len() * WEIGHTS_PER_TUPLE;
const FEATURES: usize = TUPLES.len() * 8;

/// The share of the error that one update removes. It has halved after `GAMES_TO_HALVE_RATE` games.
const INITIAL_LEARNING_RATE: f32 = 0.2;
const MIN_LEARNING_RATE: f32 = 0.005;
const GAMES_TO_HALVE_RATE: f32 = 10_000.0;
/// The lambda of TD(lambda): the weight of the later return in a target, against the next estimate.
const TRACE_DECAY: f32 = 0.5;
/// Training uses seeds that people are unlikely to evaluate the network on.
const FIRST_TRAINING_SEED: u32 = 1 << 31;

const MAGIC: &[u8] = b"lman2048";
const VERSION: u32 = 1;

/// The player that learns. The default is untrained.
///
/// ```
/// use lambdaman_solvers::twenty48::Network;
///
/// let mut network = Network::default();
/// let game = network.train();
/// assert!(game.board().is_stuck());
/// assert_eq!(Network::from_bytes(&network.to_bytes())?.games(), 1);
/// # Ok::<(), lambdaman_solvers::Error>(())
/// ```
#[derive(Clone)]
pub struct Network {
    weights: Vec<f32>,
    games: u32,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            weights: vec![0.0; WEIGHTS],
            games: 0,
        }
    }
}

impl Debug for Network {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Network")
            .field("games", &self.games)
            .finish_non_exhaustive()
    }
}

impl Network {
    /// The move that promises most points, without any search, unless the board is stuck.
    pub fn choose(&self, board: Board) -> Option<Direction> {
        self.best_move(board).map(|best| best.0)
    }

    /// How many games it has learnt from.
    pub fn games(&self) -> u32 {
        self.games
    }

    /// Plays a game, learns from it, and gives its end. The games are the same on every run.
    pub fn train(&mut self) -> Game {
        let mut game = Game::new(FIRST_TRAINING_SEED.wrapping_add(self.games));
        let mut history = Vec::new();
        while let Some((direction, after, points)) = self.best_move(game.board()) {
            history.push((Bitboard::from(after), points as f32));
            game.play(direction);
        }
        let rate = MIN_LEARNING_RATE
            .max(INITIAL_LEARNING_RATE / (1.0 + self.games as f32 / GAMES_TO_HALVE_RATE));
        // A backward pass computes each lambda-return from the next one.
        let mut target = 0.0;
        for (board, points) in history.into_iter().rev() {
            let estimate = self.learn(board, target, rate);
            target = points + TRACE_DECAY * target + (1.0 - TRACE_DECAY) * estimate;
        }
        self.games = self.games.saturating_add(1);
        game
    }

    /// The stored form: `lman2048`, the version, the number of games, and the weights as IEEE
    /// floats. Each number has 32 bits, and is little-endian.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [MAGIC, &VERSION.to_le_bytes(), &self.games.to_le_bytes()].concat();
        bytes.extend(self.weights.iter().flat_map(|weight| weight.to_le_bytes()));
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. Fails on anything else, or another version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let damaged = || Error::new("it is cut short or damaged");
        let numbers = bytes.strip_prefix(MAGIC);
        let numbers = numbers.ok_or_else(|| Error::new("it is not a file of weights"))?;
        let ([version, games, weights @ ..], spare) = numbers.as_chunks() else {
            return Err(damaged());
        };
        let version = u32::from_le_bytes(*version);
        if version != VERSION {
            return Err(Error::new(format!(
                "it has version {version}, and this release reads only version {VERSION}"
            )));
        }
        let weights: Vec<_> = weights.iter().copied().map(f32::from_le_bytes).collect();
        let is_whole = weights.len() == WEIGHTS && spare.is_empty();
        if !is_whole || !weights.iter().all(|weight| weight.is_finite()) {
            return Err(damaged());
        }
        Ok(Self {
            weights,
            games: u32::from_le_bytes(*games),
        })
    }

    fn best_move(&self, board: Board) -> Option<(Direction, Board, u64)> {
        let scored = board.moves().map(|choice @ (_, after, points)| {
            let estimate = self.estimate(&features(after.into()));
            (points as f32 + estimate, choice)
        });
        let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
        best.map(|(_, choice)| choice)
    }

    fn estimate(&self, features: &[usize; FEATURES]) -> f32 {
        features.iter().map(|&feature| self.weights[feature]).sum()
    }

    /// Moves the board's estimate towards the target, and gives the new one.
    fn learn(&mut self, board: Bitboard, target: f32, rate: f32) -> f32 {
        let features = features(board);
        let estimate = self.estimate(&features);
        let change = rate * (target - estimate);
        for feature in features {
            self.weights[feature] += change / FEATURES as f32;
        }
        estimate + change
    }
}

/// The indices of the weights that a board selects.
fn features(board: Bitboard) -> [usize; FEATURES] {
    let mut features = [0; FEATURES];
    for (indices, view) in features.chunks_mut(TUPLES.len()).zip(board.symmetries()) {
        for (tuple, cells) in TUPLES.iter().enumerate() {
            let push = |index, &cell| index << 4 | view.rank(cell);
            indices[tuple] = cells.iter().rev().fold(tuple, push);
        }
    }
    features
}
