//! The file system, as the language server sees it.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use lambdaman_compiler::{Loader, SourceFile};
use lambdaman_tooling::lsp::Host;
use lsp_types::Url;

use super::input::{file_name, list, loader, read, require_regular_file};
use super::loader::normalise;
use super::project::MANIFEST;
use super::sources::{is_searched, is_source};

/// A search for sources gives up after this many files and folders.
const MAX_ENTRIES: usize = 50_000;

const LIBRARY: &str = "<library>/";

pub(crate) struct EditorFiles {
    /// Holds copies of the library's files, in a folder for each text that a file has had.
    cache: Option<PathBuf>,
}

impl EditorFiles {
    pub(crate) fn new() -> Self {
        Self {
            cache: dirs::cache_dir().map(|folder| folder.join("lman").join("library")),
        }
    }
}

impl Loader for EditorFiles {
    fn load(&self, beside: &str, path: &str) -> Result<Option<SourceFile>, String> {
        match Path::new(beside).is_absolute() {
            true => loader().load(beside, path),
            false => Ok(None),
        }
    }
}

impl Host for EditorFiles {
    fn name_of_path(&self, path: &str) -> String {
        let path = Path::new(path);
        let folder = path
            .parent()
            .filter(|_| path.is_absolute() && path.file_name().is_some());
        let resolved = match folder.and_then(|folder| folder.canonicalize().ok()) {
            Some(folder) => folder.join(file_name(path)),
            None => normalise(path, Path::is_symlink),
        };
        resolved.to_string_lossy().into()
    }

    fn name_of_uri(&self, uri: &Url) -> Option<String> {
        let path = uri.to_file_path().ok().filter(|_| uri.scheme() == "file")?;
        Some(
            match self
                .cache
                .as_ref()
                .is_some_and(|cache| path.starts_with(cache))
            {
                true => format!("{LIBRARY}{}", file_name(&path)),
                false if path.is_dir() => path.canonicalize().ok()?.to_string_lossy().into(),
                false => self.name_of_path(&path.to_string_lossy()),
            },
        )
    }

    fn uri(&self, name: &str) -> Option<Url> {
        Url::from_file_path(name).ok()
    }

    fn library_uri(&self, name: &str, text: &str) -> Option<Url> {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let folder = self
            .cache
            .as_ref()?
            .join(format!("{:016x}", hasher.finish()));
        let path = folder.join(name.strip_prefix(LIBRARY)?);
        if !path.exists() {
            super::create_folder(&folder).ok()?;
            super::write(&path, text).ok()?;
            let mut permissions = fs::metadata(&path).ok()?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&path, permissions).ok()?;
        }
        Url::from_file_path(path).ok()
    }

    fn read(&self, name: &str) -> Option<String> {
        let path = Some(Path::new(name)).filter(|path| path.is_absolute())?;
        require_regular_file(path).ok()?;
        Some(read(path).ok()?.text)
    }

    fn project_of(&self, name: &str) -> Option<String> {
        let mut folders = Path::new(name)
            .ancestors()
            .filter(|folder| folder.is_absolute());
        Some(
            folders
                .find(|folder| folder.join(MANIFEST).exists())?
                .to_string_lossy()
                .into(),
        )
    }

    fn sources_in(&self, folder: &str) -> Result<Vec<String>> {
        let (mut names, mut pending, mut entries) = (Vec::new(), vec![PathBuf::from(folder)], 0);
        while let Some(next) = pending.pop() {
            for path in list(&next).unwrap_or_default() {
                entries += 1;
                ensure!(
                    entries <= MAX_ENTRIES,
                    "{folder} has more than {MAX_ENTRIES} files: open a smaller folder"
                );
                if is_source(&path) {
                    names.push(path.to_string_lossy().into());
                } else if path.symlink_metadata().is_ok_and(|found| found.is_dir())
                    && is_searched(&path)
                {
                    pending.push(path);
                }
            }
        }
        Ok(names)
    }
}
