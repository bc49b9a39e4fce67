//! A function's loops, and an estimate of how often its blocks run.

use super::{BlockId, Function, Graph, START, Transfer};

/// How many times a loop is taken to go round.
const ITERATIONS: f64 = 8.0;
/// The chance of a branch that leads straight to a failure.
const UNLIKELY: f64 = 0.001;
/// The odds of leaving a row of tests, such as a long `and`, at any one of them.
const EARLY_EXIT: f64 = 0.25;

impl Function {
    pub(crate) fn has_loops(&self) -> bool {
        let goes_back =
            |id: BlockId| matches!(self.blocks[id].exit.transfer, Transfer::Jump(to) if to <= id);
        self.block_ids().any(goes_back)
    }
}

/// The nest of loops. A loop is named by its header.
pub(crate) struct Loops {
    /// The innermost loop around each block. A header is in its own loop.
    pub(crate) innermost: Vec<Option<BlockId>>,
    /// For a header, the next loop out.
    pub(crate) outer: Vec<Option<BlockId>>,
    /// Runs of each block for one call of the function.
    pub(crate) frequency: Vec<f64>,
}

impl Loops {
    pub(crate) fn of(function: &Function) -> Self {
        Self::new(function, &Graph::new(function))
    }

    pub(crate) fn new(function: &Function, graph: &Graph) -> Self {
        let count = function.blocks.len();
        let mut loops = Self {
            innermost: vec![None; count],
            outer: vec![None; count],
            frequency: vec![0.0; count],
        };
        for header in function.block_ids().rev().filter(|&id| graph.is_header(id)) {
            loops.gather(header, graph);
        }
        loops.estimate(function, graph);
        loops
    }

    /// If the header's branch leaves the loop on one side, the other side.
    pub(crate) fn body(&self, function: &Function, header: BlockId) -> Option<BlockId> {
        let Transfer::Branch(yes, no) = function.blocks[header].exit.transfer else {
            return None;
        };
        match [yes, no].map(|side| self.innermost[side] == Some(header)) {
            [true, false] => Some(yes),
            [false, true] => Some(no),
            _ => None,
        }
    }

    /// Whether `block` may run several times for one run of `dominator`.
    pub(crate) fn repeats_under(&self, block: BlockId, dominator: BlockId) -> bool {
        self.innermost[block].is_some_and(|header| header > dominator)
    }

    /// Walks backwards from the jumps to `header`. Its inner loops have been gathered already.
    fn gather(&mut self, header: BlockId, graph: &Graph) {
        self.innermost[header] = Some(header);
        let mut pending = graph.predecessors[header].to_vec();
        pending.retain(|&from| from > header);
        while let Some(mut block) = pending.pop() {
            if let Some(inner) = self.innermost[block] {
                let around = std::iter::successors(Some(inner), |&variable| self.outer[variable]);
                block = around.last().unwrap_or(inner);
                if block == header {
                    continue;
                }
                self.outer[block] = Some(header);
            } else {
                self.innermost[block] = Some(header);
            }
            let predecessors = graph.predecessors[block].iter();
            pending.extend(predecessors.filter(|&&from| from < block));
        }
    }

    fn estimate(&mut self, function: &Function, graph: &Graph) {
        self.frequency[START] = 1.0;
        for id in function.block_ids() {
            let repeats = if graph.is_header(id) { ITERATIONS } else { 1.0 };
            let here = (self.frequency[id] * repeats).clamp(1e-12, 1e12);
            self.frequency[id] = here;
            match function.blocks[id].exit.transfer {
                Transfer::Jump(target) if target > id => self.frequency[target] += here,
                Transfer::Branch(yes, no) => {
                    let [for_yes, for_no] =
                        [yes, no].map(|side| self.weight(function, graph, id, side));
                    self.frequency[yes] = here * for_yes / (for_yes + for_no);
                    self.frequency[no] = here - self.frequency[yes];
                }
                _ => {}
            }
        }
    }

    fn weight(&self, function: &Function, graph: &Graph, branch: BlockId, side: BlockId) -> f64 {
        match function.blocks[side].exit.transfer {
            Transfer::Fail(_) | Transfer::Unreachable => UNLIKELY,
            _ if self.innermost[side] != self.innermost[branch] => 1.0 / (ITERATIONS - 1.0),
            Transfer::Jump(join)
                if function.blocks[side].instructions.is_empty()
                    && graph.predecessors[join].len() > 2 =>
            {
                EARLY_EXIT
            }
            _ => 1.0,
        }
    }
}
