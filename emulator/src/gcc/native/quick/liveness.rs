//! Finding out how soon each value is needed again, which tells the allocator what to spill.
//!
//! Distances go across jumps and round loops, as in Braun and Hack, "Register spilling and
//! live-range splitting for SSA-form programs", 2009.

use cranelift_codegen::ir::Value;

use super::listing::{Action, Input, Label, Listing, Mention};

/// Added to the distance of a use on the unlikely side of a branch.
const DETOUR: u32 = 1000;

/// Fills in every `next_use`, and the labels' live values.
pub(super) fn annotate(listing: &mut Listing) {
    let mut live = Live {
        values: Vec::new(),
        next_use: vec![Mention::NEVER; listing.values],
    };
    while sweep(listing, &mut live) {}
}

/// Goes through the steps backwards. Says whether a label grew after it had been consulted.
fn sweep(listing: &mut Listing, live: &mut Live) -> bool {
    let Listing {
        steps,
        inputs,
        labels,
        ..
    } = listing;
    let mut consulted = vec![false; labels.len()];
    let mut is_stale = false;
    for (index, step) in steps.iter_mut().enumerate().rev() {
        let (here, inputs) = (index as u32, &mut inputs[step.inputs.clone()]);
        match step.action {
            Action::Label(label) => {
                let known = labels[label].live.len();
                live.drain_into(&mut labels[label].live);
                is_stale |= consulted[label] && labels[label].live.len() > known;
                continue;
            }
            Action::Jump(label) => {
                consulted[label] = true;
                let label = &labels[label];
                live.add_all(label, here);
                for (input, &parameter) in inputs.iter().zip(label.parameters) {
                    if let Input::Value(argument) = input
                        && label.needs(parameter)
                    {
                        live.add(argument.value, here);
                    }
                }
                continue;
            }
            Action::Branch(_, label) => live.add_all(&labels[label], here + DETOUR),
            _ => {}
        }
        if let Some(output) = &mut step.output {
            output.next_use = live.remove(output.value);
            if output.is_last() {
                continue;
            }
        }
        for input in inputs.iter_mut() {
            if let Input::Value(mention) = input {
                mention.next_use = *live.next_use(mention.value);
            }
        }
        for input in inputs {
            if let Input::Value(mention) = input {
                live.add(mention.value, here);
            }
        }
    }
    is_stale
}

struct Live {
    /// Those that have been live since the last label.
    values: Vec<Value>,
    /// For each of the function's values.
    next_use: Vec<u32>,
}

impl Live {
    fn next_use(&mut self, value: Value) -> &mut u32 {
        &mut self.next_use[value.as_u32() as usize]
    }

    fn add(&mut self, value: Value, at: u32) {
        let known = *self.next_use(value);
        if known == Mention::NEVER {
            self.values.push(value);
        }
        *self.next_use(value) = known.min(at);
    }

    /// Adds what a label needs besides its parameters, as if it stood at that step.
    fn add_all(&mut self, label: &Label, at: u32) {
        let step = label.step.unwrap_or_default() as u32;
        for live in label.passing() {
            self.add(live.value, live.next_use - step + at);
        }
    }

    fn remove(&mut self, value: Value) -> u32 {
        std::mem::replace(self.next_use(value), Mention::NEVER)
    }

    fn drain_into(&mut self, list: &mut Vec<Mention>) {
        list.clear();
        list.reserve(self.values.len().min(16));
        while let Some(value) = self.values.pop() {
            let next_use = self.remove(value);
            if next_use != Mention::NEVER {
                list.push(Mention { value, next_use });
            }
        }
    }
}
