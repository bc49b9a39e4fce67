//! The lines that a referee sends to a player. A road's file is the start of the same exchange.

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;

use super::Crossing;
use super::road::{Bike, LANES, MAX_SPEED, MAX_TURNS, Road, State};
use crate::Error;
use crate::text::{self, TextSpan};

/// Four times as far as the fastest bikes can go.
const MAX_LENGTH: usize = 10_000;

impl Crossing {
    /// The lines that a player gets once: the number of bikes, how many must cross, and the lanes.
    pub fn opening_lines(&self) -> String {
        let (road, lanes) = (&self.road, self.road.lanes.join("\n"));
        format!("{}\n{}\n{lanes}\n", road.bikes, road.needed)
    }

    /// The lines that a player gets each turn: the speed, then `X Y ALIVE` for each bike.
    pub fn turn_lines(&self) -> String {
        let line = |bike: &Bike| format!("{} {} {}\n", bike.x, bike.lane, u8::from(bike.alive));
        let bikes = self.state.bikes[..self.road.bikes].iter();
        format!("{}\n{}", self.speed(), bikes.map(line).collect::<String>())
    }
}

impl FromStr for Crossing {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut listener = Listener::default();
        let mut lines = text::lines(text);
        let mut last = TextSpan::EMPTY;
        while let Some(line) = lines.next() {
            if let Some(crossing) = listener.read(line)? {
                return match lines.next() {
                    Some(more) => Err(more.error("there is more after the last bike")),
                    None => Ok(crossing),
                };
            }
            last = line;
        }
        Err(last.error(format!("the text ends before {}", listener.expected.name())))
    }
}

/// A player's side of the protocol: it takes the referee's lines one at a time.
#[derive(Debug, Default)]
pub struct Listener {
    expected: Expected,
    lines_read: usize,
    bytes_read: usize,
    bikes: usize,
    needed: usize,
    lanes: Vec<String>,
    state: State,
}

#[derive(Clone, Debug, Default)]
enum Expected {
    #[default]
    Bikes,
    Needed,
    Lane,
    Speed(Arc<Road>),
    Bike(Arc<Road>, usize),
}

impl Expected {
    fn name(&self) -> &'static str {
        match self {
            Self::Bikes => "the number of bikes",
            Self::Needed => "the number of bikes that must cross",
            Self::Lane => "all four lanes are given",
            Self::Speed(_) => "the speed",
            Self::Bike(..) => "each bike has its line",
        }
    }
}

impl Listener {
    /// Takes a line. If that completes a turn's input, gives the crossing that awaits a command.
    pub fn hear(&mut self, line: &str) -> Result<Option<Crossing>, Error> {
        self.lines_read += 1;
        let span = TextSpan::of_line(line, self.lines_read, self.bytes_read);
        self.bytes_read += line.len();
        span.map_or(Ok(None), |line| self.read(line))
    }

    fn read(&mut self, line: TextSpan<'_>) -> Result<Option<Crossing>, Error> {
        let name = self.expected.name();
        self.expected = match self.expected.clone() {
            Expected::Bikes => {
                self.bikes = number(line, name, 1..=LANES)?;
                Expected::Needed
            }
            Expected::Needed => {
                self.needed = number(line, name, 1..=self.bikes)?;
                Expected::Lane
            }
            Expected::Lane => self.read_lane(line)?,
            Expected::Speed(road) => {
                self.state.speed = number(line, name, 0..=MAX_SPEED.into())? as u8;
                self.state.bikes = Default::default();
                Expected::Bike(road, 0)
            }
            Expected::Bike(road, index) => {
                self.state.bikes[index] = self.read_bike(line, &road)?;
                if index + 1 == self.bikes {
                    return Ok(Some(self.end_turn(road)));
                }
                Expected::Bike(road, index + 1)
            }
        };
        Ok(None)
    }

    fn end_turn(&mut self, road: Arc<Road>) -> Crossing {
        let state = self.state;
        self.state.turn = MAX_TURNS.min(state.turn + 1);
        self.expected = Expected::Speed(road.clone());
        Crossing { road, state }
    }

    fn read_lane(&mut self, line: TextSpan<'_>) -> Result<Expected, Error> {
        if let Some((letter, span)) = line.characters().find(|symbol| !".0".contains(symbol.0)) {
            return Err(span.error(format!(
                "{letter:?} is not a cell of a lane: `.` is road and the digit `0` a hole"
            )));
        }
        let lane: String = line.text.split_whitespace().collect();
        let length = lane.len();
        if length > MAX_LENGTH {
            let reason = format!("a lane has at most {MAX_LENGTH} cells, not {length}");
            return Err(line.error(reason));
        }
        let first = self.lanes.first().map_or(length, String::len);
        if length != first {
            let reason = format!("this lane has {length} cells, but the first has {first}");
            return Err(line.error(reason));
        }
        self.lanes.push(lane);
        if self.lanes.len() < LANES {
            return Ok(Expected::Lane);
        }
        let road = Road::new(self.bikes, self.needed, std::mem::take(&mut self.lanes));
        Ok(Expected::Speed(Arc::new(road)))
    }

    fn read_bike(&mut self, line: TextSpan<'_>, road: &Road) -> Result<Bike, Error> {
        let [x_word, lane_word, alive] = line.words().take(4).collect::<Vec<_>>()[..] else {
            return Err(line.error("a bike is three numbers: its column, its lane, and 1 if alive"));
        };
        let alive = number(alive, "whether a bike is alive", 0..=1)? == 1;
        let x = number(x_word, "a bike's column", 0..=road.length());
        let lane = number(lane_word, "a bike's lane", 0..=LANES - 1);
        if !alive {
            // Referees differ on the position of a destroyed bike, and it does not matter.
            let (x, lane) = (x.unwrap_or(0) as u16, lane.unwrap_or(0) as u8);
            return Ok(Bike { x, lane, alive });
        }
        // Live bikes ride side by side.
        let (x, lane, others) = (x? as u16, lane? as u8, self.state.x);
        if self.state.lanes() >> lane & 1 == 1 {
            return Err(lane_word.error(format!("lane {lane} already has a bike")));
        }
        if self.state.survivors() > 0 && x != others {
            let reason = format!("the other bikes are in column {others}, and all ride abreast");
            return Err(x_word.error(reason));
        }
        self.state.x = x;
        Ok(Bike { x, lane, alive })
    }
}

fn number(word: TextSpan<'_>, what: &str, range: RangeInclusive<usize>) -> Result<usize, Error> {
    let (least, most) = (range.start(), range.end());
    match word.text.parse() {
        Ok(number) if range.contains(&number) => Ok(number),
        _ => Err(word.error(format!("{what} must be a number from {least} to {most}"))),
    }
}
