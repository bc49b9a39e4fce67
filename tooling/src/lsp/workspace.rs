//! The open documents, and the analyses of them and of the files around them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use lambdaman_compiler::{FileId, Language, Loader, SourceFile, Span};
use lsp_types::{Location, TextDocumentPositionParams, TextEdit, Url};

use super::Host;
use super::position::Lines;
use crate::analysed::Analysed;
use crate::documentation::library;
use crate::source::has_ghost_tests;

pub(super) struct Document {
    pub uri: Url,
    pub version: i32,
    pub has_crlf: bool,
}

/// The files as the editor has them: an open one may differ from the disk, or not be on it.
#[derive(Clone)]
pub(super) struct Files {
    pub host: Arc<dyn Host>,
    /// Every line ends in `\n`.
    pub texts: HashMap<String, Arc<str>>,
}

type Loaded = Result<Option<SourceFile>, String>;

impl Files {
    pub(super) fn read(&self, name: &str) -> Option<SourceFile> {
        let text = self.texts.get(name).map(|text| text.to_string());
        Some(SourceFile {
            name: name.into(),
            text: text.or_else(|| self.host.read(name))?,
        })
    }
}

impl Loader for Files {
    fn load(&self, beside: &str, path: &str) -> Loaded {
        let name = self
            .host
            .name_of_path(&Path::new(beside).with_file_name(path).to_string_lossy());
        if self.texts.contains_key(&name) {
            return Ok(self.read(&name));
        }
        Ok(self.host.load(beside, path)?.map(|file| SourceFile {
            name: self.host.name_of_path(&file.name),
            ..file
        }))
    }
}

/// Keeps what has been loaded, by folder and path. An analysis is current while that stays the same.
struct Recorder<'a>(
    &'a Files,
    Mutex<BTreeMap<(String, String), (String, Loaded)>>,
);

impl Loader for Recorder<'_> {
    fn load(&self, beside: &str, path: &str) -> Loaded {
        let mut loads = self.1.lock().map_err(|error| error.to_string())?;
        let entry = loads.entry((folder_of(beside).into(), path.into()));
        entry
            .or_insert_with(|| (beside.into(), self.0.load(beside, path)))
            .1
            .clone()
    }
}

pub(super) struct Cached {
    analysed: Arc<Analysed>,
    loads: BTreeMap<(String, String), (String, Loaded)>,
}

impl Cached {
    pub(super) fn new(files: &Files, name: &str) -> Result<Self> {
        let file = files
            .read(name)
            .with_context(|| format!("cannot read {name}"))?;
        let recorder = Recorder(files, Mutex::default());
        let analysed = Arc::new(Analysed::new(file, &recorder));
        Ok(Self {
            analysed,
            loads: recorder.1.into_inner().unwrap_or_default(),
        })
    }
}

/// A file, and an analysis that covers it.
pub(super) struct View {
    pub analysed: Arc<Analysed>,
    pub file: FileId,
}

impl View {
    pub(super) fn name(&self) -> &str {
        self.analysed.sources.name(self.file)
    }

    pub(super) fn text(&self) -> &str {
        self.analysed.sources.text(self.file)
    }

    pub(super) fn lines(&self) -> Lines<'_> {
        Lines::new(self.text())
    }

    /// The name and the place of each test in this file.
    pub(super) fn tests(&self) -> impl Iterator<Item = &(String, Span)> {
        let all = self.analysed.index.tests.iter();
        all.filter(|(_, span)| span.file() == self.file)
    }

    pub(super) fn language(&self) -> Language {
        self.analysed.language()
    }

    pub(super) fn is_library(&self) -> bool {
        self.analysed.sources.is_library(self.file)
    }
}

pub(super) struct Workspace {
    pub files: Files,
    /// The folders that the editor has open.
    pub folders: Vec<String>,
    pub documents: BTreeMap<String, Document>,
    cache: HashMap<String, Cached>,
}

pub(super) fn folder_of(name: &str) -> &str {
    Path::new(name)
        .parent()
        .and_then(Path::to_str)
        .unwrap_or_default()
}

impl Workspace {
    pub(super) fn new(host: Arc<dyn Host>) -> Self {
        Self {
            files: Files {
                host,
                texts: HashMap::new(),
            },
            folders: Vec::new(),
            documents: BTreeMap::new(),
            cache: HashMap::new(),
        }
    }

    pub(super) fn name(&self, uri: &Url) -> Result<String> {
        let open = self
            .documents
            .iter()
            .find(|(_, document)| document.uri == *uri);
        let name = open
            .map(|(name, _)| name.clone())
            .or_else(|| self.files.host.name_of_uri(uri));
        name.with_context(|| format!("{uri} is not open"))
    }

    pub(super) fn set_text(&mut self, name: &str, text: &str) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        self.files.texts.insert(name.into(), text.into());
    }

    pub(super) fn close(&mut self, name: &str) {
        self.documents.remove(name);
        self.files.texts.remove(name);
        self.cache
            .retain(|root, _| self.documents.contains_key(root));
    }

    /// The analysis of the program whose main file this is, as `lman check` makes it.
    pub(super) fn analyse(&mut self, name: &str) -> Result<Arc<Analysed>> {
        if !self.is_current(name) {
            self.keep(Cached::new(&self.files, name)?);
        }
        Ok(self.cache[name].analysed.clone())
    }

    /// Whether the last analysis of a program has read the same texts as a new one would.
    pub(super) fn is_current(&self, name: &str) -> bool {
        self.cache
            .get(name)
            .is_some_and(|Cached { analysed, loads }| {
                self.files
                    .read(name)
                    .is_some_and(|file| analysed.sources.text(analysed.root) == file.text)
                    && loads.iter().all(|((_, path), (beside, loaded))| {
                        self.files.load(beside, path) == *loaded
                    })
            })
    }

    pub(super) fn keep(&mut self, cached: Cached) {
        let name = cached.analysed.sources.name(cached.analysed.root);
        self.cache.insert(name.into(), cached);
    }

    /// Any analysis that has this text of a file. Its imports may be out of date.
    pub(super) fn recent_view(&mut self, file: &SourceFile) -> Result<View> {
        let view = |analysed: &Arc<Analysed>| {
            let view = View {
                analysed: analysed.clone(),
                file: analysed.module(&file.name)?.file,
            };
            (view.text() == file.text).then_some(view)
        };
        let known = self
            .cache
            .values()
            .find_map(|cached| view(&cached.analysed));
        known.map_or_else(|| self.own_view(&file.name), Ok)
    }

    fn own_view(&mut self, name: &str) -> Result<View> {
        let analysed = self.analyse(name)?;
        Ok(View {
            file: analysed.root,
            analysed,
        })
    }

    pub(super) fn view_of(&mut self, name: &str) -> Result<View> {
        let language = Language::of_name(name).unwrap_or(Language::Lisp);
        if name.starts_with("<library>") {
            let analysed = library::analysed(language).clone();
            let file = analysed
                .module(name)
                .context("the library has no such file")?
                .file;
            return Ok(View { analysed, file });
        }
        let includer = language
            .is_for_ghosts()
            .then(|| self.includer(name))
            .flatten();
        includer.map_or_else(|| self.own_view(name), Ok)
    }

    /// A file that a ghost includes may need that ghost's names. It stands alone only if it has tests.
    fn includer(&mut self, name: &str) -> Option<View> {
        if has_ghost_tests(&self.files.read(name)?.text) {
            return None;
        }
        let mut candidates = self.neighbours(name).ok()?;
        let mut found = None;
        let mut inner = name.to_owned();
        while let Some(position) = candidates.iter().position(|other| {
            let base = Path::new(&inner)
                .file_name()
                .unwrap_or_default()
                .to_string_lossy();
            other.name != name && other.text.contains(&*base)
        }) {
            let outer = candidates.remove(position).name;
            let analysed = self.analyse(&outer).ok()?;
            if let Some(file) = analysed.module(name).map(|module| module.file) {
                (found, inner) = (Some(View { analysed, file }), outer);
            }
        }
        found
    }

    /// The view of a `.lm` or `.gasm` document. Other languages get diagnostics alone.
    pub(super) fn view(&mut self, uri: &Url) -> Result<Option<View>> {
        let view = self.view_of(&self.name(uri)?)?;
        Ok(matches!(view.language(), Language::Lisp | Language::GhostAssembly).then_some(view))
    }

    pub(super) fn view_at(
        &mut self,
        place: &TextDocumentPositionParams,
    ) -> Result<Option<(View, usize)>> {
        Ok(self.view(&place.text_document.uri)?.map(|view| {
            let offset = view.lines().offset(place.position);
            (view, offset)
        }))
    }

    /// The sources around a file: those of the editor's folder, or of the project, or of its own folder.
    pub(super) fn sources_around(&self, name: &str) -> Result<Vec<String>> {
        let open = self
            .folders
            .iter()
            .filter(|folder| Path::new(name).starts_with(folder));
        let folders = open.cloned().chain(self.files.host.project_of(name));
        let folder = folders
            .min_by_key(String::len)
            .unwrap_or_else(|| folder_of(name).into());
        self.sources_in(&folder)
    }

    /// The open documents come too. Main files tend to be first, since they lie higher up.
    pub(super) fn sources_in(&self, folder: &str) -> Result<Vec<String>> {
        let mut names = BTreeSet::from_iter(self.documents.keys().cloned());
        names.retain(|name| !name.starts_with("<library>"));
        if Path::new(folder).is_absolute() {
            names.extend(self.files.host.sources_in(folder)?);
        }
        let mut names = Vec::from_iter(names);
        names.sort_by_key(|name| Path::new(name).components().count());
        Ok(names)
    }

    /// The sources around a file that are in its language.
    pub(super) fn neighbours(&self, name: &str) -> Result<Vec<SourceFile>> {
        let mut names = self.sources_around(name)?;
        names.retain(|other| Language::of_name(other) == Language::of_name(name));
        Ok(names
            .iter()
            .filter_map(|name| self.files.read(name))
            .collect())
    }

    /// Current analyses that together cover the view, and each file around it that has any of the words.
    pub(super) fn programs_mentioning(
        &mut self,
        view: &View,
        words: &[&str],
    ) -> Result<Vec<Arc<Analysed>>> {
        let mut programs = vec![view.analysed.clone()];
        let open = self.documents.keys().find(|name| {
            !name.starts_with("<library>") && Language::of_name(name) == Some(view.language())
        });
        let centre = open
            .filter(|_| view.is_library())
            .map_or(view.name(), String::as_str);
        let mut files = self.neighbours(centre)?;
        files.retain(|file| words.iter().any(|word| file.text.contains(word)));
        while let Some(file) = files.iter().find(|file| {
            programs
                .iter()
                .all(|program| program.module(&file.name).is_none())
        }) {
            let name = file.name.clone();
            // One analysis of a whole program is quicker than one of each of its modules.
            let whole = self
                .largest_importer(&name)
                .and_then(|root| self.analyse(&root).ok());
            programs.push(match whole.filter(|whole| whole.module(&name).is_some()) {
                Some(whole) => whole,
                None => self.view_of(&name)?.analysed,
            });
            files.retain(|file| file.name != name);
        }
        Ok(programs)
    }

    /// The Lisp program with the most modules that had this one when it was last analysed. Failing that,
    /// it is the file that the module's folder is named after.
    fn largest_importer(&self, name: &str) -> Option<String> {
        let known = self
            .cache
            .iter()
            .filter(|(_, cached)| cached.analysed.module(name).is_some());
        let largest =
            known.max_by_key(|(root, cached)| (cached.analysed.index.modules.len(), *root));
        let root = largest.map_or_else(
            || format!("{}.lm", folder_of(name)),
            |(root, _)| root.clone(),
        );
        (Language::of_name(name) == Some(Language::Lisp)).then_some(root)
    }

    pub(super) fn uri(&self, name: &str) -> Option<Url> {
        let open = self
            .documents
            .get(name)
            .map(|document| document.uri.clone());
        open.or_else(|| self.files.host.uri(name))
    }

    pub(super) fn file_uri(&self, analysed: &Analysed, file: FileId) -> Option<Url> {
        let name = analysed.sources.name(file);
        match analysed.sources.is_library(file) {
            true => self
                .files
                .host
                .library_uri(name, analysed.sources.text(file)),
            false => self.uri(name),
        }
    }

    pub(super) fn location(&self, analysed: &Analysed, span: Span) -> Option<Location> {
        let range = Lines::new(analysed.sources.text(span.file())).range(span.bytes());
        Some(Location::new(self.file_uri(analysed, span.file())?, range))
    }

    /// An edit of a viewed document, with the line ends that the document has.
    pub(super) fn edit(
        &self,
        view: &View,
        lines: &Lines,
        (bytes, text): (Range<usize>, String),
    ) -> TextEdit {
        let has_crlf = self
            .documents
            .get(view.name())
            .is_some_and(|document| document.has_crlf);
        TextEdit::new(
            lines.range(bytes),
            if has_crlf {
                text.replace('\n', "\r\n")
            } else {
                text
            },
        )
    }
}
