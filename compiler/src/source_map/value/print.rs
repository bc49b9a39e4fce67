//! Prints a value as its source would write it.

use std::fmt::{self, Display, Formatter};

use super::{Form, SourceValue};
use crate::source_map::shape::{Shape, Shapes};

/// As many as the machine's own printing stops at.
const PRINTED_PARTS: usize = 250_000;

/// What is still to be printed. Values nest too deep to recurse on.
enum Pending<'a> {
    Text(&'a str),
    Value(SourceValue<'a>),
    /// An array's elements from this index on, of this many.
    Elements(SourceValue<'a>, usize, usize),
    /// What follows an item of a list.
    Rest(SourceValue<'a>),
}

impl Display for SourceValue<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        use Pending::*;
        let mut room = out.precision().unwrap_or(PRINTED_PARTS);
        let mut pending = vec![Value(*self)];
        while let Some(next) = pending.pop() {
            let parts = match next {
                Text(text) => {
                    out.write_str(text)?;
                    continue;
                }
                Value(value) if matches!(value.form(), Form::Atom) => {
                    value.write_atom(out)?;
                    continue;
                }
                Elements(_, index, length) if index == length => vec![Text("]")],
                Rest(rest) if rest.ends_list() => vec![Text(")")],
                Rest(rest) if !matches!(rest.form(), Form::Pair(_)) => {
                    vec![Text(" . "), Value(rest), Text(")")]
                }
                _ if room == 0 => return out.write_str("... (cut short)"),
                next => {
                    let parts = next.parts();
                    room -= parts
                        .iter()
                        .filter(|part| matches!(part, Value(_)))
                        .count()
                        .min(room);
                    parts
                }
            };
            pending.extend(parts.into_iter().rev());
        }
        Ok(())
    }
}

impl Pending<'_> {
    fn parts(self) -> Vec<Self> {
        use Pending::*;
        let value = match self {
            Text(_) => return vec![self],
            Elements(array, index, length) => {
                let separator = if index + 1 < length { ", " } else { "" };
                let element = array.element(index).map_or(Text("<empty>"), Value);
                return vec![element, Text(separator), Elements(array, index + 1, length)];
            }
            Value(value) | Rest(value) => value,
        };
        match value.form() {
            Form::Atom => vec![Value(value)],
            Form::Array(array) => vec![Text("["), Elements(value, 0, array.length())],
            Form::Collection(values) => {
                let mut parts = vec![Text(if values.is_some() { "Map {" } else { "Set {" })];
                for (index, [key, held]) in value.map.collection_entries(value.view).enumerate() {
                    parts.extend([
                        Text(if index == 0 { " " } else { ", " }),
                        Value(value.part(key, Shapes::UNKNOWN)),
                    ]);
                    parts.extend(
                        values
                            .into_iter()
                            .flat_map(|shape| [Text(" => "), Value(value.part(held, shape))]),
                    );
                }
                parts.push(Text(if parts.len() == 1 { "}" } else { " }" }));
                parts
            }
            Form::Box(contents) => vec![Text("<box "), Value(contents), Text(">")],
            Form::Pair([first, rest]) => {
                let opening = if matches!(self, Rest(_)) { " " } else { "(" };
                vec![Text(opening), Value(first), Rest(rest)]
            }
            Form::Constructed(name, fields) => {
                let fields = fields
                    .into_iter()
                    .flat_map(|(name, value)| [Text(" "), Text(name), Text(": "), Value(value)]);
                [Text("("), Text(name)]
                    .into_iter()
                    .chain(fields)
                    .chain([Text(")")])
                    .collect()
            }
            Form::Object(fields, is_open) => {
                let closing = match (is_open, fields.is_empty()) {
                    (false, true) => "}",
                    (false, false) => " }",
                    (true, true) => " ... }",
                    (true, false) => ", ... }",
                };
                let fields = fields
                    .into_iter()
                    .enumerate()
                    .flat_map(|(index, (name, value))| {
                        [
                            Text(if index == 0 { " " } else { ", " }),
                            Text(name),
                            Text(": "),
                            Value(value),
                        ]
                    });
                [Text("{")]
                    .into_iter()
                    .chain(fields)
                    .chain([Text(closing)])
                    .collect()
            }
        }
    }
}

impl SourceValue<'_> {
    /// Whether, as the second half of a pair, it is the empty list and not the number 0.
    pub(super) fn ends_list(self) -> bool {
        self.view.as_integer() == Some(0)
            && !matches!(self.shape(), Shape::Integer | Shape::Enum(_))
    }

    fn write_atom(self, out: &mut Formatter<'_>) -> fmt::Result {
        if let Some((address, _)) = self.view.as_closure() {
            let function = self
                .map
                .frames(address)
                .last()
                .map_or("", |frame| frame.function);
            return write!(out, "<function {}>", function.trim_matches(['<', '>']));
        }
        match (
            self.shape(),
            self.view.as_integer(),
            self.variant(self.view),
        ) {
            (_, _, Some((variant, _))) if variant.fields.is_empty() => out.write_str(&variant.name),
            (Shape::Boolean, Some(truth @ 0..=1), _) => write!(out, "{}", truth == 1),
            (Shape::Pair { is_list: true, .. }, Some(0), _) => out.write_str("()"),
            (
                Shape::Array(_) | Shape::Collection(_) | Shape::Object { .. },
                Some(code @ 0..=1),
                _,
            ) => out.write_str(if code == 0 { "null" } else { "undefined" }),
            _ if let Some(word) = self.marked_word() => out.write_str(word),
            _ => write!(out, "{}", self.view),
        }
    }
}
