//! Turns the types of the variables into the source map's shapes, by which tools print their values.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Typing;
use super::kinds::Kinds;
use super::store::{Part, Type};
use crate::javascript::tree::{Tree, VariableId};
use crate::source_map::shape::{ObjectField, Shape, ShapeId, Shapes};

impl Typing {
    /// `slots` says where each field is in the objects that have it.
    pub(in crate::javascript) fn add_shapes(
        &self,
        tree: &Tree,
        slots: &FxHashMap<Rc<str>, usize>,
        shapes: &mut Shapes,
    ) {
        let (mut ids, mut pending) = (FxHashMap::default(), Vec::new());
        let mut id_of = |of: Type, shapes: &mut Shapes, pending: &mut Vec<(ShapeId, Type)>| {
            *ids.entry(self.store.root(of)).or_insert_with(|| {
                let id = shapes.reserve();
                pending.push((id, of));
                id
            })
        };
        for (id, variable) in (0..).map(VariableId::new).zip(&tree.variables) {
            if let Some(&of) = self.variables.get(&id) {
                let shape = id_of(of, shapes, &mut pending);
                shapes.add_place(variable.name.span, shape);
            }
        }
        for (span, values) in &self.reports {
            let mut parts =
                Vec::from_iter(values.iter().map(|&of| id_of(of, shapes, &mut pending)));
            let last = parts.pop().unwrap_or(Shapes::UNKNOWN);
            let tuple = parts.into_iter().rfold(last, |rest, first| {
                let pair = shapes.reserve();
                shapes.set(
                    pair,
                    Shape::Pair {
                        halves: [first, rest],
                        is_list: false,
                        record: None,
                    },
                );
                pair
            });
            shapes.add_place(*span, tuple);
        }
        while let Some((id, of)) = pending.pop() {
            let node = self.store.node(of);
            let mut part = |of| id_of(of, shapes, &mut pending);
            let shape = match self.kinds(of) {
                Kinds::INTEGER => Shape::Integer,
                Kinds::BOOLEAN => Shape::Boolean,
                kinds @ (Kinds::MAP | Kinds::SET) => {
                    let value = node.parts.get(&Part::Value).filter(|_| kinds == Kinds::MAP);
                    Shape::Collection(value.map(|&of| part(of)))
                }
                kinds if Kinds::ARRAYS.contains(kinds) => {
                    let positions = (0..).map_while(|index| node.parts.get(&Part::Position(index)));
                    let known = Vec::from_iter(positions.map(|&of| part(of)));
                    let rest = node
                        .parts
                        .get(&Part::Item)
                        .map_or(Shapes::UNKNOWN, |&of| part(of));
                    Shape::Array([known, vec![rest]].concat())
                }
                Kinds::OBJECT => {
                    let fields = self
                        .store
                        .fields(of)
                        .filter(|(name, _)| !node.is_of_class(name));
                    let fields = fields.filter_map(|(name, of)| {
                        Some(ObjectField {
                            name: name.to_string(),
                            slot: *slots.get(name)?,
                            in_cell: tree.assigned_fields.contains(name),
                            shape: part(of),
                        })
                    });
                    let mut fields = Vec::from_iter(fields);
                    fields.sort_by_key(|field| tree.fields.get(&*field.name));
                    Shape::Object {
                        fields,
                        is_open: !node.is_closed,
                    }
                }
                _ => Shape::Unknown,
            };
            shapes.set(id, shape);
        }
    }
}
