//! Checks the rules that every pass must keep. Each is an assumption of some pass.
//!
//! | Rule | Assumed by |
//! |---|---|
//! | Blocks are in reverse postorder, and a loop is entered only at its header | `Graph` and `Loops` |
//! | Each side of a branch has no other predecessor and no parameters | `simplify`, which takes the test as known there; `switch` and `comparisons`, which move a side to another branch |
//! | A variable is defined once, and the definition dominates its uses | every pass |
//! | A name belongs to a variable of the function | the source map |
//! | A call or a jump passes one operand for each parameter | `inline`, `arguments`, `fields`, `pairs`, `unroll-lists` |
//! | An operation has its number of operands | `masks`, `comparisons`, the back end |
//! | Nothing mentions the entry function, so it runs once | `globals`, `constants`, `static-cells` |
//! | A global has one definition, in the entry function and outside loops | `globals`, `simplify` |
//! | Only a mutable global is set, and only another kind is an operand | every pass that moves or merges instructions |
//! | The definition of such an operand dominates its uses, and the calls that lead to them | `globals`, `hoist`, the back end |
//! | A function has no more effect than its callers were told | `simplify`, `dead-code`, `hoist`, `fuse`, `unroll-lists` |
//! | A table that is read as a constant is not set | `simplify`, `hoist` |
//! | A table's length is not below the least that its shape claims | the back end, which checks no lower index |

use rustc_hash::FxHashSet;

use super::{
    Block, BlockId, Effect, Function, Graph, Instruction, Loops, Operand, Operation, Program,
    START, Transfer,
};

/// Ends the check with a message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

impl Program {
    /// Gives the first rule that is broken.
    pub(crate) fn check(&self) -> Result<(), String> {
        for id in self.function_ids() {
            let function = &self.functions[id];
            let graph = Graph::new(function);
            let edges = |block| check_edges(function, &graph, block);
            let operations = |instruction| self.check_operation(instruction);
            function
                .block_ids()
                .try_for_each(edges)
                .and_then(|()| check_variables(function, &graph))
                .and_then(|()| check_tables(function))
                .and_then(|()| function.instructions().try_for_each(operations))
                .map_err(|problem| format!("in {}: {problem}", self.title(id)))?;
            require!(
                !function.references().contains(&self.entry),
                "the entry is mentioned"
            );
            let defines = |instruction: &Instruction| {
                matches!(instruction.operation, Operation::DefineGlobal(_))
            };
            let (title, is_entry) = (self.title(id), id == self.entry);
            let defines_global = function.instructions().any(defines);
            require!(is_entry || !defines_global, "{title} defines a global");
            for operand in function.operands() {
                let is_mutable =
                    matches!(operand, Operand::Global(global) if self.globals[global].mutable);
                require!(!is_mutable, "{title} has a mutable global as an operand");
            }
        }
        self.check_globals()
    }

    /// Checks each function that passes take for deterministic against what it does.
    pub(crate) fn check_effects(&self, assumed: &[Effect]) -> Result<(), String> {
        for id in self
            .function_ids()
            .filter(|&id| id != self.entry && assumed[id].is_deterministic())
        {
            for instruction in self.functions[id].instructions() {
                let effect = instruction.operation.effect_among(assumed);
                let (claim, operation) = (assumed[id], instruction.operation);
                let (holds, title) = (effect.and(claim) == claim, self.title(id));
                require!(
                    holds,
                    "{title} is taken for {claim:?}, but has {operation:?}"
                );
            }
        }
        Ok(())
    }

    fn check_globals(&self) -> Result<(), String> {
        let entry = &self.functions[self.entry];
        let graph = Graph::new(entry);
        let loops = Loops::new(entry, &graph);
        let mut homes = vec![None; self.globals.len()];
        let mut is_visited = vec![false; self.functions.len()];
        for id in entry.block_ids() {
            let block = &entry.blocks[id];
            let instructions = (block.instructions.iter())
                .map(|instruction| (Some(instruction.operation), &instruction.operands));
            for (operation, operands) in instructions.chain([(None, &block.exit.operands)]) {
                let mut used = operands.to_vec();
                let mut pending = Vec::from_iter(operation);
                while let Some(next) = pending.pop() {
                    match next {
                        Operation::GetGlobal(global) => used.push(Operand::Global(global)),
                        Operation::Call(callee)
                            if !std::mem::replace(&mut is_visited[callee], true) =>
                        {
                            let callee = &self.functions[callee];
                            used.extend(callee.operands());
                            pending.extend(callee.instructions().map(|inner| inner.operation));
                        }
                        _ => {}
                    }
                }
                for operand in used {
                    if let Operand::Global(global) = operand {
                        let is_defined =
                            homes[global].is_some_and(|home| graph.dominates(home, id));
                        let is_safe = is_defined || self.globals[global].mutable;
                        require!(
                            is_safe,
                            "{} is used before its definition",
                            self.global(global)
                        );
                    }
                }
                if let Some(Operation::DefineGlobal(global)) = operation {
                    let is_first = homes[global].replace(id).is_none();
                    let is_only = is_first && loops.innermost[id].is_none();
                    require!(is_only, "{} is defined more than once", self.global(global));
                }
            }
        }
        Ok(())
    }

    fn check_operation(&self, instruction: &Instruction) -> Result<(), String> {
        use Operation::*;
        let count = instruction.operands.len();
        let fits = match instruction.operation {
            GetGlobal(_) | Breakpoint | CyclesUsed | CyclesLeft => count == 0,
            Copy | Atom | Car | Cdr | DefineGlobal(_) | SetGlobal(_) | NewCell | GetCell
            | TableFolder | Trace | Log(_) | CountedStep | Stop => count == 1,
            NewTable(_) | SetElement => count == 3,
            Closure(function) => count <= self.functions[function].parameters().len(),
            Call(function) => count == self.functions[function].parameters().len(),
            Apply => count >= 1,
            _ => count == 2,
        };
        require!(fits, "{:?} has {count} operands", instruction.operation);
        if let SetGlobal(global) = instruction.operation {
            let (is_mutable, name) = (self.globals[global].mutable, self.global(global));
            require!(is_mutable, "{name} is set, but is not mutable");
        }
        Ok(())
    }
}

fn check_edges(function: &Function, graph: &Graph, id: BlockId) -> Result<(), String> {
    let Block { exit, .. } = &function.blocks[id];
    let entered = graph.predecessors[id]
        .first()
        .is_some_and(|&from| from < id);
    require!(
        entered || id == START,
        "{id} is out of order or unreachable"
    );
    let count = exit.operands.len();
    let fits = match exit.transfer {
        Transfer::Jump(target) => count == function.blocks[target].parameters.len(),
        Transfer::Branch(..) | Transfer::Return => count == 1,
        Transfer::Fail(_) => count <= 1,
        Transfer::Unreachable => count == 0,
    };
    require!(fits, "the exit of {id} has {count} operands");
    for target in exit.transfer.targets() {
        require!(target != START, "{id} goes to the start");
        require!(
            target > id || graph.dominates(target, id),
            "a loop is entered beside {target}"
        );
        let private = graph.predecessors[target].len() == 1;
        let plain = private && function.blocks[target].parameters.is_empty();
        let jumps = matches!(exit.transfer, Transfer::Jump(_));
        require!(jumps || plain, "{id} branches to {target}, a join point");
    }
    Ok(())
}

fn check_tables(function: &Function) -> Result<(), String> {
    let tables = |wanted: &'static [Operation]| {
        let accesses = function
            .instructions()
            .filter(|access| wanted.contains(&access.operation));
        accesses.filter_map(|access| access.operands.last())
    };
    let constant: FxHashSet<_> = tables(&[Operation::GetConstantElement]).collect();
    for table in tables(&[Operation::SetElement, Operation::FillTable]) {
        // An integer in a table's place is a fault of the program's.
        let is_table = !matches!(table, Operand::Integer(_));
        require!(
            !(is_table && constant.contains(table)),
            "a constant table is set"
        );
    }
    for instruction in function.instructions() {
        if let (Operation::NewTable(shape), Some(&Operand::Integer(length))) =
            (instruction.operation, instruction.operands.first())
        {
            let least = shape.least_length();
            require!(
                length.max(0) as u32 >= least,
                "a table of length {length} claims {least}"
            );
        }
    }
    Ok(())
}

fn check_variables(function: &Function, graph: &Graph) -> Result<(), String> {
    let mut homes = function.per_variable(None);
    for id in function.block_ids() {
        let block = &function.blocks[id];
        let parameters = block
            .parameters
            .iter()
            .map(|&parameter| (&[][..], Some((parameter, true))));
        let instructions = block.instructions.iter().map(|instruction| {
            (
                &instruction.operands[..],
                Some((instruction.result, instruction.operation.has_value())),
            )
        });
        let exit = [(&block.exit.operands[..], None)];
        for (operands, result) in parameters.chain(instructions).chain(exit) {
            for used in operands.iter().copied().filter_map(Operand::variable) {
                let ready = |(home, has_value)| has_value && graph.dominates(home, id);
                require!(
                    homes[used].is_some_and(ready),
                    "{used} has no value in {id}"
                );
            }
            if let Some((variable, has_value)) = result {
                let earlier = homes[variable].replace((id, has_value));
                require!(earlier.is_none(), "{variable} is defined twice");
            }
        }
    }
    for named in &function.variable_names {
        require!(
            named.variable.index() < function.variable_count,
            "a name belongs to no variable"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests;
