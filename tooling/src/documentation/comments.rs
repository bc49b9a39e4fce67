//! Reads the comments that describe a module or a definition.
//!
//! A module's are those at its top, up to a blank line. A definition's are the lines just above it,
//! and the rest of its last line. In the library, `;;; given NAME = VALUE` names a sample value, and
//! `;; cost EXPRESSION` asks for the cycles of an expression to be measured.

use std::ops::Range;

/// The text of a line without its comment mark, if it is a comment.
fn comment(line: &str) -> Option<&str> {
    let line = line.trim().trim_start_matches('\u{feff}');
    let text = match line.starts_with(';') {
        true => line.trim_start_matches(';'),
        false => {
            let mut marks = ["//", "/**", "/*", "*/", "*"].into_iter();
            marks
                .find_map(|mark| line.strip_prefix(mark))?
                .trim_end_matches("*/")
        }
    };
    Some(text.strip_prefix(' ').unwrap_or(text).trim_end())
}

#[derive(Default)]
pub struct ModuleComment {
    pub description: String,
    /// The name and the expression of each sample value.
    pub samples: Vec<(String, String)>,
}

impl ModuleComment {
    pub fn read(text: &str) -> Self {
        let lines = Vec::from_iter(text.lines().map_while(comment));
        let next = text.lines().nth(lines.len()).unwrap_or_default().trim();
        let is_above_definition =
            !next.is_empty() && !next.contains("import") && !next.starts_with("(export");
        if is_above_definition && !text.starts_with(";;;") {
            return Self::default();
        }
        let (mut description, mut samples) = (Vec::new(), Vec::new());
        for line in lines {
            match line
                .strip_prefix("given ")
                .and_then(|sample| sample.split_once(" = "))
            {
                Some((name, value)) => samples.push((name.into(), value.into())),
                None => description.push(line),
            }
        }
        Self {
            description: description.join("\n").trim().into(),
            samples,
        }
    }
}

#[derive(Default)]
pub struct DefinitionComment {
    pub description: String,
    /// The expressions whose cycles are measured.
    pub measured: Vec<String>,
}

impl DefinitionComment {
    /// The comments of the definition at these bytes.
    pub fn read(text: &str, form: Range<usize>) -> Self {
        let (above, indent) = text[..form.start]
            .rsplit_once('\n')
            .unwrap_or(("", &text[..form.start]));
        let starts_line = matches!(indent.trim(), "" | "export" | "export default");
        let is_own = |line: &&str| starts_line && !line.starts_with(";;;");
        let mut lines = Vec::from_iter(above.rsplit('\n').take_while(is_own).map_while(comment));
        lines.reverse();
        lines.extend(text[form.end..].lines().next().and_then(comment));
        let (measured, description): (Vec<_>, Vec<_>) = lines
            .into_iter()
            .partition(|line| line.starts_with("cost ("));
        Self {
            description: description.join("\n").trim().into(),
            measured: measured
                .iter()
                .map(|line| line["cost ".len()..].into())
                .collect(),
        }
    }
}
