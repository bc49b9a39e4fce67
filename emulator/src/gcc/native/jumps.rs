//! The instructions that end a node: branches, calls and returns.

use cranelift_codegen::ir::Value;
use cranelift_codegen::ir::condcodes::IntCC;

use super::emitter::{AlwaysFaults, Emitted, WORD};
use super::plan::{Edge, Node, Speculation};
use super::state::{Condition, Operand, Register};
use super::translate::{Likelihood, Translator};
use crate::gcc::heap::Word;
use crate::gcc::processor::JOIN_FLAG;
use crate::gcc::{Address, Instruction};

impl Translator<'_> {
    /// `targets` is indexed by the condition's truth.
    pub(super) fn select(
        &mut self,
        node: &Node,
        targets: [Address; 2],
        joins: bool,
    ) -> Emitted<()> {
        let operand = self.emitter.pop();
        self.emitter.guard_tag(operand, 0)?;
        self.emitter.flush_integer_guards();
        if joins {
            let entry = (Operand::integer(0), node.instructions.end + JOIN_FLAG);
            self.emitter.state.control.push(entry);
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
        self.branch(node, condition, |holds| {
            targets[usize::from(holds == sense)]
        });
        Ok(())
    }

    fn branch(&mut self, node: &Node, condition: Condition, target: impl Fn(bool) -> Address) {
        let likely = node
            .edges
            .first()
            .is_some_and(|&(address, _)| address == target(true));
        let (test, inverted) = match condition {
            Condition::NonZero(value) => (value, false),
            Condition::IsInteger(value) => {
                let bits = if self.plan.speculation >= Speculation::Shapes {
                    Word::PAIR
                } else {
                    Word::TAG_MASK
                };
                (self.emitter.mask(value, bits), true)
            }
        };
        let side = |this: &mut Self, holds: bool| {
            if node.edge_to(target(holds)) != Edge::Bail && this.assume(condition, holds).is_err() {
                return this.follow(0, Edge::Bail);
            }
            this.jump(node, target(holds));
        };
        if node.edge_to(target(!likely)) == Edge::Bail {
            self.emitter.guard(test, likely != inverted);
        } else {
            self.fork(test, likely == inverted, Likelihood::Unlikely, |this| {
                side(this, !likely)
            });
        }
        side(self, likely);
    }

    /// Records what a branch on a condition proves.
    fn assume(&mut self, condition: Condition, holds: bool) -> Emitted<()> {
        let Condition::IsInteger(value) = condition else {
            return Ok(());
        };
        match (self.plan.speculation >= Speculation::Shapes, holds) {
            // Only the bit of pairs was tested, so this could still be a closure.
            (true, true) => {
                self.emitter.guard_tag(Operand::Dynamic(value), 0)?;
                self.emitter.flush_integer_guards();
            }
            (true, false) => self.emitter.state.learn_tag(value, Word::PAIR),
            (false, true) => self.emitter.state.learn_tag(value, 0),
            (false, false) => {}
        }
        Ok(())
    }

    pub(super) fn call(
        &mut self,
        node: &Node,
        instruction: Instruction,
        count: u32,
    ) -> Emitted<()> {
        let emitter = &mut self.emitter;
        emitter.reload(count as usize + 1);
        let closure = emitter.pop();
        emitter.guard_tag(closure, Word::CLOSURE)?;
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
            emitter.state.control.push((caller, node.instructions.end));
        }
        emitter.flush_integer_guards();
        match code {
            Operand::Constant(code) => {
                // An exit to a constant target is cheap, so it needs no bailout.
                let address = code.as_code();
                let inlined = node.inlined().find(|edge| edge.0 == address);
                self.follow(address, inlined.map_or(Edge::Exit, |edge| edge.1));
            }
            _ => {
                let (closure, code) = (emitter.word(closure), emitter.word(code));
                self.dispatch(node, closure, code);
            }
        }
        Ok(())
    }

    /// A polymorphic inline cache: compares a closure's address with each inlined target, and
    /// otherwise makes an indirect exit.
    fn dispatch(&mut self, node: &Node, closure: Value, code: Value) {
        let complete = node.exits().is_empty() && node.otherwise == Edge::Bail;
        let mut inlined = node.inlined().peekable();
        while let Some((address, edge)) = inlined.next() {
            let matches = self.emitter.equals(code, Word::code(address));
            let enter = |this: &mut Self| {
                let known = Operand::Constant(Word::code(address));
                this.emitter.state.learn_field(closure, 0, known);
                this.follow(address, edge);
            };
            if complete && inlined.peek().is_none() {
                self.emitter.guard(matches, true);
                return enter(self);
            }
            self.fork(matches, true, Likelihood::Likely, enter);
        }
        let end = Word::code(self.input.program.len() as Address).bits();
        let inside = self.emitter.compare(IntCC::UnsignedLessThan, code, end);
        self.emitter.guard(inside, true);
        self.emitter.exit_to(code, node.exits());
    }

    /// `RTN` or `JOIN`.
    pub(super) fn return_or_join(&mut self, node: &Node, joins: bool) -> Emitted<()> {
        let emitter = &mut self.emitter;
        emitter.flush_integer_guards();
        if let Some((frame, address)) = emitter.state.control.pop() {
            if (address >= JOIN_FLAG) != joins {
                return Err(AlwaysFaults);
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
        for (address, edge) in node.inlined() {
            let expected = Word::code(if joins { address + JOIN_FLAG } else { address });
            let matches = self.emitter.equals(code, expected);
            self.fork(matches, true, Likelihood::Likely, |this| {
                this.follow(address, edge)
            });
        }
        let is_join = self.emitter.mask(code, flag as u64);
        self.emitter.guard(is_join, joins);
        let code = self.emitter.add(code, if joins { -flag } else { 0 });
        self.emitter.exit_to(code, node.exits());
        Ok(())
    }
}
