//! What the readers of machine code and maps share: lines, words and errors.

use std::fmt::Display;
use std::ops::Range;

/// A mistake in machine code or in a map: where it is, and why it is one.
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

/// A part of a text that remembers where it came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece<'a> {
    pub(crate) text: &'a str,
    pub(crate) start: usize,
}

impl<'a> Piece<'a> {
    pub(crate) fn bytes(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub(crate) fn error(self, cause: impl Display) -> ReadError {
        ReadError::new(self.bytes(), cause)
    }

    /// The piece that covers `part`, which must be a slice of this one's text.
    pub(crate) fn part(self, part: &'a str) -> Self {
        Self {
            text: part,
            start: self.start + (part.as_ptr().addr() - self.text.as_ptr().addr()),
        }
    }

    pub(crate) fn trim(self) -> Self {
        self.part(self.text.trim())
    }

    /// The first word, and the rest without the blanks around it.
    pub(crate) fn first_word(self) -> (Self, Self) {
        let end = self.text.find(char::is_whitespace);
        let (word, rest) = self.text.split_at(end.unwrap_or(self.text.len()));
        (self.part(word), self.part(rest).trim())
    }

    /// The text as a message should quote it: a wrong file can hold a very long word.
    pub(crate) fn quoted(self) -> String {
        const LONGEST: usize = 40;
        let mut characters = self.text.chars();
        let head: String = characters.by_ref().take(LONGEST).collect();
        let ellipsis = characters.next().map_or("", |_| "...");
        format!("`{}{ellipsis}`", head.replace(char::is_control, "\u{fffd}"))
    }
}

/// The lines of a text that are not blank, without the blanks around them.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Piece<'_>> {
    let whole = Piece { text, start: 0 };
    text.trim_start_matches('\u{feff}')
        .split(['\n', '\r'])
        .map(move |line| whole.part(line).trim())
        .filter(|line| !line.text.is_empty())
}

/// The lines of a program that hold more than a comment, without it.
pub(crate) fn statements(text: &str) -> impl Iterator<Item = Piece<'_>> {
    lines(text)
        .map(|line| match line.text.split_once(';') {
            Some((code, _)) => line.part(code).trim(),
            None => line,
        })
        .filter(|line| !line.text.is_empty())
}

/// "no operands", "1 operand", "2 operands".
pub(crate) fn count(number: usize, noun: &str) -> String {
    match number {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    }
}
