//! The simulator.

use std::fmt::{self, Display};
use std::sync::Arc;

use super::road::{Command, MAX_TURNS, Road, State};

/// The columns that a drawing shows, and how many of them lie behind the bikes of a long road.
const DRAWN: usize = 80;
const DRAWN_BEHIND: usize = 20;

/// A road and its bikes at one moment. It never changes, and is cheap to clone.
///
/// It is parsed from the protocol's opening and first turn. It prints as the four lanes around the
/// bikes, with `B` for a bike, `*` for a wreck, and `|` for the last column that does not yet win.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crossing {
    pub(super) road: Arc<Road>,
    pub(super) state: State,
}

impl Crossing {
    /// The crossing one turn later. Once it is over, commands change nothing.
    #[must_use]
    pub fn after(&self, command: Command) -> Self {
        let mut next = self.clone();
        if !self.is_over() {
            next.state = self.road.after(self.state, command);
        }
        next
    }

    /// Whether enough bikes have passed the end of the road.
    pub fn is_won(&self) -> bool {
        self.survivors() >= self.needed() && self.road.is_crossed(self.state)
    }

    /// Whether it is won, too few bikes are left, or all 49 turns are used.
    pub fn is_over(&self) -> bool {
        self.is_won() || self.survivors() < self.needed() || self.state.turn >= MAX_TURNS
    }

    /// The four lanes from the top, with `.` for road and `0` for a hole.
    pub fn lanes(&self) -> impl Iterator<Item = &str> {
        self.road.lanes.iter().map(String::as_str)
    }

    /// How many bikes must cross.
    pub fn needed(&self) -> usize {
        self.road.needed
    }

    /// How many bikes are alive.
    pub fn survivors(&self) -> usize {
        self.state.survivors()
    }

    /// The lane of each live bike.
    pub fn bikes(&self) -> impl Iterator<Item = usize> {
        let alive = self.state.bikes.iter().filter(|bike| bike.alive);
        alive.map(|bike| bike.lane.into())
    }

    /// The column of the live bikes.
    pub fn x(&self) -> usize {
        self.state.x.into()
    }

    /// The columns that they covered in the last turn.
    pub fn speed(&self) -> usize {
        self.state.speed.into()
    }

    /// How many commands have been given.
    pub fn turn(&self) -> usize {
        self.state.turn.into()
    }
}

impl Display for Crossing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.road.length().max(self.x()) + 1;
        let behind = self.x().saturating_sub(DRAWN_BEHIND);
        let left = behind.min(width.saturating_sub(DRAWN));
        for (lane, cells) in self.lanes().enumerate() {
            let mut line: Vec<_> = cells.chars().chain(['|']).collect();
            line.resize(width, ' ');
            let mut bikes = self.state.bikes[..self.road.bikes].to_vec();
            bikes.sort_by_key(|bike| bike.alive);
            for bike in bikes.iter().filter(|bike| lane == bike.lane.into()) {
                if let Some(cell) = line.get_mut(usize::from(bike.x)) {
                    *cell = if bike.alive { 'B' } else { '*' };
                }
            }
            let shown: String = line.iter().skip(left).take(DRAWN).collect();
            writeln!(out, "{}", shown.trim_end())?;
        }
        Ok(())
    }
}
