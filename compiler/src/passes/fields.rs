//! Passes the halves of a pair to a function, instead of the pair.
//!
//! ```text
//! p = Cons a, b                 r = Call walk a, b
//! r = Call walk p
//!
//! function walk(q):             function walk(x, y):
//!     x = Car q
//!     y = Cdr q
//! ```
//!
//! A position or a record so goes through a recursion as its fields. Where the whole pair is needed
//! it is made again, so a parameter is split only if that saves cycles overall.

use super::Context;
use super::pairs::{MAX_ROUNDS, halves_if, split_parameters, taken_apart};
use crate::ir::{self, CallGraph, Function, FunctionId, Loops, Operation, Program, START};

pub(super) fn run(program: &mut Program, context: &mut Context) {
    for _ in 0..MAX_ROUNDS {
        let chosen = choose(program);
        if !chosen.iter().flatten().any(|&is_chosen| is_chosen) {
            break;
        }
        let changed: Vec<_> = (program.function_ids())
            .filter(|&id| split(id, &mut program.functions[id], &chosen))
            .collect();
        for &id in &changed {
            context.arities[id] = program.functions[id].parameters().len();
        }
        for id in changed {
            context.clean_up(id, &mut program.functions[id]);
        }
    }
}

/// Whether to split each parameter of each function.
fn choose(program: &Program) -> Vec<Vec<bool>> {
    let functions = || program.functions.iter();
    let mut savings = Vec::from_iter(functions().map(|function| {
        let mut start = function.per_variable(f64::NEG_INFINITY);
        let accessed = function.instructions().filter_map(taken_apart);
        accessed.for_each(|pair| start[pair] = 0.0);
        Vec::from_iter(
            function
                .parameters()
                .iter()
                .map(|&parameter| start[parameter]),
        )
    }));
    savings[program.entry].fill(f64::NEG_INFINITY);
    for (closure, _) in functions().flat_map(Function::closures) {
        savings[closure].fill(f64::NEG_INFINITY);
    }
    let runs = ir::runs(program, &CallGraph::of_references(program));
    for id in program.function_ids() {
        add_savings(id, &program.functions[id], runs[id], &mut savings);
    }
    let is_chosen = |savings: Vec<f64>| savings.into_iter().map(|saving| saving > 0.0).collect();
    savings.into_iter().map(is_chosen).collect()
}

/// Adds the cycles that this function would save by splitting its parameters and those of its callees.
fn add_savings(id: FunctionId, function: &Function, runs: f64, savings: &mut [Vec<f64>]) {
    let (definitions, uses) = (function.definitions(), function.use_counts());
    let mut own = function.per_variable(0.0);
    for (block, frequency) in function.blocks.iter().zip(Loops::of(function).frequency) {
        let frequency = frequency * runs;
        block
            .variables()
            .for_each(|variable| own[variable] -= 2.0 * frequency);
        for instruction in &block.instructions {
            if let Some(pair) = taken_apart(instruction) {
                own[pair] += 3.0 * frequency;
            }
            let Some(callee) = instruction.callee() else {
                continue;
            };
            for (index, &argument) in instruction.operands.iter().enumerate() {
                let made = argument.variable().and_then(|pair| definitions[pair]);
                savings[callee][index] +=
                    match made.filter(|made| made.operation == Operation::Cons) {
                        Some(made) if uses[made.result] == 1 => frequency,
                        Some(_) => -2.0 * frequency,
                        // The use has been counted, and passing the halves on makes no pair.
                        None if callee == id && argument == function.parameters()[index].into() => {
                            2.0 * frequency
                        }
                        // Taking anything else apart early might be what makes the program fault.
                        None => f64::NEG_INFINITY,
                    };
            }
        }
    }
    for (saving, &parameter) in savings[id].iter_mut().zip(function.parameters()) {
        *saving += own[parameter];
    }
}

/// Takes each pair apart before the call and makes it after, and says whether there was any.
/// `simplify` then cancels the two.
fn split(id: FunctionId, function: &mut Function, chosen: &[Vec<bool>]) -> bool {
    let is_split = |callee: FunctionId| chosen[callee].contains(&true);
    if !is_split(id) && !function.callees().any(is_split) {
        return false;
    }
    for block in function.block_ids() {
        for mut call in std::mem::take(&mut function.blocks[block].instructions) {
            if let Some(callee) = call.callee() {
                let arguments = std::mem::take(&mut call.operands);
                for (argument, &is_chosen) in arguments.into_iter().zip(&chosen[callee]) {
                    call.operands.extend(halves_if(
                        is_chosen,
                        argument,
                        function,
                        block,
                        call.origin,
                    ));
                }
            }
            function.blocks[block].instructions.push(call);
        }
    }
    let mut is_chosen = function.per_variable(false);
    for (&parameter, &chosen) in function.parameters().iter().zip(&chosen[id]) {
        is_chosen[parameter] = chosen;
    }
    split_parameters(function, START, |parameter| is_chosen[parameter]);
    true
}
