//! Submissions: folders and archives with a Lambda-Man and ghosts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use lambdaman_compiler::{Options, SourceFile};
use lambdaman_emulator::{gcc, ghc};
use rayon::prelude::*;

use super::contender::{Bot, Team, distinct_names};
use crate::files::{self, Archive, ArchiveFormat, FileLoader};
use crate::load::{Ghost, LambdaMan, MAX_GHOST_PROGRAMS};

/// In order of preference: where both are present, the contest would have run the machine code.
const BOT_EXTENSIONS: &[&str] = &["gcc", "lm", "js"];
const GHOST_EXTENSIONS: &[&str] = &["ghc", "gasm"];

/// A link may lead back to its own folder, or out into the whole disk.
const MAX_FOLDERS_SEARCHED: usize = 10_000;

/// A contestant in a tournament.
pub(crate) struct Entry {
    pub(crate) name: String,
    /// Its two sides, or why it forfeits.
    pub(crate) sides: Result<(Bot, Team), String>,
}

impl Entry {
    pub(crate) fn load_all(paths: &[PathBuf]) -> Vec<Self> {
        let named = distinct_names(paths, short_name).into_par_iter().zip(paths);
        named.map(|(name, path)| Self::load(name, path)).collect()
    }

    fn load(name: String, path: &Path) -> Self {
        let sides = Submission::open(path).and_then(|submission| {
            let bot = Bot::new(&name, submission.lambda_man()?);
            Ok((bot, Team::new(&name, submission.ghosts()?)))
        });
        Self {
            sides: sides.map_err(|error| format!("{error:#}").trim_end().into()),
            name,
        }
    }
}

fn short_name(path: &Path) -> String {
    let name = match path.file_name() {
        Some(_) => files::file_name(path),
        None => files::file_name(&path.canonicalize().unwrap_or_default()),
    };
    ArchiveFormat::of(&name)
        .map_or(&*name, |(_, stem)| stem)
        .into()
}

/// The files of a submission's `solution` folder.
pub(crate) struct Submission {
    /// Relative to the top of the store.
    paths: Vec<PathBuf>,
    store: Store,
}

enum Store {
    Folder(PathBuf),
    Archive(Archive),
}

impl Submission {
    /// Whether a path is meant as a submission, and not as a single program.
    pub(crate) fn is_at(path: &Path) -> bool {
        path.is_dir() || ArchiveFormat::of(&files::file_name(path)).is_some()
    }

    pub(crate) fn open(path: &Path) -> Result<Self> {
        let (mut paths, store) = if path.is_dir() {
            (files_below(path)?, Store::Folder(path.into()))
        } else {
            let archive = Archive::read(path)?;
            let paths = archive.paths().map(Path::to_owned).collect();
            (paths, Store::Archive(archive))
        };
        let folder = solution_among(&paths)?.map(Path::to_owned);
        paths.retain(|path| path.parent() == folder.as_deref());
        Ok(Self { paths, store })
    }

    pub(crate) fn lambda_man(&self) -> Result<gcc::Program> {
        let path = self.find("lambdaman", BOT_EXTENSIONS);
        let path = path.context("there is no solution/lambdaman.gcc, .lm or .js")?;
        let (file, loader) = self.read(path)?;
        Ok(LambdaMan::from_file(file, &loader, &Options::default())?.program)
    }

    pub(crate) fn ghosts(&self) -> Result<Vec<ghc::Program>> {
        let find = |index| self.find(&format!("ghost{index}"), GHOST_EXTENSIONS);
        let mut programs = Vec::new();
        for path in (0..MAX_GHOST_PROGRAMS).filter_map(find) {
            let (file, loader) = self.read(path)?;
            programs.push(Ghost::from_file(file, &loader)?.program);
        }
        ensure!(
            !programs.is_empty(),
            "there is no solution/ghost0.ghc or .gasm"
        );
        Ok(programs)
    }

    fn find(&self, stem: &str, extensions: &[&str]) -> Option<&PathBuf> {
        names(stem, extensions)
            .find_map(|name| self.paths.iter().find(|path| is_named(path, &name)))
    }

    fn read(&self, path: &Path) -> Result<(SourceFile, FileLoader<'_>)> {
        match &self.store {
            Store::Archive(archive) => Ok((archive.text(path)?, FileLoader::new(archive))),
            Store::Folder(folder) => {
                let path = folder.join(path);
                files::require_plain(&path)
                    .with_context(|| format!("cannot read {}", path.display()))?;
                Ok((files::read(&path)?, files::loader()))
            }
        }
    }
}

/// The files in a folder and below it, as deep as the best solution can be.
fn files_below(top: &Path) -> Result<Vec<PathBuf>> {
    let (mut found, mut level) = (Vec::new(), files::list(top)?);
    let mut room = MAX_FOLDERS_SEARCHED;
    while !level.is_empty() {
        let is_last = found.iter().any(|path: &PathBuf| is_bot(path));
        let (mut folders, files): (Vec<_>, _) = level.into_iter().partition(|path| path.is_dir());
        found.extend(files);
        folders.truncate(if is_last { 0 } else { room });
        room -= folders.len();
        // A folder that cannot be read is no solution, and no reason to miss another.
        level = folders
            .iter()
            .flat_map(|folder| files::list(folder).unwrap_or_default())
            .collect();
    }
    let relative = |path: &PathBuf| Ok(path.strip_prefix(top)?.into());
    found.iter().map(relative).collect()
}

/// People wrap `solution` in folders or leave it out, so take the outermost place that has a bot,
/// or failing that a ghost. A `solution` stands for the folder that it is in, and comes before it.
fn solution_among(paths: &[PathBuf]) -> Result<Option<&Path>> {
    let is_hidden = |path: &Path| {
        path.iter()
            .any(|part| part.as_encoded_bytes().starts_with(b"."))
    };
    let rank = |folder: &Path| {
        let is_solution = is_named(folder, "solution");
        (
            folder.iter().count() - usize::from(is_solution),
            !is_solution,
        )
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
                bail!(
                    "both {} and {} hold a solution",
                    one.display(),
                    other.display()
                )
            }
            [(_, folder), ..] => return Ok(Some(folder)),
        }
    }
    Ok(None)
}

fn is_bot(path: &Path) -> bool {
    names("lambdaman", BOT_EXTENSIONS).any(|name| is_named(path, &name))
}

fn is_ghost(path: &Path) -> bool {
    let is_numbered =
        |index| names(&format!("ghost{index}"), GHOST_EXTENSIONS).any(|name| is_named(path, &name));
    (0..MAX_GHOST_PROGRAMS).any(is_numbered)
}

fn names(stem: &str, extensions: &[&str]) -> impl Iterator<Item = String> {
    extensions
        .iter()
        .map(move |extension| format!("{stem}.{extension}"))
}

fn is_named(path: &Path, name: &str) -> bool {
    path.file_name()
        .is_some_and(|own| own.eq_ignore_ascii_case(name))
}
