//! Tiles, and how they slide.

use std::fmt::{self, Display};

use crate::Error;

/// A tile's power of two: 1 for a 2, 11 for 2048, and 0 for an empty cell.
pub(super) type Rank = u8;

/// With this rank in every cell, a move's points still fit in 64 bits.
const MAX_RANK: u32 = 59;

/// The edge that the tiles move towards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Towards the first column.
    Left,
    /// Towards the last column.
    Right,
    /// Towards the first row.
    Up,
    /// Towards the last row.
    Down,
}

impl Direction {
    /// All four. A player takes the first of those that are equally good.
    pub const ALL: [Self; 4] = [Self::Left, Self::Right, Self::Up, Self::Down];

    /// The cells of each line, starting at the edge.
    fn lines(self) -> [[usize; 4]; 4] {
        match self {
            Self::Left => [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11], [12, 13, 14, 15]],
            Self::Right => [[3, 2, 1, 0], [7, 6, 5, 4], [11, 10, 9, 8], [15, 14, 13, 12]],
            Self::Up => [[0, 4, 8, 12], [1, 5, 9, 13], [2, 6, 10, 14], [3, 7, 11, 15]],
            Self::Down => [[12, 8, 4, 0], [13, 9, 5, 1], [14, 10, 6, 2], [15, 11, 7, 3]],
        }
    }
}

/// Four rows of four cells. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Board {
    pub(super) ranks: [Rank; 16],
}

impl Board {
    /// The board of these tiles, row by row, with 0 for an empty cell.
    ///
    /// Fails unless each tile is a power of two from 2 to 2^59.
    pub fn from_tiles(tiles: [u64; 16]) -> Result<Self, Error> {
        let mut board = Self::default();
        for (rank, tile) in board.ranks.iter_mut().zip(tiles) {
            *rank = match tile.checked_ilog2() {
                None => 0,
                Some(power @ 1..=MAX_RANK) if tile.is_power_of_two() => power as Rank,
                Some(_) => return Err(no_tile(tile)),
            };
        }
        Ok(board)
    }

    /// The tiles, row by row, with 0 for an empty cell.
    pub fn tiles(self) -> [u64; 16] {
        self.ranks.map(|rank| (1 << rank) & !1)
    }

    /// The largest tile, or 0 on an empty board.
    pub fn largest_tile(self) -> u64 {
        self.tiles().into_iter().fold(0, u64::max)
    }

    /// The board after a move and before its spawn, and the move's points.
    pub fn slide(self, direction: Direction) -> (Self, u64) {
        let (mut after, mut points) = (self, 0);
        for cells in direction.lines() {
            let (line, gained) = slide_line(cells.map(|cell| self.ranks[cell]));
            points += gained;
            for (cell, rank) in cells.into_iter().zip(line) {
                after.ranks[cell] = rank;
            }
        }
        (after, points)
    }

    /// Whether no move changes anything, which ends a game.
    pub fn is_stuck(self) -> bool {
        self.moves().next().is_none()
    }

    /// Each move that changes the board, with what [`slide`](Self::slide) gives for it.
    pub(super) fn moves(self) -> impl Iterator<Item = (Direction, Self, u64)> {
        Direction::ALL.into_iter().filter_map(move |direction| {
            let (after, points) = self.slide(direction);
            (after != self).then_some((direction, after, points))
        })
    }
}

fn no_tile(number: u64) -> Error {
    Error::new(format!(
        "{number} is not a tile: a cell holds 0, or a power of two from 2 to 2^{MAX_RANK}"
    ))
}

/// Slides a line towards its start, and gives the points too.
pub(super) fn slide_line(line: [Rank; 4]) -> ([Rank; 4], u64) {
    let mut tiles = line.into_iter().filter(|&rank| rank != 0).peekable();
    let mut points = 0;
    let slid = std::array::from_fn(|_| match tiles.next() {
        Some(rank) if tiles.next_if_eq(&rank).is_some() => {
            points += 2 << rank;
            rank + 1
        }
        other => other.unwrap_or(0),
    });
    (slid, points)
}

impl Display for Board {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.largest_tile().to_string().len().max(4) + 1;
        for row in self.tiles().chunks(4) {
            for tile in row {
                match tile {
                    0 => write!(out, "{:>width$}", '.')?,
                    _ => write!(out, "{tile:>width$}")?,
                }
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
