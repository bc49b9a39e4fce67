//! Statements.

use super::expression::Destination;
use super::{Lowering, ONE, ZERO};
use crate::ir::{Label, Operation, Value};
use crate::javascript::routines::View;
use crate::javascript::tree::{
    Block, Comparison, Expression, ForOf, Loop, Pattern, Statement, Switch, TargetId, VariableId,
};

impl<'a> Lowering<'a, '_, '_> {
    pub(super) fn block(&mut self, block: &'a Block) {
        self.enter_scope(&block.variables);
        self.statements(&block.statements);
    }

    pub(super) fn statements(&mut self, statements: &'a [Statement]) {
        statements
            .iter()
            .for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'a Statement) {
        match statement {
            Statement::Expression(expression) => self.effect(expression),
            Statement::Declare(pattern, value) => self.assign_without_result(pattern, value),
            Statement::MarkDeclared(variable) => self.mark_declared(*variable),
            Statement::Block(block) => self.block(block),
            Statement::If(test, branches) => {
                let [yes, no, end] = self.labels();
                self.lower_to(test, Destination::Branch(yes, no));
                for (label, branch) in [yes, no].into_iter().zip(&**branches) {
                    self.builder().place(label);
                    self.statement(branch);
                    self.jump(end, test.span);
                }
                self.builder().place(end);
            }
            Statement::Loop(plain) => self.plain_loop(plain),
            Statement::ForOf(for_of) => self.for_of(for_of),
            Statement::Switch(switch) => self.switch(switch),
            Statement::Labelled(target, body, span) => {
                let [end, _] = self.exits(*target);
                self.statement(body);
                self.fall_through(end, *span);
            }
            Statement::Break(target, span) => self.jump(self.breaks[target], *span),
            Statement::Continue(target, span) => self.jump(self.continues[target], *span),
            Statement::Return(result) => self.return_statement(result),
            Statement::Debugger(span) => _ = self.operate(Operation::Breakpoint, [], *span),
        }
    }

    /// Where `break` goes, and where `continue` does.
    fn exits(&mut self, target: TargetId) -> [Label; 2] {
        let [end, next] = self.labels();
        self.breaks.insert(target, end);
        self.continues.insert(target, next);
        [end, next]
    }

    /// Jumps to `end` if there is a test and it is false.
    fn exit_unless(&mut self, test: Option<&'a Expression>, end: Label) {
        if let Some(test) = test {
            let [stay] = self.labels();
            self.lower_to(test, Destination::Branch(stay, end));
            self.builder().place(stay);
        }
    }

    fn plain_loop(&mut self, plain: &'a Loop) {
        self.block(&plain.start);
        let is_shared = |&id: &VariableId| {
            self.tree.variables[id].is_captured && self.tree.variables[id].is_assigned
        };
        let mut shared = plain.start.variables.clone();
        shared.retain(is_shared);
        if !shared.is_empty() {
            return self.loop_with_fresh_variables(plain, &shared);
        }
        let ([end, next], [start]) = (self.exits(plain.target), self.labels());
        self.fall_through(start, plain.span);
        self.exit_unless(plain.test.as_ref().filter(|_| plain.tests_first), end);
        self.statement(&plain.body);
        self.fall_through(next, plain.span);
        self.exit_unless(plain.test.as_ref().filter(|_| !plain.tests_first), end);
        plain.update.iter().for_each(|update| self.effect(update));
        self.jump(start, plain.span);
        self.builder().place(end);
    }

    /// A `for` whose variables closures capture. Each iteration has its own copies, made before the update.
    fn loop_with_fresh_variables(&mut self, plain: &'a Loop, shared: &[VariableId]) {
        let span = plain.span;
        let carried = |this: &mut Self, has_run| -> Vec<Value> {
            let contents = shared
                .iter()
                .flat_map(|&variable| this.contents(variable, span));
            [has_run].into_iter().chain(contents).collect()
        };
        // Closures in the loop's initialiser capture the original variables, so they are lowered now.
        self.lower_pending();
        let (first, [end, next]) = (carried(self, ZERO), self.exits(plain.target));
        let start = self.builder().label(first.len());
        self.builder().jump(start, &first, span);
        let passed = self.builder().place(start);
        for (&variable, &contents) in shared.iter().zip(passed[1..].as_chunks().0) {
            self.copy_for_iteration(variable, contents);
        }
        self.when(passed[0], span, |this| {
            plain.update.iter().for_each(|update| this.effect(update))
        });
        self.exit_unless(plain.test.as_ref(), end);
        self.statement(&plain.body);
        self.fall_through(next, span);
        let later = carried(self, ONE);
        self.builder().jump(start, &later, span);
        self.builder().place(end);
    }

    fn for_of(&mut self, for_of: &'a ForOf) {
        // While the items are computed, the loop's variables are in their dead zone. A closure can see that.
        self.enter_scope(&for_of.variables);
        let iterable = self.iterable(&for_of.items);
        let may_be_used_early = |&id: &VariableId| self.tree.variables[id].may_be_used_early;
        if for_of.variables.iter().any(may_be_used_early) {
            self.lower_pending();
        }
        let [end, next] = self.exits(for_of.target);
        self.for_each(iterable, end, |this, entry| {
            this.enter_scope(&for_of.variables);
            match &for_of.pattern {
                Pattern::Array(pair) if iterable.view == View::Entries && pair.takes_at_most(2) => {
                    this.destructure_each(&pair.items, &entry)
                }
                pattern => {
                    let of = iterable.item.unwrap_or(this.type_of(&for_of.items));
                    let item = this.item(iterable, entry);
                    this.assign_from(pattern, of, |_| item);
                }
            }
            this.statement(&for_of.body);
            this.fall_through(next, for_of.items.span);
        });
    }

    fn switch(&mut self, switch: &'a Switch) {
        let (subject, span) = (self.value(&switch.subject), switch.subject.span);
        self.enter_scope(&switch.variables);
        let [end, _] = self.exits(switch.target);
        let entries = Vec::from_iter(switch.clauses.iter().map(|_| self.builder().label(0)));
        let mut default = end;
        for ((test, _), &entry) in switch.clauses.iter().zip(&entries) {
            let Some(test) = test else {
                default = entry;
                continue;
            };
            let case = self.value(test);
            let types = [&switch.subject, test].map(|side| self.type_of(side));
            let matches = self.compare([subject, case], types, Comparison::STRICT, test.span);
            self.when(matches, test.span, |this| this.jump(entry, test.span));
        }
        self.jump(default, span);
        for ((_, statements), entry) in switch.clauses.iter().zip(entries) {
            self.fall_through(entry, span);
            self.statements(statements);
        }
        self.fall_through(end, span);
    }
}
