//! Gathers the source files that `test` and `check` cover.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use lambdaman_compiler::Language;
use lambdaman_tooling::source::ProgramSource;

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
        if paths.is_empty() {
            return Self::of_project(&Project::instead_of("a FILE")?);
        }
        let mut set = Self::default();
        for path in paths {
            match path.is_dir() {
                true => set.add_folder(path)?,
                false => set.add_file(path, true),
            }
        }
        set.drop_included_parts();
        Ok(set)
    }

    /// Its programs with their imports, and the other sources in its folder. Opponents are not its own.
    pub(crate) fn of_project(project: &Project) -> Result<Self> {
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
        set.drop_included_parts();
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

    /// Hidden folders, `node_modules` and other projects are left out.
    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        if !self.seen.insert(canonical(folder)) {
            return Ok(());
        }
        for path in list(folder)? {
            if path.is_file() && is_source(&path) {
                self.add_file(&path, false);
            } else if path.is_dir()
                && file_name(&path) != "node_modules"
                && !path.join(MANIFEST).exists()
            {
                self.add_folder(&path)?;
            }
        }
        Ok(())
    }

    /// A file that a ghost includes may need that ghost's names. It stands alone only if it has tests.
    fn drop_included_parts(&mut self) {
        let ghosts = self
            .sources()
            .filter(|source| source.language(Language::Lisp).is_for_ghosts());
        let included = ghosts.flat_map(ProgramSource::imports);
        let included: HashSet<_> = included.map(|name| canonical(name.as_ref())).collect();
        let is_part = |source: &ProgramSource| {
            let mut first_words = source
                .file
                .text
                .lines()
                .filter_map(|line| line.split_whitespace().next());
            included.contains(&canonical(source.file.name.as_ref()))
                && !first_words.any(|word| word.eq_ignore_ascii_case(".test"))
        };
        self.files
            .retain(|member| member.is_named || !member.source.as_ref().is_ok_and(is_part));
    }
}

fn is_source(path: &Path) -> bool {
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
