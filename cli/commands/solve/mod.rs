//! `lman solve`: four puzzles, solved natively or by their sample programs.

mod bridge;
mod common;
mod cups;
mod rush;
mod sample;
mod twenty48;

use anyhow::Result;

use self::common::CommonOptions;

/// Solve a puzzle, natively or with its sample program on the emulator
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman solve cups 389125467
  lman solve 2048 --watch
  lman solve rush example:jam --show
  lman solve bridge example:road --on gcc")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    puzzle: Puzzle,
    #[command(flatten)]
    common: CommonOptions,
}

#[derive(clap::Subcommand)]
enum Puzzle {
    Cups(cups::Arguments),
    #[command(name = "2048")]
    Twenty48(twenty48::Arguments),
    Rush(rush::Arguments),
    Bridge(bridge::Arguments),
}

pub(crate) fn execute(Arguments { puzzle, common }: Arguments) -> Result<()> {
    match puzzle {
        Puzzle::Cups(arguments) => cups::execute(arguments, common),
        Puzzle::Twenty48(arguments) => twenty48::execute(arguments, common),
        Puzzle::Rush(arguments) => rush::execute(arguments, common),
        Puzzle::Bridge(arguments) => bridge::execute(arguments, common),
    }
}
