//! A function's loops, and an estimate of how often its blocks run.

use super::{Block, BlockId, Exit, Function, Graph, Instruction, Operation, START, Transfer};

/// How many times a loop is taken to go round.
const ITERATIONS: f64 = 8.0;
/// The chance of a branch that leads straight to a failure.
const UNLIKELY: f64 = 0.001;
/// The odds of leaving a row of tests, such as a long `and`, at any one of them.
const EARLY_EXIT: f64 = 0.25;
/// The odds that a value which is tested for being a pair is none, as at the end of a list.
const ATOM: f64 = 0.3;

impl Function {
    pub(crate) fn has_loops(&self) -> bool {
        let goes_back =
            |id: BlockId| matches!(self.blocks[id].exit.transfer, Transfer::Jump(to) if to <= id);
        self.block_ids().any(goes_back)
    }

    /// Gives each loop a single way in, and says whether any had several.
    pub(crate) fn add_preheaders(&mut self) -> bool {
        let (graph, count) = (Graph::new(self), self.blocks.len());
        for header in self.block_ids().filter(|&id| graph.is_header(id)) {
            let predecessors = graph.predecessors[header].iter().copied();
            let entries: Vec<_> = predecessors.filter(|&from| from < header).collect();
            if entries.len() > 1 {
                self.add_preheader(header, &entries);
            }
        }
        let changed = self.blocks.len() > count;
        if changed {
            self.order_blocks();
        }
        changed
    }

    fn add_preheader(&mut self, header: BlockId, entries: &[BlockId]) {
        let Exit {
            operands: first,
            origin,
            ..
        } = self.blocks[entries[0]].exit.clone();
        let (join, mut values) = self.add_join(first.len(), origin);
        // A constant that every entry passes stays in sight of the loop.
        for (index, &operand) in first.iter().enumerate() {
            let passes = |&from: &BlockId| self.blocks[from].exit.operands[index] == operand;
            if operand.variable().is_none() && entries.iter().all(passes) {
                values[index] = operand;
            }
        }
        self.blocks[join].exit = Exit::jump(header, values, origin);
        for &from in entries {
            self.blocks[from].exit.transfer = Transfer::Jump(join);
        }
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

    /// For each block, whether it is the header of a loop that holds such an operation.
    pub(crate) fn containing(
        &self,
        function: &Function,
        is_wanted: impl Fn(Operation) -> bool,
    ) -> Vec<bool> {
        let mut contains = vec![false; function.blocks.len()];
        for (block, &innermost) in function.blocks.iter().zip(&self.innermost) {
            if block
                .instructions
                .iter()
                .any(|found| is_wanted(found.operation))
            {
                for header in std::iter::successors(innermost, |&header| self.outer[header]) {
                    contains[header] = true;
                }
            }
        }
        contains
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
            _ if leads_to_atom(&function.blocks[branch], side) => ATOM,
            _ => 1.0,
        }
    }
}

/// Whether the block branches to `side` on finding a value to be no pair.
fn leads_to_atom(block: &Block, side: BlockId) -> bool {
    let is_test =
        |last: &Instruction| last.operation == Operation::Atom && block.exit.passes(last.result);
    block.successors().next() == Some(side) && block.instructions.last().is_some_and(is_test)
}
