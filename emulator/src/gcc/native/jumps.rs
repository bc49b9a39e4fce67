//! The instructions that end a node: branches, calls and returns.

use super::emitter::{AlwaysFaults, Emitted, WORD, compare};
use super::ir::{Register, Test, Value};
use super::plan::{Edge, Node, Speculation};
use super::state::{Condition, Operand};
use super::supported::has_precondition;
use super::translate::{Likelihood, Translator};
use crate::gcc::heap::Word;
use crate::gcc::processor::{JOIN_FLAG, stop_address};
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
        let comparison = |holds| match condition {
            Condition::IsInteger(value) if self.plan.speculation >= Speculation::Shapes => compare(
                value,
                Test::SharesNoBit.negated_unless(holds),
                Word::PAIR as i64,
            ),
            _ => self.emitter.comparison_for(condition, holds),
        };
        let side = |this: &mut Self, holds: bool| {
            if node.edge_to(target(holds)) != Edge::Bail && this.assume(condition, holds).is_err() {
                return this.follow(0, Edge::Bail);
            }
            this.jump(node, target(holds));
        };
        if node.edge_to(target(!likely)) != Edge::Bail {
            self.fork(comparison(!likely), Likelihood::Unlikely, |this| {
                side(this, !likely)
            });
        } else if let (Condition::IsInteger(value), true) = (condition, likely) {
            self.emitter
                .guard(self.emitter.comparison_for(condition, true));
            self.emitter.state.learn_tag(value, 0);
        } else {
            let holds = comparison(likely);
            self.emitter.guard(holds);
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
        if !has_precondition(instruction) {
            emitter.reload(count as usize + 1);
        }
        let closure = emitter.pop();
        emitter.guard_tag(closure, Word::CLOSURE)?;
        let [code, parent] = [0, 1].map(|index| emitter.field(closure, Word::CLOSURE, index));
        let mut caller = emitter.state.frame;
        if let Instruction::Ap(_) | Instruction::Tap(_) = instruction {
            emitter.state.frame = emitter.new_frame(parent, count);
        } else {
            emitter.fill(parent, count)?;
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
                let (closure, code) = (emitter.pointer(closure), emitter.pointer(code));
                self.dispatch(node, closure, code);
            }
        }
        Ok(())
    }

    /// A polymorphic inline cache: compares a closure's address with each inlined target, and
    /// otherwise makes an indirect exit.
    fn dispatch(&mut self, node: &Node, closure: Value, code: Value) {
        let complete = node.exits().next().is_none() && node.otherwise == Edge::Bail;
        let mut inlined = node.inlined().peekable();
        while let Some((address, edge)) = inlined.next() {
            let expected = Word::code(address).bits();
            let enter = |this: &mut Self| {
                let known = Operand::Constant(Word::code(address));
                this.emitter.state.learn_field(closure, 0, known);
                this.follow(address, edge);
            };
            if complete && inlined.peek().is_none() {
                self.emitter.guard(compare(code, Test::Equal, expected));
                return enter(self);
            }
            self.fork(
                compare(code, Test::Equal, expected),
                Likelihood::Likely,
                enter,
            );
        }
        self.emitter.exit_to(
            code.into(),
            self.input.program.len() as Address,
            node.exits(),
        );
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
        let flag = if joins {
            Word::code(JOIN_FLAG).bits()
        } else {
            0
        };
        let offset = emitter.advance(Register::ControlTop, -2);
        let code = emitter.load(Register::ControlTop, offset - WORD);
        if !joins {
            emitter.state.frame =
                Operand::Dynamic(emitter.load(Register::ControlTop, offset - 2 * WORD));
        }
        for (address, edge) in node.inlined() {
            let matches = compare(code, Test::Equal, Word::code(address).bits() + flag);
            self.fork(matches, Likelihood::Likely, |this| {
                this.follow(address, edge)
            });
        }
        // An entry of the other kind gives an address beyond the limit.
        let code = self.emitter.add(code, -flag);
        self.emitter.exit_to(
            code.into(),
            stop_address(self.input.program.len()) + 1,
            node.exits(),
        );
        Ok(())
    }
}
