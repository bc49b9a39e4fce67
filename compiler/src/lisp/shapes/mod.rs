//! Works out which values are records, variants and lists, so that tools can print them as such.
//!
//! It is type inference by unification, in which nothing is an error: where values of two records
//! meet, neither name is used. Top-level functions are generic. A parameter that its function only
//! passes on gets the shape on which all the function's uses agree.

mod accessors;
mod graph;
mod infer;
mod library;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use self::graph::{Class, Graph, Node, Part};
use self::infer::Inference;
use super::tree::{RecordId, Tree};
use crate::source::Sources;
use crate::source_map::shape::{Constructor, Shape, ShapeId, Shapes};

/// A node is compared with at most this many uses of its function.
const MAX_USES: usize = 16;
/// Any further shapes stay unknown.
const MAX_SHAPES: usize = 20_000;

pub(super) fn infer(tree: &Tree, sources: &Sources) -> Shapes {
    let Inference { graph, places, .. } = Inference::of(tree, sources);
    let mut exporter = Exporter {
        tree,
        graph,
        shapes: Shapes::default(),
        known: FxHashMap::default(),
        pending: Vec::new(),
    };
    // A macro may make several things of one place.
    let mut by_span = BTreeMap::<_, Vec<_>>::new();
    for (span, node) in places {
        by_span.entry(span).or_default().push(node);
    }
    for (span, nodes) in by_span {
        let id = exporter.id(nodes);
        if id != Shapes::UNKNOWN {
            exporter.shapes.add_place(span, id);
        }
        while let Some((id, nodes, class)) = exporter.pending.pop() {
            let shape = exporter.shape(&nodes, class);
            exporter.shapes.set(id, shape);
        }
    }
    exporter.shapes.accessors = accessors::accessors(tree);
    exporter.shapes
}

/// Turns nodes into shapes. The shape of several nodes is what holds of all of them.
struct Exporter<'a> {
    tree: &'a Tree,
    graph: Graph,
    shapes: Shapes,
    known: FxHashMap<Vec<Node>, ShapeId>,
    pending: Vec<(ShapeId, Vec<Node>, Class)>,
}

impl Exporter<'_> {
    fn id(&mut self, mut nodes: Vec<Node>) -> ShapeId {
        nodes
            .iter_mut()
            .for_each(|node| *node = self.graph.root(*node));
        nodes.sort_unstable();
        nodes.dedup();
        if let Some(&id) = self.known.get(&nodes) {
            return id;
        } else if nodes.is_empty() || nodes.len() > MAX_USES || self.known.len() > MAX_SHAPES {
            return Shapes::UNKNOWN;
        }
        let classes = Vec::from_iter(nodes.iter().map(|&node| self.class(node)));
        let class = agreed(classes);
        let has_parts = [Part::Car, Part::Cdr, Part::Item]
            .into_iter()
            .any(|part| !self.parts(&nodes, part).is_empty());
        if !has_parts && matches!(class, Class::Unknown | Class::Mixed) {
            return Shapes::UNKNOWN;
        }
        // All integers share one shape.
        let key = if class == Class::Integer && !has_parts {
            Vec::new()
        } else {
            nodes.clone()
        };
        *self.known.entry(key).or_insert_with(|| {
            let id = self.shapes.reserve();
            self.pending.push((id, nodes, class));
            id
        })
    }

    fn shape(&mut self, nodes: &[Node], class: Class) -> Shape {
        let [car, cdr, item] =
            [Part::Car, Part::Cdr, Part::Item].map(|part| self.parts(nodes, part));
        match class {
            Class::Enum(first) => {
                let tag = self.tree.records[first].tag.expect("a variant has a tag");
                let variants = (0..tag.bare + tag.with_fields).map(|number| {
                    let fields = self.parts(nodes, Part::Fields(number as i32));
                    (
                        self.constructor(RecordId::new(first.index() + number)),
                        self.id(fields),
                    )
                });
                Shape::Enum(variants.collect())
            }
            _ if !item.is_empty() => Shape::Container(self.id(item)),
            Class::Integer if car.is_empty() && cdr.is_empty() => Shape::Integer,
            _ => {
                let is_own_tail = cdr.iter().any(|tail| nodes.contains(tail));
                let record = match class {
                    // A function that walks any tree has merged the record with its fields.
                    Class::Record(id)
                        if is_own_tail
                            && (self.tree.records[id].fields.len() > 2 || car == cdr) =>
                    {
                        None
                    }
                    Class::Record(id) => Some(self.constructor(id)),
                    _ => None,
                };
                Shape::Pair {
                    is_list: matches!(class, Class::List | Class::Empty)
                        || (is_own_tail && car != cdr),
                    halves: [self.id(car), self.id(cdr)],
                    record,
                }
            }
        }
    }

    fn constructor(&self, id: RecordId) -> Constructor {
        let record = &self.tree.records[id];
        Constructor {
            name: record.name.to_string(),
            fields: record.fields.iter().map(ToString::to_string).collect(),
        }
    }

    fn class(&mut self, node: Node) -> Class {
        match self.graph.class(node) {
            Class::Unknown => agreed(
                self.uses(node)
                    .into_iter()
                    .map(|used| self.graph.class(used)),
            ),
            known => known,
        }
    }

    /// The part of each node, or of each of its uses. It is empty unless all have one.
    fn parts(&mut self, nodes: &[Node], part: Part) -> Vec<Node> {
        let mut parts = Vec::new();
        for &node in nodes {
            let owners = match self.graph.known_part(node, part) {
                Some(_) => vec![node],
                None => self.uses(node),
            };
            parts.extend(
                owners
                    .into_iter()
                    .map(|owner| self.graph.known_part(owner, part)),
            );
        }
        parts.into_iter().collect::<Option<_>>().unwrap_or_default()
    }

    /// What a node has become in the outermost callers of its function, or else the node itself.
    fn uses(&mut self, node: Node) -> Vec<Node> {
        let (mut uses, mut pending) = (Vec::new(), vec![node]);
        for _ in 0..4 * MAX_USES {
            let Some(next) = pending.pop() else {
                return uses;
            };
            match self.graph.instances(next) {
                [] => uses.push(next),
                instances if instances.len() > MAX_USES => break,
                instances => pending.extend_from_slice(instances),
            }
        }
        vec![node]
    }
}

fn agreed(classes: impl IntoIterator<Item = Class>) -> Class {
    let same = |one, other| if one == other { one } else { Class::Mixed };
    classes.into_iter().reduce(same).unwrap_or_default()
}
