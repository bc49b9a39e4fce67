//! Finds the programs among the paths of a submission.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::program::MAX_GHOST_PROGRAMS;

/// In order of preference: where both are present, the contest would have run the machine code.
const BOT_EXTENSIONS: &[&str] = &["gcc", "lm", "js"];
const GHOST_EXTENSIONS: &[&str] = &["ghc", "gasm"];

/// Lambda-Man's program, among the files of the solution's folder.
pub fn bot(paths: &[PathBuf]) -> Option<&PathBuf> {
    find(paths, "lambdaman", BOT_EXTENSIONS)
}

/// The ghosts' programs in their order, among the files of the solution's folder.
pub fn ghosts(paths: &[PathBuf]) -> impl Iterator<Item = &PathBuf> {
    (0..MAX_GHOST_PROGRAMS)
        .filter_map(|index| find(paths, &format!("ghost{index}"), GHOST_EXTENSIONS))
}

fn find<'a>(paths: &'a [PathBuf], stem: &str, extensions: &[&str]) -> Option<&'a PathBuf> {
    let mut names = (extensions.iter()).map(|extension| format!("{stem}.{extension}"));
    names.find_map(|name| paths.iter().find(|path| is_named(path, &name)))
}

/// The outermost folder that has a bot, or else a ghost, since people wrap `solution` in other
/// folders or leave it out. A folder named `solution` has the depth of its parent, and wins a tie.
pub fn solution_folder(paths: &[PathBuf]) -> Result<Option<&Path>> {
    let is_hidden = |path: &Path| {
        path.iter()
            .any(|part| part.as_encoded_bytes().starts_with(b"."))
    };
    let rank = |folder: &Path| {
        let is_solution = is_named(folder, "solution");
        let depth = folder.iter().count() - usize::from(is_solution);
        (depth, !is_solution)
    };
    for is_program in [is_bot, is_ghost] {
        let programs = paths
            .iter()
            .filter(|path| is_program(path) && !is_hidden(path));
        let folders = programs.filter_map(|path| path.parent());
        let ranked: BTreeSet<_> = folders.map(|folder| (rank(folder), folder)).collect();
        match Vec::from_iter(ranked)[..] {
            [] => {}
            [(rank, one), (next_rank, other), ..] if rank == next_rank => {
                let (one, other) = (one.display(), other.display());
                bail!("both {one} and {other} hold a solution")
            }
            [(_, folder), ..] => return Ok(Some(folder)),
        }
    }
    Ok(None)
}

pub fn is_bot(path: &Path) -> bool {
    bot(&[path.into()]).is_some()
}

fn is_ghost(path: &Path) -> bool {
    ghosts(&[path.into()]).next().is_some()
}

fn is_named(path: &Path, name: &str) -> bool {
    path.file_name()
        .is_some_and(|own| own.eq_ignore_ascii_case(name))
}
