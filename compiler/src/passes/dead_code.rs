//! Drops the instructions and block parameters that nothing with an effect depends on.
//!
//! ```text
//! p = Cons x, y
//! n = Call length xs            return x
//! return x
//! ```

use super::Context;
use crate::ir::{
    Exit, Function, FunctionId, Operand, Operation, START, Transfer, Variable, keep_marked,
};

pub(super) fn run(_: FunctionId, function: &mut Function, context: &Context) -> bool {
    let needed = needed(function, context);
    let marks =
        |variables: &[Variable]| variables.iter().map(|&variable| needed[variable]).collect();
    let blocks = function.blocks.iter();
    let kept: Vec<Vec<bool>> = blocks.map(|block| marks(&block.parameters)).collect();
    // Dropping a closure or a call may leave a cell private.
    let mut frees_cells = false;
    for id in function.block_ids() {
        let block = &mut function.blocks[id];
        for dropped in block
            .instructions
            .extract_if(.., |instruction| !needed[instruction.result])
        {
            frees_cells |= matches!(dropped.operation, Operation::Closure(_) | Operation::Cons);
        }
        if id != START {
            keep_marked(&mut block.parameters, &kept[id]);
        }
        if let Transfer::Jump(target) = block.exit.transfer {
            keep_marked(&mut block.exit.operands, &kept[target]);
        }
    }
    function.renumber();
    let has_cells = function.has(Operation::NewCell);
    drop_idle_branches(function) || (frees_cells && has_cells)
}

fn needed(function: &Function, context: &Context) -> Vec<bool> {
    let definitions = function.definitions();
    let arguments = function.arguments();
    let mut pending = Vec::new();
    for block in &function.blocks {
        let writes = block.instructions.iter().filter(|instruction| {
            !instruction
                .operation
                .effect_among(&context.effects)
                .is_removable()
        });
        pending.extend(writes.map(|instruction| Operand::from(instruction.result)));
        if !matches!(block.exit.transfer, Transfer::Jump(_)) {
            pending.extend(&block.exit.operands);
        }
    }
    let mut needed = function.per_variable(false);
    while let Some(operand) = pending.pop() {
        if let Some(variable) = operand.variable().filter(|&variable| !needed[variable]) {
            needed[variable] = true;
            pending.extend(
                definitions[variable]
                    .map_or(&arguments[variable], |instruction| &instruction.operands),
            );
        }
    }
    needed
}

/// Removes each branch whose two sides do the same, and says whether there was one.
fn drop_idle_branches(function: &mut Function) -> bool {
    let mut changed = false;
    for id in function.block_ids().rev() {
        let Transfer::Branch(yes, no) = function.blocks[id].exit.transfer else {
            continue;
        };
        let [yes, no] = [yes, no].map(|side| &function.blocks[side]);
        let leaves = |exit: &Exit| (exit.transfer, exit.operands.clone());
        if yes.instructions.is_empty()
            && no.instructions.is_empty()
            && leaves(&yes.exit) == leaves(&no.exit)
        {
            function.blocks[id].exit = yes.exit.clone();
            changed = true;
        }
    }
    if changed {
        function.tidy();
    }
    changed
}
