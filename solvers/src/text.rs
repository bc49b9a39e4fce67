//! Lines of input, with their positions for error messages.

use std::fmt::Display;

use crate::Error;

/// A line or a part of one, with its position in the text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TextSpan<'a> {
    pub(crate) text: &'a str,
    line: usize,
    offset: usize,
}

impl<'a> TextSpan<'a> {
    /// Where an error about an empty text points.
    pub(crate) const EMPTY: Self = Self {
        text: "",
        line: 1,
        offset: 0,
    };

    /// A line without the blanks or byte order mark around it, unless that leaves nothing.
    pub(crate) fn of_line(text: &'a str, line: usize, offset: usize) -> Option<Self> {
        let trimmed =
            text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
        (!trimmed.is_empty()).then(|| Self { text, line, offset }.narrow(trimmed))
    }

    pub(crate) fn error(self, reason: impl Display) -> Error {
        Error::new(reason).at(self.line, self.offset..self.offset + self.text.len())
    }

    pub(crate) fn words(self) -> impl Iterator<Item = Self> {
        let words = self.text.split_whitespace();
        words.map(move |word| self.narrow(word))
    }

    /// Each character that is not a blank.
    pub(crate) fn characters(self) -> impl Iterator<Item = (char, Self)> {
        let characters = self.text.char_indices();
        characters
            .filter(|(_, letter)| !letter.is_whitespace())
            .map(move |(at, letter)| (letter, self.narrow(&self.text[at..at + letter.len_utf8()])))
    }

    fn narrow(self, slice: &'a str) -> Self {
        let skipped = slice.as_ptr().addr() - self.text.as_ptr().addr();
        Self {
            text: slice,
            line: self.line,
            offset: self.offset + skipped,
        }
    }
}

/// The lines that are not blank. They may end in LF, CRLF or CR.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = TextSpan<'_>> {
    let whole = TextSpan {
        text,
        ..TextSpan::EMPTY
    };
    text.split('\n')
        .flat_map(|line| line.trim_end_matches('\r').split('\r'))
        .zip(1..)
        .filter_map(move |(line, number)| {
            TextSpan::of_line(line, number, whole.narrow(line).offset)
        })
}
