//! What the library's own code does not show of its values.

use super::graph::Node;
use super::infer::Inference;
use crate::lisp::syntax::Identifier;
use crate::lisp::tree::{RecordId, VariableId};

/// The game fills these fields. Each has its record, and the record or enum variant that it holds.
const FIELDS: [(&str, &str, &str); 7] = [
    ("world", "lambda-man", "status"),
    ("world", "ghosts", "ghost"),
    ("status", "position", "position"),
    ("status", "direction", "up"),
    ("ghost", "vitality", "normal"),
    ("ghost", "position", "position"),
    ("ghost", "direction", "up"),
];

fn is_named(inference: &Inference, identifier: &Identifier, name: &str) -> bool {
    &*identifier.name == name && inference.sources.is_library(identifier.place.span.file())
}

/// A new value of one of the library's records, if its module is part of the program.
fn record_named(inference: &mut Inference, name: &str) -> Option<Node> {
    let mut records = inference.tree.records.iter();
    let found = records.find(|record| is_named(inference, &record.name, name))?;
    Some(inference.record(found.id).0)
}

/// The library takes positions apart with `car` and `cdr`, and always names them `position`.
pub(super) fn variable_shape(inference: &mut Inference, name: &Identifier) -> Option<Node> {
    is_named(inference, name, "position").then(|| record_named(inference, "position"))?
}

pub(super) fn add_field_shapes(inference: &mut Inference, id: RecordId, tuple: Node) {
    let record = &inference.tree.records[id];
    for (owner, field, held) in FIELDS {
        if is_named(inference, &record.name, owner)
            && let Some(index) = record.fields.iter().position(|own| &*own.name == field)
            && let Some(held) = record_named(inference, held)
        {
            let held = if field == "ghosts" {
                inference.list_of(held)
            } else {
                held
            };
            let field = inference.field(id, tuple, index);
            inference.graph.unify(field, held);
        }
    }
}

/// The signatures of the functions that treat a value and its parts alike, and so would merge them.
pub(super) fn signature(inference: &mut Inference, function: VariableId) -> Option<Node> {
    let name = &inference.tree.variables[function].name;
    let (is_equality, is_allocation) = (
        is_named(inference, name, "equal?"),
        is_named(inference, name, "allocate"),
    );
    if !is_equality && !is_allocation {
        return None;
    }
    let [first, second, third] = [(); 3].map(|()| inference.graph.unknown());
    if is_equality {
        return Some(inference.function(&[first, first], second));
    }
    let array = inference.array(second, third);
    Some(inference.function(&[first, second, third], array))
}
