//! Bitboards of four bits a cell, which the players use for their search.
//!
//! Tiles above 32768 are stored as 32768. At worst a player then picks a weaker move: the legal
//! moves and the game itself come from the exact [`Board`].

use super::board::{Board, Rank, slide_line};

const TOP_RANK: Rank = 15;

/// The four cells of a row or column, the first in the lowest bits.
pub(super) type Line = u16;

/// A value for each possible line.
pub(super) struct LineTable<T>(Box<[T; 1 << Line::BITS]>);

impl<T: Copy> LineTable<T> {
    pub(super) fn new(value_of: impl Fn([Rank; 4]) -> T) -> Self {
        let ranks = |line: Line| [0, 4, 8, 12].map(|shift| (line >> shift) as Rank & TOP_RANK);
        let values: Box<[T]> = (0..=Line::MAX).map(|line| value_of(ranks(line))).collect();
        Self(values.try_into().ok().expect("each line has a value"))
    }

    pub(super) fn of_rows(&self, board: Bitboard) -> [T; 4] {
        board.rows().map(|row| self.0[usize::from(row)])
    }
}

/// Where each line goes when it slides towards its start, and towards its end.
pub(super) fn slides() -> LineTable<[Line; 2]> {
    let reversed = |[a, b, c, d]: [Rank; 4]| [d, c, b, a];
    LineTable::new(|line| {
        let (left, right) = (slide_line(line).0, reversed(slide_line(reversed(line)).0));
        [pack(&left) as Line, pack(&right) as Line]
    })
}

fn pack(ranks: &[Rank]) -> u64 {
    let push = |bits: u64, &rank: &Rank| bits << 4 | u64::from(rank.min(TOP_RANK));
    ranks.iter().rev().fold(0, push)
}

/// The cells row by row, from the lowest bits up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Bitboard(u64);

impl From<Board> for Bitboard {
    fn from(board: Board) -> Self {
        Self(pack(&board.ranks))
    }
}

impl Bitboard {
    pub(super) fn from_rows([a, b, c, d]: [Line; 4]) -> Self {
        Self(u64::from(a) | u64::from(b) << 16 | u64::from(c) << 32 | u64::from(d) << 48)
    }

    fn rows(self) -> [Line; 4] {
        [0, 16, 32, 48].map(|shift| (self.0 >> shift) as Line)
    }

    pub(super) fn rank(self, cell: usize) -> usize {
        (self.0 >> (4 * cell)) as usize & usize::from(TOP_RANK)
    }

    /// The empty cells, each as a board with only a 2 there.
    pub(super) fn empty_cells(self) -> impl Iterator<Item = Self> {
        let halves = self.0 | self.0 >> 2;
        let mut empty_cells = !(halves | halves >> 1) & 0x1111_1111_1111_1111;
        std::iter::from_fn(move || {
            let lowest = empty_cells & empty_cells.wrapping_neg();
            empty_cells ^= lowest;
            (lowest != 0).then_some(Self(lowest))
        })
    }

    /// The board with a tile in one of its [`empty_cells`](Self::empty_cells).
    pub(super) fn with(self, cell: Self, rank: Rank) -> Self {
        Self(self.0 | (cell.0 * u64::from(rank)))
    }

    /// Rows become columns: first within each 2 x 2 block, then among the blocks.
    pub(super) fn transposed(self) -> Self {
        self.swap(0x0000_f0f0_0000_f0f0, 12)
            .swap(0x0000_0000_ff00_ff00, 24)
    }

    /// The eight boards that turning and mirroring make of this one.
    pub(super) fn symmetries(self) -> [Self; 8] {
        let mirror = |board: Self| {
            board
                .swap(0x0f0f_0f0f_0f0f_0f0f, 4)
                .swap(0x00ff_00ff_00ff_00ff, 8)
        };
        let flip = |board: Self| {
            board
                .swap(0x0000_ffff_0000_ffff, 16)
                .swap(0x0000_0000_ffff_ffff, 32)
        };
        let upright = [self, mirror(self), flip(self), mirror(flip(self))];
        let ([a, b, c, d], [e, f, g, h]) = (upright, upright.map(Self::transposed));
        [a, b, c, d, e, f, g, h]
    }

    /// Exchanges the bits of `mask` with those that lie `distance` above them.
    fn swap(self, mask: u64, distance: u32) -> Self {
        let difference = (self.0 ^ self.0 >> distance) & mask;
        Self(self.0 ^ difference ^ difference << distance)
    }
}
