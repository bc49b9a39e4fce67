//! `lman solve rush`.

mod puzzles;
mod solver;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lambdaman_solvers::rush::{Board, Metric, Search, Slide};
use lambdaman_tooling::text::{counted, printable};
use rayon::prelude::*;
use serde_json::json;

use self::puzzles::Puzzle;
use self::solver::{SearchName, SearchResult};
use super::common::{CommonOptions, join_words, read_with};
use super::sample;
use crate::files;
use crate::options::{Choices, one_of};
use crate::terminal::{self, usage_error};

/// Answers are printed after this many boards, so that a long run shows them as it goes.
const BATCH: usize = 256;
/// More threads than this would only add contention.
const MAX_JOBS: usize = 64;

const METRICS: Choices<Metric> = &[
    (Metric::Moves, "moves", "Slides of any distance"),
    (Metric::Steps, "steps", "Slides of one cell"),
];

/// Find shortest solutions to Rush Hour boards, or verify solutions
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman solve rush example:jam --show
  lman solve rush example:jam --compare --fewest steps
  lman solve rush boards/*.txt --output solutions
  lman solve rush board.txt --verify board.sol")]
pub(super) struct Arguments {
    /// Files of boards: six lines of six cells, or a line of 36 for each board
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// What a shortest solution has fewest of
    #[arg(long, default_value = "moves", value_parser = one_of(METRICS))]
    fewest: Metric,
    /// How to search
    #[arg(long, value_enum, default_value_t)]
    search: SearchName,
    /// Search in both ways, and print the states and the time of each
    #[arg(long, conflicts_with = "search")]
    compare: bool,
    /// Draw the board after each move
    #[arg(long, conflicts_with = "json")]
    show: bool,
    /// Write each solution to DIR/NAME.sol
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Replay this solution instead of searching; for a folder, each board's NAME.sol in it
    #[arg(long, value_name = "PATH")]
    #[arg(conflicts_with_all = ["fewest", "search", "compare", "output"])]
    verify: Option<PathBuf>,
    /// How many boards to solve at a time [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub(super) fn execute(arguments: Arguments, common: CommonOptions) -> Result<()> {
    common.refuse_json_with("--show", arguments.show)?;
    let puzzles = puzzles::read(&arguments.files)?;
    match &arguments.verify {
        Some(path) => verify(&puzzles, path, arguments.show, common),
        None => solve(&puzzles, &arguments, common),
    }
}

fn solve(puzzles: &[Puzzle], arguments: &Arguments, common: CommonOptions) -> Result<()> {
    if let Some(folder) = &arguments.output {
        puzzles::check_solution_names(puzzles)?;
        files::create_folder(folder)?;
    }
    let searches = match arguments.compare {
        true => vec![SearchName::Bfs, SearchName::Astar],
        false => vec![arguments.search],
    };
    let sample = sample::compile(common.on, "rush")?;
    let attempts = |puzzle: &Puzzle| -> Result<Vec<_>> {
        let attempt =
            |&search| solver::attempt(&puzzle.board, search, arguments.fewest, sample.as_ref());
        searches.iter().map(attempt).collect()
    };
    let jobs = arguments.jobs.map_or(0, |jobs| jobs.get().min(MAX_JOBS));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build()?;
    for batch in puzzles.chunks(BATCH) {
        if terminal::is_stdout_closed() && arguments.output.is_none() {
            break;
        }
        let solved: Vec<_> =
            pool.install(|| batch.par_iter().with_max_len(1).map(attempts).collect());
        for (puzzle, attempts) in batch.iter().zip(solved) {
            let attempts = attempts.with_context(|| puzzle.name.clone())?;
            if let (Some(folder), Some(slides)) = (&arguments.output, &attempts[0].solution) {
                let lines: String = slides.iter().map(|slide| format!("{slide}\n")).collect();
                files::write(&folder.join(&puzzle.solution_name), lines)?;
            }
            report(puzzle, &attempts, arguments, common)?;
        }
    }
    Ok(())
}

fn report(
    puzzle: &Puzzle,
    attempts: &[SearchResult],
    arguments: &Arguments,
    common: CommonOptions,
) -> Result<()> {
    let first = &attempts[0];
    let solution = first.solution.as_deref();
    let name = printable(&puzzle.name);
    let states = counted(first.states as u64, "state");
    let mut text = match solution {
        Some(slides) => format!(
            "{name}: {}, {states}: {}",
            lengths(slides),
            join_words(slides)
        ),
        None => format!("{name}: no solution among {states}"),
    };
    text = format!("{}\n", text.trim_end_matches([':', ' ']));
    let mut json = to_json(puzzle, solution);
    json["states"] = first.states.into();
    if arguments.compare {
        text.extend(attempts.iter().map(SearchResult::to_line));
        json["searches"] = attempts.iter().map(SearchResult::to_json).collect();
    }
    if arguments.show {
        text += &draw(&puzzle.board, solution.unwrap_or_default())?;
    }
    let cycles = attempts.iter().map(|attempt| attempt.cycles).sum();
    common.print_answer(&text, json, cycles)
}

fn verify(puzzles: &[Puzzle], path: &Path, show: bool, common: CommonOptions) -> Result<()> {
    common.require_native("--verify")?;
    let is_folder = path.is_dir();
    if is_folder {
        puzzles::check_solution_names(puzzles)?;
    } else if puzzles.len() > 1 {
        return Err(usage_error(
            "for several boards, --verify needs a folder of solutions",
        ));
    }
    for puzzle in puzzles {
        let name = printable(&puzzle.name);
        let file = match is_folder {
            true => path.join(&puzzle.solution_name),
            false => path.into(),
        };
        // `--output` writes no file for such a board.
        if is_folder && !file.exists() && is_unsolvable(&puzzle.board) {
            let text = format!("{name}: no solution exists\n");
            common.print_answer(&text, to_json(puzzle, None), None)?;
            continue;
        }
        let slides = read_with(files::read(&file)?, |text| puzzle.board.verify(text))?;
        let mut text = format!("{name}: solved in {}\n", lengths(&slides));
        if show {
            text += &draw(&puzzle.board, &slides)?;
        }
        common.print_answer(&text, to_json(puzzle, Some(&slides)), None)?;
    }
    Ok(())
}

fn is_unsolvable(board: &Board) -> bool {
    let outcome = board.solve(Search::BreadthFirst, Metric::Moves);
    outcome.solution.is_none()
}

fn steps(slides: &[Slide]) -> u64 {
    slides.iter().map(|slide| slide.steps() as u64).sum()
}

fn lengths(slides: &[Slide]) -> String {
    let moves = counted(slides.len() as u64, "move");
    format!("{moves}, {}", counted(steps(slides), "step"))
}

fn to_json(puzzle: &Puzzle, solution: Option<&[Slide]>) -> serde_json::Value {
    let words = |slides: &[Slide]| slides.iter().map(Slide::to_string).collect::<Vec<_>>();
    json!({
        "name": puzzle.name,
        "solution": solution.map(words),
        "moves": solution.map(<[Slide]>::len),
        "steps": solution.map(steps),
    })
}

fn draw(start: &Board, slides: &[Slide]) -> Result<String> {
    let mut board = start.clone();
    let mut text = format!("\n{board}");
    for (number, &slide) in (1..).zip(slides) {
        board = board.after(slide)?;
        text += &format!("\n{number}. {slide}\n{board}");
    }
    Ok(text)
}
