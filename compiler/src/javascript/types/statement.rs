//! Statements.

use super::Inference;
use super::missing::{Source, Test};
use super::wording::Requirement;
use crate::javascript::tree::{Block, ForOf, Statement, Switch, Variable, VariableId};

impl<'a> Inference<'a> {
    pub(super) fn declare(&mut self, variables: &[VariableId]) {
        for &variable in variables {
            let unknown = self.any();
            self.variables.insert(variable, unknown);
            if let Variable {
                starts_undefined: true,
                name,
                ..
            } = &self.tree.variables[variable]
            {
                self.sites
                    .sources
                    .push((unknown, Source::Result, name.span));
            }
        }
    }

    pub(super) fn scoped(&mut self, variables: &[VariableId], work: impl FnOnce(&mut Self)) {
        self.declare(variables);
        work(self);
        for &variable in variables {
            if let Some(lambda) = self.tree.variables[variable].lambda {
                self.generalise(lambda);
            }
        }
    }

    pub(super) fn block(&mut self, block: &'a Block) {
        self.scoped(&block.variables, |this| this.statements(&block.statements));
    }

    pub(super) fn statements(&mut self, statements: &'a [Statement]) {
        self.depth += 1;
        statements
            .iter()
            .for_each(|statement| self.statement(statement));
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &'a Statement) {
        let inner = |this: &mut Self, body| this.statements(std::slice::from_ref(body));
        match statement {
            Statement::Expression(expression) => self.effect(expression),
            Statement::Declare(pattern, value) => {
                let found = self.infer(value);
                self.pattern(pattern, found, value.span);
            }
            Statement::Block(block) => self.block(block),
            Statement::If(test, branches) => {
                self.condition(test);
                self.statements(&**branches);
            }
            Statement::Loop(plain) => self.scoped(&plain.start.variables, |this| {
                this.statements(&plain.start.statements);
                plain.test.iter().for_each(|test| this.condition(test));
                inner(this, &plain.body);
                plain.update.iter().for_each(|update| this.effect(update));
            }),
            Statement::ForOf(for_of) => self.scoped(&for_of.variables, |this| {
                this.for_of(for_of);
                inner(this, &for_of.body);
            }),
            Statement::Switch(switch) => self.switch(switch),
            Statement::Labelled(_, body, _) => inner(self, body),
            Statement::Return(value) => self.return_statement(value),
            Statement::MarkDeclared(_)
            | Statement::Break(..)
            | Statement::Continue(..)
            | Statement::Debugger(_) => {}
        }
    }

    fn for_of(&mut self, for_of: &'a ForOf) {
        let found = self.infer(&for_of.items);
        let item = self.item_of_iterable(&for_of.items, found);
        self.pattern(&for_of.pattern, item, for_of.items.span);
    }

    fn switch(&mut self, switch: &'a Switch) {
        let subject = self.operand(&switch.subject, Requirement::Comparable);
        self.harmless.push(switch.subject.id);
        let case = self.present(subject);
        self.scoped(&switch.variables, |this| {
            for (test, statements) in &switch.clauses {
                if let Some(test) = test {
                    this.check(test, case, "the subject of the `switch`");
                    if test.is_missing_literal() {
                        this.test(subject, Test::Undefined, test.span);
                    }
                }
                this.statements(statements);
            }
        });
    }
}
