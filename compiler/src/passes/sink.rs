//! Moves each pure instruction down to where it is needed, and repeats it where that is cheaper.
//!
//! ```text
//!     head = Car xs                 t = Car xs
//!     rest = Cdr xs                 if t then b1 else b2
//!     if head then b1 else b2   b1: u = Car xs
//! b1: return head                   return u
//! b2: return rest               b2: rest = Cdr xs
//!                                   return rest
//! ```
//!
//! Keeping a value costs a store and a load for each use, so two uses of `LD; CAR` are cheaper
//! than one. A pair that is needed on one path only is made on that path. Nothing moves past a
//! recursive call if that would keep [`Temporaries`] alive across it.

use smallvec::SmallVec;

use super::Context;
use crate::ir::{
    Barriers, BlockId, Effect, Function, FunctionId, Graph, Instruction, Loops, Operand, Operation,
    Temporaries, Transfer, Variable,
};

/// Nothing that takes more cycles than this is repeated.
const MAX_REPEATED: f64 = 5.0;

/// An operand: its block, its instruction among those placed (none for the exit), and its position.
#[derive(Clone, Copy)]
struct Use {
    block: BlockId,
    instruction: Option<usize>,
    position: usize,
}

pub(super) fn run(itself: FunctionId, function: &mut Function, context: &Context) -> bool {
    let graph = Graph::new(function);
    let loops = Loops::new(function, &graph);
    let mut earliest: Vec<_> = function.block_ids().collect();
    for id in function.block_ids().skip(1) {
        let above = graph.dominator[id];
        if loops.innermost[above] == loops.innermost[id]
            && loops.frequency[id] > 0.99 * loops.frequency[above]
        {
            earliest[id] = earliest[above];
        }
    }
    let mut sinker = Sinker {
        itself,
        barriers: Barriers::of(function, &loops, &context.calls),
        earliest,
        temporaries: Temporaries::new(function),
        next_recursion: None,
        loops,
        costs: costs(function, &graph),
        uses: function.per_variable(SmallVec::new()),
        placed: vec![Vec::new(); function.blocks.len()],
        graph,
    };
    // Going backwards, every use has found its place before its definition is looked at.
    for id in function.block_ids().rev() {
        sinker.note_uses(&function.blocks[id].exit.operands, id, None);
        for instruction in std::mem::take(&mut function.blocks[id].instructions)
            .into_iter()
            .rev()
        {
            let recurs = context.calls.may_reenter(itself, instruction.operation);
            sinker.instruction(instruction, id, function);
            if recurs {
                sinker.next_recursion = Some(id);
            }
        }
    }
    for (block, mut placed) in function.blocks.iter_mut().zip(sinker.placed) {
        placed.reverse();
        block.instructions = placed;
    }
    function.renumber();
    false
}

/// The cycles that it takes to compute each variable again.
fn costs(function: &Function, graph: &Graph) -> Vec<f64> {
    let uses = function.use_counts();
    // What it costs to have each variable once more. One that had been on the stack needs a slot.
    let mut again = function.per_variable(1.0);
    let mut costs = function.per_variable(0.0);
    for id in function.block_ids() {
        let block = &function.blocks[id];
        let is_join = !graph.predecessors[id].is_empty();
        for &parameter in block.parameters.iter().filter(|_| is_join) {
            again[parameter] = if uses[parameter] == 1 { 2.0 } else { 1.0 };
        }
        for instruction in &block.instructions {
            let operands = instruction
                .operands
                .iter()
                .map(|operand| operand.variable().map_or(1.0, |variable| again[variable]));
            let own = match instruction.operation {
                Operation::Closure(_) => 4.0,
                Operation::BitAnd => 100.0,
                _ => 1.0,
            };
            let result = instruction.result;
            costs[result] = own + operands.sum::<f64>();
            if uses[result] == 1 {
                again[result] = if instruction.operation.effect() == Effect::Pure {
                    costs[result]
                } else {
                    2.0
                };
            }
        }
    }
    costs
}

struct Sinker {
    itself: FunctionId,
    barriers: Barriers,
    graph: Graph,
    loops: Loops,
    /// The first block that runs whenever each does, and no more often. Moving past a join gains
    /// nothing, and upsets the order in which values reach the stack.
    earliest: Vec<BlockId>,
    temporaries: Temporaries,
    /// The block of the first call, after the instruction in hand, that may run the function again.
    next_recursion: Option<BlockId>,
    costs: Vec<f64>,
    uses: Vec<SmallVec<[Use; 1]>>,
    /// Each block's new instructions, last first.
    placed: Vec<Vec<Instruction>>,
}

impl Sinker {
    fn instruction(&mut self, instruction: Instruction, home: BlockId, function: &mut Function) {
        let result = instruction.result;
        let uses = std::mem::take(&mut self.uses[result]);
        let Some(first) = uses
            .first()
            .filter(|_| instruction.operation.effect() == Effect::Pure)
        else {
            return self.place(instruction, home);
        };
        let is_past_recursion = |used: &Use| {
            used.block != home && self.next_recursion.is_some_and(|block| block < used.block)
        };
        let is_past_barrier = |used: &Use| self.barriers.are_before_block(result, used.block);
        if self.temporaries.are_released_by(&instruction) && uses.iter().any(is_past_recursion)
            || uses.iter().any(is_past_barrier)
        {
            return self.place(instruction, home);
        }
        let mut lowest = uses.iter().fold(first.block, |block, used| {
            self.graph.common_dominator(block, used.block)
        });
        while let Some(header) = self.loops.innermost[lowest].filter(|&header| header > home) {
            lowest = self.graph.dominator[header];
        }
        lowest = self.earliest[lowest].max(home);
        if uses.len() == 1 || !self.is_better_repeated(result, lowest, &uses, function) {
            return self.place(instruction, lowest);
        }
        for used in uses {
            let result = function.new_variable();
            let operands = match used.instruction {
                Some(index) => &mut self.placed[used.block][index].operands,
                None => &mut function.blocks[used.block].exit.operands,
            };
            operands[used.position] = result.into();
            let mut copy = instruction.clone();
            copy.result = result;
            self.place(copy, self.earliest[used.block].max(home));
        }
    }

    fn is_better_repeated(
        &self,
        variable: Variable,
        home: BlockId,
        uses: &[Use],
        function: &Function,
    ) -> bool {
        let cost = self.costs[variable];
        let mut saving = self.loops.frequency[home] * (cost + 1.0);
        for used in uses {
            // A kept value can share the slot of a loop's parameter, where a new one is stored.
            let goes_round = matches!(function.blocks[used.block].exit.transfer, Transfer::Jump(to) if to <= used.block);
            let is_stored = match used.instruction {
                None => goes_round,
                Some(index) => self.is_frameless_call(&self.placed[used.block][index], function),
            };
            let extra = if is_stored { cost + 1.0 } else { cost - 1.0 };
            saving -= self.loops.frequency[used.block] * extra;
        }
        cost <= MAX_REPEATED && saving > 0.1 * self.loops.frequency[home]
    }

    /// Whether the back end is likely to make this call by storing the arguments that change.
    fn is_frameless_call(&self, call: &Instruction, function: &Function) -> bool {
        let mut passed = call.operands.iter().zip(function.parameters());
        call.callee() == Some(self.itself) && passed.any(|(&argument, &own)| argument == own.into())
    }

    fn place(&mut self, instruction: Instruction, block: BlockId) {
        self.note_uses(&instruction.operands, block, Some(self.placed[block].len()));
        self.placed[block].push(instruction);
    }

    fn note_uses(&mut self, operands: &[Operand], block: BlockId, instruction: Option<usize>) {
        for (position, operand) in operands.iter().enumerate() {
            if let Operand::Variable(variable) = *operand {
                self.uses[variable].push(Use {
                    block,
                    instruction,
                    position,
                });
            }
        }
    }
}
