//! The source files of one build, and spans within them.

use std::ops::Range;

use codespan_reporting::files::{Files, SimpleFiles};

/// What the name of each file of the standard library starts with.
const LIBRARY: &str = "<library>/";

/// A text and the name that messages give it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// A path, usually. Two files of one name are taken to be the same file.
    pub name: String,
    /// The decoded contents.
    pub text: String,
}

impl SourceFile {
    /// The standard library's file of this name.
    pub(crate) fn library(path: &str) -> Option<Self> {
        Some(Self::built_in(path, lambdaman_stdlib::file(path)?))
    }

    /// A text that comes with the compiler, and so counts as part of the library.
    pub(crate) fn built_in(path: &str, text: &str) -> Self {
        Self {
            name: format!("{LIBRARY}{path}"),
            text: text.to_owned(),
        }
    }
}

/// Finds the files that a source imports or includes, since the compiler itself opens none.
pub trait Loader: Sync {
    /// Reads `path`, relative to the folder of the file named `beside`.
    ///
    /// Gives `None` if there is no such file, and the cause if there is one that cannot be read.
    fn load(&self, beside: &str, path: &str) -> Result<Option<SourceFile>, String>;
}

/// Finds nothing, which leaves a source with the standard library alone.
impl Loader for () {
    fn load(&self, _: &str, _: &str) -> Result<Option<SourceFile>, String> {
        Ok(None)
    }
}

/// One of the files in a [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// A range of bytes in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    file: FileId,
    start: u32,
    end: u32,
}

impl Span {
    /// The given bytes of `file`.
    pub fn new(file: FileId, bytes: Range<usize>) -> Self {
        Self {
            file,
            start: bytes.start as u32,
            end: bytes.end as u32,
        }
    }

    /// The file that holds the span.
    pub fn file(self) -> FileId {
        self.file
    }

    /// The byte offsets within the file.
    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether `other` lies within this span.
    pub fn contains(self, other: Self) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }

    /// What follows `part` in this span, or all of it if `part` is elsewhere or leaves nothing.
    pub(crate) fn after(self, part: Self) -> Self {
        match self.contains(part) && part.end < self.end {
            true => Self {
                start: part.end,
                ..self
            },
            false => self,
        }
    }

    /// This span up to the end of `part`, or all of it if `part` is elsewhere.
    pub(crate) fn through(self, part: Self) -> Self {
        let end = if self.contains(part) {
            part.end
        } else {
            self.end
        };
        Self { end, ..self }
    }
}

/// Every file that a build has read, kept so that spans can be shown.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub(crate) files: SimpleFiles<String, String>,
}

impl Sources {
    /// Adds a file.
    pub fn add(&mut self, file: SourceFile) -> FileId {
        FileId(self.files.add(file.name, file.text) as u32)
    }

    /// The name of a file that was added here.
    pub fn name(&self, file: FileId) -> &str {
        self.files.get(file.index()).map_or("", |file| file.name())
    }

    /// The text of a file that was added here.
    pub fn text(&self, file: FileId) -> &str {
        self.files
            .get(file.index())
            .map_or("", |file| file.source())
    }

    /// Whether a file came from the standard library.
    pub fn is_library(&self, file: FileId) -> bool {
        self.name(file).starts_with(LIBRARY)
    }

    /// The line on which a span starts, counted from 0.
    pub(crate) fn line_index(&self, span: Span) -> usize {
        let start = span.bytes().start.min(self.text(span.file).len());
        self.files
            .line_index(span.file.index(), start)
            .unwrap_or_default()
    }

    /// The line and column at which a span starts, both counted from 1.
    pub fn line_and_column(&self, span: Span) -> (usize, usize) {
        let (file, text) = (span.file.index(), self.text(span.file));
        let start = text.floor_char_boundary(span.bytes().start);
        let line = self.line_index(span);
        let line_start = self
            .files
            .line_range(file, line)
            .map_or(0, |bytes| bytes.start);
        (line + 1, text[line_start..start].chars().count() + 1)
    }
}

impl FileId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}
