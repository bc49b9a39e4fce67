//! Names and their scopes.
//!
//! The library's scope encloses the program's, so a program's own name hides the library's. Each
//! routine, test, use of a macro and round of a repetition has a scope inside the one where it was
//! written. A macro's arguments keep the scope of its user, so neither side captures the other's names.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Processor;
use super::origin::Origin;
use super::problem::Problem;
use super::syntax::{Expression, ExpressionKind, Name, Statement};
use super::value::{Value, register_named};
use crate::source::Span;

/// Bounds the search for a name that resembles an unknown one.
const MAX_NAMES_COMPARED: usize = 10_000;

/// A position from which names are looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    index: usize,
    /// How many ordinary labels the scope has had so far. An `@name` lasts from one to the next.
    stretch: usize,
}

impl Scope {
    pub(super) const LIBRARY: Self = Self::new(0);
    pub(super) const PROGRAM: Self = Self::new(1);

    const fn new(index: usize) -> Self {
        Self { index, stretch: 0 }
    }

    pub(super) fn begin_stretch(&mut self) {
        self.stretch += 1;
    }

    /// The same scope, without regard to `@names`.
    pub(super) fn whole(self) -> Self {
        Self::new(self.index)
    }

    fn holding(self, name: &str) -> Self {
        if name.starts_with('@') {
            self
        } else {
            self.whole()
        }
    }
}

/// An expression with the scope in which it was written.
#[derive(Clone, Debug)]
pub(super) struct Scoped {
    pub(super) expression: Rc<Expression>,
    pub(super) scope: Scope,
}

impl Scoped {
    pub(super) fn new(expression: &Rc<Expression>, scope: Scope) -> Self {
        let expression = Rc::clone(expression);
        Self { expression, scope }
    }
}

/// An address in code or data, which is not known until the program is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place(usize);

pub(super) enum Meaning {
    Constant(Scoped),
    Alias(Scoped),
    /// What was passed for a macro's parameter, or an item of a repetition's list.
    Argument(Scoped),
    /// A value of a repetition's range.
    Counter(i64),
    /// A label or a variable.
    Place(Place),
    /// The routine's position among the program's sections.
    Routine(usize),
}

/// How far the evaluation of a symbol has come. Each is evaluated once, however often it is used.
#[derive(Clone, Copy, Default)]
pub(super) enum Progress {
    #[default]
    NotBegun,
    Begun,
    Done(Value),
}

pub(super) struct Symbol {
    pub(super) name: Arc<str>,
    pub(super) origin: Origin,
    pub(super) meaning: Meaning,
    pub(super) progress: Cell<Progress>,
    pub(super) used: Cell<bool>,
}

impl Symbol {
    pub(super) fn name(&self) -> Name {
        let (text, span) = (Arc::clone(&self.name), self.origin.span);
        Name { text, span }
    }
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
    pub(super) fn outwards(&self, scope: Scope) -> impl Iterator<Item = Scope> {
        std::iter::successors(Some(scope), |scope| self.parents[scope.index])
    }

    pub(super) fn new_place(&mut self) -> Place {
        self.addresses.push(None);
        Place(self.addresses.len() - 1)
    }

    pub(super) fn address(&self, place: Place) -> Option<usize> {
        self.addresses[place.0]
    }

    pub(super) fn set_address(&mut self, place: Place, address: usize) {
        self.addresses[place.0] = Some(address);
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Symbol> {
        self.symbols.iter()
    }

    /// The symbol of that name in this very scope.
    pub(super) fn find_here(&self, name: &Arc<str>, scope: Scope) -> Option<&Symbol> {
        let index = self.by_name.get(&(scope.holding(name), Arc::clone(name)))?;
        Some(&self.symbols[*index])
    }

    pub(super) fn find(&self, name: &Arc<str>, scope: Scope) -> Option<&Symbol> {
        self.outwards(scope)
            .find_map(|scope| self.find_here(name, scope))
    }

    pub(super) fn unknown(&self, name: &Name, scope: Scope) -> Problem {
        let problem = Problem::new(name.span, format!("unknown name `{}`", name.text));
        if let Some(hidden) = self.iter().find(|symbol| symbol.name == name.text) {
            return problem.with_related(hidden.origin.span, "this one is out of scope");
        }
        let names = self
            .iter()
            .take(MAX_NAMES_COMPARED)
            .map(|symbol| &symbol.name);
        let visible = names.filter(|name| self.find(name, scope).is_some());
        problem.suggesting(&name.text, visible.map(|name| &**name))
    }

    /// Follows a macro's parameters back to what its user wrote.
    pub(super) fn as_written(&self, operand: &Scoped) -> Scoped {
        let mut operand = operand;
        while let ExpressionKind::Name(name) = &operand.expression.kind
            && let Some(symbol) = self.find(&name.text, operand.scope)
            && let Meaning::Argument(argument) = &symbol.meaning
        {
            operand = argument;
        }
        operand.clone()
    }

    /// Defines a name, or, if it is a parameter, the name that was passed for it. Gives that name.
    pub(super) fn define(
        &mut self,
        name: &Name,
        scope: Scope,
        origin: Origin,
        meaning: Meaning,
    ) -> Result<Arc<str>, Problem> {
        if let Some(symbol) = self.find(&name.text, scope)
            && let Meaning::Argument(argument) = &symbol.meaning
            && let Scoped { expression, scope } = argument.clone()
            && let ExpressionKind::Name(passed) = &expression.kind
        {
            return self.define(passed, scope, origin, meaning);
        }
        if self.processor == Processor::Ghc && register_named(&name.text).is_some() {
            let message = format!("`{}` is a register, so it cannot be defined", name.text);
            return Err(Problem::new(name.span, message));
        }
        self.bind(name, scope, origin, meaning)?;
        Ok(Arc::clone(&name.text))
    }

    /// Gives a meaning to exactly this name in exactly this scope.
    pub(super) fn bind(
        &mut self,
        name: &Name,
        scope: Scope,
        origin: Origin,
        meaning: Meaning,
    ) -> Result<(), Problem> {
        if let Some(first) = self.find_here(&name.text, scope) {
            return Err(defined_twice(name, first.origin.span));
        }
        let key = (scope.holding(&name.text), Arc::clone(&name.text));
        self.by_name.insert(key, self.symbols.len());
        self.symbols.push(Symbol {
            name: Arc::clone(&name.text),
            origin,
            meaning,
            progress: Cell::default(),
            used: Cell::new(false),
        });
        Ok(())
    }

    pub(super) fn define_macro(&mut self, definition: Macro) -> Result<(), Problem> {
        let name = definition.name.clone();
        let key = (definition.scope.whole(), Arc::clone(&name.text));
        match self.macros.insert(key, Rc::new(definition)) {
            Some(first) => Err(defined_twice(&name, first.name.span)),
            None => Ok(()),
        }
    }

    pub(super) fn find_macro(&self, name: &Arc<str>, scope: Scope) -> Option<Rc<Macro>> {
        let find_in = |scope: Scope| self.macros.get(&(scope.whole(), Arc::clone(name)));
        self.outwards(scope).find_map(find_in).cloned()
    }

    /// The error for a statement whose first word is neither one of `mnemonics` nor a macro.
    pub(super) fn unknown_instruction(&self, name: &Name, mnemonics: &[&str]) -> Problem {
        let problem = Problem::new(name.span, format!("unknown instruction `{}`", name.text));
        let macros = self.macros.values().map(|definition| &definition.name);
        let namesakes = macros.clone().filter(|other| other.text == name.text);
        if let Some(span) = namesakes.map(|other| other.span).min() {
            return problem.with_related(span, "this macro comes too late, or is out of scope");
        }
        let is_few = self.macros.len() <= MAX_NAMES_COMPARED;
        let known = macros
            .filter(|_| is_few)
            .map(|name| &*name.text)
            .chain(mnemonics.iter().copied());
        problem.suggesting(&name.text, known)
    }
}

fn defined_twice(name: &Name, first: Span) -> Problem {
    Problem::new(name.span, format!("`{}` is defined twice", name.text))
        .with_related(first, "first defined here")
}
