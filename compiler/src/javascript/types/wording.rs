//! What the messages about types say.

use super::kinds::Kinds;
use super::store::{Part, Type, TypeStore, UnifyError};
use crate::frontend::counted;

/// What an operation asks of a value.
#[derive(Clone, Copy)]
pub(super) enum Requirement {
    Value,
    Number,
    Index,
    Condition,
    Comparable,
    Array,
    Iterable,
    Object,
    Function,
    Printable,
    ForLisp,
    ResultOfMain,
}

impl Requirement {
    /// What follows "this is `T`, which", and a hint.
    pub(super) fn wording(self, found: Kinds) -> (&'static str, &'static str) {
        let (complaint, hint) = match self {
            Self::Value => ("cannot be tested", ""),
            Self::Number => (
                "is not a number",
                "arithmetic and `<` take integers and booleans",
            ),
            Self::Index => (
                "cannot be an index",
                "an index is an integer; turn a boolean into one with `+`",
            ),
            Self::Condition if Kinds::CONTAINERS.contains(found) => (
                "cannot be a condition",
                "it is true even when it is empty: test its `length` or `size`",
            ),
            Self::Condition if found == Kinds::OBJECT => (
                "cannot be a condition",
                "it is never `null` or `undefined`, so it would always be true",
            ),
            Self::Condition => (
                "cannot be a condition",
                "it would always be true: call the function",
            ),
            Self::Comparable => (
                "cannot be compared",
                "the machine cannot tell whether two objects, arrays or functions are the same: compare their parts",
            ),
            Self::Iterable => (
                "cannot be iterated over",
                "only arrays, maps, sets and Lisp lists have items",
            ),
            Self::Array if Kinds::COLLECTIONS.contains(found) => (
                "is not an array",
                "call `get` or `has`, or make an array: `[...items]`",
            ),
            Self::Array if found == Kinds::OBJECT => (
                "is not an array",
                "an object's fields are fixed: write `object.name`, or use an array or a `Map`",
            ),
            Self::Array => ("is not an array", "only arrays have elements"),
            Self::Object => ("has no fields", "only objects have fields"),
            Self::Function => ("is not a function", "only functions can be called"),
            Self::Printable => (
                "cannot be traced",
                "a log shows numbers and booleans: pass each part as an argument",
            ),
            Self::ForLisp => (
                "Lisp cannot take",
                "Lisp takes integers, booleans, its own values, and functions of those",
            ),
            Self::ResultOfMain => (
                "`main` cannot return",
                "return an integer, or for a bot `makeBot(state, step)` from \"game\"",
            ),
        };
        (complaint, hint_for_kinds(found).unwrap_or(hint))
    }
}

/// Some kinds are nearly always there by the same mistake, and so have one hint for every error.
fn hint_for_kinds(found: Kinds) -> Option<&'static str> {
    match found {
        Kinds::VOID => Some(
            "a function gives `undefined` unless it returns a value, on the line of its `return`",
        ),
        Kinds::FOREIGN | Kinds::LISP => Some(
            "Lisp values are opaque: read them with their module's functions. Only a position has `x` and `y`, and `[...list]` makes an array of a list",
        ),
        _ => None,
    }
}

impl UnifyError {
    pub(super) fn hint(&self) -> String {
        match *self {
            Self::Missing(ref name) => {
                format!("only one of them has the field `{name}`: an object's fields are fixed by its literal or its class")
            }
            Self::Arguments { most_parameters, fewest_arguments } => {
                format!("a function that takes {} would be called with {fewest_arguments}", counted(most_parameters, "argument"))
            }
            Self::Kinds(one, other) if [one, other].contains(&Kinds::BOOLEAN) && (one | other).intersects(Kinds::INTEGER) => {
                "the machine cannot tell `true` from 1: convert with `b ? 1 : 0` or `n !== 0`".to_owned()
            }
            Self::Kinds(one, other) => (hint_for_kinds(one).or(hint_for_kinds(other)))
                .unwrap_or("values carry no type at run time, so each variable, field and array holds one type")
                .to_owned(),
        }
    }
}

impl TypeStore {
    /// A type much as TypeScript writes it.
    pub(super) fn describe(&self, of: Type) -> String {
        format!("`{}`", self.format_type(of, 3))
    }

    fn format_type(&self, of: Type, depth: usize) -> String {
        const MOST_PARTS: usize = 6;
        let node = self.node(of);
        let list = || {
            let format_type = |(part, &inner): (&Part, _)| match part {
                Part::Field(name) => {
                    Some(format!("{name}: {}", self.format_type(inner, depth - 1)))
                }
                Part::Result => None,
                _ => Some(self.format_type(inner, depth - 1)),
            };
            let shown = node.parts.iter().take(MOST_PARTS).filter_map(format_type);
            let is_partial = node.parts.len() > MOST_PARTS
                || node.kinds.contains(Kinds::OBJECT) && !node.is_closed;
            let ellipsis = is_partial.then(|| "...".to_owned());
            Vec::from_iter(shown.chain(ellipsis)).join(", ")
        };
        let part = |part| Some(self.format_type(*node.parts.get(&part)?, depth - 1));
        let of = |inner| part(inner).unwrap_or_else(|| "any".to_owned());
        match node.kinds {
            Kinds::INTEGER | Kinds::SCALAR => "number".to_owned(),
            Kinds::BOOLEAN => "boolean".to_owned(),
            Kinds::VOID => "undefined".to_owned(),
            Kinds::LISP => "Lisp value".to_owned(),
            Kinds::FOREIGN => "number | Lisp value".to_owned(),
            Kinds::FOR_LISP | Kinds::RESULT_FOR_LISP => "number | boolean | Lisp value".to_owned(),
            Kinds::DEFINED => "anything but undefined".to_owned(),
            Kinds::ANY => "any".to_owned(),
            Kinds::INT32_ARRAY => "Int32Array".to_owned(),
            Kinds::UINT8_ARRAY => "Uint8Array".to_owned(),
            Kinds::SET => "Set<number>".to_owned(),
            Kinds::COLLECTIONS => "Map | Set".to_owned(),
            _ if depth == 0 => "...".to_owned(),
            Kinds::MAP => format!("Map<number, {}>", of(Part::Value)),
            Kinds::FUNCTION => format!("({}) => {}", list(), of(Part::Result)),
            Kinds::ARRAY | Kinds::ARRAYS => part(Part::Item)
                .map_or_else(|| format!("[{}]", list()), |item| format!("Array<{item}>")),
            Kinds::OBJECT if node.parts.is_empty() => "{}".to_owned(),
            kinds if kinds.contains(Kinds::OBJECT) => format!("{{ {} }}", list()),
            _ => format!("Iterable<{}>", of(Part::Item)),
        }
    }
}
