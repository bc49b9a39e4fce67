//! Shows a game to someone who watches or plays it.

use std::io::{self, Read};
use std::time::Duration;

use anyhow::Result;
use crossterm::event::KeyCode;
use crossterm::style::{Color, Stylize};
use lambdaman_solvers::twenty48::{Direction, Game};

use super::history::History;
use crate::terminal::{self, Screen};

/// The backgrounds of empty cells, 2s, 4s and so on, in the terminal's 256 colours.
const BACKGROUNDS: [u8; 13] = [
    250, 255, 230, 216, 209, 203, 196, 229, 228, 227, 220, 214, 141,
];

/// A terminal's screen and keys. Without one, boards are printed and keys are standard input.
pub(super) struct View(Option<Screen>);

impl View {
    pub(super) fn open() -> Result<Self> {
        Ok(Self(Screen::open()?))
    }

    /// Shows a position for a while, and says whether the watcher wants more.
    pub(super) fn watch(&self, history: &History, delay: Duration) -> Result<bool> {
        self.draw(history, "Q stops.")?;
        Ok(match &self.0 {
            Some(screen) => !screen.key(Some(delay))?.is_some_and(is_quit),
            None => !terminal::is_stdout_closed(),
        })
    }

    /// Lets a person play until the board is stuck or they quit.
    pub(super) fn play(&self, seed: u32) -> Result<History> {
        let mut game = Game::new(seed);
        let mut history = History::new(seed, game.board());
        while !game.board().is_stuck() && !terminal::is_stdout_closed() {
            let key_help = match history.is_won() {
                true => "You have won! Play on, or Q to quit.",
                false => "Arrows or W A S D move, Q quits.",
            };
            self.draw(&history, key_help)?;
            let direction = match self.key()? {
                Some(KeyCode::Left | KeyCode::Char('a' | 'A')) => Direction::Left,
                Some(KeyCode::Right | KeyCode::Char('d' | 'D')) => Direction::Right,
                Some(KeyCode::Up | KeyCode::Char('w' | 'W')) => Direction::Up,
                Some(KeyCode::Down | KeyCode::Char('s' | 'S')) => Direction::Down,
                Some(key) if is_quit(key) => break,
                _ => continue,
            };
            if game.play(direction) {
                history.add(direction, game.board(), game.score());
            }
        }
        Ok(history)
    }

    fn key(&self) -> Result<Option<KeyCode>> {
        if let Some(screen) = &self.0 {
            return screen.key(None);
        }
        let byte = io::stdin().lock().bytes().next().transpose()?;
        let key = byte.map_or(KeyCode::Esc, |byte| KeyCode::Char(byte.into()));
        Ok(Some(key))
    }

    fn draw(&self, history: &History, key_help: &str) -> Result<()> {
        let History { board, score, .. } = history;
        let title = format!("move {}, score {score}", history.moves.len());
        let cells = match terminal::has_colour(&io::stdout()) {
            true => board.tiles().chunks(4).map(paint_row).collect(),
            false => board.to_string(),
        };
        match &self.0 {
            Some(screen) => screen.draw(&format!("{title}\n\n{cells}\n{key_help}")),
            None => terminal::print(format_args!("{title}\n{cells}\n")),
        }
    }
}

fn is_quit(key: KeyCode) -> bool {
    matches!(key, KeyCode::Esc | KeyCode::Char('q' | 'Q'))
}

/// Three lines, with the numbers in the middle one.
fn paint_row(tiles: &[u64]) -> String {
    let paint = |tile: u64, has_number: bool| {
        let is_shown = has_number && tile > 0;
        let number = if is_shown { &tile.to_string() } else { "" };
        let rank = tile.checked_ilog2().unwrap_or(0) as usize;
        let background = Color::AnsiValue(BACKGROUNDS[rank.min(BACKGROUNDS.len() - 1)]);
        format!("{number:^8}").black().on(background).to_string()
    };
    let line = |has_numbers| {
        let cells = tiles.iter().map(|&tile| paint(tile, has_numbers));
        cells.collect::<String>() + "\n"
    };
    [false, true, false].map(line).concat()
}
