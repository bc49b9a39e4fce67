//! What the readers of machine code and maps share: lines, words and errors.

use std::fmt::Display;
use std::ops::Range;

/// A mistake in machine code or in a map: its position and its cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct ReadError {
    bytes: Range<usize>,
    cause: String,
    hint: Option<&'static str>,
    is_too_large: bool,
}

impl ReadError {
    pub(crate) fn new(bytes: Range<usize>, cause: impl Display) -> Self {
        Self {
            bytes,
            cause: cause.to_string(),
            hint: None,
            is_too_large: false,
        }
    }

    pub(crate) fn with_hint(mut self, hint: &'static str) -> Self {
        self.hint = Some(hint);
        self
    }

    pub(crate) fn too_large(mut self) -> Self {
        self.is_too_large = true;
        self
    }

    /// Whether the text is a program with more instructions or labels than are allowed.
    pub fn is_too_large(&self) -> bool {
        self.is_too_large
    }

    /// The offsets of the offending text.
    pub fn bytes(&self) -> Range<usize> {
        self.bytes.clone()
    }

    /// Advice on how to mend the mistake.
    pub fn hint(&self) -> Option<&str> {
        self.hint
    }
}

/// A slice of a text, with its byte offset in that text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Substring<'a> {
    pub(crate) text: &'a str,
    pub(crate) start: usize,
}

impl<'a> Substring<'a> {
    /// All of a text but its byte order mark.
    pub(crate) fn whole(text: &'a str) -> Self {
        Self { text, start: 0 }.slice(text.trim_start_matches('\u{feff}'))
    }

    pub(crate) fn bytes(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub(crate) fn error(self, cause: impl Display) -> ReadError {
        ReadError::new(self.bytes(), cause)
    }

    /// Adds the offset to `slice`, which must lie within this substring's text.
    pub(crate) fn slice(self, slice: &'a str) -> Self {
        Self {
            text: slice,
            start: self.start + (slice.as_ptr().addr() - self.text.as_ptr().addr()),
        }
    }

    pub(crate) fn trim(self) -> Self {
        self.slice(self.text.trim())
    }

    /// The first word, and the rest without the blanks around it.
    pub(crate) fn first_word(self) -> (Self, Self) {
        let end = self.text.find(char::is_whitespace);
        let (word, rest) = self.text.split_at(end.unwrap_or(self.text.len()));
        (self.slice(word), self.slice(rest).trim())
    }

    /// Removes the next of [`lines`].
    fn take_line(&mut self) -> Option<Self> {
        // This skips a run of blank lines at once, since there may be millions.
        let text = self.text.trim_start();
        let end = text.bytes().position(|byte| matches!(byte, b'\n' | b'\r'));
        let (line, rest) = text.split_at(end.unwrap_or(text.len()));
        let line = (!line.is_empty()).then(|| self.slice(line.trim_end()));
        *self = self.slice(rest);
        line
    }

    /// Removes the next of [`statements`].
    pub(crate) fn take_statement(&mut self) -> Option<Self> {
        let line =
            std::iter::from_fn(|| self.take_line()).find(|line| !line.text.starts_with(';'))?;
        Some(
            line.text
                .split_once(';')
                .map_or(line, |(code, _)| line.slice(code).trim()),
        )
    }

    /// The text in backquotes, for a message. A long text is cut short.
    pub(crate) fn quoted(self) -> String {
        const LONGEST: usize = 40;
        let mut characters = self.text.chars();
        let head: String = characters.by_ref().take(LONGEST).collect();
        let ellipsis = characters.next().map_or("", |_| "...");
        format!("`{}{ellipsis}`", head.replace(char::is_control, "\u{fffd}"))
    }
}

/// The lines of a text that are not blank, without the blanks around them.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Substring<'_>> {
    let mut rest = Substring::whole(text);
    std::iter::from_fn(move || rest.take_line())
}

/// The lines of a program that hold more than a comment, without it.
pub(crate) fn statements(text: &str) -> impl Iterator<Item = Substring<'_>> {
    let mut rest = Substring::whole(text);
    std::iter::from_fn(move || rest.take_statement())
}

/// "no operands", "1 operand", "2 operands".
pub(crate) fn count(number: usize, noun: &str) -> String {
    match number {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    }
}
