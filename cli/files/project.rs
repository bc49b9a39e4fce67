//! Finds the project that a command runs in, and checks the paths in its `lman.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lambdaman_compiler::{Diagnostic, FileId, Span};
use lambdaman_tooling::contest::Side;
use lambdaman_tooling::contest::tuning::Variation;
use lambdaman_tooling::manifest::{Manifest, Text};
use lambdaman_tooling::program::with_sources;

use super::examples;
use super::input::{read, require_regular_file};
use super::load::{side_of, split_at_commas};
use super::loader::normalise;
use super::submission::Submission;
use crate::terminal::usage_error;

pub(crate) const MANIFEST: &str = "lman.toml";

/// All paths are relative to the working folder.
pub(crate) struct Project {
    /// Empty if it is the working folder.
    pub(crate) root: PathBuf,
    pub(crate) bot: PathBuf,
    pub(crate) ghosts: Vec<PathBuf>,
    pub(crate) maps: Vec<PathBuf>,
    /// Each is one path, or several for a team.
    pub(crate) opponents: Vec<Vec<PathBuf>>,
    pub(super) exclude: Vec<PathBuf>,
    pub(crate) variations: Vec<Variation>,
    pub(crate) snapshots: PathBuf,
}

impl Project {
    /// The nearest folder with a manifest, from the working folder upwards.
    pub(crate) fn find_root() -> Option<PathBuf> {
        let folder = std::env::current_dir().ok()?;
        let steps = folder
            .ancestors()
            .position(|folder| folder.join(MANIFEST).exists())?;
        Some(std::iter::repeat_n("..", steps).collect())
    }

    pub(crate) fn find() -> Result<Option<Self>> {
        Self::find_root().map(|root| Self::open(&root)).transpose()
    }

    /// The project, for a command whose argument `missing` is needed without one.
    pub(crate) fn instead_of(missing: &str) -> Result<Self> {
        Self::find()?.ok_or_else(|| {
            usage_error(format!("give {missing}, or run this in a project: a folder with {MANIFEST}, as `lman new` makes"))
        })
    }

    pub(crate) fn open(root: &Path) -> Result<Self> {
        let path = root.join(MANIFEST);
        require_regular_file(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let (_, project) = with_sources(read(&path)?, |sources, file| {
            let manifest = Manifest::parse(file, sources.text(file))?;
            let mut checker = PathChecker {
                root,
                file,
                errors: Vec::new(),
            };
            let project = Self {
                root: root.into(),
                bot: checker.program(&manifest.bot, Side::Lambdaman),
                ghosts: Vec::from_iter(
                    manifest
                        .ghosts
                        .iter()
                        .map(|text| checker.program(text, Side::Ghosts)),
                ),
                maps: Vec::from_iter(
                    manifest
                        .maps
                        .iter()
                        .map(|text| checker.existing(text.get_ref().as_ref(), text)),
                ),
                opponents: Vec::from_iter(manifest.opponents.iter().map(|text| checker.list(text))),
                exclude: Vec::from_iter(
                    manifest
                        .exclude
                        .iter()
                        .map(|text| root.join(text.get_ref())),
                ),
                variations: manifest.variations(),
                snapshots: root.join(
                    manifest
                        .snapshots
                        .as_ref()
                        .map_or("snapshots", |text| text.get_ref()),
                ),
            };
            if checker.errors.is_empty() {
                Ok(project)
            } else {
                Err(checker.errors)
            }
        })?;
        Ok(project)
    }

    pub(crate) fn require_ghosts(&self) -> Result<&[PathBuf]> {
        ensure!(
            !self.ghosts.is_empty(),
            "{} names no ghosts",
            self.root.join(MANIFEST).display()
        );
        Ok(&self.ghosts)
    }

    /// Its own programs on one side.
    pub(crate) fn programs(&self, side: Side) -> Result<Vec<PathBuf>> {
        Ok(match side {
            Side::Lambdaman => vec![self.bot.clone()],
            Side::Ghosts => self.require_ghosts()?.to_vec(),
        })
    }

    /// The opponents that can play on one side.
    pub(crate) fn opponents_on(&self, side: Side) -> impl Iterator<Item = &Vec<PathBuf>> {
        let opponents = self.opponents.iter();
        opponents.filter(move |paths| side_of(&paths[0]) != Some(side.other()))
    }
}

struct PathChecker<'a> {
    root: &'a Path,
    file: FileId,
    errors: Vec<Diagnostic>,
}

impl PathChecker<'_> {
    fn refuse(&mut self, text: &Text, message: String) {
        self.errors.push(Diagnostic::error(
            Span::new(self.file, text.span()),
            message,
        ));
    }

    /// `path` is written in `text`.
    fn existing(&mut self, path: &Path, text: &Text) -> PathBuf {
        if path.to_string_lossy().starts_with(examples::PREFIX) {
            read(path).map_or_else(|error| self.refuse(text, error.to_string()), drop);
            return path.into();
        }
        let whole = self.root.join(path);
        match whole.metadata() {
            Ok(found) if found.is_file() || found.is_dir() => {}
            Ok(_) => self.refuse(text, format!("{} is not a plain file", path.display())),
            Err(cause) => self.refuse(text, format!("cannot read {}: {cause}", path.display())),
        }
        let normal = normalise(&whole, Path::is_symlink);
        if normal.as_os_str().is_empty() {
            ".".into()
        } else {
            normal
        }
    }

    fn list(&mut self, text: &Text) -> Vec<PathBuf> {
        let paths = match self.root.join(text.get_ref()).exists() {
            true => vec![text.get_ref().into()],
            false => split_at_commas(text.get_ref().as_ref()),
        };
        paths.iter().map(|path| self.existing(path, text)).collect()
    }

    fn program(&mut self, text: &Text, side: Side) -> PathBuf {
        let path = self.existing(text.get_ref().as_ref(), text);
        if Submission::is_at(&path) || side_of(&path) == Some(side.other()) {
            let message = match side {
                Side::Lambdaman => "the bot must be a .lm, .js or .gcc file",
                Side::Ghosts => "a ghost must be a .gasm or .ghc file",
            };
            self.refuse(text, message.into());
        }
        path
    }
}
