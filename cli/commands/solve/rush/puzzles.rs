//! The boards in some files, and what they are called.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use lambdaman_solvers::rush::{self, Board};

use crate::commands::solve::common::read_with;
use crate::files;

pub(super) struct Puzzle {
    pub(super) board: Board,
    /// The file, and the board's number if the file has several: `hard.txt#3`.
    pub(super) name: String,
    /// The name of its solution's file: `hard-3.sol`.
    pub(super) solution_name: String,
}

pub(super) fn read(paths: &[PathBuf]) -> Result<Vec<Puzzle>> {
    let mut puzzles = Vec::new();
    for path in paths {
        let file = files::read(path)?;
        let name = file.name.clone();
        let stem = files::file_name(&Path::new(&name).with_extension(""));
        let stem = stem.trim_matches(['<', '>']);
        let boards = read_with(file, rush::read_boards)?;
        let is_only_board = boards.len() == 1;
        for (number, board) in (1..).zip(boards) {
            let (name, solution_name) = match is_only_board {
                true => (name.clone(), format!("{stem}.sol")),
                false => (format!("{name}#{number}"), format!("{stem}-{number}.sol")),
            };
            puzzles.push(Puzzle {
                board,
                name,
                solution_name,
            });
        }
    }
    Ok(puzzles)
}

/// Fails if two boards would have one file for their solutions.
pub(super) fn check_solution_names(puzzles: &[Puzzle]) -> Result<()> {
    let mut owners = HashMap::new();
    for puzzle in puzzles {
        let (name, solution_name) = (&puzzle.name, &puzzle.solution_name);
        if let Some(other) = owners.insert(solution_name, name)
            && other != name
        {
            bail!("the solutions of {other} and {name} would both be {solution_name}");
        }
    }
    Ok(())
}
