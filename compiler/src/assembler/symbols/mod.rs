//! Names and their scopes.
//!
//! The library's scope encloses the program's, so a program's own name hides the library's. Each
//! routine, test, use of a macro and round of a repetition has a scope inside the one where it was
//! written. A macro's arguments are evaluated in the scope of the call, which makes macros hygienic.

mod evaluate;

pub(super) use evaluate::{MAX_DEPTH, too_deep};

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::origin::Origin;
use super::problem::Problem;
use super::syntax::{Expression, ExpressionKind, Name, Processor, Statement};
use super::value::{AddressId, Value, register_named};
use crate::source::Span;

/// Bounds the search for a name that resembles an unknown one.
const MAX_NAMES_COMPARED: usize = 10_000;

/// A scope in which names are looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    index: usize,
    /// The number of ordinary labels so far in this scope. An `@name` is visible only where this
    /// number is the same as at its definition.
    local_label_group: usize,
}

impl Scope {
    pub(super) const LIBRARY: Self = Self::new(0);
    pub(super) const PROGRAM: Self = Self::new(1);

    const fn new(index: usize) -> Self {
        Self {
            index,
            local_label_group: 0,
        }
    }

    pub(super) fn start_local_label_group(&mut self) {
        self.local_label_group += 1;
    }

    /// The same scope, without regard to `@names`.
    pub(super) fn without_local_labels(self) -> Self {
        Self::new(self.index)
    }

    /// The key of a name in this scope.
    fn key(self, name: &Arc<str>) -> (Self, Arc<str>) {
        match name.starts_with('@') {
            true => (self, Arc::clone(name)),
            false => (self.without_local_labels(), Arc::clone(name)),
        }
    }
}

/// An expression with the scope in which it was written.
#[derive(Clone, Debug)]
pub(super) struct ScopedExpression {
    pub(super) expression: Rc<Expression>,
    pub(super) scope: Scope,
}

impl ScopedExpression {
    pub(super) fn new(expression: &Rc<Expression>, scope: Scope) -> Self {
        let expression = Rc::clone(expression);
        Self { expression, scope }
    }
}

pub(super) enum SymbolKind {
    Constant(ScopedExpression),
    Alias(ScopedExpression),
    /// What was passed for a macro's parameter, or an item of a repetition's list.
    Argument(ScopedExpression),
    /// A value of a repetition's range.
    Counter(i64),
    /// A label or a variable.
    Address(AddressId),
    /// The routine's position among the program's sections.
    Routine(usize),
}

/// Caches a symbol's value, and detects a definition that depends on itself.
#[derive(Clone, Copy, Default)]
pub(super) enum Evaluation {
    #[default]
    NotStarted,
    InProgress,
    Done(Value),
}

pub(super) struct Symbol {
    pub(super) name: Arc<str>,
    pub(super) origin: Origin,
    pub(super) kind: SymbolKind,
    pub(super) evaluation: Cell<Evaluation>,
    pub(super) used: Cell<bool>,
}

pub(super) struct Macro {
    pub(super) name: Name,
    pub(super) parameters: Rc<[Name]>,
    pub(super) body: Rc<[Statement]>,
    pub(super) scope: Scope,
}

pub(super) struct Symbols {
    pub(super) processor: Processor,
    parents: Vec<Option<Scope>>,
    /// In the order of their definitions.
    symbols: Vec<Symbol>,
    by_name: FxHashMap<(Scope, Arc<str>), usize>,
    macros: FxHashMap<(Scope, Arc<str>), Rc<Macro>>,
    addresses: Vec<Option<usize>>,
}

impl Symbols {
    pub(super) fn new(processor: Processor) -> Self {
        Self {
            processor,
            parents: vec![None, Some(Scope::LIBRARY)],
            symbols: Vec::new(),
            by_name: FxHashMap::default(),
            macros: FxHashMap::default(),
            addresses: Vec::new(),
        }
    }

    pub(super) fn scope_inside(&mut self, parent: Scope) -> Scope {
        self.parents.push(Some(parent));
        Scope::new(self.parents.len() - 1)
    }

    /// A scope and those around it, innermost first.
    pub(super) fn ancestors(&self, scope: Scope) -> impl Iterator<Item = Scope> {
        std::iter::successors(Some(scope), |scope| self.parents[scope.index])
    }

    pub(super) fn new_address_id(&mut self) -> AddressId {
        self.addresses.push(None);
        AddressId(self.addresses.len() - 1)
    }

    pub(super) fn address(&self, id: AddressId) -> Option<usize> {
        self.addresses[id.0]
    }

    pub(super) fn set_address(&mut self, id: AddressId, address: usize) {
        self.addresses[id.0] = Some(address);
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Symbol> {
        self.symbols.iter()
    }

    /// The symbol of that name in this scope, ignoring the enclosing ones.
    pub(super) fn find_here(&self, name: &Arc<str>, scope: Scope) -> Option<&Symbol> {
        Some(&self.symbols[*self.by_name.get(&scope.key(name))?])
    }

    pub(super) fn find(&self, name: &Arc<str>, scope: Scope) -> Option<&Symbol> {
        self.ancestors(scope)
            .find_map(|scope| self.find_here(name, scope))
    }

    pub(super) fn unknown(&self, name: &Name, scope: Scope) -> Problem {
        let problem = Problem::new(name.span, format!("unknown name `{}`", name.text));
        if let Some(hidden) = self.iter().find(|symbol| symbol.name == name.text) {
            let problem = problem.suggesting(&name.text, []);
            return problem.with_related(hidden.origin.span, "this one is out of scope");
        }
        let symbols = self.iter().take(MAX_NAMES_COMPARED);
        let visible = symbols.filter(|symbol| self.find(&symbol.name, scope).is_some());
        problem.suggesting(&name.text, visible.map(|symbol| &*symbol.name))
    }

    /// If the operand is a macro's parameter, gives the argument that was passed for it.
    pub(super) fn resolve_parameters(&self, operand: &ScopedExpression) -> ScopedExpression {
        let mut operand = operand;
        while let ExpressionKind::Name(name) = &operand.expression.kind
            && let Some(symbol) = self.find(&name.text, operand.scope)
            && let SymbolKind::Argument(argument) = &symbol.kind
        {
            operand = argument;
        }
        operand.clone()
    }

    /// Defines a name. If the name is a macro's parameter, defines the name that was passed for it
    /// instead. Returns the name that was defined.
    pub(super) fn define(
        &mut self,
        name: &Name,
        scope: Scope,
        origin: Origin,
        kind: SymbolKind,
    ) -> Result<Arc<str>, Problem> {
        if let Some(symbol) = self.find(&name.text, scope)
            && let SymbolKind::Argument(argument) = &symbol.kind
            && let ScopedExpression { expression, scope } = argument.clone()
            && let ExpressionKind::Name(passed) = &expression.kind
        {
            return self.define(passed, scope, origin, kind);
        }
        if self.processor == Processor::Ghc && register_named(&name.text).is_some() {
            let message = format!("`{}` is a register, so it cannot be defined", name.text);
            return Err(Problem::new(name.span, message));
        }
        self.bind(name, scope, origin, kind)?;
        Ok(Arc::clone(&name.text))
    }

    /// Defines the name in this scope, even if it hides a parameter or a register.
    pub(super) fn bind(
        &mut self,
        name: &Name,
        scope: Scope,
        origin: Origin,
        kind: SymbolKind,
    ) -> Result<(), Problem> {
        if let Some(first) = self.find_here(&name.text, scope) {
            return Err(defined_twice(name, first.origin.span));
        }
        let key = scope.key(&name.text);
        self.by_name.insert(key, self.symbols.len());
        self.symbols.push(Symbol {
            name: Arc::clone(&name.text),
            origin,
            kind,
            evaluation: Cell::default(),
            used: Cell::new(false),
        });
        Ok(())
    }

    pub(super) fn define_macro(&mut self, definition: Macro) -> Result<(), Problem> {
        let name = definition.name.clone();
        let scope = definition.scope.without_local_labels();
        let key = (scope, Arc::clone(&name.text));
        match self.macros.insert(key, Rc::new(definition)) {
            Some(first) => Err(defined_twice(&name, first.name.span)),
            None => Ok(()),
        }
    }

    pub(super) fn find_macro(&self, name: &Arc<str>, scope: Scope) -> Option<Rc<Macro>> {
        let mut scopes = self.ancestors(scope).map(Scope::without_local_labels);
        scopes.find_map(|scope| self.macros.get(&(scope, Arc::clone(name))).cloned())
    }

    /// The error for a statement whose first word is neither one of `mnemonics` nor a macro.
    pub(super) fn unknown_instruction(&self, name: &Name, mnemonics: &[&str]) -> Problem {
        let problem = Problem::new(name.span, format!("unknown instruction `{}`", name.text));
        let macros = self.macros.values().map(|definition| &definition.name);
        let same_name = macros.clone().filter(|other| other.text == name.text);
        if let Some(span) = same_name.map(|other| other.span).min() {
            return problem.with_related(span, "this macro comes too late, or is out of scope");
        }
        let is_few = self.macros.len() <= MAX_NAMES_COMPARED;
        let macros = macros.filter(|_| is_few).map(|name| &*name.text);
        problem.suggesting(&name.text, macros.chain(mnemonics.iter().copied()))
    }
}

fn defined_twice(name: &Name, first: Span) -> Problem {
    Problem::new(name.span, format!("`{}` is defined twice", name.text))
        .with_related(first, "first defined here")
}
