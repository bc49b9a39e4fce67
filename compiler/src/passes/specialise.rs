//! Copies a function for each known closure that it is given and calls.
//!
//! ```text
//! add = Closure adder n                 ys = Call map' n, xs
//! ys = Call map add, xs
//!                                       function map'(n, xs):
//! function map(f, xs):                      f = Closure adder n
//!     y = Apply x, f                        y = Call adder n, x
//! ```
//!
//! The closure's captures become arguments. Its calls are then direct and can be inlined, and it is
//! seldom made at all. Compare Peyton Jones, "Call-pattern specialisation for Haskell programs" (2007).

use rustc_hash::FxHashMap;

use super::Context;
use crate::ir::{
    self, CallGraph, Function, FunctionId, Instruction, Operand, Operands, Operation, Program,
    START,
};

/// A copy made for a copy, and so on, stops at this depth.
const MAX_GENERATIONS: usize = 6;
/// A closure that binds more is cheaper to pass whole.
const MAX_CAPTURES: usize = 8;

/// For each argument that is a known closure: its position, its function and how much it binds.
type Pattern = Vec<(usize, FunctionId, usize)>;

pub(super) fn run(program: &mut Program, context: &mut Context) {
    let mut specialiser = Specialiser {
        applied: vec![Vec::new(); program.functions.len()],
        generations: vec![0; program.functions.len()],
        copies: FxHashMap::default(),
    };
    let graph = CallGraph::of_references(program);
    for group in &graph.groups {
        let rounds = 1 + usize::from(graph.is_recursive(group[0]));
        for &id in std::iter::repeat_n(group, rounds).flatten() {
            specialiser.applied[id] = specialiser.applied_parameters(id, &program.functions[id]);
        }
    }
    // Copies are made of the functions as they were, whose calls of themselves then find the copy.
    let mut rewritten = Vec::new();
    let mut next = 0;
    while next < program.functions.len() {
        let id = FunctionId::new(next);
        if graph.edges.get(next).is_none_or(|edges| !edges.is_empty()) {
            let function = specialiser.rewrite(id, program, context);
            rewritten.extend(function.map(|function| (id, function)));
        }
        next += 1;
    }
    for (id, mut function) in rewritten {
        context.clean_up(id, &mut function);
        program.functions[id] = function;
    }
}

struct Specialiser {
    /// For each parameter, whether it is called, here or further on, and recursion leaves it alone.
    applied: Vec<Vec<bool>>,
    generations: Vec<usize>,
    copies: FxHashMap<(FunctionId, Pattern), FunctionId>,
}

impl Specialiser {
    fn applied_parameters(&self, id: FunctionId, function: &Function) -> Vec<bool> {
        let mut applied = function.per_variable(false);
        for instruction in function.instructions() {
            for (index, operand) in instruction.operands.iter().enumerate() {
                let Operand::Variable(variable) = *operand else {
                    continue;
                };
                applied[variable] |= match instruction.operation {
                    Operation::Apply => index + 1 == instruction.operands.len(),
                    Operation::Call(callee) | Operation::Closure(callee) => {
                        self.is_applied(callee, index)
                    }
                    _ => false,
                };
            }
        }
        let parameters = function
            .parameters()
            .iter()
            .zip(function.invariant_parameters(id));
        parameters
            .map(|(&parameter, invariant)| invariant && applied[parameter])
            .collect()
    }

    fn is_applied(&self, function: FunctionId, index: usize) -> bool {
        self.applied[function].get(index) == Some(&true)
    }

    /// The function with its calls sent to copies, if any are.
    fn rewrite(
        &mut self,
        id: FunctionId,
        program: &mut Program,
        context: &mut Context,
    ) -> Option<Function> {
        let sites = self.sites(&program.functions[id]);
        let generation = self.generations[id] + 1;
        let mut calls = FxHashMap::default();
        for (site, callee, pattern) in sites {
            let key = (callee, pattern);
            if !self.copies.contains_key(&key)
                && generation <= MAX_GENERATIONS
                && context.specialising.spend(program.functions[callee].size())
            {
                let copy = self.copy(callee, &key.1, program, context);
                self.generations.push(generation);
                self.copies.insert(key.clone(), copy);
            }
            if let Some(&copy) = self.copies.get(&key) {
                let operation = match site.operation {
                    Operation::Call(_) => Operation::Call(copy),
                    _ => Operation::Closure(copy),
                };
                calls.insert(site.result, Instruction { operation, ..site });
            }
        }
        let mut function = (!calls.is_empty()).then(|| program.functions[id].clone())?;
        for instruction in function.instructions_mut() {
            if let Some(call) = calls.remove(&instruction.result) {
                *instruction = call;
            }
        }
        Some(function)
    }

    /// Each instruction that passes known closures, with their captures in their places.
    fn sites(&self, function: &Function) -> Vec<(Instruction, FunctionId, Pattern)> {
        let definitions = function.definitions();
        let closure = |operand: Operand| match operand {
            Operand::Function(id) => Some((id, &[][..])),
            _ => definitions[operand.variable()?].and_then(|instruction| {
                match instruction.operation {
                    Operation::Closure(id) if instruction.operands.len() <= MAX_CAPTURES => {
                        Some((id, &instruction.operands[..]))
                    }
                    _ => None,
                }
            }),
        };
        let site = |instruction: &Instruction| {
            let (Operation::Call(callee) | Operation::Closure(callee)) = instruction.operation
            else {
                return None;
            };
            let (mut pattern, mut operands) = (Vec::new(), Operands::new());
            for (index, &operand) in instruction.operands.iter().enumerate() {
                match closure(operand).filter(|_| self.is_applied(callee, index)) {
                    Some((id, captures)) => {
                        pattern.push((index, id, captures.len()));
                        operands.extend_from_slice(captures);
                    }
                    None => operands.push(operand),
                }
            }
            (!pattern.is_empty()).then(|| {
                (
                    Instruction {
                        operands,
                        ..*instruction
                    },
                    callee,
                    pattern,
                )
            })
        };
        function.instructions().filter_map(site).collect()
    }

    fn copy(
        &mut self,
        of: FunctionId,
        pattern: &Pattern,
        program: &mut Program,
        context: &mut Context,
    ) -> FunctionId {
        let mut copy = program.functions[of].clone();
        let origin = copy.origin();
        for &(index, function, bound) in pattern.iter().rev() {
            let captures = copy.new_variables(bound);
            let start = &mut copy.blocks[START];
            let operation = Operation::Closure(function);
            let (parameter, bound) = (start.parameters[index], ir::operands(&captures));
            let closure = Instruction::new(parameter, operation, bound, origin);
            start.instructions.insert(0, closure);
            start.parameters.splice(index..=index, captures);
        }
        let id = context.add(copy, context.effects[of], program);
        self.applied.push(Vec::new());
        self.applied[id] = self.applied_parameters(id, &program.functions[id]);
        id
    }
}
