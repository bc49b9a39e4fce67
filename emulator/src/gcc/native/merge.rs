//! Bringing states together where paths meet.
//!
//! Paths must agree on which objects are still outside the heap. Where they do not, the objects
//! are placed; words that differ become block parameters. The head of a loop is compiled before
//! the jumps back to it, on a [`Guess`]. A jump that does not fit corrects the guess, and the
//! region is translated again.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder};
use rustc_hash::FxHashSet;

use super::emitter::Emitter;
use super::frames::FrameCheck;
use super::plan::Daring;
use super::state::{Fact, Operand, State};
use crate::gcc::heap::Word;

/// A loop takes them all as parameters. Cranelift removes those that turn out not to change.
const ALL_REGISTERS: [usize; 4] = [0, 1, 2, 3];

/// What is known to change round a loop. All else is taken to stay as it was on entry.
#[derive(Clone, Default)]
pub(super) struct Guess {
    /// The most values of the data stack to keep outside memory.
    depth: Option<usize>,
    /// The cells whose objects are to be placed, in turn.
    placed: Vec<usize>,
    varying: FxHashSet<usize>,
    /// Varying cells whose kind changes too.
    untyped: FxHashSet<usize>,
    /// Facts that do not last.
    doubtful: FxHashSet<Fact>,
    /// Checks of frames that the loop makes each time round, and that are made before it instead.
    hoisted: Option<Vec<FrameCheck>>,
    /// Takes nothing for granted, and so is never wrong.
    safe: bool,
}

impl Guess {
    pub(super) fn safe() -> Self {
        Self {
            depth: Some(0),
            safe: true,
            ..Self::default()
        }
    }
}

/// The head of a loop.
pub(super) struct Head {
    state: State,
    /// The cells that are parameters of its block, after the registers.
    parameters: Vec<usize>,
}

impl Emitter<'_> {
    /// Ends each state's block in a jump to a new one, and goes on from there.
    pub(super) fn merge(&mut self, mut states: Vec<State>) {
        let depth = states
            .iter()
            .map(|state| state.data.len())
            .min()
            .unwrap_or(0);
        states
            .iter_mut()
            .for_each(|state| self.within(state, |emitter| emitter.spill(depth)));
        let cells = loop {
            let cells: Vec<_> = states.iter_mut().map(compact_cells).collect();
            let differences = (1..states.len()).filter_map(|other| {
                first_difference((&states[0], &cells[0]), (&states[other], &cells[other]))
            });
            let Some(cell) = differences.min() else {
                break cells;
            };
            for (state, cells) in states.iter_mut().zip(&cells) {
                self.within(state, |emitter| emitter.place_if_object(cells[cell]));
            }
        };
        let mut merged = states[0].clone();
        merged.block = self.new_block();
        merged.facts.retain(|key, known| {
            states[1..]
                .iter()
                .all(|state| state.facts.get(key) == Some(known))
        });
        let mut parameters = Vec::new();
        let differs = |&index: &usize| {
            states
                .iter()
                .any(|state| state.registers[index] != merged.registers[index])
        };
        let registers: Vec<_> = ALL_REGISTERS.into_iter().filter(differs).collect();
        self.vary_registers(&mut merged, &registers);
        for (cell, &first) in cells[0].iter().enumerate() {
            if cells.iter().any(|cells| cells[cell] != first) {
                let mut tags = states
                    .iter()
                    .zip(&cells)
                    .map(|(state, cells)| state.tag(cells[cell]));
                let tag = tags
                    .next()
                    .flatten()
                    .filter(|&tag| tags.all(|other| other == Some(tag)));
                self.vary(&mut merged, cell, tag);
                parameters.push(cell);
            }
        }
        for (mut state, cells) in states.into_iter().zip(cells) {
            self.within(&mut state, |emitter| {
                let arguments = parameters.iter().map(|&cell| cells[cell]);
                emitter.jump_to(merged.block, &registers, arguments);
            });
        }
        self.resume(merged);
    }

    /// Starts a loop with the present state.
    pub(super) fn open_loop(&mut self, guess: &Guess) -> Head {
        self.spill(guess.depth.unwrap_or(usize::MAX));
        let mut cells = compact_cells(&mut self.state);
        let all: Vec<_> = (0..cells.len()).collect();
        for &cell in if guess.safe { &all } else { &guess.placed } {
            if let Some(&operand) = cells.get(cell) {
                self.place_if_object(operand);
                cells = compact_cells(&mut self.state);
            }
        }
        guess
            .hoisted
            .iter()
            .flatten()
            .for_each(|&check| self.hoist(check));
        let mut state = self.state.clone();
        state.block = self.new_block();

        state
            .facts
            .retain(|(_, fact), _| !guess.safe && !guess.doubtful.contains(fact));
        self.vary_registers(&mut state, &ALL_REGISTERS);
        let varies = |cell: &usize| guess.safe || guess.varying.contains(cell);
        let mut parameters: Vec<_> = (0..cells.len()).filter(varies).collect();
        let fixed = fixed_cells(&self.state, &cells);
        parameters.retain(|cell| !fixed.contains(cell));
        for &cell in &parameters {
            let typed = !guess.safe && !guess.untyped.contains(&cell);
            self.vary(
                &mut state,
                cell,
                self.state.tag(cells[cell]).filter(|_| typed),
            );
        }
        self.jump_to(
            state.block,
            &ALL_REGISTERS,
            parameters.iter().map(|&cell| cells[cell]),
        );
        self.resume(state.clone());
        Head { state, parameters }
    }

    /// Jumps back to the head of a loop, or corrects the guess and returns false.
    pub(super) fn close_loop(&mut self, head: &mut Head, guess: &mut Guess) -> bool {
        if self.state.data.len() < head.state.data.len() {
            *guess = Guess {
                depth: Some(self.state.data.len()),
                ..Guess::default()
            };
            return false;
        }
        self.spill(head.state.data.len());
        let expected: Vec<_> = head.state.cells().map(|cell| *cell).collect();
        let mut cells = compact_cells(&mut self.state);
        while let Some(cell) = first_difference((&head.state, &expected), (&self.state, &cells)) {
            if let Operand::Object(_) = expected[cell] {
                guess.placed.push(cell);
                guess.varying.retain(|&earlier| earlier < cell);
                guess.varying.insert(cell);
                return false;
            }
            self.place_if_object(cells[cell]);
            cells = compact_cells(&mut self.state);
        }
        let mut fits = true;
        if guess.hoisted.is_none() && !guess.safe && self.daring >= Daring::Shapes {
            fits = guess
                .hoisted
                .insert(self.checks_since(&head.state))
                .is_empty();
        }
        for (cell, (&expected, &found)) in expected.iter().zip(&cells).enumerate() {
            if expected != found && !head.parameters.contains(&cell) {
                guess.varying.insert(cell);
                fits = false;
            }
            if head
                .state
                .tag(expected)
                .is_some_and(|tag| self.state.tag(found) != Some(tag))
            {
                guess.untyped.insert(cell);
                fits = false;
            }
        }
        for (key, known) in &head.state.facts {
            if self.state.facts.get(key) != Some(known) {
                guess.doubtful.insert(key.1);
                fits = false;
            }
        }
        let arguments = head.parameters.iter().map(|&cell| cells[cell]);
        self.jump_to(head.state.block, &ALL_REGISTERS, arguments);
        fits
    }

    fn place_if_object(&mut self, operand: Operand) {
        if let Operand::Object(_) = operand {
            self.word(operand);
        }
    }

    fn vary_registers(&mut self, state: &mut State, registers: &[usize]) {
        for &index in registers {
            state.registers[index] = self
                .cursor
                .func
                .dfg
                .append_block_param(state.block, I64)
                .into();
        }
    }

    /// Makes a cell a parameter of the state's block.
    fn vary(&mut self, state: &mut State, cell: usize, tag: Option<u64>) {
        let parameter = self.cursor.func.dfg.append_block_param(state.block, I64);
        state
            .cells()
            .skip(cell)
            .take(1)
            .for_each(|cell| *cell = Operand::Dynamic(parameter));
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
        self.cursor.ins().jump(block, &arguments);
    }
}

fn compact_cells(state: &mut State) -> Vec<Operand> {
    state.compact();
    state.cells().map(|cell| *cell).collect()
}

/// The cells that belong to a state's shape: objects, frames' headers and closures' addresses.
fn fixed_cells(state: &State, cells: &[Operand]) -> FxHashSet<usize> {
    let objects = (0..cells.len()).filter(|&cell| matches!(cells[cell], Operand::Object(_)));
    let mut fixed: FxHashSet<_> = objects.collect();
    let mut cell = cells.len();
    for object in state.objects.iter().rev() {
        cell -= object.fields.len();
        fixed.extend((object.tag != Word::PAIR).then_some(cell));
    }
    fixed
}

/// The first cell in which two compact states differ in shape.
fn first_difference(one: (&State, &[Operand]), other: (&State, &[Operand])) -> Option<usize> {
    one.1.iter().zip(other.1).position(|cells| match cells {
        (&Operand::Object(index), &Operand::Object(other_index)) if index == other_index => {
            let (one, other) = (&one.0.objects[index], &other.0.objects[index]);
            one.tag != other.tag || (one.tag != Word::PAIR && one.fields[0] != other.fields[0])
        }
        (Operand::Object(_), _) | (_, Operand::Object(_)) => true,
        _ => false,
    })
}
