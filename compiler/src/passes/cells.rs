//! Turns the mutable locals that no other function can see into plain variables.
//!
//! ```text
//!     total = NewCell 0             jump b1(0)
//! b1: t = GetCell total         b1(total):
//!     u = Add t, x                  u = Add total, x
//!     SetCell u, total              jump b1(u)
//!     jump b1
//! ```
//!
//! A local that a lambda assigns qualifies too, once the lambda has been inlined.

use super::Context;
use crate::ir::{Function, FunctionId, Instruction, Operand, Operation};

pub(super) fn run(_: FunctionId, function: &mut Function, _: &Context) -> bool {
    if !function.has(Operation::NewCell) {
        return false;
    }
    let mut other_uses = function.use_counts();
    let accessed = function.instructions().filter_map(accessed_cell);
    for cell in accessed.filter_map(Operand::variable) {
        other_uses[cell] -= 1;
    }
    let mut private = function.per_variable(false);
    for new in function
        .instructions()
        .filter(|new| new.operation == Operation::NewCell)
    {
        private[new.result] = other_uses[new.result] == 0;
    }
    if !private.contains(&true) {
        return false;
    }
    for instruction in function.instructions_mut() {
        let cell = accessed_cell(instruction).map_or(Some(instruction.result), Operand::variable);
        if let Some(cell) = cell.filter(|&cell| private[cell]) {
            let target = if instruction.operation == Operation::GetCell {
                instruction.result
            } else {
                cell
            };
            *instruction = Instruction::copy(target, instruction.operands[0], instruction.origin);
        }
    }
    function
        .variable_names
        .iter_mut()
        .for_each(|named| named.cell &= !private[named.variable]);
    function.restore_single_assignment();
    false
}

/// The cell that an instruction reads or writes.
pub(super) fn accessed_cell(instruction: &Instruction) -> Option<Operand> {
    let accesses = matches!(
        instruction.operation,
        Operation::GetCell | Operation::SetCell
    );
    instruction.operands.last().copied().filter(|_| accesses)
}
