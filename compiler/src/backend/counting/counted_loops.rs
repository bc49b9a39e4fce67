//! Lets a counted loop be counted once, on the way out, and not on every turn.
//!
//! ```text
//!     jump b1(0)                    jump b1(0)
//! b1(i):                        b1(i):
//!     if .. then b2 else b3         if .. then b2 else b3
//! b2: j = Add i, 1              b2: j = NextTurn i, 1
//!     jump b1(j)                    jump b1(j)
//! b3:                           b3: CountTurns i
//! ```

use crate::ir::Operand::Integer;
use crate::ir::{
    Barriers, BlockId, CallGraph, Function, Graph, Loops, Operand, Operation, Transfer, Variable,
};

/// A larger step could make the index wrap before the cycle counter does.
const MAX_STEP: i32 = 8;

/// A parameter of a loop's header to which every turn adds the same constant.
struct Index {
    variable: Variable,
    first: Operand,
    step: i32,
    /// The block that goes back to the header, and where in it the step is added.
    latch: BlockId,
    position: usize,
}

pub(in crate::backend) fn mark_counted_loops(function: &mut Function, calls: &CallGraph) {
    let graph = Graph::new(function);
    let loops = Loops::new(function, &graph);
    let barriers = Barriers::of(function, &loops, calls);
    // Only innermost loops, and their ways out.
    let mut exits = vec![Some(Vec::new()); function.blocks.len()];
    for (id, header) in function
        .block_ids()
        .filter_map(|id| Some((id, loops.innermost[id]?)))
    {
        let sides = function.blocks[id].successors();
        let leaving = sides.filter(|&side| loops.innermost[side] != Some(header));
        let fails =
            |side: &BlockId| matches!(function.blocks[*side].exit.transfer, Transfer::Fail(_));
        if let Some(exits) = &mut exits[header] {
            exits.extend(leaving.filter(|side| !fails(side)));
        }
    }
    loops
        .outer
        .iter()
        .flatten()
        .for_each(|&outer| exits[outer] = None);
    for (header, exits) in function.block_ids().zip(exits) {
        let is_wanted = graph.is_header(header) && !barriers.are_in_loop(header);
        if let Some(exits) = exits.filter(|_| is_wanted)
            && let Some(index) = Index::find(function, &graph, header)
        {
            function.blocks[index.latch].instructions[index.position].operation =
                Operation::NextTurn(header);
            exits
                .into_iter()
                .for_each(|exit| index.count_at(exit, header, function));
        }
    }
}

impl Index {
    fn find(function: &Function, graph: &Graph, header: BlockId) -> Option<Self> {
        let &[entry, latch] = &graph.predecessors[header][..] else {
            return None;
        };
        let [firsts, nexts] = [entry, latch].map(|from| &function.blocks[from].exit.operands);
        let parameters = function.blocks[header].parameters.iter();
        parameters
            .zip(firsts)
            .zip(nexts)
            .find_map(|((&variable, &first), &next)| {
                let instructions = &function.blocks[latch].instructions;
                let position = instructions
                    .iter()
                    .position(|add| next == add.result.into())?;
                match (
                    instructions[position].operation,
                    &instructions[position].operands[..],
                ) {
                    (Operation::Add, &[index, Integer(step)])
                        if index == variable.into()
                            && (1..=MAX_STEP).contains(&step.saturating_abs()) =>
                    {
                        Some(Self {
                            variable,
                            first,
                            step,
                            latch,
                            position,
                        })
                    }
                    _ => None,
                }
            })
    }

    fn count_at(&self, exit: BlockId, header: BlockId, function: &mut Function) {
        let rest = std::mem::take(&mut function.blocks[exit].instructions);
        let origin = function.blocks[header].exit.origin;
        let mut apply =
            |operation, operands: &[Operand]| function.append(exit, operation, operands, origin);
        let mut turns = self.variable.into();
        if self.first != Integer(0) {
            turns = apply(Operation::Subtract, &[turns, self.first]);
        }
        if self.step != 1 {
            turns = apply(Operation::Divide, &[turns, Integer(self.step)]);
        }
        apply(Operation::CountTurns(header), &[turns]);
        function.blocks[exit].instructions.extend(rest);
    }
}
