//! What is known of values, as a graph in which nodes are merged when values flow together.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::identifier;
use crate::lisp::tree::RecordId;

identifier! {
    /// Stands for all the values that can reach some places.
    Node
}

/// A function's signature is copied up to this many nodes, and is unknown beyond.
const MAX_COPIED: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Car,
    Cdr,
    /// What an array or a box holds.
    Item,
    Parameter(usize),
    Result,
    /// The tuple of the fields of the variant with this number.
    Fields(i32),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Class {
    #[default]
    Unknown,
    Integer,
    /// May be the empty list, which also stands for "nothing".
    Empty,
    List,
    Record(RecordId),
    /// By its first variant.
    Enum(RecordId),
    /// Values of several classes.
    Mixed,
}

impl Class {
    /// An integer in place of a pair is no conflict, since printing tells the two apart.
    fn merge(self, other: Self) -> Self {
        use Class::*;
        match (self, other) {
            _ if self == other => self,
            (Unknown, known) | (known, Unknown) => known,
            (Integer | Empty, pair @ (List | Record(_)))
            | (pair @ (List | Record(_)), Integer | Empty) => pair,
            _ => Mixed,
        }
    }
}

#[derive(Clone, Default)]
struct Facts {
    class: Class,
    parts: SmallVec<[(Part, Node); 2]>,
    /// Whether a global value can reach it, so that all calls of a function share it.
    is_shared: bool,
    merged_into: Option<Node>,
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: Vec<Facts>,
    /// The copies that each use of one of the user's functions has made of its signature.
    instances: FxHashMap<Node, Vec<Node>>,
}

impl Graph {
    pub(super) fn add(
        &mut self,
        class: Class,
        parts: impl IntoIterator<Item = (Part, Node)>,
    ) -> Node {
        let parts = parts.into_iter().collect();
        self.nodes.push(Facts {
            class,
            parts,
            ..Facts::default()
        });
        Node::new(self.nodes.len() - 1)
    }

    pub(super) fn unknown(&mut self) -> Node {
        self.add(Class::Unknown, [])
    }

    pub(super) fn size(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn root(&mut self, mut node: Node) -> Node {
        while let Some(next) = self.nodes[node].merged_into {
            self.nodes[node].merged_into = self.nodes[next].merged_into.or(Some(next));
            node = next;
        }
        node
    }

    pub(super) fn class(&mut self, node: Node) -> Class {
        let root = self.root(node);
        self.nodes[root].class
    }

    pub(super) fn known_part(&mut self, node: Node, part: Part) -> Option<Node> {
        let root = self.root(node);
        let &(_, found) = self.nodes[root]
            .parts
            .iter()
            .find(|&&(own, _)| own == part)?;
        Some(self.root(found))
    }

    /// Adds the part if the node has none yet.
    pub(super) fn part(&mut self, node: Node, part: Part) -> Node {
        self.known_part(node, part).unwrap_or_else(|| {
            let (root, new) = (self.root(node), self.unknown());
            self.nodes[new].is_shared = self.nodes[root].is_shared;
            self.nodes[root].parts.push((part, new));
            new
        })
    }

    pub(super) fn classify(&mut self, node: Node, class: Class) {
        let root = self.root(node);
        self.nodes[root].class = self.nodes[root].class.merge(class);
    }

    pub(super) fn unify(&mut self, one: Node, other: Node) {
        let mut pending: SmallVec<[_; 8]> = [(one, other)].into_iter().collect();
        while let Some((one, other)) = pending.pop() {
            let (one, other) = (self.root(one), self.root(other));
            let (kept, merged) = (one.min(other), one.max(other));
            if kept == merged {
                continue;
            }
            if self.nodes[kept].is_shared != self.nodes[merged].is_shared {
                self.share(kept);
                self.share(merged);
            }
            let facts = std::mem::take(&mut self.nodes[merged]);
            self.nodes[merged].merged_into = Some(kept);
            self.classify(kept, facts.class);
            for (part, node) in facts.parts {
                match self.known_part(kept, part) {
                    Some(own) => pending.push((own, node)),
                    None => self.nodes[kept].parts.push((part, node)),
                }
            }
        }
    }

    pub(super) fn share(&mut self, node: Node) {
        let mut pending = vec![node];
        while let Some(next) = pending.pop() {
            let root = self.root(next);
            if !std::mem::replace(&mut self.nodes[root].is_shared, true) {
                pending.extend(self.nodes[root].parts.iter().map(|&(_, part)| part));
            }
        }
    }

    /// A copy of a function's signature for one use. Shared nodes are not copied.
    pub(super) fn instantiate(&mut self, signature: Node, is_remembered: bool) -> Node {
        let (mut copies, mut pending) = (FxHashMap::default(), Vec::new());
        let mut copy_of = |graph: &mut Self, node, pending: &mut Vec<_>| {
            let (original, has_room) = (graph.root(node), copies.len() < MAX_COPIED);
            if graph.nodes[original].is_shared {
                return original;
            }
            *copies.entry(original).or_insert_with(|| {
                let copy = graph.add(
                    if has_room {
                        graph.nodes[original].class
                    } else {
                        Class::Mixed
                    },
                    [],
                );
                pending.extend(has_room.then_some((original, copy)));
                if is_remembered {
                    graph.instances.entry(original).or_default().push(copy);
                }
                copy
            })
        };
        let whole = copy_of(self, signature, &mut pending);
        while let Some((original, copy)) = pending.pop() {
            for (part, node) in self.nodes[original].parts.clone() {
                let node = copy_of(self, node, &mut pending);
                self.nodes[copy].parts.push((part, node));
            }
        }
        whole
    }

    /// What the uses of a function have made of a node of its signature.
    pub(super) fn instances(&mut self, node: Node) -> &[Node] {
        let root = self.root(node);
        self.instances.get(&root).map_or(&[], Vec::as_slice)
    }
}
