//! From a checked [`Tree`] to the IR. Only what the program can reach is lowered.

mod claim;
mod early;
mod expression;
mod matching;

use rustc_hash::FxHashMap;

pub(super) use self::claim::Claim;
use self::early::{mentioned_early, used_early};
use super::schedule::schedule;
use super::syntax::Context;
use super::tree::{Lambda, Pattern, Statement, Tree, VariableId};
use crate::ir::{Builder, FunctionId, GlobalId, Label, Local, Value};
use crate::source::Span;

const ZERO: Value = Value::integer(0);

/// Where a variable lives.
#[derive(Clone, Copy)]
enum Storage<'a> {
    Value(Value),
    Local(Local),
    Global(GlobalId),
    /// A global that has yet to be given its first value.
    NewGlobal(GlobalId),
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
    pub builder: Builder,
    storage: FxHashMap<VariableId, Storage<'a>>,
    /// For each variable that may be used too early, whether it has been defined.
    flags: FxHashMap<VariableId, Storage<'a>>,
    /// Functions that have been referred to, and whose bodies are still to come.
    pending: Vec<(FunctionId, &'a Lambda)>,
    claims: Vec<Claim>,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(tree: &'a Tree, builder: Builder) -> Self {
        Self {
            tree,
            builder,
            storage: FxHashMap::default(),
            flags: FxHashMap::default(),
            pending: Vec::new(),
            claims: Vec::new(),
        }
    }

    /// Adds the given top-level statements, and those that they need, to the entry function.
    pub(super) fn top_level(&mut self, roots: impl IntoIterator<Item = usize>) {
        self.top_level_except(roots, |_| false);
    }

    /// The same, but gives back the statements that `is_postponed` picks, to be run elsewhere.
    pub(super) fn top_level_except(
        &mut self,
        roots: impl IntoIterator<Item = usize>,
        is_postponed: impl Fn(usize) -> bool,
    ) -> Vec<&'a Statement> {
        let all = &self.tree.statements;
        let order = schedule(self.tree, roots);
        let values = self.declare_functions(all, order);
        for variable in variables(all, values.iter().copied()) {
            let name = &self.tree.variables[variable].name;
            let global = self.builder.declare_global(&name.name, name.place.span);
            self.storage.insert(variable, Storage::NewGlobal(global));
        }
        let (postponed, now): (Vec<_>, Vec<_>) =
            values.iter().partition(|&&index| is_postponed(index));
        let early = mentioned_early(self.tree, all, &now).into_iter();
        let early = early.filter(|&index| !is_postponed(index));
        for variable in variables(all, early.chain(postponed.iter().copied())) {
            self.initialise(variable, ZERO);
        }
        for variable in used_early(self.tree, all, &[&now[..], &postponed].concat()) {
            self.add_flag(variable);
        }
        now.iter().for_each(|&index| self.statement(&all[index]));
        postponed.iter().map(|&index| &all[index]).collect()
    }

    /// Within a test, a statement that is a claim has to hold.
    fn block(&mut self, statements: &'a [Statement], form: Span, is_in_test: bool) {
        let values = self.declare_functions(statements, (0..statements.len()).collect());
        self.builder.scope(Some(form));
        for variable in variables(statements, mentioned_early(self.tree, statements, &values)) {
            self.declare_local(variable, ZERO);
        }
        for variable in used_early(self.tree, statements, &values) {
            self.add_flag(variable);
            self.builder.scope(Some(form));
        }
        for statement in values.iter().map(|&index| &statements[index]) {
            if is_in_test && self.is_claim(statement) {
                self.insist(&statement.value);
                continue;
            }
            let value = self.value(&statement.value);
            self.builder
                .scope(Some(form.after(statement.value.place.span)));
            self.define(statement, value);
        }
    }

    /// Makes the functions among the chosen statements known, and gives the rest.
    fn declare_functions(
        &mut self,
        statements: &'a [Statement],
        mut chosen: Vec<usize>,
    ) -> Vec<usize> {
        chosen.retain(|&index| {
            let function = self.tree.function(&statements[index]);
            if let Some((variable, lambda)) = function {
                let span = statements[index].value.place.span;
                self.storage
                    .insert(variable, Storage::Unneeded(lambda, span));
            }
            function.is_none()
        });
        chosen
    }

    /// Lowers every function that has been referred to.
    pub(super) fn finish(mut self) -> Builder {
        while let Some((function, lambda)) = self.pending.pop() {
            let arguments = self
                .builder
                .begin_function(function, lambda.parameters.len());
            for (&parameter, argument) in lambda.parameters.iter().zip(arguments) {
                self.initialise(parameter, argument);
            }
            self.send(&lambda.body, Destination::Return);
            self.builder.end_function(ZERO, lambda.body.place.span);
        }
        self.builder
    }

    fn function(&mut self, name: &str, lambda: &'a Lambda, span: Span) -> FunctionId {
        let function = self.builder.declare_function(name, span);
        self.pending.push((function, lambda));
        function
    }

    pub(super) fn read(&mut self, variable: VariableId, span: Span) -> Value {
        if let Storage::Unneeded(lambda, definition) = self.storage[&variable] {
            let name = &self.tree.variables[variable].name.name;
            let function = self.function(name, lambda, definition);
            self.storage.insert(variable, Storage::Function(function));
        }
        self.check_flag(variable, span);
        self.load(self.storage[&variable], span)
    }

    fn assign(&mut self, variable: VariableId, value: Value, span: Span) {
        self.check_flag(variable, span);
        self.store(self.storage[&variable], value, span);
    }

    fn load(&mut self, storage: Storage, span: Span) -> Value {
        match storage {
            Storage::Value(value) => value,
            Storage::Local(local) => self.builder.read(local, span),
            Storage::Global(global) | Storage::NewGlobal(global) => {
                self.builder.read_global(global, span)
            }
            Storage::Function(function) => self.builder.closure(function, span),
            Storage::Unneeded(..) => unreachable!("a function is declared when it is first read"),
        }
    }

    fn store(&mut self, storage: Storage, value: Value, span: Span) {
        match storage {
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
            Some(&Storage::NewGlobal(global)) => {
                self.builder.define_global(global, value, place.span);
                self.storage.insert(id, Storage::Global(global));
            }
            Some(&storage) => {
                self.store(storage, value, place.span);
                self.raise_flag(id, place.span);
            }
            None if variable.assignments > 0 => self.declare_local(id, value),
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

    pub(super) fn statement(&mut self, statement: &'a Statement) {
        let value = self.value(&statement.value);
        self.define(statement, value);
    }

    fn define(&mut self, statement: &'a Statement, value: Value) {
        match statement.pattern {
            Pattern::Ignore => {}
            Pattern::Bind(variable) => self.initialise(variable, value),
            ref pattern => self.destructure(pattern, value, statement.value.place.span),
        }
    }
}

/// The variables that the chosen statements define.
fn variables(
    statements: &[Statement],
    chosen: impl IntoIterator<Item = usize>,
) -> impl Iterator<Item = VariableId> {
    chosen
        .into_iter()
        .flat_map(|index| statements[index].pattern.variables())
}
