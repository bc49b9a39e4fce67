//! Turns a call whose result is only added to, or only multiplied, into a jump. Both operations
//! are associative on integers that wrap.
//!
//! ```text
//! (define (size t) (if (atom? t) 1 (+ (size (car t)) (size (cdr t)))))
//!
//! (define (size t)
//!   (let loop ((t t) (sum 0))
//!     (if (atom? t) (+ sum 1) (loop (cdr t) (+ sum (size (car t)))))))
//! ```
//!
//! A plain walk, with one call and one changing argument, is left alone: without a frame it costs
//! only a cycle more than a loop, and a backtrace through it says more.

use super::Context;
use crate::ir::{
    self, Block, Effect, Exit, Function, FunctionId, Instruction, Operand, Operation, Program,
    START, Transfer,
};

pub(super) fn run(program: &mut Program, context: &mut Context) {
    for id in program.function_ids() {
        let function = &mut program.functions[id];
        let is_barrier = context.calls.is_barrier(Operation::Call(id));
        if !function.calls(id) || function.is_plain_walk(id) || is_barrier {
            continue;
        }
        let choice = [(Operation::Add, 0), (Operation::Multiply, 1)]
            .into_iter()
            .find(|&(operation, _)| suits(id, function, operation));
        if let Some((operation, identity)) = choice {
            context.looped.get_mut().push(function.origin());
            accumulate(id, function, operation, identity);
            context.clean_up(id, function);
        }
    }
}

/// Where a block returns its last call of the function combined with other values: the position of that call.
fn combined_call(id: FunctionId, block: &Block, operation: Operation) -> Option<usize> {
    let position = block
        .instructions
        .iter()
        .rposition(|instruction| instruction.operation.effect() != Effect::Pure)?;
    let call = Some(&block.instructions[position]).filter(|call| call.callee() == Some(id))?;
    let mut chain = vec![Operand::from(call.result)];
    for instruction in &block.instructions[position + 1..] {
        let mut links = instruction
            .operands
            .iter()
            .filter(|operand| chain.contains(operand));
        match (links.next(), links.next()) {
            (None, _) => {}
            (link, None) if link == chain.last() && instruction.operation == operation => {
                chain.push(instruction.result.into())
            }
            _ => return None,
        }
    }
    (block.exit.transfer == Transfer::Return && block.exit.operands.last() == chain.last())
        .then_some(position)
}

/// Every other return gains an operation, so it must give an integer, and be no tail call.
fn suits(id: FunctionId, function: &Function, operation: Operation) -> bool {
    let returns = || {
        function
            .blocks
            .iter()
            .filter(|block| block.exit.transfer == Transfer::Return)
    };
    let combining = returns().filter(|block| combined_call(id, block, operation).is_some());
    (1..returns().count()).contains(&combining.count()) && returns_integers(id, function)
}

/// By induction: its own calls are taken to give integers.
fn returns_integers(id: FunctionId, function: &Function) -> bool {
    let definitions = function.definitions();
    let arguments = function.arguments();
    let mut is_settled = function.per_variable(false);
    let opening = function.blocks[START]
        .instructions
        .iter()
        .filter(|instruction| instruction.operation.is_arithmetic());
    for integer in opening
        .flat_map(|instruction| &instruction.operands)
        .filter_map(|operand| operand.variable())
    {
        is_settled[integer] = true;
    }
    let returns = function
        .blocks
        .iter()
        .filter(|block| block.exit.transfer == Transfer::Return);
    let mut pending: Vec<_> = returns.map(|block| block.exit.operands[0]).collect();
    while let Some(operand) = pending.pop() {
        match operand {
            Operand::Integer(_) => {}
            Operand::Variable(variable) if std::mem::replace(&mut is_settled[variable], true) => {}
            Operand::Variable(variable) => match definitions[variable] {
                Some(made) if made.operation.is_arithmetic() || made.callee() == Some(id) => {}
                None if !arguments[variable].is_empty() => pending.extend(&arguments[variable]),
                _ => return false,
            },
            _ => return false,
        }
    }
    true
}

fn accumulate(id: FunctionId, function: &mut Function, operation: Operation, identity: i32) {
    let header = function.detach_start(function.parameters().len());
    let total = function.new_variable();
    function.blocks[header].parameters.insert(0, total);
    let start = &mut function.blocks[START];
    let mut initial = ir::operands(&start.parameters);
    initial.insert(0, Operand::Integer(identity));
    start.exit = Exit::jump(header, initial, start.exit.origin);
    for block in function.block_ids() {
        let origin = function.blocks[block].exit.origin;
        if function.blocks[block].exit.transfer != Transfer::Return {
            continue;
        }
        let call = combined_call(id, &function.blocks[block], operation).map(|position| {
            let call = &mut function.blocks[block].instructions[position];
            let stand_in = Instruction::copy(call.result, Operand::Integer(identity), origin);
            std::mem::replace(call, stand_in)
        });
        let result = function.blocks[block].exit.operands[0];
        let total = function.append(block, operation, &[total.into(), result], origin);
        function.blocks[block].exit = match call {
            Some(mut call) => {
                call.operands.insert(0, total);
                Exit::jump(header, call.operands, call.origin)
            }
            None => Exit::returning(total, origin),
        };
    }
}
