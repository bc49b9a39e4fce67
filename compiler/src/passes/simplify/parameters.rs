//! What holds of block parameters whichever way they are reached, round loops too.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::facts::Fact;
use crate::ir::{
    BlockId, Function, Graph, Instruction, Operand, Operation, Substitution, Transfer,
};

/// Each round sees through one more level of a nest of loops.
const MAX_ROUNDS: usize = 8;

/// What the tests just before the jumps to a loop's header show of one of its parameters.
pub(super) fn tested(function: &Function, graph: &Graph, header: BlockId, index: usize) -> Fact {
    let shown = |&from: &BlockId| {
        let argument = function.blocks[from].exit.operands[index];
        let test = &function.blocks[graph.dominator[from]];
        let is_atom = |last: &&Instruction| {
            last.operation == Operation::Atom && test.exit.passes(last.result)
        };
        let atom = test.instructions.last().filter(is_atom);
        match (test.exit.transfer, atom) {
            (Transfer::Branch(yes, _), _) if yes == from && test.exit.operands[0] == argument => {
                Fact::NOT_ZERO
            }
            (Transfer::Branch(_, no), Some(atom)) if no == from && atom.operands[0] == argument => {
                Fact::NO_INTEGER
            }
            _ => Fact::UNKNOWN,
        }
    };
    let facts = graph.predecessors[header].iter().map(shown);
    facts.reduce(Fact::either).unwrap_or(Fact::UNKNOWN)
}

/// Replaces the parameters that always equal something else.
pub(super) fn redundant(function: &Function, graph: &Graph) -> Substitution {
    let mut substitution = Substitution::new(function);
    for _ in 0..MAX_ROUNDS {
        let joins = function.block_ids().skip(1);
        let found = joins.filter(|&id| examine(function, graph, id, &mut substitution));
        // Without loops, blocks come after all that they depend on.
        if found.count() == 0 || !function.has_loops() {
            break;
        }
    }
    substitution
}

/// Replaces each parameter that gets one value only, or just what an earlier one gets.
fn examine(
    function: &Function,
    graph: &Graph,
    id: BlockId,
    substitution: &mut Substitution,
) -> bool {
    let mut earlier = FxHashMap::default();
    let mut changed = false;
    for (index, &parameter) in function.blocks[id].parameters.iter().enumerate() {
        let itself = Operand::from(parameter);
        if substitution.resolve(itself) != itself {
            continue;
        }
        // `None` where a loop leaves it as it is.
        let argument = |&from: &BlockId| {
            let argument = substitution.resolve(function.blocks[from].exit.operands[index]);
            (argument != itself).then_some(argument)
        };
        let arguments: SmallVec<[_; 4]> = graph.predecessors[id].iter().map(argument).collect();
        let mut others = arguments.iter().flatten().copied();
        let only = others
            .next()
            .filter(|&first| others.all(|other| other == first));
        let equal = match only {
            Some(only) => only,
            None if function.blocks[id].parameters.len() == 1 => itself,
            None => *earlier.entry(arguments).or_insert(itself),
        };
        if equal != itself {
            substitution.set(parameter, equal);
            changed = true;
        }
    }
    changed
}
