//! A program that has been read, and can be built any number of times.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use lambdaman_compiler::{Diagnostic, FileId, Language, Loader, SourceFile, Sources};

use crate::program::with_sources;

/// A main file, and the loader of its imports. Any of these files can be given another text.
#[derive(Clone)]
pub struct ProgramSource {
    /// What reports call the program.
    pub title: String,
    pub file: SourceFile,
    pub loader: EditedFiles,
}

/// A loader that gives other texts for some of the files that it finds.
#[derive(Clone)]
pub struct EditedFiles {
    files: Arc<dyn Loader + Send>,
    /// The new texts, by the names of their files.
    pub edited: HashMap<String, String>,
}

impl ProgramSource {
    pub fn new(file: SourceFile, loader: impl Loader + Send + 'static) -> Self {
        Self {
            title: file.name.clone(),
            file,
            loader: EditedFiles::new(loader),
        }
    }

    pub fn language(&self, expected: Language) -> Language {
        Language::of(&self.file.name, &self.file.text, expected)
    }

    /// Uses this text for the file of its name, from now on.
    pub fn edit(&mut self, file: SourceFile) {
        if file.name == self.file.name {
            self.file.text.clone_from(&file.text);
        }
        self.loader.edited.insert(file.name, file.text);
    }

    /// Runs one of the compiler's entry points on the program.
    pub fn read<T>(
        &self,
        read: impl FnOnce(&mut Sources, FileId, &dyn Loader) -> Result<T, Vec<Diagnostic>>,
    ) -> Result<(Sources, T)> {
        with_sources(self.file.clone(), |sources, file| {
            read(sources, file, &self.loader)
        })
    }

    /// The names of the user's files that it imports or includes, directly or not. One may repeat.
    pub fn imports(&self) -> Vec<String> {
        let recorder = ImportRecorder(&self.loader, Mutex::default());
        let mut sources = Sources::default();
        let file = sources.add(self.file.clone());
        lambdaman_compiler::check(&mut sources, file, &recorder);
        recorder.1.into_inner().unwrap_or_default()
    }
}

impl EditedFiles {
    pub fn new(files: impl Loader + Send + 'static) -> Self {
        let (files, edited) = (Arc::new(files), HashMap::new());
        Self { files, edited }
    }
}

impl Loader for EditedFiles {
    fn load(&self, beside: &str, path: &str) -> Result<Option<SourceFile>, String> {
        let mut found = self.files.load(beside, path)?;
        if let Some(file) = &mut found
            && let Some(text) = self.edited.get(&file.name)
        {
            file.text.clone_from(text);
        }
        Ok(found)
    }
}

struct ImportRecorder<'a>(&'a dyn Loader, Mutex<Vec<String>>);

impl Loader for ImportRecorder<'_> {
    fn load(&self, beside: &str, path: &str) -> Result<Option<SourceFile>, String> {
        let found = self.0.load(beside, path)?;
        if let (Some(file), Ok(mut names)) = (&found, self.1.lock()) {
            names.push(file.name.clone());
        }
        Ok(found)
    }
}

/// Whether a ghost's source has a `.test` block.
pub fn has_ghost_tests(text: &str) -> bool {
    let mut first_words = text
        .lines()
        .filter_map(|line| line.split_whitespace().next());
    first_words.any(|word| word.eq_ignore_ascii_case(".test"))
}
