//! Passes the halves of a pair through joins and loops, instead of the pair.
//!
//! ```text
//!     p = Cons a, b                 jump b1(a, b)
//!     jump b1(p)                b1(x, y):
//! b1(q):                            z = Add x, y
//!     x = Car q
//!     y = Cdr q
//!     z = Add x, y
//! ```
//!
//! A loop's record of state so comes to live in slots. Where the whole pair is needed it is made
//! again, so parameters that pass pairs to each other are split only if that saves cycles overall.

use super::Context;
use crate::ir::{
    self, BlockId, Exit, Function, Instruction, Loops, Operand, Operation, Origin, Program,
    Substitution, Transfer, Variable,
};

/// Each round takes apart one more level of a record.
pub(super) const MAX_ROUNDS: usize = 6;

pub(super) fn run(program: &mut Program, context: &mut Context) {
    for id in program.function_ids() {
        let function = &mut program.functions[id];
        if !function.has(Operation::Cons) {
            continue;
        }
        for _ in 0..MAX_ROUNDS {
            let chosen = choose(function);
            if !chosen.contains(&true) {
                break;
            }
            split(function, &chosen);
            context.clean_up(id, function);
        }
    }
}

/// Whether each variable is a parameter to split.
fn choose(function: &Function) -> Vec<bool> {
    let frequency = Loops::of(function).frequency;
    let (definitions, uses) = (function.definitions(), function.use_counts());
    let mut is_parameter = function.per_variable(false);
    let mut is_taken_apart = function.per_variable(false);
    for block in &function.blocks[1..] {
        block
            .parameters
            .iter()
            .for_each(|&variable| is_parameter[variable] = true);
        for pair in block.instructions.iter().filter_map(taken_apart) {
            is_taken_apart[pair] |= block.parameters.contains(&pair);
        }
    }
    let is_half = |operand: &&Operand| {
        let made = operand.variable().and_then(|half| definitions[half]);
        made.and_then(taken_apart).is_some()
    };

    // The cycles that splitting each variable would save.
    let mut savings = function.per_variable(0.0);
    let mut families = Substitution::new(function);
    for (block, &frequency) in function.blocks.iter().zip(&frequency) {
        for instruction in &block.instructions {
            let saving = if taken_apart(instruction).is_some() {
                1.0
            } else {
                -2.0
            };
            let operands = instruction.variables();
            operands.for_each(|variable| savings[variable] += saving * frequency);
        }
        let Transfer::Jump(target) = block.exit.transfer else {
            let operands = block.exit.operands.iter().copied();
            let operands = operands.filter_map(Operand::variable);
            operands.for_each(|variable| savings[variable] -= 2.0 * frequency);
            continue;
        };
        let parameters = &function.blocks[target].parameters;
        for (&parameter, &argument) in parameters.iter().zip(&block.exit.operands) {
            savings[parameter] += frequency
                * match argument
                    .variable()
                    .map(|variable| (variable, definitions[variable]))
                {
                    Some((other, None)) if is_parameter[other] => {
                        families.union(parameter, other);
                        0.0
                    }
                    Some((pair, Some(made))) if made.operation == Operation::Cons => {
                        let kept = made.operands.iter().filter(is_half).count();
                        kept as f64 - if uses[pair] > 1 { 2.0 } else { 0.0 }
                    }
                    // Anything else has to be taken apart early, which must not be what makes it fault.
                    _ if is_taken_apart[parameter] => -4.0,
                    _ => f64::NEG_INFINITY,
                };
        }
    }
    let parameters = || {
        function
            .variable_ids()
            .filter(|&variable| is_parameter[variable])
    };
    let mut totals = function.per_variable(0.0);
    parameters().for_each(|variable| totals[families.head(variable)] += savings[variable]);
    let mut chosen = function.per_variable(false);
    parameters().for_each(|variable| chosen[variable] = totals[families.head(variable)] > 0.0);
    chosen
}

pub(super) fn taken_apart(instruction: &Instruction) -> Option<Variable> {
    let is_access = matches!(instruction.operation, Operation::Car | Operation::Cdr);
    instruction.variables().next().filter(|_| is_access)
}

/// Takes each pair apart before the jump and makes it after. `simplify` then cancels the two.
fn split(function: &mut Function, chosen: &[bool]) {
    for id in function.block_ids() {
        let Exit {
            transfer: Transfer::Jump(target),
            origin,
            ..
        } = function.blocks[id].exit
        else {
            continue;
        };
        let arguments = std::mem::take(&mut function.blocks[id].exit.operands);
        for (index, argument) in arguments.into_iter().enumerate() {
            let is_chosen = chosen[function.blocks[target].parameters[index]];
            let passed = halves_if(is_chosen, argument, function, id, origin);
            function.blocks[id].exit.operands.extend(passed);
        }
    }
    for id in function.block_ids() {
        split_parameters(function, id, |parameter| chosen[parameter]);
    }
}

/// What to pass for an argument: itself, or its halves, which are taken at the end of the block.
pub(super) fn halves_if(
    is_split: bool,
    argument: Operand,
    function: &mut Function,
    block: BlockId,
    origin: Origin,
) -> Vec<Operand> {
    let half = |half| function.append(block, half, &[argument], origin);
    match is_split {
        true => [Operation::Car, Operation::Cdr].map(half).to_vec(),
        false => vec![argument],
    }
}

/// Makes a block take the halves of the chosen parameters, and start by pairing them.
pub(super) fn split_parameters(
    function: &mut Function,
    id: BlockId,
    is_chosen: impl Fn(Variable) -> bool,
) {
    let mut pairs = Vec::new();
    for parameter in std::mem::take(&mut function.blocks[id].parameters) {
        if is_chosen(parameter) {
            let halves = function.new_variables(2);
            let (operands, origin) = (ir::operands(&halves), function.blocks[id].exit.origin);
            pairs.push(Instruction::new(
                parameter,
                Operation::Cons,
                operands,
                origin,
            ));
            function.blocks[id].parameters.extend(halves);
        } else {
            function.blocks[id].parameters.push(parameter);
        }
    }
    function.blocks[id].instructions.splice(..0, pairs);
}
