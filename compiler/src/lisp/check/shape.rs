//! What can be known of a value before the program runs, and what an operation needs of one.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::lisp::tree::VariableId;
use crate::source::Span;

const INTEGER: &str = "an integer";
const PAIR: &str = "a pair";
const FUNCTION: &str = "a function";

const TEST_OF_LIST: &str = "test a list with `null?` or `pair?`";

#[derive(Clone)]
pub(super) enum Shape {
    Unknown,
    Integer,
    Pair(Rc<[Shape; 2]>),
    Function(Rc<Signature>),
    /// Whatever was passed for this parameter.
    Parameter(VariableId),
}

pub(super) struct Signature {
    pub parameters: Vec<VariableId>,
    pub definition: Span,
    /// Empty until the function's body has been checked.
    pub summary: OnceCell<Summary>,
}

pub(super) struct Summary {
    /// What every call needs of each argument, and where.
    pub needs: Vec<Option<(Need, Span)>>,
    pub result: Shape,
}

#[derive(Clone, Copy)]
pub(super) enum Need {
    Integer,
    Comparable,
    Condition,
    Pair,
    Function,
}

impl Shape {
    /// Only the first few items of a long tuple or list are worth remembering.
    pub(super) fn tuple(mut items: Vec<Self>) -> Self {
        const REMEMBERED: usize = 32;
        if items.len() > REMEMBERED {
            items.splice(REMEMBERED.., [Self::Unknown]);
        }
        let pair = |rest, item| Self::Pair(Rc::new([item, rest]));
        let nested = items.into_iter().rev().reduce(pair);
        nested.unwrap_or(Self::Unknown)
    }

    pub(super) fn noun(&self) -> Option<&'static str> {
        match self {
            Self::Integer => Some(INTEGER),
            Self::Pair(_) => Some(PAIR),
            Self::Function(_) => Some(FUNCTION),
            Self::Unknown | Self::Parameter(_) => None,
        }
    }

    pub(super) fn half(&self, index: usize) -> Self {
        match self {
            Self::Pair(halves) => halves[index].clone(),
            _ => Self::Unknown,
        }
    }

    /// What is certain of a value that has one of two shapes.
    pub(super) fn either(self, other: Self) -> Self {
        match (self, other) {
            (Self::Integer, Self::Integer) => Self::Integer,
            (Self::Pair(_), Self::Pair(_)) => Self::Pair(Rc::new([Self::Unknown, Self::Unknown])),
            _ => Self::Unknown,
        }
    }
}

impl Need {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Integer | Self::Comparable | Self::Condition => INTEGER,
            Self::Pair => PAIR,
            Self::Function => FUNCTION,
        }
    }

    pub(super) fn complaint(self, user: &str, found: &str) -> String {
        match self {
            Self::Condition => format!("a condition must be an integer, but this is {found}"),
            _ => format!("{user} needs {}, but this is {found}", self.noun()),
        }
    }

    pub(super) fn hint(self, found: &str) -> &'static str {
        match (self, found) {
            (Self::Function, _) => "brackets call what comes first; for a list, write `(list ...)`",
            (_, FUNCTION) => "to call it, put it in brackets with its arguments",
            (Self::Condition, _) => TEST_OF_LIST,
            (Self::Comparable, _) => "compare pairs and lists with `equal?`",
            (Self::Integer, _) => "take the pair apart first, with `car`, `cdr` or a pattern",
            (Self::Pair, _) => "the empty list is the integer 0, and has no parts",
        }
    }

    /// The hint for a value of which something else has been needed.
    pub(super) fn hint_after(self, earlier: Self) -> &'static str {
        match (earlier, self) {
            (Self::Condition | Self::Comparable, Self::Pair) => TEST_OF_LIST,
            _ => self.hint(earlier.noun()),
        }
    }
}
