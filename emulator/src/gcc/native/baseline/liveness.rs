//! Liveness and next-use distances, which tell the allocator what to spill.
//!
//! Distances go across jumps and round loops, as in Braun and Hack, "Register spilling and
//! live-range splitting for SSA-form programs", 2009.

use crate::gcc::native::ir::{BlockId, Ending, Function, Input, Operation, Value};

/// The position of the next use of a value that has none.
pub(super) const NEVER: u32 = u32::MAX;

/// Added to the distance of a use on the unlikely side of a branch.
const UNLIKELY_DISTANCE: u32 = 1000;

/// Instructions and endings are numbered in the order of the code. Positions can be compared only
/// within one block.
#[derive(Default)]
pub(super) struct Liveness {
    pub(super) order: Vec<BlockId>,
    /// The position of each block's first instruction.
    pub(super) starts: Vec<u32>,
    /// The values that are live at the start of each block, with their next uses.
    pub(super) live: Vec<Vec<(Value, u32)>>,
    /// For each position, the next use after it of its two inputs and its output.
    pub(super) next_uses: Vec<[u32; 3]>,
    current: LiveSet,
    was_read: Vec<bool>,
}

impl Liveness {
    pub(super) fn compute(&mut self, function: &Function) {
        function.layout(&mut self.order);
        self.starts.resize(function.block_count, 0);
        self.live
            .resize_with(self.live.len().max(function.block_count), Vec::new);
        let mut position = 0;
        for &block in &self.order {
            self.starts[block] = position;
            self.live[block].clear();
            position += function.blocks[block].instructions.len() as u32 + 1;
        }
        self.next_uses.resize(position as usize, [NEVER; 3]);
        self.current
            .next_use
            .resize(function.value_count as usize, NEVER);
        while self.backward_pass(function) {}
    }

    /// Returns true if a block's live set grew after it had been read, so that another pass is needed.
    fn backward_pass(&mut self, function: &Function) -> bool {
        let Self {
            order,
            starts,
            live,
            next_uses,
            current,
            was_read,
        } = self;
        was_read.clear();
        was_read.resize(function.block_count, false);
        let mut is_stale = false;
        for &id in order.iter().rev() {
            let block = &function.blocks[id];
            let end = starts[id] + block.instructions.len() as u32;
            if let Ending::Jump(target) = block.ending {
                was_read[target] = true;
                let parameters = &function.blocks[target].parameters;
                for &(value, next_use) in &live[target] {
                    match parameters.contains(&value.0) {
                        true => {
                            current.add(block.arguments[(value.0 - parameters.start) as usize], end)
                        }
                        false => current.add(value.into(), next_use - starts[target] + end),
                    }
                }
            } else {
                block
                    .arguments
                    .iter()
                    .for_each(|&input| current.add(input, end));
            }
            for (here, instruction) in (starts[id]..end).zip(&block.instructions).rev() {
                if let Operation::Branch(_, side) = instruction.operation {
                    let start = starts[side as usize];
                    for &(value, next_use) in &live[side as usize] {
                        current.add(value.into(), next_use - start + here + UNLIKELY_DISTANCE);
                    }
                }
                let output = instruction
                    .output
                    .map_or(here, |value| current.remove(value));
                let [first, second] = instruction.inputs.map(|input| current.next_use(input));
                next_uses[here as usize] = [first, second, output];
                if output != NEVER {
                    instruction
                        .inputs
                        .into_iter()
                        .for_each(|input| current.add(input, here));
                }
            }
            let known = live[id].len();
            current.drain_into(&mut live[id]);
            is_stale |= was_read[id] && live[id].len() > known;
        }
        is_stale
    }
}

#[derive(Default)]
struct LiveSet {
    /// Those that have been live since the end of the block.
    values: Vec<Value>,
    /// For each of the function's values.
    next_use: Vec<u32>,
}

impl LiveSet {
    fn next_use(&self, input: Input) -> u32 {
        match input {
            Input::Value(value) => self.next_use[value.0 as usize],
            _ => NEVER,
        }
    }

    fn add(&mut self, input: Input, at: u32) {
        if let Input::Value(value) = input {
            let known = &mut self.next_use[value.0 as usize];
            if *known == NEVER {
                self.values.push(value);
            }
            *known = at.min(*known);
        }
    }

    fn remove(&mut self, value: Value) -> u32 {
        std::mem::replace(&mut self.next_use[value.0 as usize], NEVER)
    }

    fn drain_into(&mut self, list: &mut Vec<(Value, u32)>) {
        list.clear();
        while let Some(value) = self.values.pop() {
            let next_use = self.remove(value);
            if next_use != NEVER {
                list.push((value, next_use));
            }
        }
    }
}
