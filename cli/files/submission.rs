//! Submissions: folders and archives with a Lambda-Man and ghosts.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lambdaman_compiler::{Options, SourceFile};
use lambdaman_emulator::{gcc, ghc};
use lambdaman_tooling::contest::{Entry, NamedBot, NamedTeam, layout};
use lambdaman_tooling::program::{Ghost, LambdaMan};
use rayon::prelude::*;

use super::archive::{Archive, ArchiveFormat};
use super::input::{MAX_BYTES, file_name, list, loader, read, read_bytes, require_regular_file};
use super::load::distinct_names;
use super::loader::FileLoader;
use crate::terminal;

/// Bounds the search, since a link may lead back to its own folder or to the root of the disk.
const MAX_FOLDERS_SEARCHED: usize = 10_000;

/// Loads the entries of a tournament. One that cannot be loaded keeps the reason why.
pub(crate) fn load_entries(paths: &[PathBuf]) -> Vec<Entry> {
    let named = distinct_names(paths, short_name).into_par_iter().zip(paths);
    let load = |(name, path): (String, &PathBuf)| {
        let sides = Submission::open(path).and_then(|submission| {
            let bot = NamedBot::new(&name, submission.lambda_man()?);
            Ok((bot, NamedTeam::new(&name, submission.ghosts()?)))
        });
        let sides = sides.map_err(|error| format!("{error:#}").trim_end().into());
        Entry { name, sides }
    };
    named.map(load).collect()
}

fn short_name(path: &Path) -> String {
    let name = match path.file_name() {
        Some(_) => file_name(path),
        None => file_name(&path.canonicalize().unwrap_or_default()),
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
        path.is_dir() || ArchiveFormat::of(&file_name(path)).is_some()
    }

    pub(crate) fn open(path: &Path) -> Result<Self> {
        let (mut paths, store) = if path.is_dir() {
            (files_below(path)?, Store::Folder(path.into()))
        } else {
            let archive = Archive::unpack(&read_bytes(path, MAX_BYTES)?)
                .with_context(|| format!("cannot read {}", path.display()))?;
            let paths = archive.paths().map(Path::to_owned).collect();
            (paths, Store::Archive(archive))
        };
        let folder = layout::solution_folder(&paths)?.map(Path::to_owned);
        paths.retain(|path| path.parent() == folder.as_deref());
        Ok(Self { paths, store })
    }

    pub(crate) fn lambda_man(&self) -> Result<gcc::Program> {
        let path = layout::bot(&self.paths);
        let path = path.context("there is no solution/lambdaman.gcc, .lm or .js")?;
        let (file, loader) = self.read(path)?;
        Ok(LambdaMan::from_file(file, &loader, &Options::default(), terminal::show)?.program)
    }

    pub(crate) fn ghosts(&self) -> Result<Vec<ghc::Program>> {
        let mut programs = Vec::new();
        for path in layout::ghosts(&self.paths) {
            let (file, loader) = self.read(path)?;
            programs.push(Ghost::from_file(file, &loader, terminal::show)?.program);
        }
        ensure!(
            !programs.is_empty(),
            "there is no solution/ghost0.ghc or .gasm"
        );
        Ok(programs)
    }

    fn read(&self, path: &Path) -> Result<(SourceFile, FileLoader<'_>)> {
        match &self.store {
            Store::Archive(archive) => Ok((archive.text(path)?, FileLoader::new(archive))),
            Store::Folder(folder) => {
                let path = folder.join(path);
                require_regular_file(&path)
                    .with_context(|| format!("cannot read {}", path.display()))?;
                Ok((read(&path)?, loader()))
            }
        }
    }
}

/// The files in a folder and below it, as deep as the best solution can be.
fn files_below(top: &Path) -> Result<Vec<PathBuf>> {
    let (mut found, mut level) = (Vec::new(), list(top)?);
    let mut folders_left = MAX_FOLDERS_SEARCHED;
    while !level.is_empty() {
        let is_last = found.iter().any(|path: &PathBuf| layout::is_bot(path));
        let (mut folders, files): (Vec<_>, _) = level.into_iter().partition(|path| path.is_dir());
        found.extend(files);
        folders.truncate(if is_last { 0 } else { folders_left });
        folders_left -= folders.len();
        // A folder that cannot be read is skipped, since the solution may be in another.
        level = folders
            .iter()
            .flat_map(|folder| list(folder).unwrap_or_default())
            .collect();
    }
    let relative = |path: &PathBuf| Ok(path.strip_prefix(top)?.into());
    found.iter().map(relative).collect()
}
