//! The rules: what a command does to the bikes on a road.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::Error;

pub(super) const LANES: usize = 4;
pub(super) const MAX_SPEED: u8 = 49;
pub(super) const MAX_TURNS: u8 = 49;

/// What all live bikes do in one turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Command {
    /// Go faster by 1.
    Speed,
    /// Go on as before.
    Wait,
    /// Fly over all cells but the last.
    Jump,
    /// Change to the lane above.
    Up,
    /// Change to the lane below.
    Down,
    /// Go slower by 1.
    Slow,
}

impl Command {
    /// All six, in the order in which the search tries them.
    pub const ALL: [Self; 6] = [
        Self::Speed,
        Self::Wait,
        Self::Jump,
        Self::Up,
        Self::Down,
        Self::Slow,
    ];
}

/// Reads a command as the protocol spells it.
impl FromStr for Command {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        let command = Self::ALL
            .into_iter()
            .find(|command| command.to_string() == word);
        command.ok_or_else(|| Error::new("a command is SPEED, SLOW, WAIT, JUMP, UP or DOWN"))
    }
}

impl Display for Command {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Speed => "SPEED",
            Self::Wait => "WAIT",
            Self::Jump => "JUMP",
            Self::Up => "UP",
            Self::Down => "DOWN",
            Self::Slow => "SLOW",
        })
    }
}

/// A destroyed bike stays where it fell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Bike {
    pub(super) x: u16,
    pub(super) lane: u8,
    pub(super) alive: bool,
}

/// All that changes during a crossing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct State {
    /// Commands given so far.
    pub(super) turn: u8,
    pub(super) speed: u8,
    pub(super) x: u16,
    /// Those beyond the road's number of bikes are never alive.
    pub(super) bikes: [Bike; LANES],
}

impl State {
    /// A bit for each lane that holds a live bike.
    pub(super) fn lanes(self) -> u8 {
        let bit = |bike: &Bike| u8::from(bike.alive) << bike.lane;
        self.bikes.iter().map(bit).sum()
    }

    pub(super) fn survivors(self) -> usize {
        self.bikes.iter().filter(|bike| bike.alive).count()
    }
}

/// All that stays the same during a crossing.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Road {
    pub(super) bikes: usize,
    pub(super) needed: usize,
    pub(super) lanes: Vec<String>,
    /// For each column and lane, the column of the first hole from there on. The last entry, which
    /// has none, stands for all beyond the end.
    next_holes: Vec<[u16; LANES]>,
}

impl Road {
    /// `lanes` are four equally long lines of `.` and `0`.
    pub(super) fn new(bikes: usize, needed: usize, lanes: Vec<String>) -> Self {
        let length = lanes[0].len();
        let mut next_holes = vec![[u16::MAX; LANES]; length + 1];
        for x in (0..length).rev() {
            next_holes[x] = std::array::from_fn(|lane| match lanes[lane].as_bytes()[x] {
                b'0' => x as u16,
                _ => next_holes[x + 1][lane],
            });
        }
        Self {
            bikes,
            needed,
            lanes,
            next_holes,
        }
    }

    pub(super) fn length(&self) -> usize {
        self.next_holes.len() - 1
    }

    pub(super) fn is_crossed(&self, state: State) -> bool {
        usize::from(state.x) > self.length()
    }

    pub(super) fn after(&self, state: State, command: Command) -> State {
        let speed = match command {
            Command::Speed => MAX_SPEED.min(state.speed + 1),
            Command::Slow => state.speed.saturating_sub(1),
            _ => state.speed,
        };
        let shift = match command {
            Command::Up if state.lanes() & 1 == 0 => -1,
            Command::Down if state.lanes() >> (LANES - 1) == 0 => 1,
            _ => 0,
        };
        let x = state.x + u16::from(speed);
        let first_touched = match command {
            Command::Jump => x.max(state.x + 1),
            _ => state.x + 1,
        };
        let holes = self.next_holes[self.length().min(first_touched.into())];
        let mut bikes = state.bikes;
        for bike in bikes.iter_mut().filter(|bike| bike.alive) {
            let old_hole = holes[usize::from(bike.lane)];
            // The last cell is reached in the new lane alone.
            if old_hole < x {
                (bike.x, bike.alive) = (old_hole, false);
            } else {
                bike.lane = bike.lane.wrapping_add_signed(shift);
                let hole = holes[usize::from(bike.lane)];
                (bike.x, bike.alive) = (x.min(hole), hole > x);
            }
        }
        State {
            turn: state.turn + 1,
            speed,
            x,
            bikes,
        }
    }
}
