//! Reads programs and maps from files, and shows their warnings.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lambdaman_compiler::{Language, Options};
use lambdaman_emulator::game::Map;
use lambdaman_tooling::contest::{NamedMap, Side};
use lambdaman_tooling::definitions::{Definition, define};
use lambdaman_tooling::program::{self, Ghost, LambdaMan, MAX_GHOST_PROGRAMS};
use lambdaman_tooling::source::ProgramSource;

use super::examples::example_name;
use super::input::{file_name, is_dash, list, loader, read};
use super::submission::Submission;
use crate::terminal::{self, refuse_if};

/// Where a `.gcc` file's source map is, unless the user says otherwise.
pub(crate) fn source_map_beside(code: &Path) -> PathBuf {
    code.with_added_extension("map")
}

/// Reads a program. Standard input has no extension, so it is given that of its language.
pub(crate) fn source(path: &Path, expected: Language) -> Result<ProgramSource> {
    let mut file = read(path)?;
    if is_dash(path) {
        let language = Language::of(&file.name, &file.text, expected);
        file.name = format!("{}.{}", file.name, language.extension());
    }
    Ok(ProgramSource::new(file, loader()))
}

/// Lambda-Man's program: a file, or the one in an entry's folder or archive.
pub(crate) fn bot(path: &Path) -> Result<ProgramSource> {
    if !Submission::is_at(path) {
        return source(path, Language::Gcc);
    }
    let submission = Submission::open(path)?;
    submission.bot().with_context(|| path.display().to_string())
}

/// The programs that the ghosts of one game take turns over. Each path is a file, several with
/// commas between them, or an entry.
pub(crate) fn team(paths: &[PathBuf]) -> Result<Vec<ProgramSource>> {
    let message = format!("a team has at most {MAX_GHOST_PROGRAMS} ghost programs");
    let paths = Vec::from_iter(paths.iter().flat_map(|path| split_at_commas(path)));
    refuse_if(paths.len() > MAX_GHOST_PROGRAMS, &message)?;
    let mut programs = Vec::new();
    for path in &paths {
        if Submission::is_at(path) {
            let ghosts = Submission::open(path)?.ghosts();
            programs.extend(ghosts.with_context(|| path.display().to_string())?);
        } else {
            programs.push(source(path, Language::GhostAssembly)?);
        }
    }
    refuse_if(programs.len() > MAX_GHOST_PROGRAMS, message)?;
    Ok(programs)
}

/// The programs of one side. A bot has one path.
pub(crate) fn side(side: Side, paths: &[PathBuf]) -> Result<Vec<ProgramSource>> {
    match side {
        Side::Lambdaman => paths.iter().map(|path| bot(path)).collect(),
        Side::Ghosts => team(paths),
    }
}

/// Builds a bot and its ghosts, after applying the definitions to whichever they name.
pub(crate) fn bot_and_ghosts(
    bot: &Path,
    ghosts: &[PathBuf],
    options: &Options,
    definitions: &[Definition],
) -> Result<(LambdaMan, Vec<Ghost>)> {
    let mut programs = team(ghosts)?;
    programs.insert(0, self::bot(bot)?);
    define(&mut programs, definitions)?;
    let ghosts = programs[1..]
        .iter()
        .map(|ghost| Ghost::build(ghost, terminal::show));
    let ghosts = ghosts.collect::<Result<_>>()?;
    Ok((
        LambdaMan::build(&programs[0], options, terminal::show)?,
        ghosts,
    ))
}

/// Which side a program or a team plays on. An entry has both.
pub(crate) fn side_of(path: &Path) -> Option<Side> {
    let first = split_at_commas(path).into_iter().next()?;
    // An example may be named without its extension.
    let language = Language::of_name(&first.to_string_lossy())
        .or_else(|| Language::of_name(&example_name(&first)?))?;
    Some(match language.is_for_ghosts() {
        true => Side::Ghosts,
        false => Side::Lambdaman,
    })
}

/// The paths of a list with commas, unless a file has that very name.
pub(super) fn split_at_commas(path: &Path) -> Vec<PathBuf> {
    match path.to_str() {
        Some(list) if !path.exists() => list.split(',').map(PathBuf::from).collect(),
        _ => vec![path.into()],
    }
}

/// A map with the name of its file. Of a folder, it is the first.
pub(crate) fn map(path: &Path) -> Result<(String, Map)> {
    let file = read(&map_paths(&[path.into()])?[0])?;
    Ok((file.name.clone(), program::read_map(file, terminal::show)?))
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
        .map(|(name, path)| {
            Ok(NamedMap::new(&name, map(path)?.1).played_with(play_arguments("--map", [path])))
        })
        .collect()
}

/// The arguments that give `lman play` these files. A path must not look like an option.
pub(crate) fn play_arguments<'a>(
    flag: &str,
    paths: impl IntoIterator<Item = &'a PathBuf>,
) -> Vec<String> {
    let argument = |path: &PathBuf| match path.display().to_string() {
        text if text.starts_with('-') && !is_dash(path) => format!("./{text}"),
        text => text,
    };
    paths
        .into_iter()
        .flat_map(|path| [flag.into(), argument(path)])
        .collect()
}

/// The same for one side of a game, with the definitions that have changed it.
pub(crate) fn side_arguments<'a>(
    side: Side,
    paths: &[PathBuf],
    definitions: impl IntoIterator<Item = &'a Definition>,
) -> Vec<String> {
    let flag = match side {
        Side::Lambdaman => "--lambdaman",
        Side::Ghosts => "--ghost",
    };
    let definitions = definitions
        .into_iter()
        .flat_map(|definition| ["-D".into(), definition.to_string()]);
    play_arguments(flag, paths)
        .into_iter()
        .chain(definitions)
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
