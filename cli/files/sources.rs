//! Gathers the source files that `test`, `check`, `fmt` and `doc` cover.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use lambdaman_compiler::Language;
use lambdaman_tooling::source::{ProgramSource, has_ghost_tests};

use super::examples;
use super::input::{file_name, list};
use super::load::source;
use super::project::{MANIFEST, Project};

/// Source files, each once however many paths lead to it.
#[derive(Default)]
pub(crate) struct SourceSet {
    pub(crate) files: Vec<Member>,
    /// The canonical paths of the files and folders that have been seen, or are to be left out.
    seen: HashSet<PathBuf>,
}

pub(crate) struct Member {
    pub(crate) source: Result<ProgramSource>,
    /// Whether the user named this very file.
    pub(crate) is_named: bool,
}

impl SourceSet {
    /// The files, and the sources in the folders. Without any, those of the project.
    pub(crate) fn of(paths: &[PathBuf]) -> Result<Self> {
        Self::with_included_parts(paths).map(Self::without_included_parts)
    }

    /// The same, with the files that are only parts of a ghost.
    pub(crate) fn with_included_parts(paths: &[PathBuf]) -> Result<Self> {
        if paths.is_empty() {
            return Self::all_of_project(&Project::instead_of("a FILE")?);
        }
        let mut set = Self::default();
        for path in paths {
            match path.is_dir() {
                true => set.add_folder(path)?,
                false => set.add_file(path, true),
            }
        }
        Ok(set)
    }

    /// Its programs with their imports, and the other sources in its folder. Opponents are not its own.
    pub(crate) fn of_project(project: &Project) -> Result<Self> {
        Self::all_of_project(project).map(Self::without_included_parts)
    }

    fn all_of_project(project: &Project) -> Result<Self> {
        let mut set = Self::default();
        set.seen
            .extend(project.exclude.iter().map(|path| canonical(path)));
        for path in [&project.bot].into_iter().chain(&project.ghosts) {
            if is_source(path) && !is_example(path) {
                set.add_file(path, false);
            }
        }
        set.add_imports();
        let root = Path::new(".").join(&project.root);
        let opponents = project
            .opponents
            .iter()
            .flatten()
            .map(|path| canonical(path));
        set.seen
            .extend(opponents.filter(|path| *path != canonical(&root)));
        set.add_folder(&root)?;
        Ok(set)
    }

    /// Adds the modules that the files import.
    pub(crate) fn add_imports(&mut self) {
        let sources = self
            .sources()
            .filter(|source| !source.language(Language::Lisp).is_assembly());
        for name in Vec::from_iter(sources.flat_map(ProgramSource::imports)) {
            if !is_example(name.as_ref()) {
                self.add_file(name.as_ref(), false);
            }
        }
    }

    fn sources(&self) -> impl Iterator<Item = &ProgramSource> {
        self.files
            .iter()
            .filter_map(|member| member.source.as_ref().ok())
    }

    pub(crate) fn sources_mut(&mut self) -> impl Iterator<Item = &mut ProgramSource> {
        self.files
            .iter_mut()
            .filter_map(|member| member.source.as_mut().ok())
    }

    fn add_file(&mut self, path: &Path, is_named: bool) {
        if self.seen.insert(canonical(path)) {
            let source = source(path, Language::GhostAssembly);
            self.files.push(Member { source, is_named });
        }
    }

    /// Hidden folders, those of other tools and other projects are left out.
    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        if !self.seen.insert(canonical(folder)) {
            return Ok(());
        }
        for path in list(folder)? {
            if path.is_file() && is_source(&path) {
                self.add_file(&path, false);
            } else if path.is_dir() && is_searched(&path) && !path.join(MANIFEST).exists() {
                self.add_folder(&path)?;
            }
        }
        Ok(())
    }

    /// A file that a ghost includes may need that ghost's names. It stands alone only if it has tests.
    fn without_included_parts(mut self) -> Self {
        let ghosts = self
            .sources()
            .filter(|source| source.language(Language::Lisp).is_for_ghosts());
        let included = ghosts.flat_map(ProgramSource::imports);
        let included: HashSet<_> = included.map(|name| canonical(name.as_ref())).collect();
        let is_part = |source: &ProgramSource| {
            included.contains(&canonical(source.file.name.as_ref()))
                && !has_ghost_tests(&source.file.text)
        };
        self.files
            .retain(|member| member.is_named || !member.source.as_ref().is_ok_and(is_part));
        self
    }
}

/// Whether a folder may hold the user's sources, unlike `node_modules` or Cargo's `target`.
pub(super) fn is_searched(folder: &Path) -> bool {
    file_name(folder) != "node_modules" && !folder.join("CACHEDIR.TAG").exists()
}

pub(super) fn is_source(path: &Path) -> bool {
    let language = Language::of_name(&file_name(path));
    matches!(
        language,
        Some(Language::Lisp | Language::JavaScript | Language::GhostAssembly)
    )
}

fn is_example(path: &Path) -> bool {
    path.to_string_lossy().starts_with(examples::PREFIX)
}

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}
