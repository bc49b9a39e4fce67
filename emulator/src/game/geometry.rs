//! Positions on a map, and directions.

use std::fmt;

/// One of the four directions. `as u8` gives its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Direction {
    /// Towards smaller y.
    Up,
    /// Towards larger x.
    Right,
    /// Towards larger y.
    Down,
    /// Towards smaller x.
    Left,
}

impl Direction {
    /// The directions in the order of their codes.
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    /// The opposite direction.
    pub fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }

    pub(super) fn from_code(code: i32) -> Option<Self> {
        Self::ALL.get(usize::try_from(code).ok()?).copied()
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(["up", "right", "down", "left"][*self as usize])
    }
}

/// A position on a map, counted from 0 at the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// The column.
    pub x: u8,
    /// The row.
    pub y: u8,
}

impl Position {
    /// The neighbouring position. Coordinates wrap, which never happens inside a map's outer wall.
    pub fn towards(self, direction: Direction) -> Self {
        let (right, down) = [(0, -1), (1, 0), (0, 1), (-1, 0)][direction as usize];
        Self {
            x: self.x.wrapping_add_signed(right),
            y: self.y.wrapping_add_signed(down),
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "({}, {})", self.x, self.y)
    }
}
