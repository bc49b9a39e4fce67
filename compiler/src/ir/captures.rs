//! Closes functions: each variable of an enclosing function becomes a leading parameter.
//!
//! Closures have no identity, so a function that mentions itself or a sibling makes that closure
//! anew from its own captures. No closure is cyclic, and each holds just the variables it needs.
//! Where that would take too much code, `environments.rs` first packs them into shared trees.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Function, FunctionId, Named, Operand, Operation, START, Variable};

/// A variable, and the function that defines it.
pub(super) type Outer = (FunctionId, Variable);

/// The variables that stand in one function for those of others.
#[derive(Default)]
pub(super) struct Captures {
    /// Those that become its parameters.
    pub(super) passed: BTreeMap<Outer, Variable>,
    /// Those that it takes out of an environment.
    pub(super) unpacked: BTreeMap<Outer, Variable>,
}

impl Captures {
    pub(super) fn capture(&mut self, outer: Outer, function: &mut Function) -> Variable {
        *self
            .passed
            .entry(outer)
            .or_insert_with(|| function.new_variable())
    }

    fn get(&self, outer: &Outer) -> Option<Variable> {
        self.passed.get(outer).or(self.unpacked.get(outer)).copied()
    }
}

/// Adds the captures to the functions' parameters, and to the instructions that make closures.
pub(super) fn close(functions: &mut [Function], mut captures: Vec<Captures>) {
    let makers = makers(functions);
    spread(functions, &mut captures, &makers);
    let names: FxHashMap<Outer, _> = (functions.iter().enumerate())
        .flat_map(|(index, function)| {
            let names = function.variable_names.iter();
            names.map(move |&named| ((FunctionId::new(index), named.variable), named))
        })
        .collect();
    for (index, function) in functions.iter_mut().enumerate() {
        let own = &captures[index];
        let here = |outer: &Outer| Operand::from(own.get(outer).unwrap_or(outer.1));
        for instruction in function.instructions_mut() {
            if let Operation::Closure(callee) = instruction.operation {
                instruction.operands = captures[callee].passed.keys().map(here).collect();
            }
        }
        function.blocks[START]
            .parameters
            .splice(..0, own.passed.values().copied());
        let named = |(outer, &variable)| {
            Some(Named {
                variable,
                ..*names.get(outer)?
            })
        };
        let all = own.passed.iter().chain(&own.unpacked);
        function.variable_names.extend(all.filter_map(named));
    }
}

/// Makes each function capture what the closures that it makes need from further out.
fn spread(functions: &mut [Function], captures: &mut [Captures], makers: &[Vec<FunctionId>]) {
    let mut pending = Vec::new();
    for (index, own) in captures.iter().enumerate() {
        let id = FunctionId::new(index);
        pending.extend(own.passed.keys().map(|&outer| (id, outer)));
    }
    while let Some((callee, outer)) = pending.pop() {
        for &maker in &makers[callee] {
            if maker != outer.0 && captures[maker].get(&outer).is_none() {
                captures[maker].capture(outer, &mut functions[maker]);
                pending.push((maker, outer));
            }
        }
    }
}

/// For each function, those that make a closure of it.
pub(super) fn makers(functions: &[Function]) -> Vec<Vec<FunctionId>> {
    let mut makers = vec![Vec::new(); functions.len()];
    for (index, function) in functions.iter().enumerate() {
        for (callee, _) in function.closures() {
            makers[callee].push(FunctionId::new(index));
        }
    }
    makers
}
