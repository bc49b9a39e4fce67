//! Closes functions: each variable of an enclosing function becomes a leading parameter.
//!
//! Closures have no identity, so a function that mentions itself or a sibling makes that closure
//! anew from its own captures. No closure is cyclic, and each holds just the variables it needs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Function, FunctionId, Named, Operand, Operation, START, Variable};

/// A variable, and the function that defines it.
type Outer = (FunctionId, Variable);

/// The variables that stand in one function for those of others.
#[derive(Default)]
pub(super) struct Captures(BTreeMap<Outer, Variable>);

impl Captures {
    pub(super) fn capture(&mut self, outer: Outer, function: &mut Function) -> Variable {
        *self
            .0
            .entry(outer)
            .or_insert_with(|| function.new_variable())
    }
}

/// Adds the captures to the functions' parameters, and to the instructions that make closures.
pub(super) fn close(functions: &mut [Function], mut captures: Vec<Captures>) {
    spread(functions, &mut captures);
    let names: FxHashMap<Outer, _> = (functions.iter().enumerate())
        .flat_map(|(index, function)| {
            let names = function.variable_names.iter();
            names.map(move |&named| ((FunctionId::new(index), named.variable), named))
        })
        .collect();
    for (index, function) in functions.iter_mut().enumerate() {
        let own = &captures[index].0;
        let here = |outer: &Outer| Operand::from(*own.get(outer).unwrap_or(&outer.1));
        for instruction in function.instructions_mut() {
            if let Operation::Closure(callee) = instruction.operation {
                instruction.operands = captures[callee].0.keys().map(here).collect();
            }
        }
        function.blocks[START]
            .parameters
            .splice(..0, own.values().copied());
        let named = |(outer, &variable)| {
            Some(Named {
                variable,
                ..*names.get(outer)?
            })
        };
        function.variable_names.extend(own.iter().filter_map(named));
    }
}

/// Makes each function capture what the closures that it makes need from further out.
fn spread(functions: &mut [Function], captures: &mut [Captures]) {
    let mut makers = vec![Vec::new(); functions.len()];
    let mut pending = Vec::new();
    for (index, function) in functions.iter().enumerate() {
        let id = FunctionId::new(index);
        pending.extend(captures[id].0.keys().map(|&outer| (id, outer)));
        for instruction in function.instructions() {
            if let Operation::Closure(callee) = instruction.operation {
                makers[callee].push(id);
            }
        }
    }
    while let Some((callee, outer)) = pending.pop() {
        for &maker in &makers[callee] {
            if maker != outer.0 && !captures[maker].0.contains_key(&outer) {
                captures[maker].capture(outer, &mut functions[maker]);
                pending.push((maker, outer));
            }
        }
    }
}
