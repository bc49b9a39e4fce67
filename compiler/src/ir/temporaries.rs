//! Finds the instructions that must not be put off until after a recursive call.
//!
//! ```text
//! xs = Call range 0, 1000
//! x = Car xs
//! r = Call itself n
//! ```
//!
//! If `Car` came after the call, every level of the recursion would hold a list, not an element.

use super::{Function, Instruction, Operand, Operation, Transfer};

/// The variables that may hold data which the function's caller does not.
pub(crate) struct Temporaries(Vec<bool>);

impl Temporaries {
    /// Whatever is not an argument, a part of one or an integer counts as a temporary.
    pub(crate) fn new(function: &Function) -> Self {
        let mut derived = function.per_variable(Vec::new());
        let mut pending = Vec::new();
        for block in &function.blocks {
            for instruction in &block.instructions {
                match (instruction.operation, &instruction.operands[..]) {
                    (Operation::Car | Operation::Cdr | Operation::Copy, &[whole]) => {
                        if let Operand::Variable(whole) = whole {
                            derived[whole].push(instruction.result);
                        }
                    }
                    (operation, _) if operation.is_arithmetic() => {}
                    _ => pending.push(instruction.result),
                }
            }
            if let Transfer::Jump(target) = block.exit.transfer {
                let parameters = &function.blocks[target].parameters;
                for (&parameter, argument) in parameters.iter().zip(&block.exit.operands) {
                    if let &Operand::Variable(argument) = argument {
                        derived[argument].push(parameter);
                    }
                }
            }
        }
        let mut is_temporary = function.per_variable(false);
        while let Some(variable) = pending.pop() {
            if !std::mem::replace(&mut is_temporary[variable], true) {
                pending.extend(&derived[variable]);
            }
        }
        Self(is_temporary)
    }

    /// Whether putting the instruction off could keep a temporary alive for longer.
    pub(crate) fn are_released_by(&self, instruction: &Instruction) -> bool {
        instruction.operation.inspects_pair()
            && instruction.operands[0]
                .variable()
                .is_some_and(|pair| self.0[pair])
    }
}
