//! Which declaration each name means.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::dead_zone::Entity;
use super::{Resolver, Result, built_in};
use crate::frontend::{Reported, did_you_mean};
use crate::javascript::errors::refusal;
use crate::javascript::syntax::{Keyword, Name, Statement, StatementId};
use crate::javascript::tree::{LispValue, Variable, VariableId};
use crate::source::Span;

/// A module's exports, by their names.
pub(super) type Exports = BTreeMap<Rc<str>, Binding>;

#[derive(Clone)]
pub(super) enum Binding {
    Variable(VariableId),
    /// Another module's variable, which only that module may assign.
    Imported(VariableId),
    Lisp(LispValue),
    Namespace(Rc<Exports>),
    /// One of Node's modules or a part of it, by a path such as `node:assert.equal`.
    Node(Rc<str>),
    /// From an import that failed.
    Invalid,
}

struct Declared {
    binding: Binding,
    span: Span,
    /// How many scopes were open, its own included.
    depth: usize,
}

#[derive(Default)]
pub(super) struct Scopes {
    /// The declarations of each name that are in scope, the innermost last.
    declared: FxHashMap<Rc<str>, Vec<Declared>>,
    open: Vec<Vec<Rc<str>>>,
    /// For each variable, how many functions were open at its declaration.
    owners: Vec<usize>,
}

impl Scopes {
    fn innermost(&self, name: &str) -> Option<&Declared> {
        self.declared.get(name)?.last()
    }

    /// Whether the innermost scope declares the name.
    pub(super) fn is_declared_here(&self, name: &str) -> bool {
        self.innermost(name)
            .is_some_and(|declared| declared.depth == self.open.len())
    }

    /// Whether the innermost scope is that of a module.
    pub(super) fn is_at_top_level(&self) -> bool {
        self.open.len() == 1
    }

    pub(super) fn find(&self, name: &str) -> Option<Binding> {
        Some(self.innermost(name)?.binding.clone())
    }
}

impl Resolver<'_, '_> {
    /// Does `work` in a new scope, and also gives the variables that it declared there.
    pub(super) fn scoped<T>(
        &mut self,
        text: Span,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (Vec<VariableId>, T) {
        self.scopes.open.push(Vec::new());
        let result = work(self);
        let names = self.scopes.open.pop().unwrap_or_default();
        let forget = |name| match self.scopes.declared.get_mut(&name)?.pop()?.binding {
            Binding::Variable(variable) => Some(variable),
            _ => None,
        };
        let variables: Vec<_> = names.into_iter().filter_map(forget).collect();
        variables
            .iter()
            .for_each(|&variable| self.tree.variables[variable].scope = text);
        (variables, result)
    }

    pub(super) fn bind(&mut self, name: &Name, binding: Binding) {
        let depth = self.scopes.open.len();
        if self.scopes.is_declared_here(&name.text) {
            self.refuse_redeclaration(name);
        }
        let span = name.span;
        let declarations = self.scopes.declared.entry(name.text.clone()).or_default();
        declarations.push(Declared {
            binding,
            span,
            depth,
        });
        self.scopes.open[depth - 1].push(name.text.clone());
    }

    pub(super) fn refuse_redeclaration(&mut self, name: &Name) -> Reported {
        let message = format!("`{}` is declared twice", name.text);
        let hint = "rename one of them, or assign to the first";
        let error = refusal(name.span, message, hint);
        self.problems.add(match self.scopes.innermost(&name.text) {
            Some(other) => error.with_related(other.span, "the other declaration"),
            None => error,
        })
    }

    /// A variable that is not in any scope yet.
    pub(super) fn new_variable(&mut self, name: &Name, keyword: Keyword) -> VariableId {
        self.scopes.owners.push(self.functions.len());
        self.tree.variables.push(Variable {
            name: name.clone(),
            keyword,
            scope: name.span,
            constant: None,
            lambda: None,
            is_assigned: false,
            is_captured: false,
            may_be_used_early: false,
            starts_undefined: keyword == Keyword::Var,
        });
        VariableId::new(self.tree.variables.len() - 1)
    }

    pub(super) fn declare(&mut self, name: &Name, keyword: Keyword) -> VariableId {
        let variable = self.new_variable(name, keyword);
        self.bind(name, Binding::Variable(variable));
        variable
    }

    /// Declares a block's `let`s, `const`s and functions, which are in scope from its start.
    pub(super) fn declare_lexical(&mut self, statements: &[StatementId]) {
        let file = self.file.clone();
        for (keyword, name) in file.declared_by(statements) {
            if keyword != Keyword::Var {
                self.declare(name, keyword);
            }
        }
        for &statement in statements {
            if let Statement::Class(name, class) = &file.statements[statement].0 {
                self.declare_statics(name, class);
            }
        }
    }

    /// Declares the `var`s of a function or module, each once.
    pub(super) fn declare_vars(&mut self, body: &[StatementId]) {
        let first = VariableId::new(self.tree.variables.len());
        for name in self.file.clone().var_names(body) {
            if !matches!(self.scopes.find(&name.text), Some(Binding::Variable(known)) if known >= first)
            {
                self.declare(name, Keyword::Var);
            }
        }
    }

    /// The variable of a name in a declaration, which was made when its scope was entered.
    pub(super) fn declared(&self, name: &Name) -> Result<VariableId> {
        match self.scopes.find(&name.text) {
            Some(Binding::Variable(variable)) => Ok(variable),
            _ => Err(Reported),
        }
    }

    pub(super) fn find(&mut self, name: &Name) -> Result<Binding> {
        match self.scopes.find(&name.text) {
            Some(Binding::Invalid) => Err(Reported),
            Some(binding) => Ok(binding),
            None if self.file.skipped_names.contains(&name.text) => Err(Reported),
            None => Err(self.unknown(name)),
        }
    }

    fn unknown(&mut self, name: &Name) -> Reported {
        if let Some((feature, hint)) = built_in::refused(&name.text) {
            return self.unsupported(name.span, feature, hint);
        }
        let known = self.scopes.open.iter().flatten().map(|name| &**name);
        let hint = did_you_mean(&name.text, known)
            .unwrap_or_else(|| "declare it with `let` or `const`, or import it".to_owned());
        self.refuse(name.span, format!("unknown name `{}`", name.text), hint)
    }

    /// Records a read or an assignment. Refuses one that is sure to come before the declaration.
    pub(super) fn use_variable(&mut self, id: VariableId, span: Span) -> Result<()> {
        let variable = &mut self.tree.variables[id];
        let inner_function = self.functions.get(self.scopes.owners[id]);
        if let Some(lambda) = inner_function.and_then(|open| open.lambda) {
            variable.is_captured = true;
            self.dead_zone.capture(lambda, Entity::Variable(id));
        } else {
            self.require_declared(id, span)?;
            self.dead_zone.mention(Entity::Variable(id));
        }
        Ok(())
    }

    /// Refuses a use that runs at once, if the variable's declaration comes later.
    pub(super) fn require_declared(&mut self, id: VariableId, span: Span) -> Result<()> {
        let variable = &self.tree.variables[id];
        if !matches!(variable.keyword, Keyword::Let | Keyword::Const)
            || self.dead_zone.is_declared(id)
        {
            return Ok(());
        }
        let message = format!("`{}` is used before its declaration", variable.name.text);
        let hint = "a name belongs to its whole block: move the declaration up, or rename it";
        let error = refusal(span, message, hint).with_related(variable.name.span, "declared here");
        Err(self.problems.add(error))
    }
}
