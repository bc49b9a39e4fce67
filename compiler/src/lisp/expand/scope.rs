//! What names mean, and how one is looked up.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::built_in::{Form, Operator};
use super::module::Role;
use super::{Expander, Result};
use crate::lisp::macros::{Home, Macro};
use crate::lisp::syntax::{Context, Identifier, Place};
use crate::lisp::tree::{Record, VariableId};

/// Records and enums are named apart from values, so a variable `step` does not hide `(step a b)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Namespace {
    Value,
    Type,
}

#[derive(Clone)]
pub(super) enum Binding {
    Variable(VariableId),
    Form(Form),
    Operator(&'static Operator),
    Macro(Rc<Macro>),
    /// A record or a variant. As a value, a variant without fields.
    Constructor(Rc<Record>),
    /// The form that copies a record with some fields changed.
    Update(Rc<Record>),
    Enum(Identifier, Rc<[Rc<Record>]>),
}

impl Binding {
    pub(super) fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Variable(a), Self::Variable(b)) => a == b,
            (Self::Form(a), Self::Form(b)) => a == b,
            (Self::Operator(a), Self::Operator(b)) => a.name == b.name,
            (Self::Macro(a), Self::Macro(b)) => Rc::ptr_eq(a, b),
            (Self::Constructor(a), Self::Constructor(b)) | (Self::Update(a), Self::Update(b)) => {
                Rc::ptr_eq(a, b)
            }
            (Self::Enum(_, a), Self::Enum(_, b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }
}

pub(super) type Key = (Namespace, Rc<str>, Context);

pub(super) struct Definition {
    pub binding: Binding,
    pub place: Place,
}

/// The local scopes, in one table, so that a look-up costs the same however many are open.
#[derive(Default)]
pub(super) struct Locals {
    /// Each definition of a key, with the depth of its scope. The innermost is last.
    definitions: FxHashMap<Key, Vec<(usize, Definition)>>,
    scopes: Vec<Vec<Key>>,
}

impl Locals {
    pub(super) fn depth(&self) -> usize {
        self.scopes.len()
    }

    pub(super) fn open(&mut self) {
        self.scopes.push(Vec::new());
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &Key> {
        self.scopes.iter().flatten()
    }

    /// Whether the innermost scope defines a value of this name.
    pub(super) fn is_innermost(&self, name: &Identifier) -> bool {
        let key = (Namespace::Value, name.name.clone(), name.place.context);
        self.scopes.last().is_some_and(|keys| keys.contains(&key))
    }

    fn close_to(&mut self, depth: usize) {
        for key in self.scopes.drain(depth..).flatten() {
            self.definitions.get_mut(&key).and_then(Vec::pop);
        }
    }

    /// Defines a key in the innermost scope, and gives the place of a rival definition there.
    fn define(&mut self, key: Key, definition: Definition) -> Option<Place> {
        let depth = self.depth();
        self.scopes[depth - 1].push(key.clone());
        let stack = self.definitions.entry(key).or_default();
        let rival = stack.last().filter(|(at, _)| *at == depth);
        let rival = rival.map(|(_, rival)| rival.place);
        stack.push((depth, definition));
        rival
    }

    fn find(&self, key: &Key, depth: usize) -> Option<&Binding> {
        let stack = self.definitions.get(key)?;
        let visible = stack.partition_point(|(at, _)| *at <= depth);
        stack[..visible].last().map(|(_, found)| &found.binding)
    }
}

impl Expander<'_> {
    /// Does some work in the new scope of a form. Any further scopes that it opens are closed too.
    pub(super) fn scoped<T>(&mut self, form: Place, work: impl FnOnce(&mut Self) -> T) -> T {
        let (depth, outer) = (self.locals.depth(), self.scope.replace(form));
        self.locals.open();
        let result = work(self);
        self.scope = outer;
        self.locals.close_to(depth);
        result
    }

    pub(super) fn here(&self) -> Home {
        Home {
            module: self.module,
            depth: self.locals.depth(),
        }
    }

    /// Gives a name its meaning in the innermost scope, or else in the module.
    pub(super) fn define(&mut self, namespace: Namespace, name: &Identifier, binding: Binding) {
        let place = name.place;
        let key = (namespace, name.name.clone(), place.context);
        let definition = Definition { binding, place };
        let rival = if self.locals.depth() > 0 {
            self.locals.define(key, definition)
        } else {
            let module = &mut self.modules[self.module];
            let rival = module.definitions.insert(key, definition);
            rival
                .filter(|_| module.role != Role::Session)
                .map(|rival| rival.place)
        };
        if let Some(rival) = rival {
            let error = self
                .history
                .error(place, format!("`{name}` is defined twice"));
            let error = error.with_related(rival.span, "defined here too");
            self.problems
                .add(error.with_hint("rename one of them, or change a variable with `set!`"));
        }
    }

    pub(super) fn define_variable(&mut self, name: &Identifier) -> VariableId {
        let variable = self.new_variable(name.clone());
        self.index_variable(name);
        self.define(Namespace::Value, name, Binding::Variable(variable));
        variable
    }

    /// What a name means here, if anything.
    pub(super) fn find(&mut self, namespace: Namespace, name: &Identifier) -> Option<Binding> {
        let module = match self.definition_of(namespace, name, self.here()) {
            Ok(binding) => return Some(binding.clone()),
            Err(module) => module,
        };
        let key = (namespace, name.name.clone());
        let imported = self.find_import(module, &key, name.place);
        let is_library = self.modules[module].role == Role::Library;
        let internal = || self.internal.get(&key).filter(|_| is_library);
        imported.or_else(|| self.built_in.get(&key).or_else(internal).cloned())
    }

    /// What a name means in a scope. Unlike `find`, this is no use of an import.
    pub(super) fn meaning(
        &self,
        namespace: Namespace,
        name: &Identifier,
        home: Home,
    ) -> Option<&Binding> {
        let key = (namespace, name.name.clone());
        let imported = |module: usize| self.modules[module].imports.get(&key);
        let found = self.definition_of(namespace, name, home);
        found
            .map_or_else(imported, Some)
            .or(self.built_in.get(&key))
    }

    /// The definition that a name refers to, or else the module among whose imports to look.
    fn definition_of(
        &self,
        namespace: Namespace,
        name: &Identifier,
        mut home: Home,
    ) -> std::result::Result<&Binding, usize> {
        let mut key = (namespace, name.name.clone(), name.place.context);
        loop {
            let defined = || self.modules[home.module].definitions.get(&key);
            let found = self.locals.find(&key, home.depth);
            if let Some(binding) = found.or_else(|| defined().map(|found| &found.binding)) {
                return Ok(binding);
            }
            let expansion = self.history.expansion(key.2).ok_or(home.module)?;
            (key.2, home) = (expansion.outer, expansion.of.home);
        }
    }

    /// What the name of a value means here, which must be something.
    pub(super) fn resolve(&mut self, name: &Identifier) -> Result<Binding> {
        let found = self.find(Namespace::Value, name);
        found
            .iter()
            .for_each(|binding| self.index_use(name, binding));
        found.ok_or_else(|| self.unknown(Namespace::Value, name))
    }
}
