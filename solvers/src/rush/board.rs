//! The lot, its vehicles and the rules for sliding them.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::Error;

pub(super) const SIDE: usize = 6;
pub(super) const RED_ROW: usize = 2;
/// The red car's offset once it covers the last two columns.
pub(super) const EXIT: usize = SIDE - 2;

/// A set of cells: a bit for each, row by row.
pub(super) type Cells = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Vehicle {
    pub(super) letter: char,
    pub(super) horizontal: bool,
    /// The row or column that it slides along.
    pub(super) track: usize,
    pub(super) length: usize,
    /// Cells between it and the left or top edge.
    pub(super) offset: usize,
}

impl Vehicle {
    /// The cell at `offset` along its track.
    pub(super) fn track_cell(self, offset: usize) -> Cells {
        match self.horizontal {
            true => 1 << (self.track * SIDE + offset),
            false => 1 << (offset * SIDE + self.track),
        }
    }

    /// The cells that it would cover at `offset`.
    pub(super) fn cells_at(self, offset: usize) -> Cells {
        let along = offset..offset + self.length;
        along.map(|offset| self.track_cell(offset)).sum()
    }

    pub(super) fn cells(self) -> Cells {
        self.cells_at(self.offset)
    }

    /// The slide that takes it between two offsets.
    pub(super) fn slide(self, from: usize, to: usize) -> Slide {
        Slide {
            letter: self.letter,
            horizontal: self.horizontal,
            shift: to as i8 - from as i8,
        }
    }
}

/// One vehicle's move, written as its letter, a direction and a distance: `XR4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slide {
    letter: char,
    horizontal: bool,
    /// Positive is right or down.
    shift: i8,
}

impl Slide {
    /// How many cells the vehicle goes.
    pub fn steps(self) -> usize {
        self.shift.unsigned_abs().into()
    }
}

impl FromStr for Slide {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let misspelt = || {
            Error::new(
                "a move is a vehicle's letter, one of U, D, L and R, and a distance, as in `XR4`",
            )
        };
        let &[letter @ b'A'..=b'Z', direction, digit @ b'1'..=b'9'] = text.as_bytes() else {
            return Err(misspelt());
        };
        let distance = (digit - b'0') as i8;
        let (horizontal, shift) = match direction {
            b'L' => (true, -distance),
            b'R' => (true, distance),
            b'U' => (false, -distance),
            b'D' => (false, distance),
            _ => return Err(misspelt()),
        };
        Ok(Self {
            letter: letter.into(),
            horizontal,
            shift,
        })
    }
}

impl Display for Slide {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let directions = if self.horizontal { b"LR" } else { b"UD" };
        let direction = char::from(directions[usize::from(self.shift > 0)]);
        write!(out, "{}{direction}{}", self.letter, self.steps())
    }
}

/// A position. It prints as six lines, with `.` for an empty cell and `x` for a wall.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    /// The red car comes first.
    pub(super) vehicles: Vec<Vehicle>,
    pub(super) walls: Cells,
}

impl Board {
    /// The red car's letter.
    pub fn red_car(&self) -> char {
        self.vehicles[0].letter
    }

    /// Whether the red car stands at the exit.
    pub fn is_solved(&self) -> bool {
        self.vehicles[0].offset == EXIT
    }

    /// The board after a slide. Fails if the slide is illegal.
    pub fn after(&self, slide: Slide) -> Result<Self, Error> {
        let letter = slide.letter;
        let mut board = self.clone();
        let mut vehicles = board.vehicles.iter_mut();
        let Some(vehicle) = vehicles.find(|vehicle| vehicle.letter == letter) else {
            return Err(Error::new(format!("the board has no vehicle {letter}")));
        };
        let refuse = |what: &str| Error::new(format!("{letter} {what}"));
        if vehicle.horizontal != slide.horizontal {
            return Err(refuse("cannot slide sideways"));
        }
        for _ in 0..slide.steps() {
            let step = slide.shift.signum().into();
            let offset = (vehicle.offset.checked_add_signed(step))
                .filter(|offset| offset + vehicle.length <= SIDE)
                .ok_or_else(|| refuse("would leave the lot"))?;
            match self.occupant(vehicle.cells_at(offset) & !vehicle.cells()) {
                Some('x') => return Err(refuse("would run into a wall")),
                Some(other) => return Err(refuse(&format!("would run into {other}"))),
                None => vehicle.offset = offset,
            }
        }
        Ok(board)
    }

    fn occupant(&self, cell: Cells) -> Option<char> {
        let mut vehicles = self.vehicles.iter();
        let vehicle = vehicles.find(|vehicle| vehicle.cells() & cell != 0);
        let wall = (self.walls & cell != 0).then_some('x');
        vehicle.map(|vehicle| vehicle.letter).or(wall)
    }
}

impl Display for Board {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in 0..SIDE {
            let cells = (0..SIDE).map(|column| self.occupant(1 << (row * SIDE + column)));
            let line: String = cells.map(|letter| letter.unwrap_or('.')).collect();
            writeln!(out, "{line}")?;
        }
        Ok(())
    }
}
