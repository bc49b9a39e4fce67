//! Translates a plan into a Cranelift function, by abstract interpretation on symbolic states.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Function, InstBuilder, Value};

use super::emitter::{AlwaysFaults, Emitted, Emitter, FUEL};
use super::linkage::{ExitReason, Links};
use super::merge::{LoopAssumptions, LoopHeader};
use super::plan::{CompilerInput, Edge, Node, Plan};
use super::state::{Register, State};
use crate::gcc::{Address, Instruction};

/// After this many attempts with wrong assumptions about loops, a region assumes nothing about
/// them.
const MAX_ATTEMPTS: usize = 10;

pub(super) fn region(function: &mut Function, plan: &Plan, input: CompilerInput, links: Links) {
    let order = plan.reverse_postorder();
    let mut assumptions = vec![LoopAssumptions::default(); plan.nodes.len()];

    for attempt in 0.. {
        if attempt == MAX_ATTEMPTS {
            assumptions.fill(LoopAssumptions::conservative());
        }
        if Translator::new(function, plan, input, links, &mut assumptions).run(&order) {
            break;
        }
    }
}

/// How often one side of a fork is taken. The likelier side's block is made first.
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
        links: Links,
        assumptions: &'a mut [LoopAssumptions],
    ) -> Self {
        let emitter = Emitter::begin(function, plan, links);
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
                1 => drop(self.emitter.resume(states.remove(0))),
                _ => self.emitter.merge(states),
            }
            if is_loop_header {
                self.loop_headers[index] = Some(self.emitter.open_loop(&self.assumptions[index]));
                self.check_fuel(node.address, if index == 0 { fuel_margin } else { 0 });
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
        let fuel = self.emitter.register(Register::Fuel as usize);
        let needed = self.plan.size + fuel_margin;
        // After a bailout, this tells how far the slice got.
        self.emitter.store(fuel, self.emitter.processor, FUEL);
        let enough = self
            .emitter
            .compare(IntCC::SignedGreaterThanOrEqual, fuel, needed.into());
        self.fork(enough, false, Likelihood::Rare, |this| {
            this.emitter.exit_to_host(address, ExitReason::OUT_OF_FUEL)
        });
    }

    fn node(&mut self, node: &Node) -> Emitted<()> {
        use Instruction::*;
        self.emitter.state.registers[Register::Fuel as usize].offset -=
            node.instructions.len() as i32;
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

    /// Emits a branch. `side_path` translates the case where `test` equals `truth`, on a copy of
    /// the state. Translation then continues with the other case.
    pub(super) fn fork(
        &mut self,
        test: Value,
        truth: bool,
        likelihood: Likelihood,
        side_path: impl FnOnce(&mut Self),
    ) {
        let emitter = &mut self.emitter;
        let (mut main, mut side) = (emitter.new_block(), emitter.new_block());
        match likelihood {
            Likelihood::Likely => (main, side) = (side, main),
            Likelihood::Unlikely => {}
            Likelihood::Rare => emitter.cursor.func.layout.set_cold(side),
        }
        let (yes, no) = if truth { (side, main) } else { (main, side) };
        emitter.ins().brif(test, yes, &[], no, &[]);
        let state = State {
            block: main,
            ..emitter.state.clone()
        };
        emitter.switch_to(side);
        side_path(self);
        self.emitter.resume(state);
    }

    pub(super) fn jump(&mut self, node: &Node, address: Address) {
        self.follow(address, node.edge_to(address));
    }

    /// Ends the present state's path.
    pub(super) fn follow(&mut self, address: Address, edge: Edge) {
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
            Edge::Exit | Edge::Bail => drop(emitter.cursor.ins().jump(emitter.bail, &[])),
        }
    }
}
