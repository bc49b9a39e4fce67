//! Checks the rules that every pass must keep.

use super::{
    Block, BlockId, Function, Graph, Instruction, Operand, Operation, Program, START, Transfer,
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
                .and_then(|()| function.instructions().try_for_each(operations))
                .map_err(|problem| format!("in {}: {problem}", self.title(id)))?;
            require!(
                !function.references().contains(&self.entry),
                "the entry is mentioned"
            );
        }
        Ok(())
    }

    fn check_operation(&self, instruction: &Instruction) -> Result<(), String> {
        use Operation::*;
        let count = instruction.operands.len();
        let fits = match instruction.operation {
            GetGlobal(_) | Breakpoint => count == 0,
            Copy | Atom | Car | Cdr | SetGlobal(_) | NewCell | GetCell | Trace => count == 1,
            NewTable(_) | SetElement => count == 3,
            Closure(function) => count <= self.functions[function].parameters().len(),
            Call(function) => count == self.functions[function].parameters().len(),
            Apply => count >= 1,
            _ => count == 2,
        };
        require!(fits, "{:?} has {count} operands", instruction.operation);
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

fn check_variables(function: &Function, graph: &Graph) -> Result<(), String> {
    let mut homes = function.per_variable(None);
    for id in function.block_ids() {
        let block = &function.blocks[id];
        let parameters = block
            .parameters
            .iter()
            .map(|&each| (&[][..], Some((each, true))));
        let instructions = block.instructions.iter().map(|each| {
            (
                &each.operands[..],
                Some((each.result, each.operation.has_value())),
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
    Ok(())
}
