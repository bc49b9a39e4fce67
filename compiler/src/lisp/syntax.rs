//! Source as the reader gives it and as macros rewrite it: atoms and lists, each with its place.

use std::fmt;
use std::rc::Rc;

use crate::source::Span;

/// Which use of a macro wrote a piece of syntax. Names from different uses never capture each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Context {
    Source,
    Expansion(u32),
}

/// Where a piece of syntax was written, and how it got into the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub span: Span,
    pub context: Context,
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        let context = Context::Source;
        Self { span, context }
    }
}

/// A name together with the place that gives it its meaning.
#[derive(Clone, Debug)]
pub(super) struct Identifier {
    pub name: Rc<str>,
    pub place: Place,
}

impl Identifier {
    /// Another name that behaves as if it had been written in the same place.
    pub(super) fn renamed(&self, name: impl Into<Rc<str>>) -> Self {
        Self {
            name: name.into(),
            place: self.place,
        }
    }

    /// Whether, as a pattern, this matches anything and binds nothing.
    pub(super) fn is_wildcard(&self) -> bool {
        &*self.name == "_"
    }

    /// What two identifiers share if binding one binds the other.
    pub(super) fn key(&self) -> (Rc<str>, Context) {
        (self.name.clone(), self.place.context)
    }
}

impl fmt::Display for Identifier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Syntax {
    pub datum: Datum,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(super) enum Datum {
    Integer(i32),
    String(Rc<str>),
    Name(Rc<str>),
    List(Rc<[Syntax]>),
    /// `(a b . c)`: one or more items, and what follows the dot.
    Dotted(Rc<[Syntax]>, Rc<Syntax>),
    /// Stands for text whose error has been reported.
    Invalid,
}

impl Syntax {
    pub(super) fn name(&self) -> Option<&str> {
        match &self.datum {
            Datum::Name(name) => Some(name),
            _ => None,
        }
    }

    /// Whether this is spelt as the given word.
    pub(super) fn is(&self, keyword: &str) -> bool {
        self.name() == Some(keyword)
    }

    pub(super) fn identifier(&self) -> Option<Identifier> {
        match &self.datum {
            Datum::Name(name) => Some(Identifier {
                name: name.clone(),
                place: self.place,
            }),
            _ => None,
        }
    }

    pub(super) fn string(&self) -> Option<Rc<str>> {
        match &self.datum {
            Datum::String(text) => Some(text.clone()),
            _ => None,
        }
    }

    pub(super) fn list(&self) -> Option<&[Syntax]> {
        match &self.datum {
            Datum::List(items) => Some(items),
            _ => None,
        }
    }

    /// The name at the head of a list.
    pub(super) fn head(&self) -> Option<Identifier> {
        self.list()?.first()?.identifier()
    }

    /// The items of a list after its head.
    pub(super) fn operands(&self) -> &[Syntax] {
        self.list().and_then(|items| items.get(1..)).unwrap_or(&[])
    }
}
