//! From a checked [`Tree`] to the IR. Only what the program can reach is lowered.

mod claim;
mod early;
mod expression;
mod matching;

use rustc_hash::FxHashMap;

pub(super) use self::claim::Claim;
use self::claim::Region;
use self::early::{mentioned_early, used_early};
use super::schedule::schedule;
use super::syntax::{Context, Place};
use super::tree::{Lambda, Pattern, Statement, Tree, VariableId};
use crate::frontend::Storage;
use crate::ir::{Builder, FunctionId, Label, Value};
use crate::source::Span;

const ZERO: Value = Value::integer(0);

/// A function that a variable always holds.
#[derive(Clone, Copy)]
enum Function<'a> {
    Declared(FunctionId),
    /// Nothing has referred to it yet.
    Unneeded(&'a Lambda, Span, Region),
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
    /// To the label, without the value. It is in a test, so a question has to be true.
    Discard(Label),
}

pub(super) struct Lowering<'a> {
    tree: &'a Tree,
    pub builder: Builder,
    functions: FxHashMap<VariableId, Function<'a>>,
    /// Where the other variables are.
    homes: FxHashMap<VariableId, Storage>,
    /// For each variable that may be used too early, whether it has been defined.
    flags: FxHashMap<VariableId, Storage>,
    /// Functions that have been referred to, and whose bodies are still to come.
    pending: Vec<(FunctionId, &'a Lambda, Region)>,
    region: Region,
    claims: Vec<Claim>,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(tree: &'a Tree, builder: Builder) -> Self {
        Self {
            tree,
            builder,
            functions: FxHashMap::default(),
            homes: FxHashMap::default(),
            flags: FxHashMap::default(),
            pending: Vec::new(),
            region: Region::OutsideTest,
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
            self.homes.insert(variable, Storage::NewGlobal(global));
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

    fn block(&mut self, statements: &'a [Statement], form: Span) {
        let values = self.declare_functions(statements, (0..statements.len()).collect());
        for variable in used_early(self.tree, statements, &values) {
            // An empty scope hides the flag from debuggers.
            self.builder.scope(Some(Span::new(form.file(), 0..0)));
            self.add_flag(variable);
        }
        self.builder.scope(Some(form));
        for variable in variables(statements, mentioned_early(self.tree, statements, &values)) {
            let name = &self.tree.variables[variable].name;
            let home = Storage::zeroed(&mut self.builder, &name.name, false, name.place.span);
            self.homes.insert(variable, home);
        }
        for statement in values.iter().map(|&index| &statements[index]) {
            if matches!(statement.pattern, Pattern::Ignore)
                && !matches!(self.region, Region::OutsideTest)
            {
                let next = self.builder.label(0);
                self.send(&statement.value, Destination::Discard(next));
                self.builder.place(next);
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
                self.functions
                    .insert(variable, Function::Unneeded(lambda, span, self.region));
            }
            function.is_none()
        });
        chosen
    }

    pub(super) fn finish(mut self) -> Builder {
        self.lower_pending();
        self.builder
    }

    /// Lowers every function that has been referred to.
    fn lower_pending(&mut self) {
        while let Some((function, lambda, region)) = self.pending.pop() {
            self.region = region.inner();
            let arguments = self
                .builder
                .begin_function(function, lambda.parameters.len());
            for (&parameter, argument) in lambda.parameters.iter().zip(arguments) {
                self.initialise(parameter, argument);
            }
            self.builder.mark_parameters();
            self.send(&lambda.body, Destination::Return);
            self.builder.end_function(ZERO, lambda.body.place.span);
        }
    }

    fn function(
        &mut self,
        name: &str,
        lambda: &'a Lambda,
        span: Span,
        region: Region,
    ) -> FunctionId {
        let function = self.builder.declare_function(name, span);
        self.pending.push((function, lambda, region));
        function
    }

    pub(super) fn read(&mut self, variable: VariableId, span: Span) -> Value {
        let function = match self.functions.get(&variable) {
            Some(&Function::Declared(function)) => function,
            Some(&Function::Unneeded(lambda, definition, region)) => {
                let name = &self.tree.variables[variable].name.name;
                self.function(name, lambda, definition, region)
            }
            None => return self.home(variable, span).read(&mut self.builder, span),
        };
        self.functions
            .insert(variable, Function::Declared(function));
        self.builder.closure(function, span)
    }

    /// The home of a variable that is used at `span`, by when it must have been defined.
    fn home(&mut self, variable: VariableId, span: Span) -> Storage {
        if let Some(flag) = self.flags.get(&variable) {
            let name = &self.tree.variables[variable].name;
            let message = format!("`{name}` is used before it is defined");
            flag.require(&mut self.builder, &message, span);
        }
        self.homes[&variable]
    }

    /// Gives a variable its first value.
    fn initialise(&mut self, id: VariableId, value: Value) {
        let variable = &self.tree.variables[id];
        let (name, Place { span, context }) = (&variable.name.name, variable.name.place);
        let builder = &mut self.builder;
        let home = match self.homes.get(&id) {
            Some(home) => home.initialise(builder, value, span),
            None if variable.assignments > 0 => Storage::Local(builder.local(name, value, span)),
            // A debugger should not show the names that macros use for themselves.
            None if name.is_empty() || context != Context::Source => Storage::Value(value),
            None => Storage::Value(builder.bind(name, value, span)),
        };
        self.homes.insert(id, home);
        if let Some(flag) = self.flags.get(&id) {
            flag.assign(builder, Value::integer(1), span);
        }
    }

    /// Adds the flag that says whether a variable has been defined.
    fn add_flag(&mut self, variable: VariableId) {
        let name = &self.tree.variables[variable].name;
        let (text, span) = (format!("{name} is defined"), name.place.span);
        let is_global = self.tree.top_level_home(variable).is_some();
        let flag = Storage::zeroed(&mut self.builder, &text, is_global, span);
        self.flags.insert(variable, flag);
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
