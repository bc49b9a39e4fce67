//! Jump threading: redirects a jump to a jump, and removes the generated instructions that this
//! makes redundant.
//!
//! ```text
//!        jeq skip, a, 0            jeq done, a, 0
//!        ...               =>      ...
//! skip:  mov pc, done       skip:  mov pc, done
//! ```
//!
//! Only jumps to labels change, so a plain `.ghc` program stays as it is. No instruction that the
//! source wrote is ever dropped, so tables of jumps and arithmetic on `pc` keep their meaning.

use rustc_hash::{FxHashMap, FxHashSet};

use super::symbolic::{Entry, Operand};
use crate::assembler::value::AddressId;

pub(super) fn optimise(entries: &mut Vec<Entry>) {
    thread(entries);
    while let Some(index) = redundant_instruction(entries) {
        entries.remove(index);
    }
}

/// For each label, the index of the instruction that follows it, or the number of entries.
fn label_indices(entries: &[Entry]) -> FxHashMap<AddressId, usize> {
    let mut label_indices = FxHashMap::default();
    let mut next = entries.len();
    for (index, entry) in entries.iter().enumerate().rev() {
        match entry {
            Entry::Instruction(_) => next = index,
            Entry::Label(id, _) => _ = label_indices.insert(*id, next),
        }
    }
    label_indices
}

fn thread(entries: &mut [Entry]) {
    let label_indices = label_indices(entries);
    for index in 0..entries.len() {
        let Some(first) = entries[index].target() else {
            continue;
        };
        // A jump to itself falls through, so stop before the chain of jumps forms a cycle.
        let mut visited = FxHashSet::from_iter([index]);
        let mut target = first;
        while let Some(&target_index) = label_indices.get(&target)
            && visited.insert(target_index)
            && let Some(next_jump) = entries.get(target_index).and_then(Entry::instruction)
            && let Some(next) = next_jump.target().filter(|_| next_jump.always_jumps())
            && let Some(next_index) = label_indices.get(&next)
            && !visited.contains(next_index)
        {
            target = next;
        }
        if let (Entry::Instruction(instruction), true) = (&mut entries[index], target != first) {
            instruction.retarget(target);
        }
    }
}

/// The index of a generated instruction that is unreachable, or that jumps to the next instruction.
fn redundant_instruction(entries: &[Entry]) -> Option<usize> {
    let label_indices = label_indices(entries);
    let instructions = entries.iter().filter_map(Entry::instruction);
    let operands = instructions.flat_map(|instruction| &instruction.operands);
    let mentioned: FxHashSet<AddressId> = operands.filter_map(Operand::address_id).collect();
    let mut reachable = true;
    for (index, entry) in entries.iter().enumerate() {
        match entry {
            Entry::Label(id, name) => reachable |= name.is_some() || mentioned.contains(id),
            Entry::Instruction(instruction) => {
                let target_index = entry.target().and_then(|id| label_indices.get(&id));
                let goes_next = target_index
                    .and_then(|&target_index| entries.get(index + 1..target_index))
                    .is_some_and(|between| {
                        between.iter().all(|entry| entry.instruction().is_none())
                    });
                if instruction.is_synthetic && (!reachable || goes_next) {
                    return Some(index);
                }
                reachable = instruction.falls_through() || target_index == Some(&index);
            }
        }
    }
    None
}
