//! Liveness and next-use distances, which tell the allocator what to spill.
//!
//! Distances go across jumps and round loops, as in Braun and Hack, "Register spilling and
//! live-range splitting for SSA-form programs", 2009.

use cranelift_codegen::ir::Value;

use super::lir::{Input, Label, LirFunction, Operation, ValueRef};

/// Added to the distance of a use on the unlikely side of a branch.
const UNLIKELY_DISTANCE: u32 = 1000;

/// Fills in every `next_use`, and the labels' live values.
pub(super) fn annotate(lir: &mut LirFunction) {
    let mut live = LiveSet {
        values: Vec::new(),
        next_use: vec![ValueRef::NEVER; lir.values],
    };
    while backward_pass(lir, &mut live) {}
}

/// One backward pass. Returns true if a label's live set grew after it had been read, so that
/// another pass is needed.
fn backward_pass(lir: &mut LirFunction, live: &mut LiveSet) -> bool {
    let LirFunction {
        instructions,
        inputs,
        labels,
        ..
    } = lir;
    let mut was_read = vec![false; labels.len()];
    let mut is_stale = false;
    for (index, instruction) in instructions.iter_mut().enumerate().rev() {
        let (here, inputs) = (index as u32, &mut inputs[instruction.inputs.clone()]);
        match instruction.operation {
            Operation::Label(label) => {
                let known = labels[label].live.len();
                live.drain_into(&mut labels[label].live);
                is_stale |= was_read[label] && labels[label].live.len() > known;
                continue;
            }
            Operation::Jump(label) => {
                was_read[label] = true;
                let label = &labels[label];
                live.add_all(label, here);
                for (input, &parameter) in inputs.iter().zip(label.parameters) {
                    if let Input::Value(argument) = input
                        && label.is_live(parameter)
                    {
                        live.add(argument.value, here);
                    }
                }
                continue;
            }
            Operation::Branch(_, label) => live.add_all(&labels[label], here + UNLIKELY_DISTANCE),
            _ => {}
        }
        if let Some(output) = &mut instruction.output {
            output.next_use = live.remove(output.value);
            if output.is_dead() {
                continue;
            }
        }
        for input in inputs.iter_mut() {
            if let Input::Value(reference) = input {
                reference.next_use = *live.next_use(reference.value);
            }
        }
        for input in inputs {
            if let Input::Value(reference) = input {
                live.add(reference.value, here);
            }
        }
    }
    is_stale
}

struct LiveSet {
    /// Those that have been live since the last label.
    values: Vec<Value>,
    /// For each of the function's values.
    next_use: Vec<u32>,
}

impl LiveSet {
    fn next_use(&mut self, value: Value) -> &mut u32 {
        &mut self.next_use[value.as_u32() as usize]
    }

    fn add(&mut self, value: Value, at: u32) {
        let known = *self.next_use(value);
        if known == ValueRef::NEVER {
            self.values.push(value);
        }
        *self.next_use(value) = known.min(at);
    }

    /// Adds a label's live values other than its parameters, as if the label stood at position
    /// `at`.
    fn add_all(&mut self, label: &Label, at: u32) {
        let start = label.position.unwrap_or_default() as u32;
        for live in label.live_through() {
            self.add(live.value, live.next_use - start + at);
        }
    }

    fn remove(&mut self, value: Value) -> u32 {
        std::mem::replace(self.next_use(value), ValueRef::NEVER)
    }

    fn drain_into(&mut self, list: &mut Vec<ValueRef>) {
        list.clear();
        list.reserve(self.values.len().min(16));
        while let Some(value) = self.values.pop() {
            let next_use = self.remove(value);
            if next_use != ValueRef::NEVER {
                list.push(ValueRef { value, next_use });
            }
        }
    }
}
