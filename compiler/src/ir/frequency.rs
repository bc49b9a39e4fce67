//! Estimates how often functions run.

use super::{CallGraph, Instruction, Loops, Program};

/// How often a recursive function, or one behind a closure, is thought to run for each mention.
const REPEATS: f64 = 8.0;

/// A guess at how often each function runs, given the graph of references.
pub(crate) fn runs(program: &Program, graph: &CallGraph) -> Vec<f64> {
    let mut runs = vec![0.0; program.functions.len()];
    runs[program.entry] = 1.0;
    for group in graph.groups.iter().rev() {
        let entered: f64 = group.iter().map(|&id| runs[id]).sum();
        let is_recursive = graph.is_recursive(group[0]);
        let repeats = if is_recursive { REPEATS } else { 1.0 };
        let own = (entered * repeats).min(1e6);
        for &id in group.iter().filter(|&&id| !graph.edges[id].is_empty()) {
            let function = &program.functions[id];
            for (closure, _) in function.closures() {
                runs[closure] += own * REPEATS;
            }
            if function.callees().next().is_none() {
                continue;
            }
            let frequency = Loops::of(function).frequency;
            for (block, frequency) in function.blocks.iter().zip(frequency) {
                for callee in block.instructions.iter().filter_map(Instruction::callee) {
                    runs[callee] += own * frequency;
                }
            }
        }
        group.iter().for_each(|&id| runs[id] = own);
    }
    runs
}
