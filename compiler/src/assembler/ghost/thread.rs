//! Sends jumps straight to where they end up, and drops the glue that this leaves unused.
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

use super::draft::{Draft, Entry, Operand};
use crate::assembler::symbols::Place;

pub(super) fn tidy(entries: &mut Vec<Entry>) {
    thread(entries);
    while let Some(index) = needless_glue(entries) {
        entries.remove(index);
    }
}

/// For each label, the index of the instruction that follows it, or the number of entries.
fn landings(entries: &[Entry]) -> FxHashMap<Place, usize> {
    let mut landings = FxHashMap::default();
    let mut next = entries.len();
    for (index, entry) in entries.iter().enumerate().rev() {
        match entry {
            Entry::Instruction(_) => next = index,
            Entry::Label(place, _) => _ = landings.insert(*place, next),
        }
    }
    landings
}

fn thread(entries: &mut [Entry]) {
    let landings = landings(entries);
    for index in 0..entries.len() {
        let Some(first) = entries[index].draft().and_then(Draft::target) else {
            continue;
        };
        // A jump to itself falls through, so a chain must never lead back to where it has been.
        let mut passed = FxHashSet::from_iter([index]);
        let mut target = first;
        while let Some(&landing) = landings.get(&target)
            && passed.insert(landing)
            && let Some(onward) = entries.get(landing).and_then(Entry::draft)
            && let Some(next) = onward.target().filter(|_| onward.always_jumps())
            && landings
                .get(&next)
                .is_some_and(|next| !passed.contains(next))
        {
            target = next;
        }
        if let (Entry::Instruction(draft), true) = (&mut entries[index], target != first) {
            draft.retarget(target);
        }
    }
}

/// The index of some glue that cannot be reached, or that jumps to the next instruction.
fn needless_glue(entries: &[Entry]) -> Option<usize> {
    let landings = landings(entries);
    let operands = entries
        .iter()
        .filter_map(Entry::draft)
        .flat_map(|draft| &draft.operands);
    let mentioned: FxHashSet<Place> = operands.filter_map(Operand::place).collect();
    let mut reachable = true;
    for (index, entry) in entries.iter().enumerate() {
        match entry {
            Entry::Label(place, name) => reachable |= name.is_some() || mentioned.contains(place),
            Entry::Instruction(draft) => {
                let landing = draft
                    .target()
                    .and_then(|place| landings.get(&place).copied());
                let between = landing.and_then(|landing| entries.get(index + 1..landing));
                let goes_next = between
                    .is_some_and(|between| between.iter().all(|entry| entry.draft().is_none()));
                if draft.is_glue && (!reachable || goes_next) {
                    return Some(index);
                }
                reachable = draft.falls_through() || landing == Some(index);
            }
        }
    }
    None
}
