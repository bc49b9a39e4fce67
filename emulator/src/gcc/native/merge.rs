//! Merges symbolic states where control flow joins, as in partial escape analysis.
//!
//! The paths must agree on which objects are virtual. Where they do not, those objects are
//! materialised. Operands that differ become block parameters.
//!
//! A loop's header is translated before its back edges, under optimistic [`LoopAssumptions`]. A
//! back edge that breaks them weakens them, and the region is translated again.
//!
//! A *position* is an index into the list that [`State::operands`] gives.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder};
use rustc_hash::FxHashSet;

use super::emitter::Emitter;
use super::frames::FrameCheck;
use super::plan::Speculation;
use super::state::{Fact, Operand, State};
use crate::gcc::heap::Word;

/// A loop takes them all as parameters. Cranelift removes those that turn out not to change.
const ALL_REGISTERS: [usize; 4] = [0, 1, 2, 3];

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
    /// The positions that are parameters of its block, after the registers.
    parameters: Vec<usize>,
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
        merged.block = self.new_block();
        for other in &states[1..] {
            let agrees = |key: &_, known: &mut _| other.facts.get(key) == Some(known);
            merged.facts.retain(agrees);
        }
        let mut parameters = Vec::new();
        let differs = |&index: &usize| {
            states
                .iter()
                .any(|state| state.registers[index] != merged.registers[index])
        };
        let registers: Vec<_> = ALL_REGISTERS.into_iter().filter(differs).collect();
        self.make_register_parameters(&mut merged, &registers);
        for (index, &first) in operands[0].iter().enumerate() {
            if operands.iter().any(|operands| operands[index] != first) {
                let pairs = states.iter().zip(&operands);
                let mut tags = pairs.map(|(state, operands)| state.tag(operands[index]));
                let tag = tags.next().flatten();
                let tag = tag.filter(|&tag| tags.all(|other| other == Some(tag)));
                self.make_parameter(&mut merged, index, tag);
                parameters.push(index);
            }
        }
        for (mut state, operands) in states.into_iter().zip(operands) {
            self.within(&mut state, |emitter| {
                let arguments = parameters.iter().map(|&index| operands[index]);
                emitter.jump_to(merged.block, &registers, arguments);
            });
        }
        self.resume(merged);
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
        state.block = self.new_block();

        state
            .facts
            .retain(|(_, fact), _| !assumed.conservative && !assumed.killed_facts.contains(fact));
        self.make_register_parameters(&mut state, &ALL_REGISTERS);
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
        self.jump_to(state.block, &ALL_REGISTERS, arguments);
        self.resume(state.clone());
        LoopHeader { state, parameters }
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
        let expected: Vec<_> = header.state.operands().map(|operand| *operand).collect();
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
            if self.state.facts.get(key) != Some(known) {
                assumed.killed_facts.insert(key.1);
                fits = false;
            }
        }
        let arguments = header.parameters.iter().map(|&index| operands[index]);
        self.jump_to(header.state.block, &ALL_REGISTERS, arguments);
        fits
    }

    fn materialise_if_virtual(&mut self, operand: Operand) {
        if let Operand::Virtual(_) = operand {
            self.word(operand);
        }
    }

    fn make_register_parameters(&mut self, state: &mut State, registers: &[usize]) {
        for &index in registers {
            let parameter = self.cursor.func.dfg.append_block_param(state.block, I64);
            state.registers[index] = parameter.into();
        }
    }

    /// Makes the operand at a position a parameter of the state's block.
    fn make_parameter(&mut self, state: &mut State, index: usize, tag: Option<u64>) {
        let parameter = self.cursor.func.dfg.append_block_param(state.block, I64);
        if let Some(operand) = state.operands().nth(index) {
            *operand = Operand::Dynamic(parameter);
        }
        if let Some(tag) = tag {
            state.learn_tag(parameter, tag);
        }
    }

    fn jump_to(
        &mut self,
        block: Block,
        registers: &[usize],
        operands: impl Iterator<Item = Operand>,
    ) {
        let mut arguments: Vec<_> = registers
            .iter()
            .map(|&index| BlockArg::Value(self.register(index)))
            .collect();
        arguments.extend(operands.map(|operand| BlockArg::Value(self.word(operand))));
        self.ins().jump(block, &arguments);
    }
}

fn compact_operands(state: &mut State) -> Vec<Operand> {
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
