//! A table of text, which the terminal and the HTML report both show.

use std::fmt;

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
        let name = printable(name);
        self.rows
            .push(std::iter::once(name).chain(figures).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width_of = |column: usize| {
            let cells = self.rows.iter().map(|row| row[column].chars().count());
            cells.max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.rows[0].len()).map(width_of).collect();
        for row in &self.rows {
            write!(out, "{:1$}", row[0], widths[0])?;
            for (cell, width) in row.iter().zip(&widths).skip(1) {
                write!(out, "  {cell:>width$}")?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
