//! A table of text, which the terminal and the HTML report both show.

use std::fmt;

use lambdaman_compiler::align_columns;

use crate::text::printable;

/// The first row holds the headings, and the first column the names.
pub(crate) struct Table {
    pub(super) rows: Vec<Vec<String>>,
}

impl Table {
    pub(crate) fn new(headings: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            rows: vec![headings.into_iter().map(Into::into).collect()],
        }
    }

    pub(crate) fn add(&mut self, name: &str, figures: impl IntoIterator<Item = String>) {
        let row = std::iter::once(printable(name)).chain(figures);
        self.rows.push(row.collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = align_columns(&self.rows, |column| column > 0);
        lines.iter().try_for_each(|line| writeln!(out, "{line}"))
    }
}
