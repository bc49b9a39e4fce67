//! Turning a plan into a Cranelift function, by running its nodes on symbolic states.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Function, InstBuilder, Value};

use super::Runner;
use super::code::Departure;
use super::emitter::{Emitted, Emitter, FUEL, Faults};
use super::linkage::Links;
use super::merge::{Guess, Head};
use super::plan::{Edge, Node, Plan};
use super::state::{Register, State};
use crate::gcc::{Address, Instruction};

/// After this many wrong guesses about its loops, a region takes nothing for granted.
const GUESSES: usize = 10;

pub(super) fn region(function: &mut Function, plan: &Plan, runner: &Runner, links: Links) {
    let order = plan.order();
    let mut guesses = vec![Guess::default(); plan.nodes.len()];

    for attempt in 0.. {
        if attempt == GUESSES {
            guesses.fill(Guess::safe());
        }
        if Translator::new(function, plan, runner, links, &mut guesses).run(&order) {
            break;
        }
    }
}

/// How often one side of a fork is taken. The likelier side's block is made first.
pub(super) enum Odds {
    Likely,
    Unlikely,
    Rare,
}

pub(super) struct Translator<'a> {
    pub(super) emitter: Emitter<'a>,
    pub(super) plan: &'a Plan,
    pub(super) runner: &'a Runner<'a>,

    /// For each node, the states that have jumped forwards to it.
    waiting: Vec<Vec<State>>,
    heads: Vec<Option<Head>>,
    guesses: &'a mut [Guess],
    /// The nodes that have had their turn.
    passed: Vec<bool>,
    guessed_right: bool,
}

impl<'a> Translator<'a> {
    fn new(
        function: &'a mut Function,
        plan: &'a Plan,
        runner: &'a Runner,
        links: Links,
        guesses: &'a mut [Guess],
    ) -> Self {
        let emitter = Emitter::begin(function, plan, links);
        Self {
            emitter,
            plan,
            runner,
            waiting: vec![Vec::new(); plan.nodes.len()],
            heads: plan.nodes.iter().map(|_| None).collect(),
            guesses,
            passed: vec![false; plan.nodes.len()],
            guessed_right: true,
        }
    }

    /// Whether the function is good.
    fn run(mut self, order: &[(usize, bool)]) -> bool {
        let reserve = self.runner.tuning.reserve;
        if let [(_, false), ..] = order {
            self.check_fuel(self.plan.nodes[0].address, reserve);
        }
        self.follow(self.plan.nodes[0].address, Edge::Node(0));
        for &(index, heads_loop) in order {
            let node = &self.plan.nodes[index];
            let mut states = std::mem::take(&mut self.waiting[index]);
            self.passed[index] = true;
            match states.len() {
                0 => continue,
                1 => drop(self.emitter.resume(states.remove(0))),
                _ => self.emitter.merge(states),
            }
            if heads_loop {
                self.heads[index] = Some(self.emitter.open_loop(&self.guesses[index]));
                self.check_fuel(node.address, if index == 0 { reserve } else { 0 });
            }
            if let Err(Faults) = self.node(node) {
                self.emitter.unchecked = None;
                self.follow(node.address, Edge::Bail);
            }
        }
        self.guessed_right
    }

    /// Leaves the region unless there is fuel for any path to the next check.
    fn check_fuel(&mut self, address: Address, reserve: u32) {
        let fuel = self.emitter.register(Register::Fuel as usize);
        let needed = self.plan.size + reserve;
        // A bail tells from this how far the slice got.
        self.emitter.store(fuel, self.emitter.processor, FUEL);
        let enough = self
            .emitter
            .compare(IntCC::SignedGreaterThanOrEqual, fuel, needed.into());
        self.fork(enough, false, Odds::Rare, |this| {
            this.emitter.depart(address, Departure::OUT_OF_FUEL)
        });
    }

    fn node(&mut self, node: &Node) -> Emitted<()> {
        use Instruction::*;
        self.emitter.state.registers[Register::Fuel as usize].offset -= node.run.len() as i32;
        let mut varying = Vec::new();
        if let Some(table) = &node.table {
            varying.extend(table.varying.iter().zip(self.emitter.look_up(table)?));
        }
        for address in node.run.clone() {
            let instruction = self.runner.program[address as usize];
            match instruction {
                Sel(yes, no) => return self.select(node, [no, yes], true),
                Tsel(yes, no) => return self.select(node, [no, yes], false),
                Ap(count) | Tap(count) | Rap(count) | Trap(count) => {
                    return self.call(node, instruction, count);
                }
                Rtn | Join => return self.go_back(node, instruction == Join),
                _ => match varying.iter().find(|varying| *varying.0 == address) {
                    Some(&(_, operand)) => self.emitter.indexed(instruction, operand),
                    None => self.emitter.instruction(instruction)?,
                },
            }
        }
        self.emitter.settle();
        self.jump(node, node.run.end);
        Ok(())
    }

    /// Does `aside` on a copy of the state if the test's truth is as given, and goes on otherwise.
    pub(super) fn fork(
        &mut self,
        test: Value,
        truth: bool,
        odds: Odds,
        aside: impl FnOnce(&mut Self),
    ) {
        let emitter = &mut self.emitter;
        let (mut main, mut side) = (emitter.new_block(), emitter.new_block());
        match odds {
            Odds::Likely => (main, side) = (side, main),
            Odds::Unlikely => {}
            Odds::Rare => emitter.cursor.func.layout.set_cold(side),
        }
        let (yes, no) = if truth { (side, main) } else { (main, side) };
        emitter.cursor.ins().brif(test, yes, &[], no, &[]);
        let state = State {
            block: main,
            ..emitter.state.clone()
        };
        emitter.switch_to(side);
        aside(self);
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
            Edge::Node(index) if !self.passed[index] => {
                self.waiting[index].push(emitter.state.clone());
            }
            Edge::Node(index) => match &mut self.heads[index] {
                Some(head) => {
                    self.guessed_right &= emitter.close_loop(head, &mut self.guesses[index])
                }
                // The only ways in from above turned out to be dead.
                None => self.follow(address, Edge::Exit),
            },
            Edge::Unsupported => emitter.depart(address, Departure::UNSUPPORTED),
            Edge::Exit if address as usize <= self.runner.program.len() => emitter.exit(address),
            Edge::Exit | Edge::Bail => drop(emitter.cursor.ins().jump(emitter.bail, &[])),
        }
    }
}
