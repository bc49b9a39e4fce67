//! From a typed [`Tree`] to the IR. Only the functions that the program can reach are lowered.
//!
//! `false` is 0, and `true` is 1. The runtime implements arrays, maps and sets.

mod array;
mod assignment;
mod equality;
mod expression;
mod function;
mod iteration;
mod missing;
mod object;
mod reference;
mod report;
mod routine;
mod statement;
mod variable;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::equality::Comparers;
use self::variable::StoredVariable;
use super::tree::{Expression, LambdaId, TargetId, Tree, VariableId};
use super::types::{ResultContext, Type, Typing};
use crate::ir::{Builder, FunctionId, Label, Operation, Program, Value};
use crate::lisp::foreign::{Exports, Library, Linker};
use crate::source::{Sources, Span};

const ZERO: Value = Value::integer(0);
const ONE: Value = Value::integer(1);

/// A file and its imports, free of errors.
pub(super) struct Unit {
    pub tree: Tree,
    pub typing: Typing,
    pub library: Library,
    pub runtime: Exports,
}

/// What a program does after its top level.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    /// It runs any tests, and then calls `main`.
    Main,
    Return(LambdaId),
    /// It runs the test with this index.
    Test(usize),
}

struct Lowering<'a, 'b, 'c> {
    tree: &'a Tree,
    typing: &'a Typing,
    runtime: &'a Exports,
    linker: &'a mut Linker<'b, 'c>,
    /// Where each field is in every object that has it.
    slots: FxHashMap<Rc<str>, usize>,
    stored: FxHashMap<VariableId, StoredVariable>,
    functions: FxHashMap<LambdaId, FunctionId>,
    /// Functions that have been referred to, and whose bodies are still to come.
    pending: Vec<LambdaId>,
    /// How the current function's result is used.
    result_context: ResultContext,
    breaks: FxHashMap<TargetId, Label>,
    continues: FxHashMap<TargetId, Label>,
    /// Where each enclosing chain of `?.` goes if an operand is missing.
    chains: Vec<Label>,
    comparers: Comparers,
    goal: Goal,
}

pub(super) fn program(unit: &Unit, sources: &Sources, start: Span, goal: Goal) -> Program {
    let tree = &unit.tree;
    let main = tree
        .main
        .filter(|_| !matches!(goal, Goal::Test(_)))
        .map(|main| &tree.lambdas[main]);
    let (arity, span) = main.map_or((0, start), |main| (main.parameters.len(), main.span));
    let used = unit.runtime.values().chain(&tree.lisp_exports);
    let (library, used) = (&unit.library, Vec::from_iter(used.copied()));
    let (slots, mut shapes) = (object::slots(&unit.typing), library.shapes(sources));
    unit.typing.add_shapes(tree, &slots, &mut shapes);
    let mut program = library.program(sources, &used, arity, span, |linker, arguments| {
        let mut lowering = Lowering {
            tree,
            typing: &unit.typing,
            runtime: &unit.runtime,
            linker,
            slots,
            stored: FxHashMap::default(),
            functions: FxHashMap::default(),
            pending: Vec::new(),
            result_context: ResultContext::Value,
            breaks: FxHashMap::default(),
            continues: FxHashMap::default(),
            chains: Vec::new(),
            comparers: Comparers::default(),
            goal,
        };
        for module in &tree.modules {
            lowering.enter_module(&module.variables);
            lowering.statements(&module.statements);
        }
        if tree.imports_node {
            lowering.call_runtime(
                "run-tests",
                &[Value::integer(matches!(goal, Goal::Test(_)).into())],
                span,
            );
        }
        let result = match (goal, tree.main) {
            (Goal::Return(function), _) => lowering.closure(function, span),
            (Goal::Main, Some(main)) => {
                let result = lowering.call_lambda(main, arguments.to_vec(), span);
                lowering.check_present(result, unit.typing.results[&main], span)
            }
            _ => ZERO,
        };
        lowering.lower_pending();
        lowering.lower_comparers();
        result
    });
    program.debug.shapes = shapes.into();
    program
}

impl Lowering<'_, '_, '_> {
    fn builder(&mut self) -> &mut Builder {
        self.linker.builder()
    }

    fn type_of(&self, expression: &Expression) -> Type {
        self.typing.types[&expression.id]
    }

    fn operate<const N: usize>(
        &mut self,
        operation: Operation,
        values: [Value; N],
        span: Span,
    ) -> Value {
        self.builder().operate(operation, &values, span)
    }

    /// Calls a function of the runtime.
    fn call_runtime(&mut self, name: &str, arguments: &[Value], span: Span) -> Value {
        let function = self.linker.read(self.runtime[name], span);
        self.builder().call(function, arguments, span)
    }

    fn labels<const N: usize>(&mut self) -> [Label; N] {
        [(); N].map(|()| self.builder().label(0))
    }

    fn jump(&mut self, label: Label, span: Span) {
        self.builder().jump(label, &[], span);
    }

    /// Falls through to a label.
    fn fall_through(&mut self, label: Label, span: Span) {
        self.jump(label, span);
        self.builder().place(label);
    }

    /// Emits the code of `work`, to run only if the condition is not 0.
    fn when(&mut self, condition: Value, span: Span, work: impl FnOnce(&mut Self)) {
        let [yes, end] = self.labels();
        self.builder().branch(condition, yes, end, span);
        self.builder().place(yes);
        work(self);
        self.fall_through(end, span);
    }

    /// What `yes` gives if the condition is not 0, and otherwise what `no` gives.
    fn choose(
        &mut self,
        condition: Value,
        span: Span,
        yes: impl FnOnce(&mut Self) -> Value,
        no: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        match condition.as_integer() {
            Some(0) => return no(self),
            Some(_) => return yes(self),
            None => {}
        }
        let join = self.builder().label(1);
        self.when(condition, span, |this| {
            let value = yes(this);
            this.builder().jump(join, &[value], span)
        });
        let other = no(self);
        self.builder().jump(join, &[other], span);
        self.builder().place(join)[0]
    }

    /// `value`, or what `other` gives if the condition is 0.
    fn unless(
        &mut self,
        condition: Value,
        value: Value,
        span: Span,
        other: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        self.choose(condition, span, |_| value, other)
    }

    fn not(&mut self, value: Value, span: Span) -> Value {
        self.operate(Operation::Equal, [value, ZERO], span)
    }
}
