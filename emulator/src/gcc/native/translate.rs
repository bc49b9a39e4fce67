//! Translates a plan into the IR, by abstract interpretation on symbolic states.

use std::mem::offset_of;

use super::emitter::{
    AlwaysFaults, Comparison, DATA_WATERMARK, Emitted, Emitter, WORD, compare, in_heap,
};
use super::frames::SLOTS;
use super::ir::{Ending, Function, Input, Operation, Register, Test};
use super::linkage::ExitReason;
use super::merge::{LoopAssumptions, LoopHeader};
use super::plan::{CompilerInput, Edge, Node, Plan, Role};
use super::state::{Fact, FactValue, Operand, State};
use super::supported::has_precondition;
use crate::gcc::heap::{Heap, Word};
use crate::gcc::processor::Processor;
use crate::gcc::{Address, Instruction};

/// A deeper data stack is written to memory, since the host has too few registers and spill slots.
const MAX_SYMBOLIC_DEPTH: usize = 64;

/// After this many attempts with wrong assumptions about loops, a region assumes nothing about
/// them.
const MAX_ATTEMPTS: usize = 10;

pub(super) fn region(function: &mut Function, plan: &Plan, input: CompilerInput) {
    let order = plan.reverse_postorder();
    let mut assumptions = vec![LoopAssumptions::default(); plan.nodes.len()];

    for attempt in 0.. {
        if attempt == MAX_ATTEMPTS {
            assumptions.fill(LoopAssumptions::conservative());
        }
        if Translator::new(function, plan, input, &mut assumptions).run(&order) {
            break;
        }
    }
}

/// How often one side of a fork is taken.
pub(super) enum Likelihood {
    Likely,
    Unlikely,
    Rare,
}

pub(super) struct Translator<'a> {
    pub(super) emitter: Emitter<'a>,
    pub(super) plan: &'a Plan,
    pub(super) input: CompilerInput<'a>,

    /// For each node, the states that have jumped forwards to it.
    incoming: Vec<Vec<State>>,
    loop_headers: Vec<Option<LoopHeader>>,
    assumptions: &'a mut [LoopAssumptions],
    /// The nodes that have been translated. An edge to one of them is a back edge.
    visited: Vec<bool>,
    assumptions_hold: bool,
}

impl<'a> Translator<'a> {
    fn new(
        function: &'a mut Function,
        plan: &'a Plan,
        input: CompilerInput<'a>,
        assumptions: &'a mut [LoopAssumptions],
    ) -> Self {
        let emitter = Emitter::begin(function, plan);
        Self {
            emitter,
            plan,
            input,
            incoming: vec![Vec::new(); plan.nodes.len()],
            loop_headers: plan.nodes.iter().map(|_| None).collect(),
            assumptions,
            visited: vec![false; plan.nodes.len()],
            assumptions_hold: true,
        }
    }

    /// Translates the region. Returns false if an assumption about a loop was wrong, in which case
    /// the function must be thrown away.
    fn run(mut self, order: &[(usize, bool)]) -> bool {
        let fuel_margin = self.input.tuning.fuel_margin;
        if let [(_, false), ..] = order {
            self.check_fuel(self.plan.nodes[0].address, fuel_margin);
        }
        self.follow(self.plan.nodes[0].address, Edge::Node(0));
        for &(index, is_loop_header) in order {
            let node = &self.plan.nodes[index];
            let mut states = std::mem::take(&mut self.incoming[index]);
            self.visited[index] = true;
            match states.len() {
                0 => continue,
                1 => self.emitter.state = states.remove(0),
                _ => self.emitter.merge(states),
            }
            if is_loop_header {
                self.loop_headers[index] = Some(self.emitter.open_loop(&self.assumptions[index]));
                self.check_fuel(node.address, if index == 0 { fuel_margin } else { 0 });
            }
            if let Role::FirstTurn(header) = node.role
                && let Operand::Dynamic(parent) = self.emitter.ancestor(1)
            {
                self.emitter.state.facts.insert(
                    (parent, Fact::ParentInLoop(header as u32)),
                    FactValue::Holds,
                );
            }
            if let Err(AlwaysFaults) = self.node(node) {
                self.emitter.unguarded_integers = None;
                self.follow(node.address, Edge::Bail);
            }
        }
        self.assumptions_hold
    }

    /// Leaves the region unless there is fuel for any path to the next check.
    fn check_fuel(&mut self, address: Address, fuel_margin: u32) {
        self.emitter.settle(Register::Fuel, 0);
        let is_short = compare(
            Register::Fuel,
            Test::Less,
            i64::from(self.plan.size + fuel_margin),
        );
        self.fork(is_short, Likelihood::Rare, |this| {
            this.emitter.exit_to_host(address, ExitReason::OUT_OF_FUEL)
        });
    }

    /// Leaves an instruction to the interpreter, unless native code can run it as things are.
    fn check_precondition(&mut self, address: Address, instruction: Instruction) {
        use Instruction::*;
        let (held, emitter) = (self.emitter.state.data.len(), &mut self.emitter);
        let mut above_top = |top: Register, words: i64| {
            Input::from(emitter.add(
                top,
                i64::from(emitter.state.offsets[top as usize]) + words * i64::from(WORD),
            ))
        };
        let (value, test, field) = match instruction {
            Dum(size) => (
                above_top(Register::HeapTop, (SLOTS + size).into()),
                Test::NotBelow,
                in_heap(Heap::LARGE_DUMMY_LIMIT),
            ),
            Ap(count) | Tap(count) | Rap(count) | Trap(count) => {
                let in_memory = (count as usize + 1).saturating_sub(held);
                (
                    above_top(Register::DataTop, -(in_memory as i64)),
                    Test::Less,
                    DATA_WATERMARK,
                )
            }
            _ => (
                Input::Constant(0),
                Test::NotEqual,
                offset_of!(Processor, keeps_traces) as i32,
            ),
        };
        let fails = compare(value, test, self.emitter.load(Register::Processor, field));
        self.fork(fails, Likelihood::Rare, |this| {
            this.follow(address, Edge::Unsupported)
        });
    }

    fn node(&mut self, node: &Node) -> Emitted<()> {
        use Instruction::*;
        let first = self.input.program[node.address as usize];
        if !node.instructions.is_empty() && has_precondition(first) {
            self.check_precondition(node.address, first);
        }
        self.emitter.spill(MAX_SYMBOLIC_DEPTH);
        self.emitter.state.offsets[Register::Fuel as usize] -= node.instructions.len() as i32;
        let mut varying = Vec::new();
        if let Some(table) = &node.table {
            varying.extend(table.varying.iter().zip(self.emitter.look_up(table)?));
        }
        for address in node.instructions.clone() {
            let instruction = self.input.program[address as usize];
            match instruction {
                Sel(yes, no) => return self.select(node, [no, yes], true),
                Tsel(yes, no) => return self.select(node, [no, yes], false),
                Ap(count) | Tap(count) | Rap(count) | Trap(count) => {
                    return self.call(node, instruction, count);
                }
                Rtn | Join => return self.return_or_join(node, instruction == Join),
                _ => match varying.iter().find(|varying| *varying.0 == address) {
                    Some(&(_, operand)) => self.emitter.indexed(instruction, operand),
                    None => self.emitter.instruction(instruction)?,
                },
            }
        }
        self.emitter.flush_integer_guards();
        self.jump(node, node.instructions.end);
        Ok(())
    }

    /// Emits a branch. `side_path` translates the case where the comparison holds, on a copy of the
    /// state. Translation then continues with the other case.
    pub(super) fn fork(
        &mut self,
        (test, inputs): Comparison,
        likelihood: Likelihood,
        side_path: impl FnOnce(&mut Self),
    ) {
        let emitter = &mut self.emitter;
        let (target, mut main) = (emitter.function.new_block(), emitter.state.clone());
        let is_side_taken = !matches!(likelihood, Likelihood::Likely);
        emitter.function.blocks[target].is_cold = matches!(likelihood, Likelihood::Rare);
        emitter.emit(
            Operation::Branch(test.negated_unless(is_side_taken), target as u32),
            inputs,
        );
        if is_side_taken {
            &mut emitter.state
        } else {
            &mut main
        }
        .block = target;
        side_path(self);
        self.emitter.state = main;
    }

    /// A function that calls itself through a closure nearly always gets the parent frame that it has
    /// had. A check of that after the first turn spares the others all that depends on the closure.
    fn keep_parent(&mut self, address: Address, header: usize) {
        let state = &self.emitter.state;
        let first = state
            .facts
            .keys()
            .find(|key| key.1 == Fact::ParentInLoop(header as u32));
        let (Some(&(first, _)), Operand::Virtual(frame)) = (first, state.resolve(state.frame))
        else {
            return;
        };
        let next = state.resolve(state.objects[frame].fields[1]);
        let is_loaded =
            |parent| parent != first && !state.facts.contains_key(&(parent, Fact::Fresh));
        let Operand::Dynamic(parent) = next else {
            return;
        };
        let is_in_closure = |(&(object, fact), known): (&_, &_)| {
            fact == Fact::Field(1)
                && *known == FactValue::Word(next)
                && state.number(object, Fact::Tag) == Some(Word::CLOSURE)
        };
        if is_loaded(parent) && state.facts.iter().any(is_in_closure) {
            self.fork(
                compare(parent, Test::NotEqual, first),
                Likelihood::Rare,
                |this| this.emitter.exit(address),
            );
            let state = &mut self.emitter.state;
            state.objects[frame].fields[1] = Operand::Dynamic(first);
            let copies = state
                .facts
                .values_mut()
                .filter(|known| **known == FactValue::Word(next));
            copies.for_each(|known| *known = FactValue::Word(Operand::Dynamic(first)));
        }
    }

    pub(super) fn jump(&mut self, node: &Node, address: Address) {
        self.follow(address, node.edge_to(address));
    }

    /// Ends the present state's path.
    pub(super) fn follow(&mut self, address: Address, edge: Edge) {
        if let Edge::Node(index) = edge
            && self.plan.nodes[index].role == Role::LaterTurns
            && !self.visited[index]
        {
            self.keep_parent(address, index);
        }
        let emitter = &mut self.emitter;
        if matches!(edge, Edge::Node(index) if self.plan.nodes[index].context.is_empty()) {
            emitter.spill_control();
        }
        match edge {
            Edge::Node(index) if !self.visited[index] => {
                self.incoming[index].push(emitter.state.clone());
            }
            Edge::Node(index) => match &mut self.loop_headers[index] {
                Some(header) => {
                    self.assumptions_hold &=
                        emitter.close_loop(header, &mut self.assumptions[index])
                }
                // Every forward edge to the node was dead, so it was never translated.
                None => self.follow(address, Edge::Exit),
            },
            Edge::Unsupported => emitter.exit_to_host(address, ExitReason::UNSUPPORTED),
            Edge::Exit if address as usize <= self.input.program.len() => emitter.exit(address),
            Edge::Exit | Edge::Bail => emitter.end(Ending::Bail, []),
        }
    }
}
