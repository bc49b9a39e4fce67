//! Draws the world in characters.

use std::ops::Range;

use crossterm::style::{Color, Stylize};
use lambdaman_emulator::game::{Cell, Position, Tick, Vitality, World};

use crate::terminal::{counted, grouped};

const GHOST_COLOURS: [Color; 4] = [Color::Red, Color::Magenta, Color::Cyan, Color::DarkYellow];

/// What is seen in one cell.
#[derive(Clone, Copy)]
enum Sight {
    Cell(Cell),
    LambdaMan,
    Ghost(usize),
}

/// The map, or as many columns and rows of it round Lambda-Man as fit in `room` characters.
///
/// Without colour a cell is its character in a map's text, and a frightened ghost is `~`. With
/// colour it is two characters wide, which makes it square.
pub(crate) fn draw(world: &World, colour: bool, room: Option<(usize, usize)>) -> String {
    let (map, centre) = (world.map(), world.lambda_man().position);
    let (columns, rows) = room.unwrap_or((usize::MAX, usize::MAX));
    let columns = window(
        centre.x,
        if colour { columns / 2 } else { columns },
        map.width(),
    );
    let rows = window(centre.y, rows, map.height());
    let sights = sights(world);
    let mut text = String::new();
    for row in sights.chunks(map.width()).skip(rows.start).take(rows.len()) {
        for &sight in &row[columns.clone()] {
            if colour {
                text += &painted(sight, world);
            } else {
                text.push(plain(sight, world));
            }
        }
        text.push('\n');
    }
    text
}

/// One line on the state of play.
pub(crate) fn status(world: &World, tick: Tick) -> String {
    let fright = world
        .fright_ends()
        .map(|end| format!("  fright {}", end - tick));
    format!(
        "tick {}  score {}  lives {}  {} left{}",
        grouped(tick.into()),
        grouped(world.score()),
        world.lives(),
        counted(world.pills() as u64, "pill"),
        fright.unwrap_or_default()
    )
}

/// At most `length` of the numbers below `whole`, with `centre` as near the middle as can be.
fn window(centre: u8, length: usize, whole: usize) -> Range<usize> {
    let length = length.min(whole);
    let start = usize::from(centre)
        .saturating_sub(length / 2)
        .min(whole - length);
    start..start + length
}

/// Every cell, in reading order.
fn sights(world: &World) -> Vec<Sight> {
    let map = world.map();
    let index = |at: Position| usize::from(at.y) * map.width() + usize::from(at.x);
    let mut sights: Vec<_> = map
        .cells()
        .map(|(at, _)| Sight::Cell(world.cell(at)))
        .collect();
    for (ghost, actor) in world.ghosts().iter().enumerate() {
        if world.vitalities()[ghost] != Vitality::Invisible {
            sights[index(actor.position)] = Sight::Ghost(ghost);
        }
    }
    sights[index(world.lambda_man().position)] = Sight::LambdaMan;
    sights
}

fn plain(sight: Sight, world: &World) -> char {
    match sight {
        Sight::Cell(Cell::LambdaManStart | Cell::GhostStart) => ' ',
        Sight::Cell(cell) => cell.symbol(),
        Sight::LambdaMan => Cell::LambdaManStart.symbol(),
        Sight::Ghost(ghost) if world.vitalities()[ghost] == Vitality::Frightened => '~',
        Sight::Ghost(_) => Cell::GhostStart.symbol(),
    }
}

fn painted(sight: Sight, world: &World) -> String {
    let styled = match sight {
        Sight::Cell(Cell::Wall) => "  ".on_dark_blue(),
        Sight::Cell(Cell::Pill) => "· ".stylize(),
        Sight::Cell(Cell::PowerPill) => "● ".bold(),
        Sight::Cell(Cell::Fruit) => "% ".green().bold(),
        Sight::Cell(_) => "  ".stylize(),
        Sight::LambdaMan => ["λ↑", "λ→", "λ↓", "←λ"][world.lambda_man().direction as usize]
            .black()
            .on_yellow(),
        Sight::Ghost(ghost) => {
            let face = ["^^", ">>", "vv", "<<"][world.ghosts()[ghost].direction as usize];
            match world.vitalities()[ghost] {
                Vitality::Frightened => face.dark_blue().on_white(),
                _ => face.black().on(GHOST_COLOURS[ghost % GHOST_COLOURS.len()]),
            }
        }
    };
    styled.to_string()
}
