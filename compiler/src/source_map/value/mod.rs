//! The values of compiled code, taken apart and printed in the terms of its source.

mod difference;
mod print;

use lambdaman_emulator::gcc::{Address, ValueView};

use super::shape::{Constructor, Shape, ShapeId, Shapes};
use super::{NULL_MARKER, SourceArray, SourceMap, UNDEFINED_MARKER};
use crate::source::Span;

/// Stands for a value in the text of a `log` or a failure.
pub(crate) const LOG_PLACEHOLDER: char = '\0';

/// A value in a machine that runs compiled code.
///
/// It prints as the source would write it: `(1 2 3)`, `(1 . 2)`, `[1, 2]`, `<box 1>`,
/// `(position x: 3 y: 4)` or `{ x: 3, y: 4 }`. The precision is the most parts to print.
#[derive(Clone, Copy)]
pub struct SourceValue<'a> {
    map: &'a SourceMap,
    view: ValueView<'a>,
    shape: ShapeId,
}

/// What a value is, as far as its shape and the machine tell.
enum Form<'a> {
    /// An integer, a closure, or one of JavaScript's missing values.
    Atom,
    Array(SourceArray<'a>),
    Box(SourceValue<'a>),
    /// A record, or a variant with its fields.
    Constructed(&'a str, Fields<'a>),
    /// Says whether it may have more fields.
    Object(Fields<'a>, bool),
    /// The keys of a set, or those of a map with the shape of its values.
    Collection(Option<ShapeId>),
    Pair([SourceValue<'a>; 2]),
}

type Fields<'a> = Vec<(&'a str, SourceValue<'a>)>;

impl SourceMap {
    /// A value of the variable that is defined at `place`, or of the expression there.
    pub fn value<'a>(&'a self, view: ValueView<'a>, place: Option<Span>) -> SourceValue<'a> {
        let shape = place.map_or(Shapes::UNKNOWN, |span| self.tables.shapes.at(span));
        SourceValue {
            map: self,
            view,
            shape,
        }
    }

    /// A value that the instruction at `address` traces, or blames for a deliberate failure.
    pub fn value_at<'a>(&'a self, view: ValueView<'a>, address: Address) -> SourceValue<'a> {
        self.value(
            view,
            self.frames(address).next().and_then(|frame| frame.span),
        )
    }

    /// Whether the program has any `log`.
    pub fn has_logs(&self) -> bool {
        !self.tables.logs.is_empty()
    }

    /// If the instruction at `address` is a `log`, its labels with the values that it has traced.
    pub fn log(&self, traced: ValueView, address: Address, most_parts: usize) -> Option<String> {
        let template = self
            .tables
            .logs
            .get(self.places(address).next()?.log? as usize)?;
        self.fill_in(template, traced, address, most_parts)
    }

    /// If the deliberate failure at `address` has values in its message, that message with the
    /// values that its culprit holds.
    pub fn failure_message(
        &self,
        culprit: ValueView,
        address: Address,
        most_parts: usize,
    ) -> Option<String> {
        let template = self.stored_failure(address)?.template.as_ref()?;
        self.fill_in(template, culprit, address, most_parts)
    }

    fn fill_in(
        &self,
        template: &str,
        tuple: ValueView,
        address: Address,
        most_parts: usize,
    ) -> Option<String> {
        let labels = Vec::from_iter(template.split(LOG_PLACEHOLDER));
        let values = self.value_at(tuple, address).tuple(labels.len() - 1)?;
        let values = values
            .into_iter()
            .map(|value| format!("{value:.most_parts$}"));
        let values = values.chain([String::new()]);
        Some(
            labels
                .iter()
                .zip(values)
                .map(|(label, value)| format!("{label}{value}"))
                .collect(),
        )
    }
}

impl<'a> SourceValue<'a> {
    /// The value as the machine has it.
    pub fn view(self) -> ValueView<'a> {
        self.view
    }

    /// The halves, if it is a pair.
    pub fn halves(self) -> Option<[Self; 2]> {
        let (first, second) = self.view.as_pair()?;
        let shapes = match self.shape() {
            Shape::Pair { halves, .. } => *halves,
            Shape::Enum(_) => [
                Shapes::UNKNOWN,
                self.variant(first)
                    .map_or(Shapes::UNKNOWN, |&(_, fields)| fields),
            ],
            _ => [Shapes::UNKNOWN; 2],
        };
        Some([self.part(first, shapes[0]), self.part(second, shapes[1])])
    }

    /// The number of elements, if it is an array or a list.
    pub fn length(self) -> Option<usize> {
        match self.map.array(self.view) {
            Some(array) => Some(array.length()),
            None if matches!(
                self.form(),
                Form::Constructed(..) | Form::Object(..) | Form::Collection(_)
            ) =>
            {
                None
            }
            None => {
                let (length, end) = self.tails().enumerate().last()?;
                (end.view.as_integer() == Some(0)).then_some(length)
            }
        }
    }

    /// An element of an array or a list, unless there is none there or it has never been assigned.
    pub fn element(self, index: usize) -> Option<Self> {
        let Some(array) = self.map.array(self.view) else {
            return Some(self.tails().nth(index)?.halves()?[0]);
        };
        let shape = match self.shape() {
            Shape::Container(item) => Some(item),
            Shape::Array(items) => items.get(index).or(items.last()),
            _ => None,
        };
        let element = (index < array.length()).then(|| array.get(index))??;
        Some(self.part(element, shape.copied().unwrap_or(Shapes::UNKNOWN)))
    }

    /// A field of a record, a variant or an object. If the compiler cannot tell what the value is,
    /// it is taken for the record that has such a field, unless several differ in its place.
    pub fn field(self, name: &str) -> Option<Self> {
        match (self.form(), self.shape()) {
            (Form::Constructed(_, fields) | Form::Object(fields, _), _) => {
                return fields
                    .into_iter()
                    .find_map(|(own, value)| (own == name).then_some(value));
            }
            (Form::Pair(_), Shape::Unknown | Shape::Pair { is_list: false, .. }) => {}
            _ => return None,
        }
        let accessors = self.map.tables.shapes.accessors.iter();
        let mut paths = accessors
            .filter(|accessor| accessor.field.as_deref() == Some(name))
            .map(|accessor| &accessor.path);
        let first = paths.next()?;
        paths
            .all(|other| other == first)
            .then(|| self.follow(first))?
    }

    /// What the function of this name would give, if all that it does is take a part of a value.
    /// The inner `None` means that the value has no such part.
    pub fn accessed_by(self, function: &str) -> Option<Option<Self>> {
        let accessors = &self.map.tables.shapes.accessors;
        let found = accessors
            .iter()
            .rfind(|accessor| accessor.name == function)?;
        Some(self.follow(&found.path))
    }

    fn follow(self, path: &str) -> Option<Self> {
        path.chars().try_fold(self, |value, letter| {
            Some(value.halves()?[usize::from(letter == 'd')])
        })
    }

    fn shape(self) -> &'a Shape {
        self.map.tables.shapes.get(self.shape)
    }

    fn part(self, view: ValueView<'a>, shape: ShapeId) -> Self {
        Self {
            view,
            shape,
            ..self
        }
    }

    /// The value, its second half, that one's second half, and so on.
    fn tails(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |rest| Some(rest.plain_halves()?[1]))
    }

    /// To the machine, an array or a box is a pair too.
    fn plain_halves(self) -> Option<[Self; 2]> {
        let is_plain =
            self.map.array(self.view).is_none() && self.map.cell_contents(self.view).is_none();
        self.halves().filter(|_| is_plain)
    }

    /// The items, if it can be a tuple of this many.
    fn tuple(self, count: usize) -> Option<Vec<Self>> {
        let (mut items, mut rest) = (Vec::new(), self);
        for _ in 1..count {
            let [item, after] = rest.plain_halves()?;
            items.push(item);
            rest = after;
        }
        items.extend((count > 0).then_some(rest));
        Some(items)
    }

    /// `undefined` or `null`, if it is the pair that stands for one of those.
    fn marked_word(self) -> Option<&'static str> {
        match self.view.as_pair()?.1.as_integer()? {
            UNDEFINED_MARKER => Some("undefined"),
            NULL_MARKER => Some("null"),
            _ => None,
        }
    }

    fn variant(self, number: ValueView) -> Option<&'a (Constructor, ShapeId)> {
        match self.shape() {
            Shape::Enum(variants) => variants.get(usize::try_from(number.as_integer()?).ok()?),
            _ => None,
        }
    }

    fn form(self) -> Form<'a> {
        let Some(halves) = self.halves() else {
            return Form::Atom;
        };
        let named = match self.shape() {
            _ if self.marked_word().is_some() => Some(Form::Atom),
            Shape::Object { .. } => self.object(),
            Shape::Collection(values) => Some(Form::Collection(*values)),
            _ if let Some(array) = self.map.array(self.view) => Some(Form::Array(array)),
            shape if let Some(contents) = self.map.cell_contents(self.view) => {
                let shape = if let Shape::Container(item) = shape {
                    *item
                } else {
                    Shapes::UNKNOWN
                };
                Some(Form::Box(self.part(contents, shape)))
            }
            Shape::Pair {
                record: Some(record),
                ..
            } => self.constructed(record),
            _ => {
                let variant = self
                    .variant(halves[0].view)
                    .filter(|(variant, _)| !variant.fields.is_empty());
                variant.and_then(|(variant, _)| halves[1].constructed(variant))
            }
        };
        named.unwrap_or(Form::Pair(halves))
    }

    fn constructed(self, constructor: &'a Constructor) -> Option<Form<'a>> {
        let names = constructor.fields.iter().map(String::as_str);
        let fields = names.zip(self.tuple(constructor.fields.len())?);
        Some(Form::Constructed(&constructor.name, fields.collect()))
    }

    fn object(self) -> Option<Form<'a>> {
        let Shape::Object { fields, is_open } = self.shape() else {
            return None;
        };
        let fields = fields.iter().map(|field| {
            let rest = (0..field.slot).try_fold(self.view, |rest, _| Some(rest.as_pair()?.1))?;
            let slot = rest.as_pair()?.0;
            let value = if field.in_cell {
                self.map.cell_contents(slot)?
            } else {
                slot
            };
            Some((&*field.name, self.part(value, field.shape)))
        });
        Some(Form::Object(fields.collect::<Option<_>>()?, *is_open))
    }
}
