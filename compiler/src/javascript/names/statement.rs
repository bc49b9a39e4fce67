//! Statements, and the targets of `break` and `continue`.

use std::rc::Rc;

use super::function::This;
use super::{Resolver, Result};
use crate::javascript::syntax::{
    self, Clause, Declarator, ExpressionId, Keyword, Name, StatementId,
};
use crate::javascript::tree::{
    Block, ExpressionKind, ForOf, Loop, Missing, Pattern, Returns, Statement, Switch, TargetId,
};
use crate::source::Span;

/// An enclosing statement that `break` or `continue` can name.
pub(super) struct Target {
    id: TargetId,
    kind: TargetKind,
}

#[derive(PartialEq, Eq)]
enum TargetKind {
    Loop,
    Switch,
    /// A label, and whether it stands before a loop.
    Label(Rc<str>, bool),
}

impl Resolver<'_, '_> {
    /// The names that the statements declare must be in scope already.
    pub(super) fn statements(&mut self, statements: &[StatementId]) -> Vec<Statement> {
        let file = self.file.clone();
        let mut resolved = Vec::new();
        for &statement in statements {
            match &file.statements[statement] {
                (syntax::Statement::Declaration(keyword, declarators), _) => {
                    let declare = |declarator| self.declarator(*keyword, declarator).ok().flatten();
                    resolved.extend(declarators.iter().filter_map(declare));
                }
                (syntax::Statement::Function(name, function), span) => {
                    let lambda = self.nested(*span, |this| {
                        Ok(this.function(function, &name.text, This::None, *span))
                    });
                    if let Ok(variable) = self.declared(name) {
                        self.tree.variables[variable].lambda = lambda.ok();
                    }
                }
                (syntax::Statement::Class(name, class), span) => {
                    let statements = self.nested(*span, |this| this.class(name, class, *span));
                    resolved.extend(statements.into_iter().flatten());
                }
                (syntax::Statement::Expression(only), _) if file.is_use_strict(*only) => {}
                (syntax::Statement::ExportDefault(alias), _) => {
                    resolved.extend(self.export_default(alias))
                }
                _ => resolved.push(self.statement(statement)),
            }
        }
        self.warn_of_wrapping_in_steps(&resolved);
        resolved
    }

    /// Resolves the statements of the innermost scope, after declaring their names in it.
    pub(super) fn declare_and_resolve(&mut self, statements: &[StatementId]) -> Vec<Statement> {
        self.declare_lexical(statements);
        self.statements(statements)
    }

    /// The statements that `work` gives in a new scope.
    pub(super) fn block(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Vec<Statement>,
    ) -> Block {
        let (variables, statements) = self.scoped(span, work);
        Block {
            variables,
            statements,
        }
    }

    fn declarator(
        &mut self,
        keyword: Keyword,
        declarator: &Declarator,
    ) -> Result<Option<Statement>> {
        use syntax::Expression as Written;
        let file = self.file.clone();
        let &Declarator { pattern, value } = declarator;
        let name = match file.unparenthesised(pattern) {
            Written::Name(name) => Some(name),
            _ => None,
        };
        let span = file.span(value.unwrap_or(pattern));
        let written_value = value.map(|value| file.unparenthesised(value));
        match (keyword, name, written_value) {
            (Keyword::Var, Some(_), None) => {
                self.declaring_pattern(pattern, keyword);
                return Ok(None);
            }
            (Keyword::Let, Some(name), None) => {
                let variable = self.declared(name)?;
                self.tree.variables[variable].starts_undefined = true;
                self.dead_zone.mark_declared(variable);
                return Ok(Some(Statement::MarkDeclared(variable)));
            }
            (Keyword::Const, Some(name), Some(Written::Function(own_name, function))) => {
                let (variable, own_name) = (self.declared(name)?, own_name.as_ref());
                let lambda = self.nested(span, |this| {
                    Ok(this.function_expression(own_name, function, Some(name), This::None, span))
                });
                self.tree.variables[variable].lambda = lambda.ok();
                self.dead_zone.mark_declared(variable);
                return Ok(Some(Statement::MarkDeclared(variable)));
            }
            _ => {}
        }
        let value = value.map(|value| self.named_value(name, value, This::None));
        let pattern = self.declaring_pattern(pattern, keyword);
        let value = value
            .ok_or_else(|| self.refuse(span, "this declaration needs a value", "add `= ...`"))?;
        if let (Keyword::Const, &Pattern::Declare(variable)) = (keyword, &pattern) {
            self.tree.variables[variable].constant = self.tree.constant(&value);
        }
        Ok(Some(Statement::Declare(pattern, value)))
    }

    fn statement(&mut self, id: StatementId) -> Statement {
        let file = self.file.clone();
        let (statement, span) = &file.statements[id];
        let resolved = self.nested(*span, |this| this.statement_kind(statement, *span));
        resolved.unwrap_or(Statement::Block(Block::default()))
    }

    fn statement_kind(&mut self, statement: &syntax::Statement, span: Span) -> Result<Statement> {
        use syntax::Statement as Written;
        Ok(match statement {
            Written::Expression(expression) => Statement::Expression(self.expression(*expression)),
            Written::Declaration(..)
            | Written::Function(..)
            | Written::Class(..)
            | Written::ExportDefault(_) => {
                unreachable!("the grammar allows a declaration only among statements")
            }
            Written::Block(body) => {
                Statement::Block(self.block(span, |this| this.declare_and_resolve(body)))
            }
            Written::If(test, then, other) => {
                let (test, then) = (self.expression(*test), self.statement(*then));
                let other = other.map_or(Statement::Block(Block::default()), |other| {
                    self.statement(other)
                });
                Statement::If(test, Box::new([then, other]))
            }
            Written::Loop(written) => Statement::Loop(Box::new(self.plain_loop(written, span))),
            Written::ForOf(keyword, pattern, items, body) => Statement::ForOf(Box::new(
                self.for_of(*keyword, *pattern, *items, *body, span),
            )),
            Written::Switch(subject, clauses) => {
                Statement::Switch(Box::new(self.switch(*subject, clauses, span)))
            }
            Written::Labelled(label, body) => self.labelled(label, *body)?,
            Written::Break(label) => {
                Statement::Break(self.break_target(label.as_ref(), span)?, span)
            }
            Written::Continue(label) => {
                Statement::Continue(self.continue_target(label.as_ref(), span)?, span)
            }
            Written::Return(_) if self.current_function().lambda.is_none() => {
                let hint = "put this code in `function main()`";
                return Err(self.refuse(span, "`return` is outside any function", hint));
            }
            Written::Return(result) if self.current_function().construction.is_some() => {
                self.constructor_return(*result, span)?
            }
            Written::Return(None) => {
                Statement::Return(self.node(ExpressionKind::Missing(Missing::UNDEFINED), span))
            }
            Written::Return(Some(result)) => {
                let result = self.expression(*result);
                let returns = &mut self.current_function().returns;
                *returns = match result.kind {
                    ExpressionKind::Call(..) => Returns::Calls.max(*returns),
                    _ => Returns::Values,
                };
                Statement::Return(result)
            }
            Written::Throw(error) => {
                let report = self.throw(*error);
                Statement::Expression(self.node_or_invalid(report, span))
            }
            Written::Try(word, blocks) => {
                let hint = "a `throw` ends the move: return `undefined` for a failure that the caller handles";
                self.unsupported(*word, "`try`", hint);
                let statements = blocks.iter().map(|&block| self.statement(block)).collect();
                Statement::Block(Block {
                    variables: Vec::new(),
                    statements,
                })
            }
            Written::Debugger => Statement::Debugger(span),
        })
    }

    fn plain_loop(&mut self, written: &syntax::Loop, span: Span) -> Loop {
        let (variables, (statements, test, update, (target, body))) = self.scoped(span, |this| {
            let start = this.declare_and_resolve(written.start.as_slice());
            let test = written.test.map(|test| this.expression(test));
            let update = written.update.map(|update| this.expression(update));
            (start, test, update, this.loop_body(written.body))
        });
        let start = Block {
            variables,
            statements,
        };
        Loop {
            target,
            span,
            start,
            test,
            tests_first: written.tests_first,
            update,
            body,
        }
    }

    fn loop_body(&mut self, body: StatementId) -> (TargetId, Statement) {
        self.with_target(TargetKind::Loop, |this| this.statement(body))
    }

    fn for_of(
        &mut self,
        keyword: Option<Keyword>,
        pattern: ExpressionId,
        items: ExpressionId,
        body: StatementId,
        span: Span,
    ) -> ForOf {
        let file = self.file.clone();
        let (variables, (items, pattern, (target, body))) = self.scoped(span, |this| {
            if let Some(keyword) = keyword.filter(|&keyword| keyword != Keyword::Var) {
                file.names_in(pattern)
                    .into_iter()
                    .for_each(|name| _ = this.declare(name, keyword));
            }
            let items = this.iterable(items);
            let pattern = match keyword {
                Some(keyword) => this.declaring_pattern(pattern, keyword),
                None => this.assigning_pattern(pattern),
            };
            (items, pattern, this.loop_body(body))
        });
        ForOf {
            target,
            variables,
            pattern,
            items,
            body,
        }
    }

    fn switch(&mut self, subject: ExpressionId, clauses: &[Clause], span: Span) -> Switch {
        let defaults = clauses.iter().filter(|clause| clause.test.is_none());
        if defaults.count() > 1 {
            let hint = "keep one";
            self.refuse(span, "this `switch` has more than one `default`", hint);
        }
        let subject = self.expression(subject);
        let (variables, (target, clauses)) = self.scoped(span, |this| {
            clauses
                .iter()
                .for_each(|clause| this.declare_lexical(&clause.body));
            this.with_target(TargetKind::Switch, |this| {
                let resolve = |clause: &Clause| {
                    let test = clause.test.map(|test| this.expression(test));
                    (test, this.statements(&clause.body))
                };
                clauses.iter().map(resolve).collect()
            })
        });
        // A jump to a `case` may skip any of the declarations.
        for &variable in &variables {
            let variable = &mut self.tree.variables[variable];
            variable.may_be_used_early = variable.keyword != Keyword::Function;
        }
        Switch {
            target,
            subject,
            variables,
            clauses,
        }
    }

    fn labelled(&mut self, label: &Name, body: StatementId) -> Result<Statement> {
        if self.find_label(label).is_some() {
            let message = format!("the label `{}` is inside another of that name", label.text);
            return Err(self.refuse(label.span, message, "rename one of them"));
        }
        let mut inner = body;
        while let syntax::Statement::Labelled(_, next) = self.file.statements[inner].0 {
            inner = next;
        }
        let is_loop = matches!(
            self.file.statements[inner].0,
            syntax::Statement::Loop(_) | syntax::Statement::ForOf(..)
        );
        let kind = TargetKind::Label(label.text.clone(), is_loop);
        let (target, body) = self.with_target(kind, |this| this.statement(body));
        Ok(Statement::Labelled(target, Box::new(body), label.span))
    }

    fn with_target<T>(
        &mut self,
        kind: TargetKind,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (TargetId, T) {
        let id = TargetId::new(self.target_count);
        self.target_count += 1;
        self.current_function().targets.push(Target { id, kind });
        let result = work(self);
        self.current_function().targets.pop();
        (id, result)
    }

    /// The target with this label, followed by those inside it.
    fn find_label(&mut self, label: &Name) -> Option<&[Target]> {
        let targets = &self.current_function().targets;
        let is_named = |target: &Target| matches!(&target.kind, TargetKind::Label(name, _) if *name == label.text);
        Some(&targets[targets.iter().position(is_named)?..])
    }

    fn break_target(&mut self, label: Option<&Name>, span: Span) -> Result<TargetId> {
        let target = match label {
            Some(label) => self.find_label(label).and_then(<[_]>::first),
            None => (self.current_function().targets.iter())
                .rfind(|target| !matches!(target.kind, TargetKind::Label(..))),
        };
        let hint = "it must be inside its loop, `switch` or label, with no function between";
        (target.map(|target| target.id))
            .ok_or_else(|| self.refuse(span, "this `break` has nothing to leave", hint))
    }

    fn continue_target(&mut self, label: Option<&Name>, span: Span) -> Result<TargetId> {
        let is_loop = |target: &&Target| target.kind == TargetKind::Loop;
        let target = match label {
            Some(label) => (self.find_label(label))
                .filter(|targets| matches!(targets[0].kind, TargetKind::Label(_, true)))
                .and_then(|targets| targets.iter().find(is_loop)),
            None => self.current_function().targets.iter().rfind(is_loop),
        };
        let hint = "it must be inside its loop, with no function between";
        (target.map(|target| target.id))
            .ok_or_else(|| self.refuse(span, "this `continue` has no loop", hint))
    }
}
