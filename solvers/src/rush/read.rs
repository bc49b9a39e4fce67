//! Reads boards in both formats, and solutions.

use std::str::FromStr;

use super::board::{Board, RED_ROW, SIDE, Slide, Vehicle};
use crate::Error;
use crate::text::{self, Excerpt};

const AREA: usize = SIDE * SIDE;

/// A character of a board, with its place in the text.
type Mark<'a> = (char, Excerpt<'a>);

/// Reads one or more boards, each either six lines of six cells or one line of 36.
///
/// `.` or `o` is empty, `x` is a wall and a capital letter is a vehicle. The red car is `X` on six
/// lines and `A` on one; either letter will do where the usual one cannot be meant. The numbers
/// around a board in a line of Fogleman's database are skipped.
pub fn read_boards(text: &str) -> Result<Vec<Board>, Error> {
    let mut lines = text::lines(text);
    let mut boards = Vec::new();
    while let Some(line) = lines.next() {
        boards.push(read_board(line, &mut lines)?);
    }
    if boards.is_empty() {
        return Err(no_board());
    }
    Ok(boards)
}

/// Reads exactly one board, as [`read_boards`] would.
impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut lines = text::lines(text);
        let board = read_board(lines.next().ok_or_else(no_board)?, &mut lines)?;
        match lines.next() {
            Some(line) => Err(line.error("there is more after the board")),
            None => Ok(board),
        }
    }
}

impl Board {
    /// Reads a solution, of slides separated by line ends or blanks, and replays it.
    ///
    /// Fails at the first slide that is illegal, or if the board does not end solved.
    pub fn verify(&self, solution: &str) -> Result<Vec<Slide>, Error> {
        let mut board = self.clone();
        let mut slides = Vec::new();
        let mut last = Excerpt::NOTHING;
        for word in text::lines(solution).flat_map(Excerpt::words) {
            let slide = word.text.parse().map_err(|cause| word.error(cause))?;
            board = board.after(slide).map_err(|cause| word.error(cause))?;
            slides.push(slide);
            last = word;
        }
        if !board.is_solved() {
            return Err(last.error("the moves end before the red car is at the exit"));
        }
        Ok(slides)
    }
}

fn no_board() -> Error {
    Excerpt::NOTHING.error("there is no board")
}

fn read_board<'a>(
    first: Excerpt<'a>,
    lines: &mut impl Iterator<Item = Excerpt<'a>>,
) -> Result<Board, Error> {
    let marks = read_marks(without_counts(first))?;
    let (marks, red) = match marks.len() {
        SIDE => {
            let marks = read_other_rows(marks, first, lines)?;
            let is_fogleman = !marks.iter().any(|mark| mark.0 == 'X') && is_red(&marks, 'A');
            (marks, if is_fogleman { 'A' } else { 'X' })
        }
        AREA => {
            let is_course = is_red(&marks, 'X') && !is_red(&marks, 'A');
            (marks, if is_course { 'X' } else { 'A' })
        }
        count => {
            return Err(first.error(format!(
                "a line has {SIDE} cells for a row or {AREA} for a whole board, not {count}"
            )));
        }
    };
    arrange(&marks, red, first)
}

/// The board in a database line, `MOVES BOARD STATES`; any other line as it is.
fn without_counts(line: Excerpt<'_>) -> Excerpt<'_> {
    let mut others = line
        .words()
        .filter(|word| word.text.parse::<u64>().is_err());
    match (others.next(), others.next()) {
        (Some(board), None) if board.text.len() > SIDE => board,
        _ => line,
    }
}

fn read_marks(line: Excerpt<'_>) -> Result<Vec<Mark<'_>>, Error> {
    let check = |(count, (letter, place)): (usize, Mark<'_>)| match letter {
        _ if count > AREA => Err(place.error(format!("a board has only {AREA} cells"))),
        '.' | 'o' | 'x' | 'A'..='Z' => Ok(()),
        _ => Err(place.error(format!(
            "{letter:?} is not a cell: `.` or `o` is empty, `x` a wall, a capital letter a vehicle"
        ))),
    };
    line.characters().enumerate().try_for_each(check)?;
    Ok(line.characters().collect())
}

fn read_other_rows<'a>(
    mut marks: Vec<Mark<'a>>,
    mut line: Excerpt<'a>,
    lines: &mut impl Iterator<Item = Excerpt<'a>>,
) -> Result<Vec<Mark<'a>>, Error> {
    for rows in 1..SIDE {
        let too_few = || line.error(format!("the board ends after {rows} of its {SIDE} rows"));
        line = lines.next().ok_or_else(too_few)?;
        let row = read_marks(line)?;
        if row.len() != SIDE {
            return Err(line.error(format!("a row has {SIDE} cells, not {}", row.len())));
        }
        marks.extend(row);
    }
    Ok(marks)
}

fn arrange(marks: &[Mark<'_>], red: char, first: Excerpt<'_>) -> Result<Board, Error> {
    let Some((_, place)) = marks.iter().find(|mark| mark.0 == red) else {
        return Err(first.error(format!("the board has no red car, {red}")));
    };
    let mut vehicles = Vec::new();
    for letter in 'A'..='Z' {
        vehicles.extend(vehicle(marks, letter)?);
    }
    if !is_red(marks, red) {
        return Err(place.error(format!(
            "the red car, {red}, must be 2 cells long and lie along the third row"
        )));
    }
    vehicles.sort_by_key(|vehicle| vehicle.letter != red);
    let walls = cells_of(marks, 'x').map(|cell| 1 << cell).sum();
    Ok(Board { vehicles, walls })
}

fn cells_of(marks: &[Mark<'_>], letter: char) -> impl Iterator<Item = usize> {
    (0..AREA).filter(move |&cell| marks[cell].0 == letter)
}

fn is_red(marks: &[Mark<'_>], letter: char) -> bool {
    let vehicle = vehicle(marks, letter).ok().flatten();
    vehicle.is_some_and(|car| car.horizontal && car.track == RED_ROW && car.length == 2)
}

/// The vehicle of a letter, if the letter is used.
fn vehicle(marks: &[Mark<'_>], letter: char) -> Result<Option<Vehicle>, Error> {
    let cells: Vec<_> = cells_of(marks, letter).collect();
    let (Some(&first), Some(&last)) = (cells.first(), cells.last()) else {
        return Ok(None);
    };
    let (row, column, length) = (first / SIDE, first % SIDE, cells.len());
    let blame = |cause| marks[last].1.error(format!("vehicle {letter} {cause}"));
    if !(2..=3).contains(&length) {
        return Err(blame(format!("must cover 2 or 3 cells, not {length}")));
    }
    let horizontal = last / SIDE == row;
    let stride = if horizontal { 1 } else { SIDE };
    if cells.windows(2).any(|pair| pair[1] - pair[0] != stride) {
        return Err(blame("is not in one straight piece".into()));
    }
    let (track, offset) = if horizontal {
        (row, column)
    } else {
        (column, row)
    };
    Ok(Some(Vehicle {
        letter,
        horizontal,
        track,
        length,
        offset,
    }))
}
