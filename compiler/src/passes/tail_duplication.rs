//! Copies a short block to the end of a block that jumps to it. Several passes use this.

use rustc_hash::FxHashMap;

use crate::ir::{
    Block, BlockId, Exit, Function, Instruction, Operand, Operation, Transfer, Variable,
};

/// The most instructions that are copied with a test.
pub(super) const MAX_COPIED: usize = 6;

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
            let used = function.blocks[id].variables();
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
        for variable in live_out {
            instructions.push(Instruction::copy(variable, renamed[&variable], exit.origin));
        }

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
