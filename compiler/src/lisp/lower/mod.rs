//! From a checked [`Tree`] to the IR. Only what the program can reach is lowered.

mod claim;
mod expression;
mod matching;

use rustc_hash::FxHashMap;

pub(super) use self::claim::Claim;
use super::schedule::schedule;
use super::syntax::Context;
use super::tree::{Lambda, Pattern, Statement, Tree, VariableId};
use crate::ir::{Builder, FunctionId, GlobalId, Label, Local, Value};
use crate::source::Span;

/// Where a variable lives.
#[derive(Clone, Copy)]
enum Storage<'a> {
    Value(Value),
    Local(Local),
    Global(GlobalId),
    Function(FunctionId),
    /// A function that nothing has referred to yet.
    Unneeded(&'a Lambda, Span),
}

/// What becomes of an expression's value. Each of these ends the current block.
#[derive(Clone, Copy)]
enum Destination {
    Return,
    Join(Label),
    /// To the first label, or to the second if it is 0.
    Branch(Label, Label),
    /// To the label, or out of the test if it is 0.
    Claim(Label),
}

pub(super) struct Lowering<'a> {
    tree: &'a Tree,
    builder: &'a mut Builder,
    storage: FxHashMap<VariableId, Storage<'a>>,
    /// Functions that have been referred to, and whose bodies are still to come.
    pending: Vec<(FunctionId, &'a Lambda)>,
    claims: Vec<Claim>,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(tree: &'a Tree, builder: &'a mut Builder) -> Self {
        Self {
            tree,
            builder,
            storage: FxHashMap::default(),
            pending: Vec::new(),
            claims: Vec::new(),
        }
    }

    /// Adds the given top-level statements, and those that they need, to the entry function.
    pub(super) fn top_level(&mut self, roots: impl IntoIterator<Item = usize>) {
        let all = &self.tree.statements;
        let statements: Vec<_> = schedule(all, roots)
            .into_iter()
            .map(|index| &all[index])
            .collect();
        let values = self.declare_functions(statements);
        for variable in values
            .iter()
            .flat_map(|statement| statement.pattern.variables())
        {
            let name = &self.tree.variables[variable].name;
            let global = self.builder.declare_global(&name.name, name.place.span);
            self.storage.insert(variable, Storage::Global(global));
        }
        for statement in values {
            self.statement(statement);
        }
    }

    /// Makes the functions among some statements known, and gives the rest.
    fn declare_functions(
        &mut self,
        statements: impl IntoIterator<Item = &'a Statement>,
    ) -> Vec<&'a Statement> {
        let is_value = |statement: &&'a Statement| match self.tree.function(statement) {
            Some((variable, lambda)) => {
                let function = Storage::Unneeded(lambda, statement.value.place.span);
                self.storage.insert(variable, function);
                false
            }
            None => true,
        };
        statements.into_iter().filter(is_value).collect()
    }

    /// Lowers every function that has been referred to, and gives the claims that tests make.
    pub(super) fn finish(mut self) -> Vec<Claim> {
        while let Some((function, lambda)) = self.pending.pop() {
            let arguments = self
                .builder
                .begin_function(function, lambda.parameters.len());
            for (&parameter, argument) in lambda.parameters.iter().zip(arguments) {
                self.initialise(parameter, argument);
            }
            self.send(&lambda.body, Destination::Return);
            self.builder
                .end_function(Value::integer(0), lambda.body.place.span);
        }
        self.claims
    }

    fn function(&mut self, name: &str, lambda: &'a Lambda, span: Span) -> FunctionId {
        let function = self.builder.declare_function(name, span);
        self.pending.push((function, lambda));
        function
    }

    pub(super) fn read(&mut self, variable: VariableId, span: Span) -> Value {
        match self.storage[&variable] {
            Storage::Value(value) => value,
            Storage::Local(local) => self.builder.read(local, span),
            Storage::Global(global) => self.builder.read_global(global, span),
            Storage::Function(function) => self.builder.closure(function, span),
            Storage::Unneeded(lambda, definition) => {
                let function =
                    self.function(&self.tree.variables[variable].name.name, lambda, definition);
                self.storage.insert(variable, Storage::Function(function));
                self.read(variable, span)
            }
        }
    }

    fn assign(&mut self, variable: VariableId, value: Value, span: Span) {
        match self.storage[&variable] {
            Storage::Local(local) => self.builder.assign(local, value, span),
            Storage::Global(global) => self.builder.assign_global(global, value, span),
            _ => unreachable!("an assigned variable has a place to be assigned in"),
        }
    }

    /// Gives a variable its first value.
    fn initialise(&mut self, id: VariableId, value: Value) {
        let variable = &self.tree.variables[id];
        let (name, place) = (&variable.name.name, variable.name.place);
        match self.storage.get(&id) {
            Some(&Storage::Global(global)) => self.builder.define_global(global, value, place.span),
            Some(_) => self.assign(id, value, place.span),
            None if variable.is_assigned => self.declare_local(id, value),
            // A debugger should not show the names that macros use for themselves.
            None if name.is_empty() || place.context != Context::Source => {
                self.storage.insert(id, Storage::Value(value));
            }
            None => {
                let named = self.builder.bind(name, value, place.span);
                self.storage.insert(id, Storage::Value(named));
            }
        }
    }

    fn declare_local(&mut self, variable: VariableId, value: Value) {
        let name = &self.tree.variables[variable].name;
        let local = self.builder.local(&name.name, value, name.place.span);
        self.storage.insert(variable, Storage::Local(local));
    }

    fn statement(&mut self, statement: &'a Statement) {
        let value = self.value(&statement.value);
        match statement.pattern {
            Pattern::Ignore => {}
            Pattern::Bind(variable) => self.initialise(variable, value),
            ref pattern => self.destructure(pattern, value, statement.value.place.span),
        }
    }
}
