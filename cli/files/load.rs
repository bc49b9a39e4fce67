//! Reads programs and maps from files, and shows their warnings.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use lambdaman_compiler::{Language, Options, SourceFile};
use lambdaman_emulator::game::Map;
use lambdaman_emulator::ghc;
use lambdaman_tooling::contest::NamedMap;
use lambdaman_tooling::program::{self, Ghost, LambdaMan, MAX_GHOST_PROGRAMS};

use super::input::{file_name, is_dash, list, loader, read};
use crate::terminal::{self, refuse_if};

/// Where a `.gcc` file's source map is, unless the user says otherwise.
pub(crate) fn source_map_beside(code: &Path) -> PathBuf {
    code.with_added_extension("map")
}

/// Reads a program. Standard input has no extension, so it is given that of its language.
pub(crate) fn read_program(path: &Path, expected: Language) -> Result<SourceFile> {
    let mut file = read(path)?;
    if is_dash(path) {
        let language = Language::of(&file.name, &file.text, expected);
        file.name = format!("{}.{}", file.name, language.extension());
    }
    Ok(file)
}

pub(crate) fn lambda_man(path: &Path, options: &Options) -> Result<LambdaMan> {
    let file = read_program(path, Language::Gcc)?;
    LambdaMan::from_file(file, &loader(), options, terminal::show)
}

/// The programs that the ghosts of one game take turns over.
pub(crate) fn ghosts(paths: &[PathBuf]) -> Result<Vec<Ghost>> {
    let message = format!("a team has at most {MAX_GHOST_PROGRAMS} ghost programs");
    refuse_if(paths.len() > MAX_GHOST_PROGRAMS, message)?;
    let load = |path: &PathBuf| {
        let file = read_program(path, Language::GhostAssembly)?;
        Ghost::from_file(file, &loader(), terminal::show)
    };
    paths.iter().map(load).collect()
}

pub(crate) fn map(path: &Path) -> Result<Map> {
    program::read_map(read(path)?, terminal::show)
}

pub(crate) fn ghost_programs(paths: &[PathBuf]) -> Result<Vec<ghc::Program>> {
    let ghosts = ghosts(paths)?.into_iter();
    Ok(ghosts.map(|ghost| ghost.program).collect())
}

/// The paths, with each folder replaced by its `.txt` files.
pub(crate) fn map_paths(given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for path in given {
        if !path.is_dir() {
            paths.push(path.clone());
            continue;
        }
        let mut inside = list(path)?;
        inside.retain(|path| file_name(path).to_ascii_lowercase().ends_with(".txt"));
        ensure!(!inside.is_empty(), "{} has no .txt maps", path.display());
        paths.append(&mut inside);
    }
    Ok(paths)
}

pub(crate) fn named_maps(given: &[PathBuf]) -> Result<Vec<NamedMap>> {
    let paths = map_paths(given)?;
    let stem = |path: &Path| {
        let stem = file_name(&path.with_extension(""));
        stem.trim_start_matches("example:").into()
    };
    let named = distinct_names(&paths, stem).into_iter().zip(&paths);
    named
        .map(|(name, path)| Ok(NamedMap::new(&name, map(path)?)))
        .collect()
}

/// A unique name for each path: its short name, or the whole path if two share a short name, with a
/// number added if a path is given twice.
pub(super) fn distinct_names(paths: &[PathBuf], short: impl Fn(&Path) -> String) -> Vec<String> {
    let shorts: Vec<String> = paths.iter().map(|path| short(path)).collect();
    let mut names = Vec::new();
    for (path, short) in paths.iter().zip(&shorts) {
        let is_shared = shorts.iter().filter(|other| *other == short).count() > 1;
        let whole = path.display().to_string();
        let base = if is_shared { &whole } else { short };
        let numbered = (2..).map(|number| format!("{base} ({number})"));
        let mut candidates = std::iter::once(base.clone()).chain(numbered);
        names.extend(candidates.find(|name| !names.contains(name)));
    }
    names
}
