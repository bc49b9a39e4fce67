//! Aligns the columns of a table of text.

use unicode_width::UnicodeWidthStr;

/// One line for each row, with two blanks between columns and none at the end. Widths are counted
/// as a terminal shows them, and control characters are replaced.
///
/// This is shared with `lambdaman-tooling`, and is not part of the stable API.
#[doc(hidden)]
pub fn align_columns(
    rows: &[Vec<String>],
    is_right_aligned: impl Fn(usize) -> bool,
) -> Vec<String> {
    let printable = |cell: &str| {
        cell.replace('\t', " ")
            .replace(char::is_control, "\u{fffd}")
    };
    let columns = rows.first().map_or(0, Vec::len);
    let widest = |column: usize| rows.iter().map(|row| printable(&row[column]).width()).max();
    let widths: Vec<usize> = (0..columns).filter_map(widest).collect();
    let pad = |(column, cell): (usize, &String)| {
        let cell = printable(cell);
        let padding = || " ".repeat(widths[column] - cell.width());
        match is_right_aligned(column) {
            true => padding() + &cell,
            false if column + 1 == columns => cell,
            false => format!("{cell}{}", padding()),
        }
    };
    let line = |row: &Vec<String>| {
        let cells: Vec<String> = row.iter().enumerate().map(pad).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// A line of machine code with a comment.
pub(crate) fn with_comment(instruction: &impl ToString, comment: &str) -> String {
    format!("{:15} ; {}", instruction.to_string(), comment_text(comment))
}

/// The organisers' parser takes only ASCII in a comment, and `.comment` takes no double quotes.
pub(crate) fn comment_text(comment: &str) -> String {
    let ascii = comment.replace(|character| !(' '..='~').contains(&character), "?");
    ascii.replace('"', "'")
}

#[cfg(test)]
mod tests {
    use super::align_columns;

    #[test]
    fn wide_and_combining_characters_count_as_they_are_shown() {
        let rows = [["迷路", "1"], ["e\u{301}", "20"], ["a\nb", ""]];
        let rows = rows.map(|row| row.map(String::from).to_vec());
        let lines = align_columns(&rows, |column| column == 1);
        assert_eq!(lines, ["迷路   1", "e\u{301}     20", "a\u{fffd}b"]);
    }
}
