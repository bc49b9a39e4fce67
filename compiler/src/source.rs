//! The source files of one build, and spans within them.

use std::ops::Range;
use std::sync::OnceLock;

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
        let leaves_rest = self.contains(part) && part.end < self.end;
        let start = if leaves_rest { part.end } else { self.start };
        Self { start, ..self }
    }

    /// This span up to the end of `part`, or all of it if `part` is elsewhere.
    pub(crate) fn through(self, part: Self) -> Self {
        let is_inside = self.contains(part);
        let end = if is_inside { part.end } else { self.end };
        Self { end, ..self }
    }
}

/// Every file that a build has read, kept so that spans can be shown.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// Each with the offsets of its line ends, which are found when first needed.
    files: Vec<(SourceFile, OnceLock<Vec<u32>>)>,
}

impl Sources {
    /// Adds a file.
    pub fn add(&mut self, file: SourceFile) -> FileId {
        self.files.push((file, OnceLock::new()));
        FileId(self.files.len() as u32 - 1)
    }

    /// The name of a file that was added here.
    pub fn name(&self, file: FileId) -> &str {
        let entry = self.files.get(file.index());
        entry.map_or("", |(file, _)| &file.name)
    }

    /// The text of a file that was added here.
    pub fn text(&self, file: FileId) -> &str {
        let entry = self.files.get(file.index());
        entry.map_or("", |(file, _)| &file.text)
    }

    /// Whether a file came from the standard library.
    pub fn is_library(&self, file: FileId) -> bool {
        self.name(file).starts_with(LIBRARY)
    }

    pub(crate) fn files(&self) -> impl ExactSizeIterator<Item = &SourceFile> {
        self.files.iter().map(|(file, _)| file)
    }

    /// The offset after each line feed of a file.
    fn line_ends(&self, file: FileId) -> &[u32] {
        let Some((file, ends)) = self.files.get(file.index()) else {
            return &[];
        };
        let line_feeds = (1..)
            .zip(file.text.bytes())
            .filter(|&(_, byte)| byte == b'\n');
        ends.get_or_init(|| line_feeds.map(|(end, _)| end).collect())
    }

    /// The line on which a span starts, counted from 0.
    pub(crate) fn line_index(&self, span: Span) -> usize {
        let ends = self.line_ends(span.file);
        ends.partition_point(|&end| end <= span.start)
    }

    /// The bytes of a line that is counted from 0, with its line feed.
    pub(crate) fn line_range(&self, file: FileId, line: usize) -> Range<usize> {
        let (ends, length) = (self.line_ends(file), self.text(file).len());
        let end_of = |line: usize| ends.get(line).map_or(length, |&end| end as usize);
        line.checked_sub(1).map_or(0, end_of)..end_of(line)
    }

    /// Of a place and the inlined calls that lead to it, the innermost that the user wrote, or else
    /// the place itself.
    pub(crate) fn innermost_own(&self, chain: impl Iterator<Item = Span>) -> Option<Span> {
        chain.min_by_key(|span| self.is_library(span.file))
    }

    /// The line on which a span starts, trimmed and shortened to fit in a comment.
    pub(crate) fn line_as_comment(&self, span: Span) -> String {
        const MAX_CHARACTERS: usize = 140;
        let line =
            self.text(span.file)[self.line_range(span.file, self.line_index(span))].trim_start();
        let line: String = line.chars().take(MAX_CHARACTERS).collect();
        line.replace(char::is_control, " ").trim_end().into()
    }

    /// A file's name without its folder.
    pub(crate) fn base_name(&self, file: FileId) -> String {
        let base = self
            .name(file)
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default();
        base.replace(char::is_control, " ")
    }

    /// The line and column at which a span starts, both counted from 1.
    pub fn line_and_column(&self, span: Span) -> (usize, usize) {
        let (text, line) = (self.text(span.file), self.line_index(span));
        let start = text.floor_char_boundary(span.bytes().start);
        let line_start = self.line_range(span.file, line).start;
        (line + 1, text[line_start..start].chars().count() + 1)
    }
}

impl FileId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}
