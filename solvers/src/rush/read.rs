//! Reads boards in both formats, and solutions.

use std::str::FromStr;

use super::board::{Board, RED_ROW, SIDE, Slide, Vehicle};
use crate::Error;
use crate::text::{self, TextSpan};

const AREA: usize = SIDE * SIDE;

/// A character of a board, with its position in the text.
type Symbol<'a> = (char, TextSpan<'a>);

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
        let mut last = TextSpan::EMPTY;
        for word in text::lines(solution).flat_map(TextSpan::words) {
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
    TextSpan::EMPTY.error("there is no board")
}

fn read_board<'a>(
    first: TextSpan<'a>,
    lines: &mut impl Iterator<Item = TextSpan<'a>>,
) -> Result<Board, Error> {
    let symbols = read_symbols(without_counts(first))?;
    let (symbols, red) = match symbols.len() {
        SIDE => {
            let symbols = read_other_rows(symbols, first, lines)?;
            let is_fogleman =
                !symbols.iter().any(|symbol| symbol.0 == 'X') && is_red(&symbols, 'A');
            (symbols, if is_fogleman { 'A' } else { 'X' })
        }
        AREA => {
            let is_course = is_red(&symbols, 'X') && !is_red(&symbols, 'A');
            (symbols, if is_course { 'X' } else { 'A' })
        }
        count => {
            return Err(first.error(format!(
                "a line has {SIDE} cells for a row or {AREA} for a whole board, not {count}"
            )));
        }
    };
    build_board(&symbols, red, first)
}

/// The board in a database line, `MOVES BOARD STATES`; any other line as it is.
fn without_counts(line: TextSpan<'_>) -> TextSpan<'_> {
    let mut others = line
        .words()
        .filter(|word| word.text.parse::<u64>().is_err());
    match (others.next(), others.next()) {
        (Some(board), None) if board.text.len() > SIDE => board,
        _ => line,
    }
}

fn read_symbols<'a>(line: TextSpan<'a>) -> Result<Vec<Symbol<'a>>, Error> {
    let check = |(count, (letter, span)): (usize, Symbol<'a>)| match letter {
        _ if count > AREA => Err(span.error(format!("a board has only {AREA} cells"))),
        '.' | 'o' | 'x' | 'A'..='Z' => Ok((letter, span)),
        _ => Err(span.error(format!(
            "{letter:?} is not a cell: `.` or `o` is empty, `x` a wall, a capital letter a vehicle"
        ))),
    };
    line.characters().enumerate().map(check).collect()
}

fn read_other_rows<'a>(
    mut symbols: Vec<Symbol<'a>>,
    mut line: TextSpan<'a>,
    lines: &mut impl Iterator<Item = TextSpan<'a>>,
) -> Result<Vec<Symbol<'a>>, Error> {
    for rows in 1..SIDE {
        let too_few = || line.error(format!("the board ends after {rows} of its {SIDE} rows"));
        line = lines.next().ok_or_else(too_few)?;
        let row = read_symbols(line)?;
        if row.len() != SIDE {
            return Err(line.error(format!("a row has {SIDE} cells, not {}", row.len())));
        }
        symbols.extend(row);
    }
    Ok(symbols)
}

fn build_board(symbols: &[Symbol<'_>], red: char, first: TextSpan<'_>) -> Result<Board, Error> {
    let Some((_, span)) = symbols.iter().find(|symbol| symbol.0 == red) else {
        return Err(first.error(format!("the board has no red car, {red}")));
    };
    let mut vehicles = Vec::new();
    for letter in 'A'..='Z' {
        vehicles.extend(vehicle(symbols, letter)?);
    }
    if !is_red(symbols, red) {
        return Err(span.error(format!(
            "the red car, {red}, must be 2 cells long and lie along the third row"
        )));
    }
    vehicles.sort_by_key(|vehicle| vehicle.letter != red);
    let walls = cells_of(symbols, 'x').map(|cell| 1 << cell).sum();
    Ok(Board { vehicles, walls })
}

fn cells_of(symbols: &[Symbol<'_>], letter: char) -> impl Iterator<Item = usize> {
    (0..AREA).filter(move |&cell| symbols[cell].0 == letter)
}

fn is_red(symbols: &[Symbol<'_>], letter: char) -> bool {
    let vehicle = vehicle(symbols, letter).ok().flatten();
    vehicle.is_some_and(|car| car.horizontal && car.track == RED_ROW && car.length == 2)
}

/// The vehicle of a letter, if the letter is used.
fn vehicle(symbols: &[Symbol<'_>], letter: char) -> Result<Option<Vehicle>, Error> {
    let cells: Vec<_> = cells_of(symbols, letter).collect();
    let (Some(&first), Some(&last)) = (cells.first(), cells.last()) else {
        return Ok(None);
    };
    let (row, column, length) = (first / SIDE, first % SIDE, cells.len());
    let error = |cause| symbols[last].1.error(format!("vehicle {letter} {cause}"));
    if !(2..=3).contains(&length) {
        return Err(error(format!("must cover 2 or 3 cells, not {length}")));
    }
    let horizontal = last / SIDE == row;
    let stride = if horizontal { 1 } else { SIDE };
    if cells.windows(2).any(|pair| pair[1] - pair[0] != stride) {
        return Err(error("is not in one straight piece".into()));
    }
    Ok(Some(Vehicle {
        letter,
        horizontal,
        track: if horizontal { row } else { column },
        length,
        offset: if horizontal { column } else { row },
    }))
}
