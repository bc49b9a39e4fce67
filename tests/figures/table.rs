//! Reads the tab-separated files of arguments and right answers.

use std::collections::HashMap;

use crate::support::repository;

/// The cells of a row, by their columns' headings.
pub(crate) type Row = HashMap<String, String>;

/// The rows of a file, whose path starts at the repository's root.
pub(crate) fn rows(path: &str) -> Vec<Row> {
    let text = std::fs::read_to_string(repository(path)).unwrap();
    let mut lines = text.lines().map(|line| line.split('\t').map(String::from));
    let headings = lines.next().unwrap();
    lines
        .map(|cells| headings.clone().zip(cells).collect())
        .collect()
}
