//! What the messages about types say.

use super::store::{Kinds, Part, Type, TypeStore, UnifyError};
use crate::frontend::counted;

/// What an operation asks of a value.
#[derive(Clone, Copy)]
pub(super) enum Requirement {
    Number,
    Index,
    Condition,
    Comparable,
    Nullable,
    Array,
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
            Self::Number => (
                "is not a number",
                "arithmetic and `<` take integers and booleans",
            ),
            Self::Index => (
                "cannot be an index",
                "an index is an integer; turn a boolean into one with `+`",
            ),
            Self::Condition if found == Kinds::ARRAY => (
                "cannot be a condition",
                "even an empty array is true: test `array.length > 0`, or `array !== null`",
            ),
            Self::Condition if found == Kinds::OBJECT => (
                "cannot be a condition",
                "it is never `undefined`, since `find`, `pop` and `a[i]` fault instead: test `findIndex(...) >= 0` or `length` first",
            ),
            Self::Condition => (
                "cannot be a condition",
                "it would always be true: call the function",
            ),
            Self::Comparable => (
                "cannot be compared",
                "the machine cannot tell whether two objects, arrays or functions are the same: compare their parts",
            ),
            Self::Nullable => ("is never `null`", NULL),
            Self::Array if found == Kinds::OBJECT => (
                "is not an array",
                "an object's fields are fixed: write `object.name`, or use an array",
            ),
            Self::Array => ("is not an array", "only arrays have elements"),
            Self::Object => ("has no fields", "only objects have fields"),
            Self::Function => ("is not a function", "only functions can be called"),
            Self::Printable if found == Kinds::BOOLEAN => (
                "cannot be traced",
                "the machine traces numbers: write `value ? 1 : 0`",
            ),
            Self::Printable => (
                "cannot be traced",
                "the machine traces numbers: log each part in a call of its own",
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

const NULL: &str = "only objects, arrays and functions can be `null`: let -1 stand for no number";

/// Some kinds are nearly always there by the same mistake, and so have one hint for every error.
fn hint_for_kinds(found: Kinds) -> Option<&'static str> {
    match found {
        Kinds::UNDEFINED => Some(
            "a function gives `undefined` unless it returns a value, on the same line as its `return`",
        ),
        Kinds::REFERENCE => Some(NULL),
        Kinds::FOREIGN | Kinds::LISP => Some(
            "Lisp values are opaque: read them with their module's functions, such as `positionX` and `positionY`; only of a list can `Array.from` make an array",
        ),
        _ => None,
    }
}

impl UnifyError {
    pub(super) fn hint(&self) -> String {
        match *self {
            Self::Missing(ref name) => {
                format!("only one of them has the field `{name}`: an object's fields are fixed by its literal")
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
            let is_partial =
                node.parts.len() > MOST_PARTS || node.kinds == Kinds::OBJECT && !node.is_closed;
            let ellipsis = is_partial.then(|| "...".to_owned());
            Vec::from_iter(shown.chain(ellipsis)).join(", ")
        };
        let part = |part| Some(self.format_type(*node.parts.get(&part)?, depth - 1));
        match node.kinds {
            Kinds::INTEGER | Kinds::SCALAR => "number".to_owned(),
            Kinds::BOOLEAN => "boolean".to_owned(),
            Kinds::UNDEFINED => "undefined".to_owned(),
            Kinds::LISP => "Lisp value".to_owned(),
            Kinds::FOREIGN => "number | Lisp value".to_owned(),
            Kinds::REFERENCE => "null".to_owned(),
            Kinds::ARRAY | Kinds::OBJECT | Kinds::FUNCTION if depth == 0 => "...".to_owned(),
            Kinds::ARRAY => part(Part::Item)
                .map_or_else(|| format!("[{}]", list()), |item| format!("Array<{item}>")),
            Kinds::OBJECT if node.parts.is_empty() => "{}".to_owned(),
            Kinds::OBJECT => format!("{{ {} }}", list()),
            Kinds::FUNCTION => {
                format!("({}) => {}", list(), part(Part::Result).unwrap_or_default())
            }
            Kinds::DEFINED => "anything but undefined".to_owned(),
            other if other.intersects(Kinds::ARRAY) => "any".to_owned(),
            _ => "anything but an array".to_owned(),
        }
    }
}
