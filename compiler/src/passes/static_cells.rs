//! Makes a global of a mutable local that inner functions share, if there is only one of it at a
//! time. A read or write then costs one cycle instead of five or six, and nothing is passed.
//!
//! ```text
//! count = NewCell 0             SetGlobal @count 0
//! r = Call visit count, tree    r = Call visit tree
//! ```
//!
//! That is so if its function is not recursive and only passes it down to direct calls, or if it is
//! made once and for all in the entry function.

use rustc_hash::FxHashMap;

use super::Context;
use super::cells::accessed_cell;
use crate::ir::{CallGraph, FunctionId, Loops, NameId, Operand, Operation, Program, Variable};

type Holder = (FunctionId, Variable);

/// Where a variable's value goes.
#[derive(Clone, Copy)]
enum Flow {
    Argument(Holder),
    Capture(Holder),
    Elsewhere,
}

pub(super) fn run(program: &mut Program, context: &mut Context) {
    let mut functions = program.functions.iter();
    if !functions.any(|function| function.has(Operation::NewCell)) {
        return;
    }
    let flows = Flows::new(program);
    let calls = CallGraph::of_possible_calls(program);
    let mut globals = FxHashMap::default();
    for id in program.function_ids().filter(|&id| !calls.is_recursive(id)) {
        for (cell, name, is_unique) in new_cells(id, program) {
            if let Some(holders) = flows.holders((id, cell), is_unique) {
                let global = program.add_global(name, true);
                globals.extend(holders.into_iter().map(|holder| (holder, global)));
            }
        }
    }
    for id in program.function_ids() {
        let function = &mut program.functions[id];
        let global_of = |operand: Operand| globals.get(&(id, operand.variable()?)).copied();
        let mut changed = false;
        for instruction in function.instructions_mut() {
            if let Some(global) =
                global_of(accessed_cell(instruction).unwrap_or(instruction.result.into()))
            {
                if instruction.operation != Operation::NewCell {
                    instruction.operands.pop();
                }
                let reads = instruction.operands.is_empty();
                instruction.operation = if reads {
                    Operation::GetGlobal(global)
                } else {
                    Operation::SetGlobal(global)
                };
                changed = true;
            }
        }
        // What is still passed in the cell's place is unused, and `arguments` will drop it.
        function
            .operands_mut()
            .filter(|operand| global_of(**operand).is_some())
            .for_each(|operand| *operand = Operand::Integer(0));
        function
            .variable_names
            .retain(|named| global_of(named.variable.into()).is_none());
        if changed {
            context.clean_up(id, function);
        }
    }
}

/// The cells that a function makes, their names, and whether each is the only one ever made there.
fn new_cells(id: FunctionId, program: &Program) -> Vec<(Variable, Option<NameId>, bool)> {
    let function = &program.functions[id];
    let loops = Loops::of(function);
    let names = function.variable_names.iter();
    let names: FxHashMap<_, _> = names.map(|named| (named.variable, named.name)).collect();
    let mut cells = Vec::new();
    for (block, around) in function.blocks.iter().zip(loops.innermost) {
        let made = block
            .instructions
            .iter()
            .filter(|instruction| instruction.operation == Operation::NewCell);
        cells.extend(made.map(|instruction| {
            let (cell, is_unique) = (instruction.result, id == program.entry && around.is_none());
            (cell, names.get(&cell).copied(), is_unique)
        }));
    }
    cells
}

struct Flows {
    out: FxHashMap<Holder, Vec<Flow>>,
    /// How many arguments each parameter is given, counting one for callers that are not known.
    sources: FxHashMap<Holder, usize>,
}

impl Flows {
    fn new(program: &Program) -> Self {
        let (mut out, mut sources) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
        for id in program.function_ids() {
            for (closure, bound) in program.functions[id].closures() {
                for &parameter in &program.functions[closure].parameters()[bound..] {
                    *sources.entry((closure, parameter)).or_insert(0) += 1;
                }
            }
            let mut note = |operand: Operand, flow| {
                if let Operand::Variable(variable) = operand {
                    out.entry((id, variable)).or_default().push(flow);
                }
            };
            for block in &program.functions[id].blocks {
                for &operand in &block.exit.operands {
                    note(operand, Flow::Elsewhere);
                }
                for instruction in &block.instructions {
                    let accessed = usize::from(accessed_cell(instruction).is_some());
                    let passed = &instruction.operands[..instruction.operands.len() - accessed];
                    for (index, &operand) in passed.iter().enumerate() {
                        let mut parameter = |callee: FunctionId| {
                            let holder = (callee, program.functions[callee].parameters()[index]);
                            *sources.entry(holder).or_insert(0) += 1;
                            holder
                        };
                        let flow = match instruction.operation {
                            Operation::Call(callee) => Flow::Argument(parameter(callee)),
                            Operation::Closure(callee) => Flow::Capture(parameter(callee)),
                            _ => Flow::Elsewhere,
                        };
                        note(operand, flow);
                    }
                }
            }
        }
        Self { out, sources }
    }

    /// Every variable that holds the cell, unless one may hold something else or let it escape.
    fn holders(&self, cell: Holder, may_be_captured: bool) -> Option<Vec<Holder>> {
        let mut arrivals = FxHashMap::from_iter([(cell, 0)]);
        let mut pending = vec![cell];
        while let Some(holder) = pending.pop() {
            for &flow in self.out.get(&holder).into_iter().flatten() {
                let next = match flow {
                    Flow::Argument(next) => next,
                    Flow::Capture(next) if may_be_captured => next,
                    _ => return None,
                };
                let count = arrivals.entry(next).or_insert(0);
                pending.extend((*count == 0).then_some(next));
                *count += 1;
            }
        }
        let is_exclusive = arrivals
            .iter()
            .all(|(holder, count)| self.sources.get(holder).unwrap_or(&0) == count);
        is_exclusive.then(|| arrivals.into_keys().collect())
    }
}
