//! Finds the block parameters that always equal something else, round loops too.

use rustc_hash::FxHashMap;

use crate::ir::{BlockId, Function, Graph, Operand, Substitution};

/// Each round sees through one more level of a nest of loops.
const MAX_ROUNDS: usize = 8;

pub(super) fn redundant(function: &Function, graph: &Graph) -> Substitution {
    let mut substitution = Substitution::new(function);
    for _ in 0..MAX_ROUNDS {
        let joins = function.block_ids().skip(1);
        let found = joins.filter(|&id| examine(function, graph, id, &mut substitution));
        if found.count() == 0 {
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
        let arguments: Vec<_> = graph.predecessors[id].iter().map(argument).collect();
        let mut others = arguments.iter().flatten().copied();
        let only = others
            .next()
            .filter(|&first| others.all(|each| each == first));
        let equal = only.unwrap_or_else(|| *earlier.entry(arguments).or_insert(itself));
        if equal != itself {
            substitution.set(parameter, equal);
            changed = true;
        }
    }
    changed
}
