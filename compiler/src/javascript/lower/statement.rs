//! Statements.

use super::expression::Destination;
use super::{Lowering, ONE, ZERO};
use crate::ir::{Label, Operation, Value};
use crate::javascript::syntax::Name;
use crate::javascript::tree::{
    Block, Expression, ForOf, Loop, Pattern, Statement, Switch, TargetId, VariableId,
};
use crate::javascript::types::Classes;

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
            Statement::Reach(variable) => self.reach(*variable),
            Statement::Block(block) => self.block(block),
            Statement::If(test, branches) => {
                let [yes, no, end] = self.labels();
                self.send(test, Destination::Branch(yes, no));
                for (label, branch) in [yes, no].into_iter().zip(&**branches) {
                    self.builder().place(label);
                    self.statement(branch);
                    self.builder().jump(end, &[], test.span);
                }
                self.builder().place(end);
            }
            Statement::Loop(each) => self.plain_loop(each),
            Statement::ForOf(each) => self.for_of(each),
            Statement::Switch(switch) => self.switch(switch),
            Statement::Labelled(target, body, span) => {
                let [end, _] = self.exits(*target);
                self.statement(body);
                self.arrive(end, *span);
            }
            Statement::Break(target, span) => {
                self.linker.builder().jump(self.breaks[target], &[], *span)
            }
            Statement::Continue(target, span) => {
                self.linker
                    .builder()
                    .jump(self.continues[target], &[], *span)
            }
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

    /// Carries on if the test is true or absent.
    fn stay_while(&mut self, test: Option<&'a Expression>, end: Label) {
        if let Some(test) = test {
            let [stay] = self.labels();
            self.send(test, Destination::Branch(stay, end));
            self.builder().place(stay);
        }
    }

    fn plain_loop(&mut self, each: &'a Loop) {
        self.block(&each.start);
        let is_shared = |&id: &VariableId| {
            self.tree.variables[id].is_captured && self.tree.variables[id].is_assigned
        };
        let shared: Vec<_> = each
            .start
            .variables
            .iter()
            .copied()
            .filter(is_shared)
            .collect();
        if !shared.is_empty() {
            return self.renewing_loop(each, &shared);
        }
        let ([end, next], [start]) = (self.exits(each.target), self.labels());
        self.arrive(start, each.span);
        self.stay_while(each.test.as_ref().filter(|_| each.tests_first), end);
        self.statement(&each.body);
        self.arrive(next, each.span);
        self.stay_while(each.test.as_ref().filter(|_| !each.tests_first), end);
        each.update.iter().for_each(|update| self.effect(update));
        self.builder().jump(start, &[], each.span);
        self.builder().place(end);
    }

    /// A `for` whose variables closures see. Each turn has its own copies, made before the update.
    fn renewing_loop(&mut self, each: &'a Loop, shared: &[VariableId]) {
        let span = each.span;
        let carried = |this: &mut Self, has_run| -> Vec<Value> {
            let contents = shared
                .iter()
                .flat_map(|&variable| this.contents(variable, span));
            [has_run].into_iter().chain(contents).collect()
        };
        // The closures of the loop's start keep the first homes.
        self.lower_pending();
        let (first, [end, next]) = (carried(self, ZERO), self.exits(each.target));
        let start = self.builder().label(first.len());
        self.builder().jump(start, &first, span);
        let passed = self.builder().place(start);
        for (&variable, &contents) in shared.iter().zip(passed[1..].as_chunks().0) {
            self.renew(variable, contents);
        }
        self.when(passed[0], span, |this| {
            each.update.iter().for_each(|update| this.effect(update))
        });
        self.stay_while(each.test.as_ref(), end);
        self.statement(&each.body);
        self.arrive(next, span);
        let later = carried(self, ONE);
        self.builder().jump(start, &later, span);
        self.builder().place(end);
    }

    /// The length is read at each turn, since the body may change it.
    fn for_of(&mut self, each: &'a ForOf) {
        let span = each.items.span;
        // The names are in their dead zone here, which a closure could find out.
        self.enter_scope(&each.variables);
        let is_numbered =
            (each.entries.as_ref()).is_some_and(|name| self.typing.entries.contains(&name.span));
        let array = match &each.entries {
            Some(method) if !is_numbered => self.entries_of_object(&each.items, method),
            _ => self.iterable(&each.items),
        };
        if each
            .variables
            .iter()
            .any(|&id| self.tree.variables[id].is_early)
        {
            self.lower_pending();
        }
        let ([end, next], [body], start) = (
            self.exits(each.target),
            self.labels(),
            self.builder().label(1),
        );
        self.builder().jump(start, &[ZERO], span);
        let index = self.builder().place(start)[0];
        let length = self.run("length", &[array], span);
        let is_inside = self.operate(Operation::Greater, [length, index], span);
        self.builder().branch(is_inside, body, end, span);
        self.builder().place(body);
        self.enter_scope(&each.variables);
        let item = self.run("element", &[array, index], span);
        match &each.pattern {
            pattern if !is_numbered => self.destructure(pattern, item),
            Pattern::Array {
                items, rest: None, ..
            } if items.len() <= 2 => self.destructure_each(items, &[index, item]),
            pattern => {
                let entry = self.array_of(&[index, item], span);
                self.destructure(pattern, entry);
            }
        }
        self.statement(&each.body);
        self.arrive(next, span);
        let following = self.operate(Operation::Add, [index, ONE], span);
        self.builder().jump(start, &[following], span);
        self.builder().place(end);
    }

    /// The array that an object's own `entries` method gives.
    fn entries_of_object(&mut self, object: &'a Expression, method: &'a Name) -> Value {
        let object = self.value(object);
        let field = self.member(object, method);
        let function = self.load(field);
        let array = self.call_value(function, &[], method.span);
        self.check_not_null(array, Classes::ARRAY, method.span);
        array
    }

    fn switch(&mut self, switch: &'a Switch) {
        let (subject, span) = (self.value(&switch.subject), switch.subject.span);
        self.enter_scope(&switch.variables);
        let [end, _] = self.exits(switch.target);
        let entries: Vec<_> = switch
            .clauses
            .iter()
            .map(|_| self.builder().label(0))
            .collect();
        let mut default = end;
        for ((test, _), &entry) in switch.clauses.iter().zip(&entries) {
            let Some(test) = test else {
                default = entry;
                continue;
            };
            let case = self.value(test);
            let matches = self.operate(Operation::Equal, [subject, case], test.span);
            self.when(matches, test.span, |this| {
                this.builder().jump(entry, &[], test.span)
            });
        }
        self.builder().jump(default, &[], span);
        for ((_, statements), entry) in switch.clauses.iter().zip(entries) {
            self.arrive(entry, span);
            self.statements(statements);
        }
        self.arrive(end, span);
    }
}
