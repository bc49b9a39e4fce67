//! Statements and patterns.

use super::Inference;
use super::call::Argument;
use super::family::Traits;
use super::store::{FieldUse, Kinds, Part, Type};
use super::wording::Requirement;
use crate::javascript::tree::{
    ArrayPattern, Block, Expression, ExpressionKind, ForOf, LispRole, Pattern, Statement, Switch,
    VariableId,
};
use crate::source::Span;

impl<'a> Inference<'a> {
    pub(super) fn declare(&mut self, variables: &[VariableId]) {
        for &variable in variables {
            let unknown = self.any();
            self.variables.insert(variable, unknown);
        }
    }

    fn scoped(&mut self, variables: &[VariableId], work: impl FnOnce(&mut Self)) {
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

    fn statements(&mut self, statements: &'a [Statement]) {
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
        let (expression, found) = (&for_of.items, self.infer(&for_of.items));
        let item = match &for_of.entries {
            Some(name) => self.entry(Argument { expression, found }, name),
            None => self.item_of_iterable(expression, found),
        };
        self.pattern(&for_of.pattern, item, for_of.items.span);
    }

    fn switch(&mut self, switch: &'a Switch) {
        let subject = self.operand(&switch.subject, Requirement::Comparable);
        self.scoped(&switch.variables, |this| {
            for (test, statements) in &switch.clauses {
                test.iter()
                    .for_each(|test| this.check(test, subject, "the subject of the `switch`"));
                this.statements(statements);
            }
        });
    }

    /// Puts the value at `span` into a pattern.
    pub(super) fn pattern(&mut self, pattern: &'a Pattern, found: Type, span: Span) {
        match pattern {
            Pattern::Declare(variable) => {
                let name = &self.tree.variables[*variable].name.text;
                let target = format!("`{name}`, as it is used elsewhere,");
                self.expect(found, self.variables[variable], &target, span);
            }
            Pattern::Assign(lvalue) => {
                let wanted = self.lvalue(lvalue);
                self.record_assignment(lvalue, Traits::ASSIGNED);
                self.expect(found, wanted, &self.name_of(lvalue), span);
            }
            Pattern::Array(ArrayPattern { items, rest, span }) => {
                let is_array = self.require(found, Requirement::Array, *span);
                let found = if is_array { found } else { self.any() };
                self.note_owner(found, *span);
                for (position, item) in items.iter().enumerate() {
                    if let Some(item) = item {
                        let element = self.element(found, Part::Position(position), *span);
                        self.pattern(item, element, *span);
                    }
                }
                if let Some(rest) = rest {
                    let item = self.element(found, Part::Item, *span);
                    let others = self.store.array(item);
                    self.store.mark(others, Traits::RESIZED);
                    self.pattern(rest, others, *span);
                }
            }
            Pattern::Object(fields, span) => {
                if fields.is_empty() {
                    self.note_owner(found, *span);
                    self.require(found, Requirement::Object, *span);
                }
                for (name, part) in fields {
                    let field = self.field(found, name, *span);
                    self.store.record(found, name, FieldUse::Read);
                    self.pattern(part, field, name.span);
                }
            }
        }
    }

    /// The items of an array, or of a Lisp list.
    pub(super) fn item_of_iterable(&mut self, iterable: &Expression, found: Type) -> Type {
        if let ExpressionKind::Call(callee, _) = &iterable.kind
            && matches!(callee.kind, ExpressionKind::Lisp(value) if value.role == LispRole::Position)
        {
            let hint = "read it with `positionX` and `positionY`";
            self.refuse(iterable.span, "a position is not a list", hint);
        }
        let is_list = Kinds::FOREIGN.contains(self.store.kinds(found))
            && self.store.narrow(found, Kinds::LISP);
        if !is_list {
            return self.element(found, Part::Item, iterable.span);
        }
        self.typing.lists.insert(iterable.id);
        self.store.unknown(Kinds::FOREIGN)
    }
}
