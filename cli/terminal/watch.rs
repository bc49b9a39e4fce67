//! Shows a game in the terminal while it is played.

use std::io;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::Result;
use crossterm::event::KeyCode;
use lambdaman_emulator::game::{Event, Game, MOVE_CYCLES};
use lambdaman_tooling::fault::Failures;
use lambdaman_tooling::report::maze;
use lambdaman_tooling::text::counted;

use super::screen::Screen;
use super::streams::{has_colour, is_stdout_closed, print};

/// The speeds on offer, in moves a second.
const SPEEDS: [u32; 9] = [1, 2, 4, 8, 16, 32, 100, 400, 2000];
const INITIAL_SPEED: usize = 3;

/// At high speeds, frames are skipped so that the game need not wait for the terminal.
const MAX_FRAMES_PER_SECOND: u32 = 50;

/// The lines of a frame besides the maze.
const TEXT_LINES: usize = 3;

pub(crate) struct Watcher {
    /// `None` in a pipe, where the frames are printed one after another without delay.
    screen: Option<Screen>,
    speed: usize,
    paused: bool,
    last_frame: Instant,
    /// A line on Lambda-Man's latest move, with its logs.
    latest_move: String,
}

impl Watcher {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self {
            screen: Screen::open()?,
            speed: INITIAL_SPEED,
            paused: false,
            last_frame: Instant::now(),
            latest_move: String::new(),
        })
    }

    /// Shows the latest tick if Lambda-Man moved on it or the game ended, and waits until the next
    /// move is due. Breaks if the viewer quits.
    pub(crate) fn show(
        &mut self,
        game: &Game,
        failures: &Failures,
        logs: &[Option<String>],
    ) -> Result<ControlFlow<()>> {
        if is_stdout_closed() {
            return Ok(ControlFlow::Continue(()));
        }
        let is_over = game.world().outcome().is_some();
        match describe_move(game, failures) {
            Some(line) => {
                self.latest_move = logs
                    .iter()
                    .flatten()
                    .fold(line, |line, log| line + "; " + log)
            }
            None if is_over => {}
            None => return Ok(ControlFlow::Continue(())),
        }
        let Some(screen) = &self.screen else {
            let status = maze::status(game.world(), game.world().tick());
            let picture = maze::draw(game.world(), false, None);
            print(format_args!("{status}\n{picture}{}\n\n", self.latest_move))?;
            return Ok(ControlFlow::Continue(()));
        };
        let moves_per_frame = SPEEDS[self.speed].div_ceil(MAX_FRAMES_PER_SECOND);
        let moves = game.statistics().moves;
        if !self.paused && !is_over && !moves.is_multiple_of(moves_per_frame.into()) {
            return Ok(ControlFlow::Continue(()));
        }
        loop {
            screen.draw(&self.frame(game, screen))?;
            let due =
                self.last_frame + Duration::from_secs(1) * moves_per_frame / SPEEDS[self.speed];
            let timeout =
                (!self.paused && !is_over).then(|| due.saturating_duration_since(Instant::now()));
            match screen.key(timeout)? {
                Some(KeyCode::Char('q') | KeyCode::Esc) => return Ok(ControlFlow::Break(())),
                Some(_) if is_over => break,
                Some(KeyCode::Char(' ' | 'p')) => self.paused = !self.paused,
                Some(KeyCode::Char('+' | '=') | KeyCode::Up) => {
                    self.speed = (self.speed + 1).min(SPEEDS.len() - 1)
                }
                Some(KeyCode::Char('-') | KeyCode::Down) => {
                    self.speed = self.speed.saturating_sub(1)
                }
                Some(KeyCode::Char('.' | 's') | KeyCode::Right) => {
                    self.paused = true;
                    break;
                }
                None if timeout.is_some() => break,
                _ => {}
            }
        }
        self.last_frame = Instant::now();
        Ok(ControlFlow::Continue(()))
    }

    fn frame(&self, game: &Game, screen: &Screen) -> String {
        let world = game.world();
        let (columns, rows) = screen.size();
        let maze_size = (columns, rows.saturating_sub(TEXT_LINES));
        let picture = maze::draw(world, has_colour(&io::stdout()), Some(maze_size));
        let speed = SPEEDS[self.speed];
        let keys = match world.outcome() {
            Some(outcome) => format!("The game is {outcome}. Press any key."),
            None if self.paused => {
                format!("space play  . step  +/- speed ({speed})  q quit  PAUSED")
            }
            None => format!("space pause  . step  +/- speed ({speed})  q quit"),
        };
        let status = maze::status(world, world.tick());
        format!("{status}\n{picture}{}\n{keys}", self.latest_move)
    }
}

fn describe_move(game: &Game, failures: &Failures) -> Option<String> {
    let moves = game.statistics().moves;
    game.events().iter().rev().find_map(|event| match event {
        Event::LambdaManFailed(failure) => {
            Some(format!("failed: {}", failures.explain_latest(failure)))
        }
        Event::LambdaManRan { cycles } if moves == 0 => {
            Some(format!("main: {}", counted(*cycles, "cycle")))
        }
        Event::LambdaManRan { cycles } => Some(format!(
            "move {moves}: {}, {}% of the limit",
            counted(*cycles, "cycle"),
            cycles * 100 / MOVE_CYCLES
        )),
        _ => None,
    })
}
