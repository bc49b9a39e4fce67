//! Copies a join point's test to the jumps that decide it, so that `and`, `or`, `not`, inlined
//! predicates and the fallbacks of a `match` cost nothing but their own branches.
//!
//! ```text
//! b1: jump b3(0)                b1: jump no
//! b2: t = Greater x, 9          b2: t = Greater x, 9
//!     jump b3(t)                    if t then yes else no
//! b3(c):
//!     if c then yes else no
//! ```
//!
//! The copies are left for `simplify` to fold. A loop's header is never copied.

use super::tail_duplication::{MAX_COPIED, TailDuplicator, is_short};
use super::{Context, simplify};
use crate::ir::{BlockId, Function, FunctionId, Graph, Operation, Transfer, Variable};

pub(super) fn run(id: FunctionId, function: &mut Function, context: &Context) -> bool {
    let mut graph = Graph::new(function);
    let is_join =
        |graph: &Graph, id: BlockId| graph.predecessors[id].len() > 1 && !graph.is_header(id);
    if !function
        .block_ids()
        .any(|id| is_join(&graph, id) && is_short(&function.blocks[id]))
    {
        return false;
    }
    let profitable = simplify::profitable_jumps(id, function, context).unwrap_or_else(|| {
        function.tidy();
        graph = Graph::new(function);
        Vec::new()
    });
    let mut duplicator = None;
    let mut is_spared = vec![false; function.blocks.len()];
    // Later joins go first, so that a test climbs a whole nest of them in one run.
    for join in function.block_ids().rev().filter(|&id| is_join(&graph, id)) {
        let block = &function.blocks[join];
        let is_empty = block
            .instructions
            .iter()
            .all(|instruction| instruction.operation == Operation::Copy);
        let above = &function.blocks[graph.dominator[join]].exit;
        let is_tested = |&parameter: &Variable| block.exit.passes(parameter);
        let always_pays = is_empty
            && match block.exit.transfer {
                Transfer::Jump(_) => block.exit.operands.len() <= MAX_COPIED,
                Transfer::Branch(..) => {
                    block.parameters.iter().any(is_tested) || above.operands == block.exit.operands
                }
                _ => false,
            };
        // In a long row of tests where each decides the next, copying all of them would give every
        // value a parameter at every later join. So the test above a copied one is not copied.
        if is_short(block) && (always_pays || !is_spared[join]) {
            for &from in &graph.predecessors[join] {
                if always_pays || profitable.get(from.index()) == Some(&true) {
                    is_spared[graph.dominator[join]] |= !always_pays;
                    let duplicator =
                        duplicator.get_or_insert_with(|| TailDuplicator::new(function));
                    duplicator.copy(function, from, join);
                }
            }
        }
    }
    duplicator.is_some_and(|duplicator| duplicator.finish(function)) || profitable.is_empty()
}
