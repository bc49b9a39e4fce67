//! `lman map`: making and checking maps.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use lambdaman_compiler::{Diagnostic, FileId, Sources, Span};
use lambdaman_emulator::game::{Cell, Flaw, Map, Position};
use lambdaman_tooling::program;
use lambdaman_tooling::text::{counted, printable};

use crate::files::{self, load};
use crate::options::{Destination, RecipeOptions};
use crate::terminal;

/// A map without walls has thousands of flaws, so only the first are shown.
const MAX_SHOWN_FLAWS: usize = 10;

/// Generate a map, or check maps against the contest's rules
#[derive(clap::Subcommand)]
#[command(after_help = "\
Examples:
  lman map generate --seed 7 -o maze.txt
  lman map check maze.txt")]
pub(crate) enum Arguments {
    /// Generate a map that keeps every rule of the contest
    #[command(after_help = "\
Examples:
  lman map generate --seed 7
  lman map generate --size 64x48 --ghosts 12 --power-pills 10 --loopiness 0.3 -o maze.txt")]
    Generate {
        #[command(flatten)]
        recipe: RecipeOptions,
        #[command(flatten)]
        output: Destination,
    },
    /// Explain which of the contest's rules a map breaks
    #[command(after_help = "\
A map that cannot be played is an error. Open 2 x 2 squares and parts out of reach are warnings.

Examples:
  lman map check maze.txt
  lman map check --strict maps/*.txt")]
    Check {
        /// The maps, or folders of them
        #[arg(required = true, value_name = "FILE")]
        maps: Vec<PathBuf>,
        /// Exit with status 1 after warnings too
        #[arg(long)]
        strict: bool,
    },
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    match arguments {
        Arguments::Generate { recipe, output } => {
            let map = recipe.generate(recipe.seed)?;
            files::write(&output.path, map.to_string())?;
            Ok(ExitCode::SUCCESS)
        }
        Arguments::Check { maps, strict } => check_all(&load::map_paths(&maps)?, strict),
    }
}

fn check_all(paths: &[PathBuf], strict: bool) -> Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    for path in paths {
        match files::read(path).and_then(|file| program::with_sources(file, read_map)) {
            Ok((sources, (file, map))) => {
                let flaws = map.flaws();
                let description = describe(&printable(sources.name(file)), &map, &flaws);
                show_flaws(&sources, file, &flaws);
                terminal::print(description)?;
                if strict && !flaws.is_empty() {
                    status = ExitCode::FAILURE;
                }
            }
            Err(error) => status = terminal::report(&error),
        }
    }
    Ok(status)
}

/// Unlike a map to play on, one for the contest must have a fruit cell.
fn read_map(sources: &mut Sources, file: FileId) -> Result<(FileId, Map), Vec<Diagnostic>> {
    match sources.text(file).parse() {
        Ok(map) => Ok((file, map)),
        Err(error) => Err(vec![Diagnostic::of_read_error(file, &error)]),
    }
}

fn describe(name: &str, map: &Map, flaws: &[Flaw]) -> String {
    let count = |kind, noun| {
        let cells = map.cells().filter(|(_, cell)| *cell == kind);
        counted(cells.count() as u64, noun)
    };
    let verdict = match flaws.len() {
        0 => "keeps every rule".into(),
        flaws => format!("plays, but has {}", counted(flaws as u64, "flaw")),
    };
    format!(
        "{name}: {} x {}, {}, {}, {}; {verdict}\n",
        map.width(),
        map.height(),
        count(Cell::Pill, "pill"),
        count(Cell::PowerPill, "power pill"),
        count(Cell::GhostStart, "ghost"),
    )
}

fn show_flaws(sources: &Sources, file: FileId, flaws: &[Flaw]) {
    let span = |position| Span::new(file, Map::locate(sources.text(file), position));
    let warnings = flaws.iter().take(MAX_SHOWN_FLAWS).map(|flaw| {
        let warning = Diagnostic::warning(span(flaw.position()), flaw.to_string());
        match *flaw {
            Flaw::OpenSquare(Position { x, y }) => warning
                .with_label("from here")
                .with_related(span(Position { x: x + 1, y: y + 1 }), "to here")
                .with_hint("the contest's corridors are one cell wide"),
            _ => warning.with_hint("open a way to this part, or empty it"),
        }
    });
    terminal::show(sources, &warnings.collect::<Vec<_>>());
    if flaws.len() > MAX_SHOWN_FLAWS {
        terminal::note(format_args!("and {} more", flaws.len() - MAX_SHOWN_FLAWS));
    }
}
