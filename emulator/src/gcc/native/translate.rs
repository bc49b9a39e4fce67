//! Turning a plan into a Cranelift function, by running its nodes on symbolic states.

use std::sync::Arc;

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Function, InstBuilder, MemFlagsData, SigRef, Value};
use cranelift_codegen::isa::CallConv;

use super::Runner;
use super::code::Departure;
use super::emitter::{Emitted, Emitter, FUEL, Faults, WORD};
use super::linkage::{self, STATUS};
use super::merge::{Guess, Head};
use super::plan::{Daring, Edge, Node, Plan};
use super::state::{Condition, Operand, Register, State};
use super::table::Table;
use crate::gcc::heap::Word;
use crate::gcc::processor::JOIN_FLAG;
use crate::gcc::{Address, Instruction};

/// After this many wrong guesses about its loops, a region takes nothing for granted.
const GUESSES: usize = 10;

/// The addresses of the program's table of entries and of its stub.
#[derive(Clone, Copy)]
pub(super) struct Links {
    pub(super) entries: i64,
    pub(super) stub: i64,
}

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

struct Translator<'a> {
    emitter: Emitter<'a>,
    plan: &'a Plan,
    runner: &'a Runner<'a>,
    links: Links,
    signature: SigRef,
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
        let (mut cursor, [processor, frame, registers @ ..]) =
            linkage::begin::<6>(function, CallConv::Tail);
        let signature = cursor.func.import_signature(linkage::region_signature());
        let (start, bail) = (
            cursor.func.layout.entry_block().expect("it was just begun"),
            cursor.func.dfg.make_block(),
        );
        cursor.func.layout.append_block(bail);
        cursor.func.layout.set_cold(bail);
        cursor.goto_bottom(bail);
        let status = cursor.ins().iconst(
            I64,
            Word::code(plan.nodes[0].address).bits() + Departure::BAIL,
        );
        cursor
            .ins()
            .store(MemFlagsData::trusted(), status, processor, STATUS);
        cursor.ins().return_(&[]);
        cursor.goto_bottom(start);
        let state = State::new(start, frame, registers);
        let emitter = Emitter {
            cursor,
            state,
            processor,
            bail,
            daring: plan.daring,
            size_checks: Vec::new(),
            unchecked: None,
        };
        Self {
            emitter,
            plan,
            runner,
            links,
            signature,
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
        let (fuel, needed) = (
            self.emitter.register(Register::Fuel as usize),
            self.plan.size + reserve,
        );
        // A bail tells from this how far the slice got.
        self.emitter.store(fuel, self.emitter.processor, FUEL);
        let enough = self
            .emitter
            .compare(IntCC::SignedGreaterThanOrEqual, fuel, needed.into());
        self.fork(enough, false, true, |this| {
            this.depart(address, Departure::OUT_OF_FUEL)
        });
    }

    fn node(&mut self, node: &Node) -> Emitted<()> {
        use Instruction::*;
        self.emitter.state.registers[Register::Fuel as usize].offset -= node.run.len() as i32;
        let look_up = |table: &Arc<Table>| Ok((table.varying, self.emitter.look_up(table)?));
        let varying = node.table.as_ref().map(look_up).transpose()?;
        for address in node.run.clone() {
            let (emitter, instruction) = (&mut self.emitter, self.runner.program[address as usize]);
            if let Some((_, operand)) = varying.filter(|varying| varying.0 == address) {
                emitter.indexed(instruction, operand);
                continue;
            }
            let result = match instruction {
                Ldc(constant) => Operand::integer(constant),
                Ld(depth, slot) => emitter.load_slot(depth, slot)?,
                Add | Sub | Mul | Div | Ceq | Cgt | Cgte => emitter.binary(instruction)?,
                Atom => match emitter.pop() {
                    Operand::Dynamic(value)
                        if emitter.state.tag(Operand::Dynamic(value)).is_none() =>
                    {
                        Operand::Flag(Condition::IsInteger(value), true)
                    }
                    known => Operand::integer((emitter.state.tag(known) == Some(0)).into()),
                },
                Cons => {
                    let halves = emitter.pop_many(2);
                    emitter.state.new_object(Word::PAIR, halves)
                }
                Car | Cdr => {
                    let pair = emitter.pop();
                    emitter.require_tag(pair, Word::PAIR)?;
                    emitter.field(pair, Word::PAIR, (instruction == Cdr).into())
                }
                Ldf(address) => {
                    let fields = vec![Operand::Constant(Word::code(address)), emitter.state.frame];
                    emitter.state.new_object(Word::CLOSURE, fields)
                }
                St(depth, slot) => {
                    emitter.store_slot(depth, slot)?;
                    continue;
                }
                Dum(size) => {
                    let slots = vec![Operand::integer(0); size as usize];
                    emitter.state.frame = emitter.new_frame(emitter.state.frame, slots, true);
                    continue;
                }
                Brk => continue,
                Sel(yes, no) | Tsel(yes, no) => {
                    return self.select(node, [no, yes], matches!(instruction, Sel(..)));
                }
                Ap(count) | Tap(count) | Rap(count) | Trap(count) => {
                    return self.call(node, instruction, count);
                }
                Rtn | Join => return self.go_back(node, instruction == Join),
                Stop | Dbug => unreachable!("a plan leaves them to the interpreter"),
            };
            self.emitter.state.data.push(result);
        }
        self.emitter.settle();
        self.jump(node, node.run.end);
        Ok(())
    }

    /// `targets` is indexed by the condition's truth.
    fn select(&mut self, node: &Node, targets: [Address; 2], joins: bool) -> Emitted<()> {
        let operand = self.emitter.pop();
        self.emitter.require_tag(operand, 0)?;
        self.emitter.settle();
        if joins {
            self.emitter
                .state
                .control
                .push((Operand::integer(0), node.run.end + JOIN_FLAG));
        }
        let (condition, sense) = match operand {
            Operand::Flag(condition, sense) if targets[0] != targets[1] => (condition, sense),
            Operand::Dynamic(value) if targets[0] != targets[1] => {
                (Condition::NonZero(value), true)
            }
            _ => {
                self.jump(node, targets[usize::from(operand.as_integer() != Some(0))]);
                return Ok(());
            }
        };
        let target = |holds: bool| targets[usize::from(holds == sense)];
        let likely = node
            .edges
            .first()
            .is_some_and(|&(address, _)| address == target(true));
        let (test, inverted) = match condition {
            Condition::NonZero(value) => (value, false),
            Condition::IsInteger(value) => {
                let bits = if self.plan.daring >= Daring::Shapes {
                    Word::PAIR
                } else {
                    Word::TAG_MASK
                };
                (self.emitter.mask(value, bits), true)
            }
        };
        let side = |this: &mut Self, holds: bool| {
            if edge_to(node, target(holds)) != Edge::Bail && this.assume(condition, holds).is_err()
            {
                return this.follow(0, Edge::Bail);
            }
            this.jump(node, target(holds));
        };
        if edge_to(node, target(!likely)) == Edge::Bail {
            self.emitter.require(test, likely != inverted);
        } else {
            self.fork(test, likely == inverted, false, |this| side(this, !likely));
        }
        side(self, likely);
        Ok(())
    }

    /// Learns from having branched on a condition.
    fn assume(&mut self, condition: Condition, holds: bool) -> Emitted<()> {
        let Condition::IsInteger(value) = condition else {
            return Ok(());
        };
        match (self.plan.daring >= Daring::Shapes, holds) {
            // Only the bit of pairs was tested, so this could still be a closure.
            (true, true) => {
                self.emitter.require_tag(Operand::Dynamic(value), 0)?;
                self.emitter.settle();
            }
            (true, false) => self.emitter.state.learn_tag(value, Word::PAIR),
            (false, true) => self.emitter.state.learn_tag(value, 0),
            (false, false) => {}
        }
        Ok(())
    }

    fn call(&mut self, node: &Node, instruction: Instruction, count: u32) -> Emitted<()> {
        let emitter = &mut self.emitter;
        emitter.fetch(count as usize + 1);
        let closure = emitter.pop();
        emitter.require_tag(closure, Word::CLOSURE)?;
        let [code, parent] = [0, 1].map(|index| emitter.field(closure, Word::CLOSURE, index));
        let arguments = emitter.pop_many(count as usize);
        let mut caller = emitter.state.frame;
        if let Instruction::Ap(_) | Instruction::Tap(_) = instruction {
            emitter.state.frame = emitter.new_frame(parent, arguments, false);
        } else {
            emitter.fill(parent, arguments)?;
            caller = emitter.ancestor(1);
        }
        if let Instruction::Ap(_) | Instruction::Rap(_) = instruction {
            emitter.state.control.push((caller, node.run.end));
        }
        emitter.settle();
        match code {
            Operand::Constant(code) => {
                let edge = edge_to(node, code.as_code());
                self.follow(
                    code.as_code(),
                    if edge == Edge::Bail { Edge::Exit } else { edge },
                );
            }
            _ => {
                let (closure, code) = (emitter.word(closure), emitter.word(code));
                self.dispatch(node, closure, code);
            }
        }
        Ok(())
    }

    /// Goes to a closure's address, trying those that have been inlined first.
    fn dispatch(&mut self, node: &Node, closure: Value, code: Value) {
        let mut inlined: Vec<_> = node
            .edges
            .iter()
            .filter(|(_, edge)| *edge != Edge::Exit)
            .collect();
        let complete = inlined.len() == node.edges.len() && node.otherwise == Edge::Bail;
        let last = if complete { inlined.pop() } else { None };
        let enter = |this: &mut Self, &(address, edge): &(Address, Edge)| {
            this.emitter
                .state
                .learn_field(closure, 0, Operand::Constant(Word::code(address)));
            this.follow(address, edge);
        };
        for target in inlined {
            let matches = self
                .emitter
                .compare(IntCC::Equal, code, Word::code(target.0).bits());
            self.fork(matches, true, false, |this| enter(this, target));
        }
        if let Some(target) = last {
            let matches = self
                .emitter
                .compare(IntCC::Equal, code, Word::code(target.0).bits());
            self.emitter.require(matches, true);
            return enter(self, target);
        }
        let end = Word::code(self.runner.program.len() as Address).bits();
        let inside = self.emitter.compare(IntCC::UnsignedLessThan, code, end);
        self.emitter.require(inside, true);
        self.exit_to(code);
    }

    /// `RTN` or `JOIN`.
    fn go_back(&mut self, node: &Node, joins: bool) -> Emitted<()> {
        let emitter = &mut self.emitter;
        emitter.settle();
        if let Some((frame, address)) = emitter.state.control.pop() {
            if (address >= JOIN_FLAG) != joins {
                return Err(Faults);
            }
            if !joins {
                emitter.state.frame = frame;
            }
            self.jump(node, address % JOIN_FLAG);
            return Ok(());
        }
        let flag = Word::code(JOIN_FLAG).bits();
        let (base, offset) = emitter.advance(Register::ControlTop, -2);
        let code = emitter.load(base, offset - WORD);
        if !joins {
            emitter.state.frame = Operand::Dynamic(emitter.load(base, offset - 2 * WORD));
        }
        for &(address, edge) in node.edges.iter().filter(|(_, edge)| *edge != Edge::Exit) {
            let expected = Word::code(address).bits() + if joins { flag } else { 0 };
            let matches = self.emitter.compare(IntCC::Equal, code, expected);
            self.fork(matches, true, false, |this| this.follow(address, edge));
        }
        let is_join = self.emitter.mask(code, flag as u64);
        self.emitter.require(is_join, joins);
        let code = self.emitter.add(code, if joins { -flag } else { 0 });
        self.exit_to(code);
        Ok(())
    }

    /// Does `aside` on a copy of the state if the test's truth is as given, and goes on otherwise.
    fn fork(&mut self, test: Value, truth: bool, cold: bool, aside: impl FnOnce(&mut Self)) {
        let emitter = &mut self.emitter;
        let (main, side) = (emitter.new_block(), emitter.new_block());
        if cold {
            emitter.cursor.func.layout.set_cold(side);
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

    fn jump(&mut self, node: &Node, address: Address) {
        self.follow(address, edge_to(node, address));
    }

    /// Ends the present state's path.
    fn follow(&mut self, address: Address, edge: Edge) {
        let emitter = &mut self.emitter;
        if matches!(edge, Edge::Node(index) if self.plan.nodes[index].context.is_empty()) {
            emitter.spill_control();
        }
        match edge {
            Edge::Node(index) if !self.passed[index] => {
                let spent = State::new(
                    emitter.state.block,
                    emitter.processor,
                    [emitter.processor; 4],
                );
                self.waiting[index].push(std::mem::replace(&mut emitter.state, spent));
            }
            Edge::Node(index) => match &mut self.heads[index] {
                Some(head) => {
                    self.guessed_right &= emitter.close_loop(head, &mut self.guesses[index])
                }
                // The only ways in from above turned out to be dead.
                None => self.follow(address, Edge::Exit),
            },
            Edge::Unsupported => self.depart(address, Departure::UNSUPPORTED),
            Edge::Exit if address as usize <= self.runner.program.len() => {
                let (arguments, code) = (emitter.write_out(), Word::code(address).bits());
                let (entry, code) = (
                    emitter.constant(self.links.entries + code),
                    emitter.constant(code),
                );
                let region = emitter.load(entry, 0);
                self.tail_call(region, code, arguments);
            }
            Edge::Exit | Edge::Bail => drop(emitter.cursor.ins().jump(emitter.bail, &[])),
        }
    }

    /// Leaves for the region of a computed address.
    fn exit_to(&mut self, code: Value) {
        let arguments = self.emitter.write_out();
        let entry = self.emitter.add(code, self.links.entries);
        let region = self.emitter.load(entry, 0);
        self.tail_call(region, code, arguments);
    }

    /// Returns to the host.
    fn depart(&mut self, address: Address, reason: i64) {
        let arguments = self.emitter.write_out();
        let status = self.emitter.constant(Word::code(address).bits() + reason);
        let stub = self.emitter.constant(self.links.stub);
        self.tail_call(stub, status, arguments);
    }

    fn tail_call(&mut self, region: Value, status: Value, arguments: [Value; 6]) {
        self.emitter.store(status, self.emitter.processor, STATUS);
        self.emitter
            .cursor
            .ins()
            .return_call_indirect(self.signature, region, &arguments);
    }
}

fn edge_to(node: &Node, address: Address) -> Edge {
    node.edges
        .iter()
        .find(|edge| edge.0 == address)
        .map_or(node.otherwise, |edge| edge.1)
}
