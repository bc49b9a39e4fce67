//! Merges symbolic states where control flow joins, as in partial escape analysis.
//!
//! The paths must agree on which objects are virtual. Where they do not, those objects are
//! materialised. Operands that differ become block parameters, and so do the known contents of slots.
//!
//! A loop's header is translated before its back edges, under optimistic [`LoopAssumptions`]. A
//! back edge that breaks them weakens them, and the region is translated again.
//!
//! A *position* is an index into the list that [`State::operands`] gives.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::emitter::Emitter;
use super::frames::{FrameCheck, SLOTS};
use super::ir::{Ending, Input, Register, Value};
use super::plan::Speculation;
use super::state::{Fact, FactValue, Operand, State};
use crate::gcc::heap::Word;

type Operands = SmallVec<[Operand; 16]>;

/// A slot of a frame in the heap, by the index of its word.
type Slot = (Value, u32);

/// What has been found to change in a loop. Everything else is assumed to be loop-invariant.
#[derive(Clone, Default)]
pub(super) struct LoopAssumptions {
    /// The most values of the data stack to keep outside memory.
    depth: Option<usize>,
    /// The positions whose virtual objects are materialised before the loop, in order.
    materialised: Vec<usize>,
    varying: FxHashSet<usize>,
    /// The varying positions whose tag changes too.
    untyped: FxHashSet<usize>,
    /// Facts that the loop's body invalidates.
    killed_facts: FxHashSet<Fact>,
    /// The indices of the slots that the body changes to values which it knows.
    carried: FxHashSet<u32>,
    /// Those of them whose tag changes too.
    untyped_slots: FxHashSet<u32>,
    /// Loop-invariant guards on frames, which are emitted once before the loop.
    hoisted: Option<Vec<FrameCheck>>,
    /// Assumes nothing, and so is never wrong.
    conservative: bool,
}

impl LoopAssumptions {
    pub(super) fn conservative() -> Self {
        Self {
            depth: Some(0),
            conservative: true,
            ..Self::default()
        }
    }
}

/// The state at a loop's header.
pub(super) struct LoopHeader {
    state: State,
    /// The positions that are parameters of its block.
    parameters: Vec<usize>,
    /// The slots that follow them.
    slots: Vec<Slot>,
}

impl Emitter<'_> {
    /// Ends each state's block with a jump to a new block, and continues there.
    pub(super) fn merge(&mut self, mut states: Vec<State>) {
        let depths = states.iter().map(|state| state.data.len());
        let depth = depths.min().unwrap_or(0);
        for state in &mut states {
            self.within(state, |emitter| emitter.spill(depth));
        }
        let operands = loop {
            let operands: Vec<_> = states.iter_mut().map(compact_operands).collect();
            let shape = |index: usize| (&states[index], &operands[index][..]);
            let others = 1..states.len();
            let differences = others.filter_map(|other| first_difference(shape(0), shape(other)));
            let Some(index) = differences.min() else {
                break operands;
            };
            for (state, operands) in states.iter_mut().zip(&operands) {
                self.within(state, |emitter| {
                    emitter.materialise_if_virtual(operands[index])
                });
            }
        };
        let mut merged = states[0].clone();
        merged.block = self.function.new_block();
        let mut slots = Vec::new();
        merged.facts.retain(|key, known| {
            let mut others = states[1..].iter().map(|other| other.facts.get(key));
            let agrees = others.clone().all(|other| other == Some(known));
            if let (false, &(frame, Fact::Field(index @ SLOTS..))) = (agrees, key) {
                slots.extend(
                    others
                        .all(|other| other.is_some())
                        .then_some((frame, index)),
                );
            }
            agrees
        });
        let shared_tag = |operand: &dyn Fn(usize) -> Option<Operand>| {
            let mut tags = (0..states.len()).map(|path| states[path].tag(operand(path)?));
            tags.next()
                .flatten()
                .filter(|&tag| tags.all(|other| other == Some(tag)))
        };
        let mut parameters = Vec::new();
        for (index, &first) in operands[0].iter().enumerate() {
            if operands.iter().any(|operands| operands[index] != first) {
                self.make_parameter(
                    &mut merged,
                    index,
                    shared_tag(&|path| Some(operands[path][index])),
                );
                parameters.push(index);
            }
        }
        for &slot in &slots {
            self.make_slot_parameter(
                &mut merged,
                slot,
                shared_tag(&|path| states[path].field(slot.0, slot.1)),
            );
        }
        for (mut state, operands) in states.into_iter().zip(operands) {
            self.within(&mut state, |emitter| {
                emitter.jump_to(
                    &merged,
                    parameters.iter().map(|&index| operands[index]),
                    &slots,
                );
            });
        }
        self.state = merged;
    }

    /// Starts a loop with the present state.
    pub(super) fn open_loop(&mut self, assumed: &LoopAssumptions) -> LoopHeader {
        self.spill(assumed.depth.unwrap_or(usize::MAX));
        let mut operands = compact_operands(&mut self.state);
        let all: Vec<_> = (0..operands.len()).collect();
        let chosen = if assumed.conservative {
            &all
        } else {
            &assumed.materialised
        };
        for &index in chosen {
            if let Some(&operand) = operands.get(index) {
                self.materialise_if_virtual(operand);
                operands = compact_operands(&mut self.state);
            }
        }
        for &check in assumed.hoisted.iter().flatten() {
            self.hoist(check);
        }
        let mut state = self.state.clone();
        (state.block, state.offsets) = (self.function.new_block(), [0; 4]);
        state
            .facts
            .retain(|(_, fact), _| !assumed.conservative && !assumed.killed_facts.contains(fact));
        let varies = |index: &usize| assumed.conservative || assumed.varying.contains(index);
        let mut parameters: Vec<_> = (0..operands.len()).filter(varies).collect();
        let fixed = fixed_positions(&self.state, &operands);
        parameters.retain(|index| !fixed.contains(index));
        for &index in &parameters {
            let typed = !assumed.conservative && !assumed.untyped.contains(&index);
            let tag = self.state.tag(operands[index]).filter(|_| typed);
            self.make_parameter(&mut state, index, tag);
        }
        let arguments = parameters.iter().map(|&index| operands[index]);
        let slots = Vec::from_iter(state.facts.keys().filter_map(|&(frame, fact)| match fact {
            Fact::Field(index) if assumed.carried.contains(&index) => Some((frame, index)),
            _ => None,
        }));
        for &slot in &slots {
            let tag = self
                .state
                .field(slot.0, slot.1)
                .and_then(|known| self.state.tag(known));
            self.make_slot_parameter(
                &mut state,
                slot,
                tag.filter(|_| !assumed.untyped_slots.contains(&slot.1)),
            );
        }
        self.jump_to(&state, arguments, &slots);
        self.state = state.clone();
        LoopHeader {
            state,
            parameters,
            slots,
        }
    }

    /// Emits a back edge. If it breaks the assumptions, weakens them and returns false.
    pub(super) fn close_loop(
        &mut self,
        header: &mut LoopHeader,
        assumed: &mut LoopAssumptions,
    ) -> bool {
        if self.state.data.len() < header.state.data.len() {
            *assumed = LoopAssumptions {
                depth: Some(self.state.data.len()),
                ..LoopAssumptions::default()
            };
            return false;
        }
        self.spill(header.state.data.len());
        let expected: Operands = header.state.operands().map(|operand| *operand).collect();
        let mut operands = compact_operands(&mut self.state);
        while let Some(index) =
            first_difference((&header.state, &expected), (&self.state, &operands))
        {
            if let Operand::Virtual(_) = expected[index] {
                assumed.materialised.push(index);
                assumed.varying.retain(|&earlier| earlier < index);
                assumed.varying.insert(index);
                return false;
            }
            self.materialise_if_virtual(operands[index]);
            operands = compact_operands(&mut self.state);
        }
        let mut fits = true;
        if assumed.hoisted.is_none()
            && !assumed.conservative
            && self.speculation >= Speculation::Shapes
        {
            let checks = self.checks_since(&header.state);
            fits = assumed.hoisted.insert(checks).is_empty();
        }
        for (index, (&expected, &found)) in expected.iter().zip(&operands).enumerate() {
            if expected != found && !header.parameters.contains(&index) {
                assumed.varying.insert(index);
                fits = false;
            }
            let tag = header.state.tag(expected);
            if tag.is_some() && self.state.tag(found) != tag {
                assumed.untyped.insert(index);
                fits = false;
            }
        }
        for (key, known) in &header.state.facts {
            match (key.1, *known, self.state.facts.get(key)) {
                (_, _, Some(found)) if found == known => continue,
                (
                    Fact::Field(index @ SLOTS..),
                    FactValue::Word(expected),
                    Some(&FactValue::Word(found)),
                ) => {
                    let tag = header.state.tag(expected);
                    let keeps_tag = tag.is_none() || self.state.tag(found) == tag;
                    if keeps_tag && header.slots.contains(&(key.0, index)) {
                        continue;
                    }
                    assumed.carried.insert(index);
                    assumed.untyped_slots.extend((!keeps_tag).then_some(index));
                }
                (fact, ..) => _ = assumed.killed_facts.insert(fact),
            }
            fits = false;
        }
        if fits {
            self.jump_to(
                &header.state,
                header.parameters.iter().map(|&index| operands[index]),
                &header.slots,
            );
        }
        fits
    }

    fn materialise_if_virtual(&mut self, operand: Operand) {
        if let Operand::Virtual(_) = operand {
            self.word(operand);
        }
    }

    fn new_parameter(&mut self, state: &mut State, tag: Option<u64>) -> Operand {
        let parameter = self.function.new_parameter(state.block);
        tag.into_iter()
            .for_each(|tag| state.learn_tag(parameter, tag));
        Operand::Dynamic(parameter)
    }

    /// Makes the operand at a position a parameter of the state's block.
    fn make_parameter(&mut self, state: &mut State, index: usize, tag: Option<u64>) {
        let parameter = self.new_parameter(state, tag);
        if let Some(operand) = state.operands().nth(index) {
            *operand = parameter;
        }
    }

    fn make_slot_parameter(&mut self, state: &mut State, (frame, index): Slot, tag: Option<u64>) {
        let parameter = self.new_parameter(state, tag);
        state.learn_field(frame, index, parameter);
    }

    /// Jumps to the block of another state, with the operands and then the contents of the slots.
    fn jump_to(&mut self, target: &State, operands: impl Iterator<Item = Operand>, slots: &[Slot]) {
        let contents = slots
            .iter()
            .map(|&(frame, index)| self.state.field(frame, index).expect("every path knows it"));
        let operands: Operands = operands.chain(contents).collect();
        let arguments: SmallVec<[Input; 16]> = operands
            .into_iter()
            .map(|operand| self.word(operand))
            .collect();
        for register in Register::CHANGING {
            self.settle(register, target.offsets[register as usize]);
        }
        self.end(Ending::Jump(target.block), arguments);
    }
}

fn compact_operands(state: &mut State) -> Operands {
    state.compact();
    state.operands().map(|operand| *operand).collect()
}

/// The positions that define a state's shape, and so never become parameters: virtual objects,
/// frames' headers and closures' addresses.
fn fixed_positions(state: &State, operands: &[Operand]) -> FxHashSet<usize> {
    let objects =
        (0..operands.len()).filter(|&index| matches!(operands[index], Operand::Virtual(_)));
    let mut fixed: FxHashSet<_> = objects.collect();
    let mut index = operands.len();
    for object in state.objects.iter().rev() {
        index -= object.fields.len();
        fixed.extend((object.tag != Word::PAIR).then_some(index));
    }
    fixed
}

/// The first position at which two compacted states differ in shape.
fn first_difference(one: (&State, &[Operand]), other: (&State, &[Operand])) -> Option<usize> {
    one.1.iter().zip(other.1).position(|pair| match pair {
        (&Operand::Virtual(index), &Operand::Virtual(other_index)) if index == other_index => {
            let (one, other) = (&one.0.objects[index], &other.0.objects[index]);
            one.tag != other.tag || (one.tag != Word::PAIR && one.fields[0] != other.fields[0])
        }
        (Operand::Virtual(_), _) | (_, Operand::Virtual(_)) => true,
        _ => false,
    })
}
