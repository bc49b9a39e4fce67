//! Restores single assignment, for passes that find it easier to define a variable several times.
//!
//! This is the construction of Cytron et al., "Efficiently computing static single assignment form
//! and the control dependence graph" (1991), with block parameters for its phi functions.

use smallvec::SmallVec;

use super::{BlockId, Function, Graph, Operand, Scopes, Variable};

/// How many blocks are searched, for each that mentions a variable, to find where it is live.
const SEARCH_PER_MENTION: usize = 32;

type Blocks = SmallVec<[BlockId; 4]>;

impl Function {
    /// Gives each definition a variable of its own, and adds parameters where several meet. Some of
    /// those may be unused. The blocks must be in order, and every path to a use must define it.
    pub(crate) fn restore_single_assignment(&mut self) {
        let mut definitions = self.per_variable(Blocks::new());
        for id in self.block_ids() {
            self.blocks[id]
                .defined()
                .for_each(|variable| definitions[variable].push(id));
        }
        let graph = Graph::new(self);
        let added = phi_blocks(self, &graph, &definitions);
        // These lose their names: after later passes, a debugger could not tell which version is current.
        self.variable_names
            .retain(|named| definitions[named.variable].len() < 2);

        // A path that defines nothing also uses nothing, so any value will do for it.
        let mut current: Vec<_> = (0..self.variable_count)
            .map(|index| match definitions[index].len() {
                0 | 1 => Variable::new(index).into(),
                _ => Operand::Integer(0),
            })
            .collect();
        let mut scopes = Scopes::new();
        for &id in &graph.preorder {
            for (variable, earlier) in scopes.lapsed(id, &graph) {
                current[variable] = earlier;
            }
            let mut block = self.blocks[id].take();
            block.parameters.extend(&added[id]);
            for target in block.successors() {
                block.exit.operands.extend(super::operands(&added[target]));
            }
            let parameters = block
                .parameters
                .iter_mut()
                .map(|parameter| (&mut [][..], Some(parameter)));
            let instructions = block.instructions.iter_mut();
            let instructions = instructions
                .map(|instruction| (&mut instruction.operands[..], Some(&mut instruction.result)));
            for (operands, result) in parameters
                .chain(instructions)
                .chain([(&mut block.exit.operands[..], None)])
            {
                for operand in operands {
                    *operand = operand
                        .variable()
                        .map_or(*operand, |variable| current[variable]);
                }
                if let Some(old) = result.filter(|old| definitions[**old].len() > 1) {
                    let variable = self.new_variable();
                    scopes.note(
                        id,
                        (*old, std::mem::replace(&mut current[*old], variable.into())),
                    );
                    *old = variable;
                }
            }
            self.blocks[id] = block;
        }
    }
}

/// For each block, the variables of which it needs a parameter.
fn phi_blocks(function: &Function, graph: &Graph, definitions: &[Blocks]) -> Vec<Vec<Variable>> {
    let mut frontier = vec![Blocks::new(); function.blocks.len()];
    for join in function.block_ids() {
        for mut block in graph.predecessors[join].iter().copied() {
            while block != graph.dominator[join] && frontier[block].last() != Some(&join) {
                frontier[block].push(join);
                block = graph.dominator[block];
            }
        }
    }
    let mut added = vec![Vec::new(); function.blocks.len()];
    let users = users(function, definitions);
    let mut marks = vec![None; function.blocks.len()];
    for (index, homes) in definitions.iter().enumerate() {
        let variable = Variable::new(index);
        if users[variable].is_empty() {
            continue;
        }
        // No use lies outside the part of the function that one block above all the homes dominates.
        let scope = homes
            .iter()
            .fold(homes[0], |scope, &home| graph.common_dominator(scope, home));
        let is_known = mark_live(variable, homes, &users[variable], graph, &mut marks);
        let mut pending = homes.clone();
        while let Some(block) = pending.pop() {
            for &join in &frontier[block] {
                let is_inside = join != scope && graph.dominates(scope, join);
                let is_live = !is_known || marks[join] == Some(variable);
                if is_inside && is_live && added[join].last() != Some(&variable) {
                    added[join].push(variable);
                    pending.push(join);
                }
            }
        }
    }
    for id in function.block_ids() {
        added[id].retain(|variable| !function.blocks[id].parameters.contains(variable));
    }
    added
}

/// Marks the blocks at whose start the variable is live. Gives up, and says so, if they are many.
fn mark_live(
    variable: Variable,
    homes: &[BlockId],
    users: &Blocks,
    graph: &Graph,
    marks: &mut [Option<Variable>],
) -> bool {
    let mut pending = users.clone();
    for _ in 0..SEARCH_PER_MENTION * (homes.len() + users.len()) {
        let Some(block) = pending.pop() else {
            return true;
        };
        if marks[block].replace(variable) != Some(variable) {
            let earlier = graph.predecessors[block].iter().copied();
            pending.extend(earlier.filter(|from| homes.binary_search(from).is_err()));
        }
    }
    false
}

/// For each variable with several definitions, the blocks that use it before they define it.
fn users(function: &Function, definitions: &[Blocks]) -> Vec<Blocks> {
    let mut users = function.per_variable(Blocks::new());
    let mut defined_in = function.per_variable(None);
    for id in function.block_ids() {
        let block = &function.blocks[id];
        block
            .parameters
            .iter()
            .for_each(|&variable| defined_in[variable] = Some(id));
        let inner = block
            .instructions
            .iter()
            .map(|instruction| (&instruction.operands, Some(instruction.result)));
        for (operands, result) in inner.chain([(&block.exit.operands, None)]) {
            for used in operands.iter().filter_map(|operand| operand.variable()) {
                if definitions[used].len() > 1 && defined_in[used] != Some(id) {
                    users[used].push(id);
                }
            }
            result
                .into_iter()
                .for_each(|variable| defined_in[variable] = Some(id));
        }
    }
    users
}
