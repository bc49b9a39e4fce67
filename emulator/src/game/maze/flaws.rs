//! Finds where a playable map breaks the contest's further rules.

use std::fmt;

use rustc_hash::FxHashSet;

use crate::game::Direction::{self, Down, Right};
use crate::game::{Cell, Map, Position};

/// Something that the contest promised no map would have. Such a map still plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flaw {
    /// A 2 x 2 square without a wall, with this top left corner.
    OpenSquare(Position),
    /// A part of the maze that Lambda-Man cannot reach, and that is not empty.
    OutOfReach {
        /// The first place in it that holds something.
        position: Position,
        /// How many ordinary pills it holds.
        pills: usize,
    },
}

impl Flaw {
    /// Where to point on the map.
    pub fn position(self) -> Position {
        match self {
            Self::OpenSquare(position) | Self::OutOfReach { position, .. } => position,
        }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OpenSquare(corner) => write!(out, "the 2 x 2 square from {corner} has no wall"),
            Self::OutOfReach { position, pills } => {
                write!(out, "Lambda-Man cannot reach {position}")?;
                match pills {
                    0 => Ok(()),
                    1 => write!(out, ", and cannot win without the pill in that part"),
                    _ => write!(
                        out,
                        ", and cannot win without the {pills} pills in that part"
                    ),
                }
            }
        }
    }
}

impl Map {
    /// The parts that are out of reach and then the open squares, each in reading order.
    pub fn flaws(&self) -> Vec<Flaw> {
        let mut seen = FxHashSet::default();
        self.flood(self.lambda_man_start(), &mut seen);
        let mut flaws = Vec::new();
        for (position, cell) in self.cells() {
            if !matches!(cell, Cell::Wall | Cell::Empty) && !seen.contains(&position) {
                let pills = self.flood(position, &mut seen);
                flaws.push(Flaw::OutOfReach { position, pills });
            }
        }
        let is_open = |&position: &Position| self.cell(position) != Cell::Wall;
        let positions = self.cells().map(|(position, _)| position);
        let corners = positions.filter(|&corner| {
            let beside = corner.towards(Right);
            let square = [corner, beside, corner.towards(Down), beside.towards(Down)];
            square.iter().all(is_open)
        });
        flaws.extend(corners.map(Flaw::OpenSquare));
        flaws
    }

    /// Marks all that can be reached from `start`, and counts its pills.
    fn flood(&self, start: Position, seen: &mut FxHashSet<Position>) -> usize {
        let (mut pending, mut pills) = (vec![start], 0);
        while let Some(position) = pending.pop() {
            let cell = self.cell(position);
            if cell != Cell::Wall && seen.insert(position) {
                pills += usize::from(cell == Cell::Pill);
                pending.extend(Direction::ALL.map(|way| position.towards(way)));
            }
        }
        pills
    }
}
