//! Finds the files that a source imports or includes.
//!
//! The compiler identifies a file by its name. So within one build a file keeps the name under
//! which it was first met, whatever mix of `..`, links and absolute paths leads to it later.

use std::collections::{BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use lambdaman_compiler::{Loader, SourceFile};
use parking_lot::Mutex;

use super::examples;
use super::input::PathSet;

static LINKS_FOLLOWED: PathSet = Mutex::new(BTreeSet::new());

/// The symbolic links, to files or folders, that imports have gone through or started from.
pub(crate) fn links_followed() -> BTreeSet<PathBuf> {
    LINKS_FOLLOWED.lock().clone()
}

/// The disk, or the contents of an archive.
pub(crate) trait FileSystem: Send + Sync {
    /// Gives `None` if there is no such file, and the cause if there is one that cannot be read.
    fn read_text(&self, path: &Path) -> Result<Option<String>, String>;

    /// The one path that every spelling of an existing file's path resolves to.
    fn canonical(&self, path: &Path) -> Option<PathBuf>;

    fn is_symlink(&self, path: &Path) -> bool;
}

/// The loader for one program.
pub(crate) struct FileLoader {
    files: Arc<dyn FileSystem>,
    /// Each file's name, by its canonical path.
    names: Mutex<HashMap<PathBuf, String>>,
}

impl FileLoader {
    pub(crate) fn new(files: Arc<dyn FileSystem>) -> Self {
        let names = Mutex::default();
        Self { files, names }
    }

    /// The name of the file at `path`, which is `spelling` unless it already has one.
    fn name(&self, path: &Path, spelling: String) -> String {
        let Some(canonical) = self.files.canonical(path) else {
            return spelling;
        };
        let mut names = self.names.lock();
        names.entry(canonical).or_insert(spelling).clone()
    }

    /// A symbolic link imports from its own folder, and then from its target's. JavaScript tries
    /// the target's first, as Node does.
    fn search_origins(&self, importer: &Path) -> Vec<PathBuf> {
        let mut origins = vec![importer.to_owned()];
        if self.files.is_symlink(importer) {
            origins.extend(self.files.canonical(importer));
            if importer.extension() == Some("js".as_ref()) {
                origins.reverse();
            }
        }
        origins
    }
}

impl Loader for FileLoader {
    fn load(&self, beside: &str, path: &str) -> Result<Option<SourceFile>, String> {
        if let Some(example) = beside.strip_prefix(examples::PREFIX) {
            let path = normalise(&Path::new(example).with_file_name(path), |_| false);
            return Ok(examples::at(&path.to_string_lossy().replace('\\', "/")));
        }
        // The main file did not come from this loader, but may be imported back.
        self.name(Path::new(beside), beside.into());
        for origin in self.search_origins(Path::new(beside)) {
            let folder = origin.with_file_name("");
            let path = folder.join(path);
            if let Some(text) = self.files.read_text(&path)? {
                let steps = path.ancestors().take_while(|step| *step != folder);
                let steps = steps.chain([Path::new(beside)]);
                let links = steps.filter(|step| self.files.is_symlink(step));
                LINKS_FOLLOWED.lock().extend(links.map(PathBuf::from));
                let spelling = normalise(&path, |folder| self.files.is_symlink(folder));
                let name = self.name(&path, spelling.to_string_lossy().into());
                return Ok(Some(SourceFile { name, text }));
            }
        }
        Ok(None)
    }
}

/// Removes `.` and `..` from a path, except for a `..` that follows a symbolic link.
pub(super) fn normalise(path: &Path, is_symlink: impl Fn(&Path) -> bool) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() && !is_symlink(&normal) => {
                normal.pop();
            }
            _ => normal.push(component),
        }
    }
    normal
}
