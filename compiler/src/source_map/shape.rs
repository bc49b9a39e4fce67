//! What the compiler can tell of the values at some places of the source. It serves only to print
//! them, and a value that does not fit its shape is printed without it.

use serde::{Deserialize, Serialize};

use super::stored::Extent;
use crate::source::Span;

/// An index into the table of shapes.
pub(crate) type ShapeId = u32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shape {
    #[default]
    Unknown,
    Integer,
    Boolean,
    /// A pair, or the empty list if `is_list`. A record is the first pair of its tuple.
    Pair {
        halves: [ShapeId; 2],
        is_list: bool,
        record: Option<Constructor>,
    },
    /// Each variant, with the shape of the tuple of its fields.
    Enum(Vec<(Constructor, ShapeId)>),
    /// An array or a box of Lisp's, with the shape of what it holds.
    Container(ShapeId),
    /// An array of JavaScript's, or `null`. The last shape serves all further elements.
    Array(Vec<ShapeId>),
    /// A JavaScript `Map` with the shape of its values, or a `Set`.
    Collection(Option<ShapeId>),
    /// An object or `null`. An open one may have more fields.
    Object {
        fields: Vec<ObjectField>,
        is_open: bool,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Constructor {
    pub(crate) name: String,
    pub(crate) fields: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ObjectField {
    pub(crate) name: String,
    pub(crate) slot: usize,
    pub(crate) in_cell: bool,
    pub(crate) shape: ShapeId,
}

/// A function that only takes a part of its argument.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Accessor {
    pub(crate) name: String,
    /// The field that it reads, if it is a record's own accessor.
    pub(crate) field: Option<String>,
    /// An `a` for each `car` and a `d` for each `cdr`, in the order in which they are taken.
    pub(crate) path: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Shapes {
    /// The first is always unknown.
    all: Vec<Shape>,
    /// A variable's name, or an expression whose value may be shown.
    places: Vec<(Extent, ShapeId)>,
    /// A later one hides an earlier one of its name.
    pub(crate) accessors: Vec<Accessor>,
}

impl Shapes {
    pub(crate) const UNKNOWN: ShapeId = 0;

    /// Adds a shape that is unknown until it is [`set`](Self::set).
    pub(crate) fn reserve(&mut self) -> ShapeId {
        self.all
            .resize_with(self.all.len().max(1) + 1, Shape::default);
        self.all.len() as ShapeId - 1
    }

    pub(crate) fn set(&mut self, id: ShapeId, shape: Shape) {
        self.all[id as usize] = shape;
    }

    pub(crate) fn add_place(&mut self, span: Span, id: ShapeId) {
        self.places.push((span.into(), id));
    }

    pub(super) fn get(&self, id: ShapeId) -> &Shape {
        self.all.get(id as usize).unwrap_or(&Shape::Unknown)
    }

    pub(super) fn at(&self, span: Span) -> ShapeId {
        let place = self
            .places
            .iter()
            .find(|&&(extent, _)| extent == span.into());
        place.map_or(Self::UNKNOWN, |&(_, id)| id)
    }
}
