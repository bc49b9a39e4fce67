//! `--board` and `--move`, and boards as the sample holds them.

use anyhow::{Result, anyhow, ensure};
use lambdaman_emulator::gcc::Value;
use lambdaman_solvers::twenty48::{Board, Direction};
use serde_json::json;

use crate::commands::solve::common::CommonOptions;
use crate::commands::solve::sample::{self, SampleRun};

/// With this tile in every cell, a move's points still fit in the machine's integers.
const MAX_SAMPLE_TILE: u64 = 1 << 26;
/// The number of the sample's `one-move` request.
const ONE_MOVE: i32 = 0;

/// In the order of [`Direction::ALL`].
#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum DirectionName {
    #[value(name = "L", alias = "left")]
    Left,
    #[value(name = "R", alias = "right")]
    Right,
    #[value(name = "U", alias = "up")]
    Up,
    #[value(name = "D", alias = "down")]
    Down,
}

pub(super) fn make(board: &str, direction: DirectionName, common: CommonOptions) -> Result<()> {
    let board = read_board(board)?;
    let mut run = sample::compile(common.on, "2048")?.map(|sample| SampleRun::new(&sample));
    let (after, points) = match &mut run {
        Some(run) => slide_by_sample(run, board, direction)?,
        None => board.slide(Direction::ALL[direction as usize]),
    };
    let json = json!({"board": after.tiles(), "points": points, "moved": after != board});
    let text = format!("{after}points: {points}\n");
    common.print_answer(&text, json, run.map(|run| run.cycles))
}

fn read_board(text: &str) -> Result<Board> {
    let words = text.split(|letter: char| letter == ',' || letter.is_whitespace());
    let tile = |word: &str| word.parse().map_err(|_| anyhow!("`{word}` is not a tile"));
    let tiles = words.filter(|word| !word.is_empty()).map(tile);
    board_of(tiles.collect::<Result<_>>()?)
}

fn board_of(tiles: Vec<u64>) -> Result<Board> {
    ensure!(
        tiles.len() == 16,
        "a board has 16 cells, not {}",
        tiles.len()
    );
    Ok(Board::from_tiles(tiles[..].try_into()?)?)
}

fn slide_by_sample(
    run: &mut SampleRun,
    board: Board,
    direction: DirectionName,
) -> Result<(Board, u64)> {
    ensure!(
        board.largest_tile() <= MAX_SAMPLE_TILE,
        "the sample counts points in 32 bits, so it takes tiles up to {MAX_SAMPLE_TILE}"
    );
    let rank = |tile: &u64| tile.checked_ilog2().unwrap_or(0).cast_signed();
    let row = |tiles: &[u64]| run.list(tiles.iter().map(rank));
    let rows: Vec<_> = board.tiles().chunks(4).map(row).collect();
    let rows = run.machine.list(&rows);
    let request = [ONE_MOVE.into(), rows, (direction as i32).into()];
    let request = run.machine.tuple(&request);
    let answer = run.main(&[request])?;
    let (after, points) = run.split_pair(&answer)?;
    Ok((decode_board(run, after)?, sample::integer(&points)?))
}

/// The board in a list of rows of ranks.
pub(super) fn decode_board(run: &mut SampleRun, rows: Value) -> Result<Board> {
    let mut tiles = Vec::new();
    for row in run.items(rows) {
        let ranks = run.integers(row)?.into_iter();
        tiles.extend(ranks.map(|rank| 1u64.unbounded_shl(rank) & !1));
    }
    board_of(tiles)
}
