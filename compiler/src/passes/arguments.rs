//! Drops the parameters that a function ignores or always gets the same constant for.
//!
//! ```text
//! function walk(xs, step, unused):        function walk(xs):
//!     r = Call walk ys, step, unused          step = Copy 2
//! ...                                         r = Call walk ys
//! Call walk list, 2, other                Call walk list
//! ```
//!
//! Those that a closure binds count too, so it stops keeping alive what optimising has made unused.

use super::Context;
use crate::ir::{Function, Instruction, Operand, Operation, Program, START, keep_marked};

/// What a parameter has been seen to get.
#[derive(Clone, Copy, PartialEq)]
enum Seen {
    Nothing,
    Only(Operand),
    Several,
    /// Callers that are not known supply it, so it has to stay.
    Unknown,
}

pub(super) fn run(program: &mut Program, context: &mut Context) {
    let seen = survey(program);
    let mut kept = Vec::new();
    for id in program.function_ids() {
        let function = &mut program.functions[id];
        let mut uses = function.use_counts();
        for call in function.calls_of(id) {
            for (&parameter, &argument) in function.parameters().iter().zip(&call.operands) {
                uses[parameter] -= u32::from(argument == parameter.into());
            }
        }
        let (origin, start) = (function.origin(), &mut function.blocks[START]);
        let parameters = start.parameters.iter().zip(&seen[id]);
        let constants = parameters.map(|(&parameter, &seen)| {
            let value = match seen {
                Seen::Unknown => None,
                Seen::Only(constant) => Some(constant),
                _ => (uses[parameter] == 0).then_some(Operand::Integer(0)),
            };
            Some(Instruction::copy(parameter, value?, origin))
        });
        let constants: Vec<_> = constants.collect();
        kept.push(constants.iter().map(Option::is_none).collect::<Vec<_>>());
        keep_marked(&mut start.parameters, &kept[id]);
        context.arities[id] = start.parameters.len();
        start
            .instructions
            .splice(..0, constants.into_iter().flatten());
    }
    for id in program.function_ids() {
        let mut changed = kept[id].contains(&false);
        for instruction in program.functions[id].instructions_mut() {
            if let Operation::Call(callee) | Operation::Closure(callee) = instruction.operation {
                changed |= kept[callee].contains(&false);
                keep_marked(&mut instruction.operands, &kept[callee]);
            }
        }
        if changed {
            context.clean_up(id, &mut program.functions[id]);
        }
    }
}

fn survey(program: &Program) -> Vec<Vec<Seen>> {
    let unseen = |function: &Function| vec![Seen::Nothing; function.parameters().len()];
    let mut seen: Vec<_> = program.functions.iter().map(unseen).collect();
    seen[program.entry].fill(Seen::Unknown);
    for id in program.function_ids() {
        let function = &program.functions[id];
        for (callee, bound) in function.closures() {
            seen[callee][bound..].fill(Seen::Unknown);
        }
        for instruction in function.instructions() {
            let (Operation::Call(callee) | Operation::Closure(callee)) = instruction.operation
            else {
                continue;
            };
            let arguments = seen[callee].iter_mut().zip(&instruction.operands);
            for (index, (seen, &argument)) in arguments.enumerate() {
                *seen = match *seen {
                    _ if callee == id && argument == function.parameters()[index].into() => *seen,
                    Seen::Nothing if argument.variable().is_none() => Seen::Only(argument),
                    Seen::Only(constant) if constant == argument => *seen,
                    Seen::Unknown => Seen::Unknown,
                    _ => Seen::Several,
                };
            }
        }
    }
    seen
}
