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

use rustc_hash::FxHashMap;

use super::{Context, simplify};
use crate::ir::{
    Block, BlockId, Exit, Function, FunctionId, Graph, Instruction, Operand, Operation, Transfer,
    Variable,
};

/// The most instructions that are copied with a test.
const MAX_COPIED: usize = 6;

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
        let always_pays = is_empty
            && match block.exit.transfer {
                Transfer::Jump(_) => block.exit.operands.len() <= MAX_COPIED,
                Transfer::Branch(..) => {
                    let is_passed = block
                        .parameters
                        .iter()
                        .any(|&variable| block.exit.passes(variable));
                    is_passed || above.operands == block.exit.operands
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

/// Whether a copy of the block could gain from what is known at a jump to it.
pub(super) fn may_fold(block: &Block) -> bool {
    matches!(block.exit.transfer, Transfer::Branch(..) | Transfer::Return) && is_short(block)
}

/// Whether the block may be copied.
pub(super) fn is_short(block: &Block) -> bool {
    let stays = |operation: Operation| {
        operation.is_call() || matches!(operation, Operation::DefineGlobal(_))
    };
    let mut instructions = block.instructions.iter();
    instructions.len() <= MAX_COPIED
        && !instructions.any(|instruction| stays(instruction.operation))
}

/// Replaces jumps by copies of their targets.
pub(super) struct TailDuplicator {
    /// Whether each variable is used outside the block that defines it.
    is_live_out: Vec<bool>,
    /// The blocks whose branches have been given edges of their own.
    shared: FxHashMap<BlockId, Transfer>,
    changed: bool,
}

impl TailDuplicator {
    pub(super) fn new(function: &Function) -> Self {
        let homes = function.homes();
        let mut is_live_out = function.per_variable(false);
        for id in function.block_ids() {
            let used = function.blocks[id].operands().filter_map(Operand::variable);
            used.for_each(|variable| is_live_out[variable] |= homes[variable] != id);
        }
        Self {
            is_live_out,
            shared: FxHashMap::default(),
            changed: false,
        }
    }

    /// `from` must end in a jump to `target`, and not be part of a loop that `target` heads.
    pub(super) fn copy(&mut self, function: &mut Function, from: BlockId, target: BlockId) {
        self.changed = true;
        let Block {
            parameters,
            mut instructions,
            exit,
        } = function.blocks[target].clone();
        let arguments = std::mem::take(&mut function.blocks[from].exit.operands);
        let mut renamed: FxHashMap<Variable, Operand> =
            parameters.iter().copied().zip(arguments).collect();
        let rename = |operands: &mut [Operand], renamed: &FxHashMap<_, _>| {
            for operand in operands {
                *operand = *operand
                    .variable()
                    .and_then(|variable| renamed.get(&variable))
                    .unwrap_or(operand);
            }
        };
        for instruction in &mut instructions {
            rename(&mut instruction.operands, &renamed);
            let original = std::mem::replace(&mut instruction.result, function.new_variable());
            renamed.insert(original, instruction.result.into());
        }
        // Later blocks know the values by their old variables, which so get several definitions.
        let mut live_out: Vec<_> = function.blocks[target].defined().collect();
        live_out.retain(|variable| self.is_live_out.get(variable.index()) == Some(&true));
        live_out.sort_unstable();
        live_out.dedup();
        instructions.extend(
            live_out
                .iter()
                .map(|variable| Instruction::copy(*variable, renamed[variable], exit.origin)),
        );

        let Exit {
            mut transfer,
            mut operands,
            origin,
        } = exit;
        rename(&mut operands, &renamed);
        if let Transfer::Branch(..) = transfer {
            let own_edges = |function: &mut Function, sides: Transfer| {
                sides.map_targets(|side| function.add_edge(side, origin))
            };
            let sides = *self.shared.entry(target).or_insert_with(|| {
                function.blocks[target].exit.transfer = own_edges(function, transfer);
                transfer
            });
            transfer = own_edges(function, sides);
        }
        function.blocks[from].instructions.extend(instructions);
        function.blocks[from].exit = Exit::new(transfer, operands, origin);
    }

    /// Restores single assignment, and says whether anything was copied.
    pub(super) fn finish(self, function: &mut Function) -> bool {
        if self.changed {
            function.order_blocks();
            function.restore_single_assignment();
            function.tidy();
        }
        self.changed
    }
}
