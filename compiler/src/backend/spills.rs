//! Moves the computing or the storing of spilled values, after a first schedule has shown which
//! they are, so that the next schedule can keep more of them on the stack.

use rustc_hash::{FxHashMap, FxHashSet};

use super::spill_info::SpillInfo;
use super::stack::Schedule;
use crate::ir::{
    BlockId, Effect, Function, Graph, Instruction, Loops, Operand, Operation, Substitution,
    Variable,
};

/// Where and when a variable is used.
#[derive(Clone, Copy)]
struct Uses {
    count: usize,
    /// The nearest block that dominates them all.
    block: BlockId,
    /// Their epoch, if they agree on one.
    epoch: Option<u32>,
}

/// Changes a function so that its next schedule should be better, and says whether it found a way.
type Rewrite = fn(&mut Function, &[Option<Uses>], &SpillInfo) -> bool;

/// Schedules the function, and again after each rewrite that applies.
pub(super) fn improve(
    function: &mut Function,
    graph: &Graph,
    loops: &Loops,
    schedule: impl Fn(&mut Function) -> Schedule,
) -> Schedule {
    let mut scheduled = schedule(function);
    for rewrite in [compute_late as Rewrite, delay_stores, undo_useless_delays] {
        let mut uses = uses(function, graph, &scheduled.spill_info);
        for (uses, home) in uses.iter_mut().zip(function.homes()) {
            uses.take_if(|uses| loops.repeats_under(uses.block, home));
        }
        if rewrite(function, &uses, &scheduled.spill_info) {
            scheduled = schedule(function);
        }
    }
    scheduled
}

fn uses(function: &Function, graph: &Graph, spill_info: &SpillInfo) -> Vec<Option<Uses>> {
    let mut all = function.per_variable(None::<Uses>);
    for id in function.block_ids() {
        let block = &function.blocks[id];
        let inner = block.instructions.iter().map(|instruction| {
            (
                &instruction.operands,
                spill_info.epoch_before(instruction.result),
            )
        });
        for (operands, epoch) in inner.chain([(&block.exit.operands, spill_info.final_epoch[id])]) {
            for variable in operands.iter().filter_map(|operand| operand.variable()) {
                let earlier = all[variable].unwrap_or(Uses {
                    count: 0,
                    block: id,
                    epoch: Some(epoch),
                });
                all[variable] = Some(Uses {
                    count: earlier.count + 1,
                    block: graph.common_dominator(earlier.block, id),
                    epoch: earlier.epoch.filter(|&same| same == epoch),
                });
            }
        }
    }
    all
}

/// Moves a pure value that could not wait on the stack to the block that uses it.
fn compute_late(function: &mut Function, uses: &[Option<Uses>], spill_info: &SpillInfo) -> bool {
    let mut destinations = FxHashMap::default();
    let mut arrivals = vec![Vec::new(); function.blocks.len()];
    for id in function.block_ids().rev() {
        let instructions = &mut function.blocks[id].instructions;
        instructions.reverse();
        instructions.retain(|instruction| {
            let result = instruction.result;
            let only = uses[result].filter(|uses| uses.count == 1);
            let destination = only
                .filter(|_| instruction.operation.effect() == Effect::Pure)
                .filter(|_| !spill_info.is_pinned[result])
                .and_then(|only| {
                    let own =
                        Some(only.block).filter(|&block| block != id && spill_info.in_slot[result]);
                    destinations.get(&Operand::from(result)).copied().or(own)
                })
                .filter(|&block| !spill_info.barriers.are_before_block(result, block));
            if let Some(block) = destination {
                destinations.extend(instruction.operands.iter().map(|&operand| (operand, block)));
                arrivals[block].push(instruction.clone());
            }
            destination.is_none()
        });
        instructions.reverse();
    }
    let changed = arrivals.iter().any(|arrivals| !arrivals.is_empty());
    for (block, arrivals) in function.blocks.iter_mut().zip(arrivals) {
        block.instructions.splice(..0, arrivals.into_iter().rev());
    }
    changed
}

/// Lets a value that is needed only after a recursive call wait on the stack, and be stored then.
/// That spares it a slot in the frame.
fn delay_stores(function: &mut Function, uses: &[Option<Uses>], spill_info: &SpillInfo) -> bool {
    let mut delayed = vec![Vec::new(); function.blocks.len()];
    for variable in (function.parameters().len()..uses.len()).map(Variable::new) {
        if let Some(Uses {
            count: 2..,
            block,
            epoch: Some(epoch),
        }) = uses[variable]
            && spill_info.in_slot[variable]
            && spill_info.epoch[variable] < epoch
            && spill_info.final_epoch[block] >= epoch
        {
            delayed[block].push((variable, epoch));
        }
    }
    if delayed.iter().all(Vec::is_empty) {
        return false;
    }
    // What the last call leaves on top of them has to be stored first.
    for (block, delayed) in function.blocks.iter().zip(&mut delayed) {
        let epochs: FxHashSet<_> = delayed.iter().map(|&(_, epoch)| epoch).collect();
        let results = block.defined().filter(|&variable| {
            spill_info.reenters[variable] || block.parameters.contains(&variable)
        });
        let on_top = results.filter(|&variable| {
            !spill_info.in_slot[variable] && epochs.contains(&spill_info.epoch[variable])
        });
        delayed.extend(on_top.map(|variable| (variable, spill_info.epoch[variable])));
    }
    let mut substitution = Substitution::new(function);
    let mut copies = vec![Vec::new(); function.blocks.len()];
    for id in function.block_ids() {
        for &(variable, epoch) in &delayed[id] {
            let copy = function.new_variable();
            substitution.set(variable, copy.into());
            let block = &function.blocks[id];
            let place = block
                .instructions
                .partition_point(|instruction| spill_info.epoch_before(instruction.result) < epoch);
            let copy = Instruction::copy(copy, variable.into(), block.exit.origin);
            copies[id].push((place, copy));
        }
    }
    substitution.apply(function);
    for (block, copies) in function.blocks.iter_mut().zip(copies) {
        // Of those at one place, the value that was made last is stored first.
        let mut placed: Vec<_> = copies.into_iter().rev().collect();
        placed.extend(block.instructions.drain(..).enumerate());
        placed.sort_by_key(|&(place, _)| place);
        block.instructions = placed.into_iter().map(|(_, moved)| moved).collect();
    }
    true
}

/// Undoes the delayed store of each value that was given a slot anyway.
fn undo_useless_delays(
    function: &mut Function,
    _: &[Option<Uses>],
    spill_info: &SpillInfo,
) -> bool {
    let mut substitution = Substitution::new(function);
    let mut changed = false;
    for block in &mut function.blocks {
        let is_useless = |instruction: &mut Instruction| {
            instruction.operation == Operation::Copy
                && spill_info.candidate(instruction.operands[0]).is_none()
        };
        for copy in block.instructions.extract_if(.., is_useless) {
            substitution.set(copy.result, copy.operands[0]);
            changed = true;
        }
    }
    substitution.apply(function);
    changed
}
