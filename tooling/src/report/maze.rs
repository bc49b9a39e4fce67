//! Draws the world in characters.

use std::ops::Range;

use anstyle::{AnsiColor, Style};
use lambdaman_emulator::game::{Cell, Position, Tick, Vitality, World};

use crate::text::{counted, with_commas};

const GHOST_COLOURS: [AnsiColor; 4] = [
    AnsiColor::BrightRed,
    AnsiColor::BrightMagenta,
    AnsiColor::BrightCyan,
    AnsiColor::Yellow,
];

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
pub fn draw(world: &World, colour: bool, room: Option<(usize, usize)>) -> String {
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
pub fn status(world: &World, tick: Tick) -> String {
    let fright = world
        .fright_ends()
        .map(|end| format!("  fright {}", end - tick));
    format!(
        "tick {}  score {}  lives {}  {} left{}",
        with_commas(tick.into()),
        with_commas(world.score()),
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
    use AnsiColor::{Black, Blue, BrightGreen, BrightWhite, BrightYellow};
    let (text, style) = match sight {
        Sight::Cell(Cell::Wall) => ("  ", Blue.on(Blue)),
        Sight::Cell(Cell::Pill) => ("· ", Style::new()),
        Sight::Cell(Cell::PowerPill) => ("● ", Style::new().bold()),
        Sight::Cell(Cell::Fruit) => ("% ", BrightGreen.on_default().bold()),
        Sight::Cell(_) => ("  ", Style::new()),
        Sight::LambdaMan => {
            let face = ["λ↑", "λ→", "λ↓", "←λ"][world.lambda_man().direction as usize];
            (face, Black.on(BrightYellow))
        }
        Sight::Ghost(ghost) => {
            let face = ["^^", ">>", "vv", "<<"][world.ghosts()[ghost].direction as usize];
            match world.vitalities()[ghost] {
                Vitality::Frightened => (face, Blue.on(BrightWhite)),
                _ => (face, Black.on(GHOST_COLOURS[ghost % GHOST_COLOURS.len()])),
            }
        }
    };
    format!("{style}{text}{style:#}")
}
