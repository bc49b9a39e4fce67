//! Submissions: folders and archives with a Lambda-Man and ghosts.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use lambdaman_compiler::Language;
use lambdaman_tooling::contest::{Entry, NamedBot, NamedTeam, Side, layout};
use lambdaman_tooling::definitions::{Constants, Definition, define};
use lambdaman_tooling::source::ProgramSource;
use rayon::prelude::*;

use super::archive::{Archive, ArchiveFormat};
use super::input::{MAX_BYTES, file_name, list, read_bytes, require_regular_file};
use super::load::{distinct_names, side_arguments, source};
use super::loader::FileLoader;
use super::project::{MANIFEST, Project};
use crate::terminal;

/// Bounds the search, since a link may lead back to its own folder or to the root of the disk.
const MAX_FOLDERS_SEARCHED: usize = 10_000;

/// Loads the entries of a tournament. One that cannot be loaded keeps the reason why.
pub(crate) fn load_entries(paths: &[PathBuf], definitions: &[Definition]) -> Result<Vec<Entry>> {
    let read = |path: &PathBuf| {
        let submission = Submission::open(path)?;
        Ok((submission.bot()?, submission.ghosts()))
    };
    let mut entries: Vec<Result<_>> = paths.par_iter().map(read).collect();
    let programs = entries.iter_mut().flatten();
    define(
        programs.flat_map(|(bot, ghosts)| ghosts.iter_mut().flatten().chain([bot])),
        definitions,
    )?;
    let build = |((name, path), programs): ((String, &PathBuf), Result<(_, Result<Vec<_>>)>)| {
        let arguments = |side, programs: &[ProgramSource]| {
            let constants = LazyCell::new(|| Constants::of(programs));
            let own = definitions
                .iter()
                .filter(|definition| constants.has(&definition.name));
            side_arguments(side, std::slice::from_ref(path), own)
        };
        let sides = programs.and_then(|(bot, ghosts)| {
            let built = NamedBot::build(&name, &bot, terminal::show)?;
            let (bot, ghosts) = (
                built.played_with(arguments(Side::Lambdaman, &[bot])),
                ghosts?,
            );
            let team = NamedTeam::build(&name, &ghosts, terminal::show)?;
            Ok((bot, team.played_with(arguments(Side::Ghosts, &ghosts))))
        });
        let sides = sides.map_err(|error| format!("{error:#}").trim_end().into());
        Entry { name, sides }
    };
    let names = distinct_names(paths, short_name).into_par_iter();
    Ok(names.zip(paths).zip(entries).map(build).collect())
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

/// The programs of a project, or the files of a submission's `solution` folder.
pub(super) struct Submission {
    /// The folder or the archive.
    top: PathBuf,
    /// Relative to the top.
    paths: Vec<PathBuf>,
    store: Store,
}

enum Store {
    Folder,
    Archive(Arc<Archive>),
    Project(Project),
}

impl Submission {
    /// Whether a path is meant as a submission, and not as a single program.
    pub(super) fn is_at(path: &Path) -> bool {
        path.is_dir() || ArchiveFormat::of(&file_name(path)).is_some()
    }

    pub(super) fn open(path: &Path) -> Result<Self> {
        let (mut paths, store) = if path.join(MANIFEST).exists() {
            (Vec::new(), Store::Project(Project::open(path)?))
        } else if path.is_dir() {
            (files_below(path)?, Store::Folder)
        } else {
            let archive = Archive::unpack(&read_bytes(path, MAX_BYTES)?)
                .with_context(|| format!("cannot read {}", path.display()))?;
            let paths = archive.paths().map(Path::to_owned).collect();
            (paths, Store::Archive(Arc::new(archive)))
        };
        let folder = layout::solution_folder(&paths)?.map(Path::to_owned);
        paths.retain(|path| path.parent() == folder.as_deref());
        let top = path.into();
        Ok(Self { top, paths, store })
    }

    pub(super) fn bot(&self) -> Result<ProgramSource> {
        if let Store::Project(project) = &self.store {
            return source(&project.bot, Language::Gcc);
        }
        let path = layout::bot(&self.paths);
        self.read(path.context("there is no solution/lambdaman.gcc, .lm or .js")?)
    }

    pub(super) fn ghosts(&self) -> Result<Vec<ProgramSource>> {
        if let Store::Project(project) = &self.store {
            let paths = project.require_ghosts()?.iter();
            return paths
                .map(|path| source(path, Language::GhostAssembly))
                .collect();
        }
        let paths = Vec::from_iter(layout::ghosts(&self.paths));
        ensure!(
            !paths.is_empty(),
            "there is no solution/ghost0.ghc or .gasm"
        );
        paths.into_iter().map(|path| self.read(path)).collect()
    }

    fn read(&self, path: &Path) -> Result<ProgramSource> {
        let whole = self.top.join(path);
        if let Store::Archive(archive) = &self.store {
            let mut program =
                ProgramSource::new(archive.text(path)?, FileLoader::new(archive.clone()));
            program.title = whole.display().to_string();
            return Ok(program);
        }
        require_regular_file(&whole).with_context(|| format!("cannot read {}", whole.display()))?;
        source(&whole, Language::Gcc)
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
