//! Prepares source text for a terminal. Long lines are cut down to the parts around the labels, and
//! control characters are replaced.

use std::ops::Range;

use codespan_reporting::files::{Error, Files};

use crate::source::{FileId, Sources, Span};

/// A source line of up to this many bytes is shown whole.
const LONG_LINE: usize = 200;

/// How many bytes of a longer one are kept on each side of a label's start and end.
const MARGIN: usize = 40;

/// A message, label or hint of up to this many bytes is shown whole.
const LONG_MESSAGE: usize = 1000;

/// How many lines are kept on each side of a label's start and end. Fewer than these are shown.
const CONTEXT_LINES: usize = 5;

const GAP: &str = "…";

/// A message, with its middle left out if it is too long.
pub(super) fn abridged(text: &str) -> String {
    let text = &text.replace('\r', "?");
    if text.len() <= LONG_MESSAGE {
        return printable(text);
    }
    let start = &text[..text.floor_char_boundary(2 * MARGIN)];
    let end = &text[text.ceil_char_boundary(text.len() - 2 * MARGIN)..];
    printable(&format!("{start}{GAP}{end}"))
}

/// Replaces each control character, other than white space, by as many `?` as it has bytes.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character.is_control() && !matches!(character, '\t' | '\r' | '\n') {
            true => shown.push_str(&"?".repeat(character.len_utf8())),
            false => shown.push(character),
        }
    }
    shown
}

/// The files that one diagnostic points into, as they will be shown.
pub(super) struct Excerpts<'a> {
    sources: &'a Sources,
    files: Vec<(FileId, Excerpt)>,
}

/// The lines of a file that are near its labels.
#[derive(Default)]
struct Excerpt {
    text: String,
    /// Each kept line's index in the file, and its start in `text`.
    line_indices: Vec<usize>,
    line_starts: Vec<usize>,
    /// Where each kept run of bytes starts, in the file and in `text`.
    runs: Vec<(usize, usize)>,
}

impl<'a> Excerpts<'a> {
    pub(super) fn new(sources: &'a Sources, spans: &[Span]) -> Self {
        let mut spans = spans.to_vec();
        spans.retain(|span| span.file().index() < sources.files().len());
        spans.sort();
        let excerpt = |spans: &[Span]| {
            let ends = spans.iter().map(|span| span.bytes());
            let mut offsets: Vec<_> = ends.flat_map(|bytes| [bytes.start, bytes.end]).collect();
            offsets.sort_unstable();
            let file = spans[0].file();
            (file, Excerpt::new(sources, file, &offsets))
        };
        let by_file = spans.chunk_by(|a, b| a.file() == b.file());
        let files = by_file.map(excerpt).collect();
        Self { sources, files }
    }

    /// The bytes of a span in its file's excerpt.
    pub(super) fn bytes(&self, span: Span) -> Range<usize> {
        let Range { start, end } = span.bytes();
        let excerpt = self.excerpt(span.file());
        excerpt.map_or(0..0, |excerpt| {
            excerpt.excerpt_offset(start)..excerpt.excerpt_offset(end)
        })
    }

    fn excerpt(&self, file: FileId) -> Result<&Excerpt, Error> {
        let found = self.files.iter().find(|(id, _)| *id == file);
        found.map(|(_, excerpt)| excerpt).ok_or(Error::FileMissing)
    }
}

impl Excerpt {
    fn new(sources: &Sources, file: FileId, offsets: &[usize]) -> Self {
        let line_of = |offset| sources.line_index(Span::new(file, offset..offset));
        let (mut next_line, last_line) = (line_of(offsets[0]), line_of(offsets[offsets.len() - 1]));
        let mut excerpt = Self::default();
        for &offset in offsets {
            let labelled = line_of(offset);
            let first = labelled.saturating_sub(CONTEXT_LINES).max(next_line);
            next_line = (labelled + CONTEXT_LINES).min(last_line) + 1;
            for line in first..next_line {
                excerpt.line_indices.push(line);
                excerpt.add_line(sources.text(file), sources.line_range(file, line), offsets);
            }
        }
        excerpt
    }

    fn add_line(&mut self, text: &str, line: Range<usize>, offsets: &[usize]) {
        self.line_starts.push(self.text.len());
        if line.len() <= LONG_LINE {
            return self.keep(text, line);
        }
        let end = line.start + text[line.clone()].trim_end_matches(['\r', '\n']).len();
        let mut offsets = offsets.to_vec();
        offsets.retain(|offset| (line.start..=end).contains(offset));
        offsets.extend(offsets.is_empty().then_some(line.start));
        let mut copied_to = line.start;
        for offset in offsets {
            let start = text
                .floor_char_boundary(offset.saturating_sub(MARGIN))
                .max(copied_to);
            if start > copied_to {
                self.text.push_str(GAP);
            }
            copied_to = text.ceil_char_boundary(offset + MARGIN).min(end);
            self.keep(text, start..copied_to);
        }
        if copied_to < end {
            self.text.push_str(GAP);
        }
        self.keep(text, end..line.end);
    }

    fn keep(&mut self, text: &str, bytes: Range<usize>) {
        self.runs.push((bytes.start, self.text.len()));
        self.text.push_str(&printable(&text[bytes]));
    }

    fn excerpt_offset(&self, byte: usize) -> usize {
        let run = self.runs.iter().rfind(|(original, _)| *original <= byte);
        run.map_or(0, |(original, shown)| shown + byte - original)
    }

    fn file_offset(&self, byte: usize) -> usize {
        let run = self.runs.iter().rfind(|(_, shown)| *shown <= byte);
        run.map_or(0, |(original, shown)| original + byte - shown)
    }
}

impl<'a> Files<'a> for Excerpts<'a> {
    type FileId = FileId;
    type Name = String;
    type Source = &'a str;

    fn name(&self, file: FileId) -> Result<String, Error> {
        Ok(self.sources.name(file).replace(char::is_control, "?"))
    }

    fn source(&'a self, file: FileId) -> Result<&'a str, Error> {
        Ok(&self.excerpt(file)?.text)
    }

    fn line_index(&self, file: FileId, byte: usize) -> Result<usize, Error> {
        let starts = &self.excerpt(file)?.line_starts;
        let after = starts.partition_point(|&start| start <= byte);
        after.checked_sub(1).ok_or(Error::FileMissing)
    }

    fn line_range(&self, file: FileId, line: usize) -> Result<Range<usize>, Error> {
        let excerpt = self.excerpt(file)?;
        let start = |line: usize| *excerpt.line_starts.get(line).unwrap_or(&excerpt.text.len());
        Ok(start(line)..start(line + 1))
    }

    fn line_number(&self, file: FileId, line: usize) -> Result<usize, Error> {
        let index = self.excerpt(file)?.line_indices.get(line);
        Ok(index.ok_or(Error::FileMissing)? + 1)
    }

    fn column_number(&self, file: FileId, _: usize, byte: usize) -> Result<usize, Error> {
        let byte = self.excerpt(file)?.file_offset(byte);
        Ok(self.sources.line_and_column(Span::new(file, byte..byte)).1)
    }
}
