//! The error type of all four solvers.

use std::fmt::{self, Display};
use std::ops::Range;

/// Why some input is impossible. If that input is a text, the message starts with the line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    reason: String,
    location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Location {
    line: usize,
    bytes: Range<usize>,
}

impl Error {
    pub(crate) fn new(reason: impl Display) -> Self {
        Self {
            reason: reason.to_string(),
            location: None,
        }
    }

    /// The same error in a line of text, counted from 1.
    pub(crate) fn at(self, line: usize, bytes: Range<usize>) -> Self {
        let location = Some(Location { line, bytes });
        Self { location, ..self }
    }

    /// What is wrong, without the place.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The offsets of the offending part, if the input is a text.
    pub fn bytes(&self) -> Option<Range<usize>> {
        self.location
            .as_ref()
            .map(|location| location.bytes.clone())
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Location { line, .. }) = self.location {
            write!(out, "line {line}: ")?;
        }
        out.write_str(&self.reason)
    }
}

impl std::error::Error for Error {}
