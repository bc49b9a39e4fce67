//! Submissions: folders and archives with a Lambda-Man and ghosts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use lambdaman_compiler::{Loader, SourceFile};
use lambdaman_emulator::{gcc, ghc};
use rayon::prelude::*;

use super::contender::{Bot, Team, distinct_names};
use crate::files::{self, Archive, ArchiveFormat, Disk};
use crate::load::{Ghost, LambdaMan};
use crate::options::MAX_GHOST_PROGRAMS;

/// In order of preference: where both are present, the contest would have run the machine code.
const BOT_EXTENSIONS: &[&str] = &["gcc", "lm", "js"];
const GHOST_EXTENSIONS: &[&str] = &["ghc", "gasm"];

/// A link may lead back to its own folder.
const MAX_WRAPPING_FOLDERS: usize = 4;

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
    paths: Vec<PathBuf>,
    archive: Option<Archive>,
}

impl Submission {
    /// Whether a path is meant as a submission, and not as a single program.
    pub(crate) fn is_at(path: &Path) -> bool {
        path.is_dir() || ArchiveFormat::of(&files::file_name(path)).is_some()
    }

    pub(crate) fn open(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Ok(Self {
                paths: solution_below(path)?,
                archive: None,
            });
        }
        let archive = Archive::read(path)?;
        let folder = solution_within(&archive)?;
        let paths = archive.paths().map(PathBuf::from);
        Ok(Self {
            paths: paths.filter(|path| path.parent() == Some(folder)).collect(),
            archive: Some(archive),
        })
    }

    pub(crate) fn lambda_man(&self) -> Result<gcc::Program> {
        let path = self.find("lambdaman", BOT_EXTENSIONS);
        let path = path.context("there is no solution/lambdaman.gcc, .lm or .js")?;
        let (file, loader) = self.read(path)?;
        Ok(LambdaMan::from_file(file, loader)?.program)
    }

    pub(crate) fn ghosts(&self) -> Result<Vec<ghc::Program>> {
        let find = |index| self.find(&format!("ghost{index}"), GHOST_EXTENSIONS);
        let mut programs = Vec::new();
        for path in (0..MAX_GHOST_PROGRAMS).filter_map(find) {
            let (file, loader) = self.read(path)?;
            programs.push(Ghost::from_file(file, loader)?.program);
        }
        ensure!(
            !programs.is_empty(),
            "there is no solution/ghost0.ghc or .gasm"
        );
        Ok(programs)
    }

    fn find(&self, stem: &str, extensions: &[&str]) -> Option<&PathBuf> {
        extensions.iter().find_map(|extension| {
            let name = format!("{stem}.{extension}");
            self.paths.iter().find(|path| is_named(path, &name))
        })
    }

    fn read(&self, path: &Path) -> Result<(SourceFile, &dyn Loader)> {
        Ok(match &self.archive {
            Some(archive) => {
                let file = archive.text(&path.to_string_lossy());
                (file.expect("the path is the archive's own"), archive)
            }
            None => (files::read(path)?, &Disk),
        })
    }
}

/// Unpacking an archive often leaves the submission inside a further folder, or a few.
fn solution_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = files::list(folder)?;
    for _ in 0..=MAX_WRAPPING_FOLDERS {
        let is_folder = |path: &&PathBuf| path.is_dir() && !is_named(path, "__MACOSX");
        let folders: Vec<&PathBuf> = paths.iter().filter(is_folder).collect();
        if let Some(solution) = folders.iter().find(|path| is_solution(path)) {
            return files::list(solution);
        }
        match folders[..] {
            [only] if !paths.iter().any(|path| is_bot(path)) => paths = files::list(only)?,
            _ => break,
        }
    }
    Ok(paths)
}

/// People wrap `solution` in a folder or leave it out, so take the best place that has a bot.
fn solution_within(archive: &Archive) -> Result<&Path> {
    let bots = archive.paths().map(Path::new).filter(|path| is_bot(path));
    let ranked: BTreeSet<_> = bots
        .filter_map(Path::parent)
        .map(|folder| ((!is_solution(folder), folder.components().count()), folder))
        .collect();
    match Vec::from_iter(ranked)[..] {
        [] => Ok(Path::new("solution")),
        [(rank, one), (next_rank, other), ..] if rank == next_rank => {
            bail!(
                "both {} and {} hold a solution",
                one.display(),
                other.display()
            )
        }
        [(_, folder), ..] => Ok(folder),
    }
}

fn is_bot(path: &Path) -> bool {
    let mut extensions = BOT_EXTENSIONS.iter();
    extensions.any(|each| is_named(path, &format!("lambdaman.{each}")))
}

fn is_solution(path: &Path) -> bool {
    is_named(path, "solution")
}

fn is_named(path: &Path, name: &str) -> bool {
    path.file_name()
        .is_some_and(|own| own.eq_ignore_ascii_case(name))
}
