//! The lines that a referee sends to a player. A road's file is the start of the same exchange.

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;

use super::Crossing;
use super::road::{Bike, LANES, MAX_SPEED, MAX_TURNS, Road, State};
use crate::Error;
use crate::text::{self, Excerpt};

/// Four times as far as the fastest bikes can go.
const MAX_LENGTH: usize = 10_000;

impl Crossing {
    /// The lines that a player gets once: the number of bikes, how many must cross, and the lanes.
    pub fn opening_lines(&self) -> String {
        let road = &self.road;
        format!(
            "{}\n{}\n{}\n",
            road.bikes,
            road.needed,
            road.lanes.join("\n")
        )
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
        let mut last = Excerpt::NOTHING;
        while let Some(line) = lines.next() {
            if let Some(crossing) = listener.read(line)? {
                return match lines.next() {
                    Some(more) => Err(more.error("there is more after the last bike")),
                    None => Ok(crossing),
                };
            }
            last = line;
        }
        Err(last.error(format!("the text ends before {}", listener.awaited.name())))
    }
}

/// A player's side of the protocol: it takes the referee's lines one at a time.
#[derive(Debug, Default)]
pub struct Listener {
    awaited: Awaited,
    lines_heard: usize,
    bytes_heard: usize,
    bikes: usize,
    needed: usize,
    lanes: Vec<String>,
    state: State,
}

#[derive(Clone, Debug, Default)]
enum Awaited {
    #[default]
    Bikes,
    Needed,
    Lane,
    Speed(Arc<Road>),
    Bike(Arc<Road>, usize),
}

impl Awaited {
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
        self.lines_heard += 1;
        let excerpt = Excerpt::of_line(line, self.lines_heard, self.bytes_heard);
        self.bytes_heard += line.len();
        excerpt.map_or(Ok(None), |line| self.read(line))
    }

    fn read(&mut self, line: Excerpt<'_>) -> Result<Option<Crossing>, Error> {
        let name = self.awaited.name();
        self.awaited = match self.awaited.clone() {
            Awaited::Bikes => {
                self.bikes = number(line, name, 1..=LANES)?;
                Awaited::Needed
            }
            Awaited::Needed => {
                self.needed = number(line, name, 1..=self.bikes)?;
                Awaited::Lane
            }
            Awaited::Lane => self.read_lane(line)?,
            Awaited::Speed(road) => {
                self.state.speed = number(line, name, 0..=MAX_SPEED.into())? as u8;
                self.state.bikes = Default::default();
                Awaited::Bike(road, 0)
            }
            Awaited::Bike(road, index) => {
                self.state.bikes[index] = self.read_bike(line, &road)?;
                if index + 1 == self.bikes {
                    return Ok(Some(self.end_turn(road)));
                }
                Awaited::Bike(road, index + 1)
            }
        };
        Ok(None)
    }

    fn end_turn(&mut self, road: Arc<Road>) -> Crossing {
        let state = self.state;
        self.state.turn = MAX_TURNS.min(state.turn + 1);
        self.awaited = Awaited::Speed(road.clone());
        Crossing { road, state }
    }

    fn read_lane(&mut self, line: Excerpt<'_>) -> Result<Awaited, Error> {
        if let Some((letter, place)) = line.characters().find(|mark| !".0".contains(mark.0)) {
            return Err(place.error(format!(
                "{letter:?} is not a cell of a lane: `.` is road and the digit `0` a hole"
            )));
        }
        let lane: String = line.text.split_whitespace().collect();
        let length = lane.len();
        if length > MAX_LENGTH {
            return Err(line.error(format!(
                "a lane has at most {MAX_LENGTH} cells, not {length}"
            )));
        }
        let first = self.lanes.first().map_or(length, String::len);
        if length != first {
            return Err(line.error(format!(
                "this lane has {length} cells, but the first has {first}"
            )));
        }
        self.lanes.push(lane);
        if self.lanes.len() < LANES {
            return Ok(Awaited::Lane);
        }
        let road = Road::new(self.bikes, self.needed, std::mem::take(&mut self.lanes));
        Ok(Awaited::Speed(Arc::new(road)))
    }

    fn read_bike(&mut self, line: Excerpt<'_>, road: &Road) -> Result<Bike, Error> {
        let [x, y, alive] = line.words().take(4).collect::<Vec<_>>()[..] else {
            return Err(line.error("a bike is three numbers: its column, its lane, and 1 if alive"));
        };
        let alive = number(alive, "whether a bike is alive", 0..=1)? == 1;
        let column = number(x, "a bike's column", 0..=road.length());
        let lane = number(y, "a bike's lane", 0..=LANES - 1);
        // Referees differ on where a wreck lies, and it does not matter.
        let (column, lane) = match alive {
            true => (column? as u16, lane? as u8),
            false => (column.unwrap_or(0) as u16, lane.unwrap_or(0) as u8),
        };
        if alive {
            self.check_place((column, x), (lane, y))?;
            self.state.x = column;
        }
        Ok(Bike {
            x: column,
            lane,
            alive,
        })
    }

    /// Live bikes ride side by side.
    fn check_place(
        &self,
        (column, x): (u16, Excerpt<'_>),
        (lane, y): (u8, Excerpt<'_>),
    ) -> Result<(), Error> {
        if self.state.lanes() >> lane & 1 == 1 {
            return Err(y.error(format!("lane {lane} already has a bike")));
        }
        if self.state.survivors() > 0 && column != self.state.x {
            let others = self.state.x;
            return Err(x.error(format!(
                "the other bikes are in column {others}, and all ride abreast"
            )));
        }
        Ok(())
    }
}

fn number(word: Excerpt<'_>, what: &str, range: RangeInclusive<usize>) -> Result<usize, Error> {
    let (least, most) = (range.start(), range.end());
    let number = word
        .text
        .parse()
        .ok()
        .filter(|number| range.contains(number));
    number.ok_or_else(|| word.error(format!("{what} must be a number from {least} to {most}")))
}
