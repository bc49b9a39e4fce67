//! Each solver against known answers, and against a slow model that is plainly right.

mod bridge;
mod cups;
mod rush;
mod twenty48;

/// A text as people and their editors save it.
fn untidy(text: &str) -> [String; 6] {
    [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        format!("\n\n{}\n", text.replace('\n', "\n\n")),
        text.replace('\n', " \t\n"),
        text.trim_end().into(),
    ]
}
