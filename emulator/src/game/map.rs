//! The maze, and how it is read from text and printed.

use std::fmt::{self, Write};
use std::ops::Range;
use std::str::FromStr;

use super::Position;
use crate::text::{self, ReadError, Substring};

/// What a cell of a map holds. `as u8` gives its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    /// `#`.
    Wall,
    /// A space.
    Empty,
    /// `.`.
    Pill,
    /// `o`.
    PowerPill,
    /// `%`, where a fruit comes and goes.
    Fruit,
    /// `\`.
    LambdaManStart,
    /// `=`.
    GhostStart,
}

impl Cell {
    /// The character that stands for it in a map's text.
    pub fn symbol(self) -> char {
        ['#', ' ', '.', 'o', '%', '\\', '='][self as usize]
    }

    fn from_symbol(symbol: char) -> Option<Self> {
        Some(match symbol {
            '#' => Self::Wall,
            // A map copied from a web page has no-break spaces.
            ' ' | '\u{a0}' => Self::Empty,
            '.' => Self::Pill,
            'o' => Self::PowerPill,
            '%' => Self::Fruit,
            '\\' => Self::LambdaManStart,
            '=' => Self::GhostStart,
            _ => return None,
        })
    }
}

/// A playable maze: a walled rectangle with one start for Lambda-Man and at most one fruit cell.
///
/// It is read with [`str::parse`], which requires the fruit cell, and ignores blank lines and the
/// blanks around a row. It prints as the same text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    width: usize,
    cells: Vec<Cell>,
    lambda_man_start: Position,
    fruit: Position,
    ghost_starts: Vec<Position>,
}

impl Map {
    /// The most rows, and the most columns.
    pub const MAX_SIDE: usize = 256;
    /// The most ghosts.
    pub const MAX_GHOSTS: usize = 256;

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.cells.len() / self.width
    }

    /// The rows, from the top.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[Cell]> + ExactSizeIterator {
        self.cells.chunks(self.width)
    }

    /// Every cell with its position, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = (Position, Cell)> {
        (0..=u8::MAX).zip(self.rows()).flat_map(|(y, row)| {
            let columns = (0..=u8::MAX).zip(row);
            columns.map(move |(x, &cell)| (Position { x, y }, cell))
        })
    }

    /// What the cell at a position holds. Everything outside the map is wall.
    #[inline]
    pub fn cell(&self, position: Position) -> Cell {
        match self.cells.get(self.index(position)) {
            Some(&cell) if usize::from(position.x) < self.width => cell,
            _ => Cell::Wall,
        }
    }

    /// Where Lambda-Man starts.
    pub fn lambda_man_start(&self) -> Position {
        self.lambda_man_start
    }

    /// Where a fruit appears, or the top left corner if the map has no fruit cell.
    pub fn fruit(&self) -> Position {
        self.fruit
    }

    /// Whether the map has a fruit cell. Only [`read_scene`](Self::read_scene) allows it to have none.
    pub fn has_fruit_cell(&self) -> bool {
        self.cell(self.fruit) == Cell::Fruit
    }

    /// Where each ghost starts, in reading order.
    pub fn ghost_starts(&self) -> &[Position] {
        &self.ghost_starts
    }

    pub(super) fn area(&self) -> usize {
        self.cells.len()
    }

    /// Takes away a pill or a power pill.
    pub(super) fn clear(&mut self, position: Position) {
        let index = self.index(position);
        self.cells[index] = Cell::Empty;
    }

    fn index(&self, position: Position) -> usize {
        usize::from(position.y) * self.width + usize::from(position.x)
    }
}

impl fmt::Display for Map {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows().try_for_each(|row| {
            row.iter()
                .try_for_each(|cell| out.write_char(cell.symbol()))?;
            out.write_char('\n')
        })
    }
}

impl FromStr for Map {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        Self::read(text, None)
    }
}

impl Map {
    /// Reads a map that need not have a fruit cell. Without one, no fruit ever appears.
    pub fn read_scene(text: &str) -> Result<Self, ReadError> {
        Self::read(text, Some(Position::default()))
    }

    /// The byte offsets of a cell in a map's text, or an empty range if the text has no such cell.
    pub fn locate(text: &str, position: Position) -> Range<usize> {
        let row = text::lines(text).nth(position.y.into());
        let cell = row.and_then(|row| {
            let mut symbols = row.text.split_inclusive(|_| true);
            Some(row.slice(symbols.nth(position.x.into())?))
        });
        cell.map_or(0..0, Substring::bytes)
    }

    fn read(text: &str, default_fruit: Option<Position>) -> Result<Self, ReadError> {
        let rows: Vec<Substring> = text::lines(text).take(Self::MAX_SIDE + 1).collect();
        let Some(&first) = rows.first() else {
            return Err(ReadError::new(0..0, "the map is empty"));
        };
        if let Some(row) = rows.get(Self::MAX_SIDE) {
            return Err(row.error(format!("a map has at most {} rows", Self::MAX_SIDE)));
        }
        let mut reader = Reader {
            width: first.text.chars().count(),
            height: rows.len(),
            ..Reader::default()
        };
        for (y, &row) in rows.iter().enumerate() {
            reader.read_row(row, y)?;
        }
        let missing = |what| first.error(format!("the map has no {what}"));
        Ok(Self {
            width: reader.width,
            cells: reader.cells,
            lambda_man_start: reader.lambda_man_start.ok_or_else(|| missing(START))?,
            fruit: reader
                .fruit
                .or(default_fruit)
                .ok_or_else(|| missing(FRUIT))?,
            ghost_starts: reader.ghost_starts,
        })
    }
}

const START: &str = "start for Lambda-Man (`\\`)";
const FRUIT: &str = "fruit cell (`%`)";
const LEGEND: &str = "a map is drawn with `#` wall, ` ` empty, `.` pill, `o` power pill, \
                      `%` fruit, `\\` Lambda-Man and `=` ghost";

#[derive(Default)]
struct Reader {
    width: usize,
    height: usize,
    cells: Vec<Cell>,
    lambda_man_start: Option<Position>,
    fruit: Option<Position>,
    ghost_starts: Vec<Position>,
}

impl Reader {
    fn read_row(&mut self, row: Substring, y: usize) -> Result<(), ReadError> {
        let width = row.text.chars().count();
        for (x, (offset, symbol)) in row.text.char_indices().enumerate() {
            let cell_text = || row.slice(&row.text[offset..offset + symbol.len_utf8()]);
            let cell = Cell::from_symbol(symbol).ok_or_else(|| {
                let cause = format!("{symbol:?} means nothing in a map");
                cell_text().error(cause).with_hint(LEGEND)
            })?;
            let on_edge = x == 0 || y == 0 || x + 1 == width || y + 1 == self.height;
            self.add(cell, x, y, on_edge)
                .map_err(|cause| cell_text().error(cause))?;
        }
        if width != self.width {
            let cause = format!("this row is {width} wide, but the first is {}", self.width);
            return Err(row.error(cause));
        }
        Ok(())
    }

    fn add(&mut self, cell: Cell, x: usize, y: usize, on_edge: bool) -> Result<(), String> {
        let (Ok(x), Ok(y)) = (u8::try_from(x), u8::try_from(y)) else {
            return Err(format!("a map has at most {} columns", Map::MAX_SIDE));
        };
        let position = Position { x, y };
        let set_once = |slot: &mut Option<Position>, what| match slot.replace(position) {
            Some(first) => Err(format!("the map has a {what} already, at {first}")),
            None => Ok(()),
        };
        match cell {
            Cell::Wall => {}
            _ if on_edge => return Err("the edge of a map must be wall (`#`)".into()),
            Cell::LambdaManStart => set_once(&mut self.lambda_man_start, START)?,
            Cell::Fruit => set_once(&mut self.fruit, FRUIT)?,
            Cell::GhostStart if self.ghost_starts.len() == Map::MAX_GHOSTS => {
                return Err(format!("a map has at most {} ghosts", Map::MAX_GHOSTS));
            }
            Cell::GhostStart => self.ghost_starts.push(position),
            Cell::Empty | Cell::Pill | Cell::PowerPill => {}
        }
        self.cells.push(cell);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn untidy_text_prints_as_tidy_text() {
        let text = "\u{feff}\r\n  ######## \r\n  #\\\u{a0}.o%=#\t\r\n  ########\r\n\r\n";
        let map: Map = text.parse().unwrap();
        assert_eq!(map.to_string(), "########\n#\\ .o%=#\n########\n");
        assert_eq!(map.ghost_starts(), [Position { x: 6, y: 1 }]);
        assert_eq!(map.cell(Position { x: 9, y: 0 }), Cell::Wall);
    }

    #[test]
    fn mistakes_have_a_place_and_a_cause() {
        let (wide, tall) = ("#".repeat(257), "#\n".repeat(257));
        let ghost_rows = format!("#{}#\n", "=".repeat(200)).repeat(2);
        let too_many_ghosts = format!("{0}\n{ghost_rows}{0}", "#".repeat(202));
        for (text, start, cause) in [
            (" \n", 0, "the map is empty"),
            ("####\n#\\x#\n####", 7, "'x' means nothing"),
            ("####\n#\\%##\n####", 5, "this row is 5 wide"),
            ("####\n#\\%.\n####", 8, "the edge of a map"),
            ("####\n#\\\\#\n####", 7, "the map has a start for"),
            ("####\n#%%#\n####", 7, "the map has a fruit cell"),
            ("####\n#%.#\n####", 0, "the map has no start"),
            ("####\n#\\.#\n####", 0, "the map has no fruit"),
            (&wide, 256, "a map has at most 256 columns"),
            (&tall, 512, "a map has at most 256 rows"),
            (&too_many_ghosts, 463, "a map has at most 256 ghosts"),
        ] {
            let error = text.parse::<Map>().unwrap_err();
            assert!(error.to_string().starts_with(cause), "{error}");
            assert_eq!(error.bytes().start, start, "{error}");
        }
    }
}
