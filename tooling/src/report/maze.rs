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

/// What is drawn in one cell.
#[derive(Clone, Copy)]
enum Sprite {
    Cell(Cell),
    LambdaMan,
    Ghost(usize),
}

/// The map, or as many columns and rows of it round Lambda-Man as fit in `screen_size` characters.
///
/// Without colour a cell is its character in a map's text, and a frightened ghost is `~`. With
/// colour it is two characters wide, which makes it square.
pub fn draw(world: &World, colour: bool, screen_size: Option<(usize, usize)>) -> String {
    let (map, centre) = (world.map(), world.lambda_man().position);
    let (columns, rows) = screen_size.unwrap_or((usize::MAX, usize::MAX));
    let cell_width = if colour { 2 } else { 1 };
    let columns = visible_range(centre.x, columns / cell_width, map.width());
    let rows = visible_range(centre.y, rows, map.height());
    let sprites = sprites(world);
    let mut text = String::new();
    for row in sprites.chunks(map.width()).take(rows.end).skip(rows.start) {
        for &sprite in &row[columns.clone()] {
            if colour {
                text += &coloured(sprite, world);
            } else {
                text.push(plain(sprite, world));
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
fn visible_range(centre: u8, length: usize, whole: usize) -> Range<usize> {
    let length = length.min(whole);
    let start = usize::from(centre)
        .saturating_sub(length / 2)
        .min(whole - length);
    start..start + length
}

/// Every cell, in reading order.
fn sprites(world: &World) -> Vec<Sprite> {
    let map = world.map();
    let index = |at: Position| usize::from(at.y) * map.width() + usize::from(at.x);
    let mut sprites: Vec<_> = map
        .cells()
        .map(|(at, _)| Sprite::Cell(world.cell(at)))
        .collect();
    for (ghost, actor) in world.ghosts().iter().enumerate() {
        if world.vitalities()[ghost] != Vitality::Invisible {
            sprites[index(actor.position)] = Sprite::Ghost(ghost);
        }
    }
    sprites[index(world.lambda_man().position)] = Sprite::LambdaMan;
    sprites
}

fn plain(sprite: Sprite, world: &World) -> char {
    match sprite {
        Sprite::Cell(Cell::LambdaManStart | Cell::GhostStart) => ' ',
        Sprite::Cell(cell) => cell.symbol(),
        Sprite::LambdaMan => Cell::LambdaManStart.symbol(),
        Sprite::Ghost(ghost) if world.vitalities()[ghost] == Vitality::Frightened => '~',
        Sprite::Ghost(_) => Cell::GhostStart.symbol(),
    }
}

fn coloured(sprite: Sprite, world: &World) -> String {
    use AnsiColor::{Black, Blue, BrightGreen, BrightWhite, BrightYellow};
    let (text, style) = match sprite {
        Sprite::Cell(Cell::Wall) => ("  ", Blue.on(Blue)),
        Sprite::Cell(Cell::Pill) => ("· ", Style::new()),
        Sprite::Cell(Cell::PowerPill) => ("● ", Style::new().bold()),
        Sprite::Cell(Cell::Fruit) => ("% ", BrightGreen.on_default().bold()),
        Sprite::Cell(_) => ("  ", Style::new()),
        Sprite::LambdaMan => {
            let face = ["λ↑", "λ→", "λ↓", "←λ"][world.lambda_man().direction as usize];
            (face, Black.on(BrightYellow))
        }
        Sprite::Ghost(ghost) => {
            let face = ["^^", ">>", "vv", "<<"][world.ghosts()[ghost].direction as usize];
            match world.vitalities()[ghost] {
                Vitality::Frightened => (face, Blue.on(BrightWhite)),
                _ => (face, Black.on(GHOST_COLOURS[ghost % GHOST_COLOURS.len()])),
            }
        }
    };
    format!("{style}{text}{style:#}")
}
