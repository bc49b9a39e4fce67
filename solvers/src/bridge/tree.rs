//! The search tree, for Graphviz.

use super::Crossing;
use super::road::{Command, State};
use super::search::{Goal, Verdict, search};

/// Graphviz takes seconds over this many, and a search may visit a million.
const MAX_NODES: usize = 2000;

struct Node {
    path: Vec<Command>,
    state: State,
    verdict: Verdict,
}

impl Crossing {
    /// The tree that [`solve`](Self::solve) searches, in the DOT language, with its plan in bold.
    ///
    /// Of a large tree it has the first 2,000 states and those of the plan, and says so.
    pub fn search_tree(&self, goal: Goal) -> String {
        let (mut nodes, mut visited) = (Vec::new(), 0);
        let plan = search(self, goal, |path, state, verdict| {
            visited += 1;
            if nodes.len() < MAX_NODES {
                nodes.push(Node {
                    path: path.to_vec(),
                    state,
                    verdict,
                });
            }
        });
        let plan = plan.unwrap_or_default();
        self.add_missing(&plan, &mut nodes);

        let mut dot = format!(
            "digraph search {{\n  label=\"{} of {visited} states\"\n  labelloc=t\n  rankdir=LR\n  \
             node [shape=box, style=filled]\n",
            nodes.len()
        );
        for (index, node) in nodes.iter().enumerate() {
            dot += &format!("  {index} [{}]\n", node.attributes());
            if let Some((command, before)) = node.path.split_last() {
                let parent = nodes.iter().position(|other| other.path == before);
                let width = if plan.starts_with(&node.path) { 4 } else { 1 };
                let edge = format!("{} -> {index}", parent.unwrap_or_default());
                dot += &format!("  {edge} [label={command}, penwidth={width}]\n");
            }
        }
        dot + "}\n"
    }

    fn add_missing(&self, plan: &[Command], nodes: &mut Vec<Node>) {
        let mut state = self.state;
        for (index, &command) in plan.iter().enumerate() {
            state = self.road.after(state, command);
            let path = &plan[..=index];
            if nodes.iter().all(|node| node.path != path) {
                let is_last = path.len() == plan.len();
                nodes.push(Node {
                    path: path.to_vec(),
                    state,
                    verdict: if is_last { Verdict::Won } else { Verdict::Open },
                });
            }
        }
    }
}

impl Node {
    fn attributes(&self) -> String {
        let (remark, colour) = match self.verdict {
            Verdict::Open => ("", "white"),
            Verdict::Won => ("\\nwon", "palegreen"),
            Verdict::Wrecked => ("\\nwrecked", "mistyrose"),
            Verdict::Outdone => ("\\noutdone", "lightyellow"),
            Verdict::Repeated => ("\\nrepeated", "lightgrey"),
        };
        let State { x, speed, .. } = self.state;
        let bikes = self.state.survivors();
        format!("label=\"x {x}, speed {speed}, {bikes} alive{remark}\", fillcolor={colour}")
    }
}
