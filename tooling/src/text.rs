//! Numbers, counts and users' text, as messages show them.

use std::fmt::{self, Display, Formatter};

use lambdaman_emulator::game::Tick;

/// A number with commas between its thousands.
pub fn with_commas(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

/// "1 move", "1,024 moves".
pub fn counted(number: u64, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", with_commas(number))
}

/// Text from a file or its name, without the control characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace('\t', " ")
        .replace(char::is_control, "\u{fffd}")
}

/// Writes one indented line of a summary, with the values in a column.
pub(crate) fn write_field(
    out: &mut Formatter<'_>,
    label: &str,
    value: impl Display,
) -> fmt::Result {
    writeln!(out, "  {label:<16}{value}")
}

/// "12.5%".
pub(crate) fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// "384,000 cycles, 12.5% of the limit".
pub(crate) fn share_of_limit(cycles: u64, limit: u64) -> String {
    let share = percent(cycles, limit);
    format!("{}, {share} of the limit", counted(cycles, "cycle"))
}

/// "in main", "on tick 127" or "5 times from tick 127".
pub(crate) fn occurrences(first: Tick, count: u64) -> String {
    let tick = with_commas(first.into());
    match (first, count) {
        (0, 1) => "in main".into(),
        (_, 1) => format!("on tick {tick}"),
        _ => format!("{} times from tick {tick}", with_commas(count)),
    }
}
