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
        let stem = Path::new(&name)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let stem = stem.trim_matches(['<', '>']);
        let boards = read_with(file, rush::read_boards)?;
        let is_only_board = boards.len() == 1;
        puzzles.extend((1..).zip(boards).map(|(number, board)| {
            let suffix = |mark| {
                if is_only_board {
                    String::new()
                } else {
                    format!("{mark}{number}")
                }
            };
            Puzzle {
                board,
                name: format!("{name}{}", suffix('#')),
                solution_name: format!("{stem}{}.sol", suffix('-')),
            }
        }));
    }
    Ok(puzzles)
}

/// Fails if two boards would have one file for their solutions.
pub(super) fn check_solution_names(puzzles: &[Puzzle]) -> Result<()> {
    let mut owners = HashMap::new();
    for Puzzle {
        name,
        solution_name,
        ..
    } in puzzles
    {
        if let Some(other) = owners
            .insert(solution_name, name)
            .filter(|other| *other != name)
        {
            bail!("the solutions of {other} and {name} would both be {solution_name}");
        }
    }
    Ok(())
}
