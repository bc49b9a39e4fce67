//! How a front end writes a program.
//!
//! Code is added in the order in which it runs. The builder finds what each closure captures, and
//! later stages find the tail calls, so a front end need track neither. After `jump`, `branch`,
//! `return_value` or `fail`, whatever is added before the next `place` is dropped as unreachable.

use super::captures::{self, Captures};
use super::{
    Block, BlockId, DebugTables, Exit, Function, FunctionId, Global, GlobalId, Instruction, Named,
    Operand, Operands, Operation, Origin, Program, START, Transfer, Variable,
};
use crate::source::Span;

/// An immutable value. It may be used wherever its definition is sure to have run, in nested
/// functions too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    /// The function that a variable belongs to.
    owner: Option<FunctionId>,
    operand: Operand,
}

impl Value {
    pub(crate) fn as_integer(self) -> Option<i32> {
        match self.operand {
            Operand::Integer(integer) => Some(integer),
            _ => None,
        }
    }

    pub(crate) const fn integer(integer: i32) -> Self {
        Self {
            owner: None,
            operand: Operand::Integer(integer),
        }
    }
}

/// A mutable local variable. Each run of its declaration makes a fresh one, which closures share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Local(Value);

/// A join point or loop header of the open function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Label(BlockId);

/// A program under construction.
#[derive(Default)]
pub(crate) struct Builder {
    functions: Vec<Function>,
    captures: Vec<Captures>,
    globals: Vec<Global>,
    debug: DebugTables,
    /// The functions that have been begun and not ended, each with the block that it has reached.
    open: Vec<(FunctionId, BlockId)>,
    scope: Option<Span>,
}

impl Builder {
    /// Names a function, whose body may come at any later time.
    pub(crate) fn declare_function(&mut self, name: &str, span: Span) -> FunctionId {
        let name = self.debug.name(name, span);
        self.functions.push(Function {
            name,
            blocks: vec![Block::new(Exit::unreachable(self.debug.place(name, span)))],
            variable_count: 0,
            is_cold: false,
            variable_names: Vec::new(),
        });
        self.captures.push(Captures::default());
        FunctionId::new(self.functions.len() - 1)
    }

    /// Starts a function's body and gives its parameters. Any open function waits for it to end.
    pub(crate) fn begin_function(&mut self, function: FunctionId, arity: usize) -> Vec<Value> {
        self.open.push((function, START));
        self.scope = None;
        let parameters = (0..arity).map(|_| self.function().new_variable()).collect();
        self.function().blocks[START].parameters = parameters;
        self.place(Label(START))
    }

    /// Says that the open function seldom runs.
    pub(crate) fn mark_cold(&mut self) {
        self.function().is_cold = true;
    }

    /// Returns `result` from the open function, and goes back to the one that was open before.
    pub(crate) fn end_function(&mut self, result: Value, span: Span) {
        self.return_value(result, span);
        self.forget_superseded_names();
        self.open.pop();
        self.scope = None;
    }

    /// A function as a value, with what it captures as things stand here.
    ///
    /// This may be asked for any number of times, before the body is built, inside it, or in other
    /// functions, which is all that recursion needs. Each [`Value`] and [`Local`] that the function
    /// uses, itself or through the functions that it mentions, must be defined by this point.
    pub(crate) fn closure(&mut self, function: FunctionId, span: Span) -> Value {
        self.operate(Operation::Closure(function), &[], span)
    }

    pub(crate) fn call(&mut self, callee: Value, arguments: &[Value], span: Span) -> Value {
        self.operate(Operation::Apply, &[arguments, &[callee]].concat(), span)
    }

    /// Adds an instruction, and gives its result, or 0 if it has none.
    pub(crate) fn operate(&mut self, operation: Operation, values: &[Value], span: Span) -> Value {
        let instruction = Instruction {
            result: self.function().new_variable(),
            operation,
            operands: self.operands(values),
            origin: self.origin(span),
        };
        let result = self.value(instruction.result);
        self.block().instructions.push(instruction);
        if operation.has_value() {
            result
        } else {
            Value::integer(0)
        }
    }

    /// Tells debuggers that the variables named from now on can be used only in this text, or
    /// else anywhere in their function.
    pub(crate) fn scope(&mut self, text: Option<Span>) {
        self.scope = text;
    }

    /// Gives a value a name for debuggers to show. Use the result in its place.
    pub(crate) fn bind(&mut self, name: &str, value: Value, span: Span) -> Value {
        let copy = self.operate(Operation::Copy, &[value], span);
        self.name(copy, name, false, span);
        copy
    }

    /// Tells debuggers that the variables named so far can be used in all of the open function.
    pub(crate) fn mark_parameters(&mut self) {
        let (function, _) = self.position();
        let (function, names) = (&self.functions[function], &mut self.debug.names);
        for named in &function.variable_names {
            names[named.name].scope = Some(names[function.name].span);
        }
    }

    /// Declares a mutable variable. One that is never assigned is better bound as a plain value.
    pub(crate) fn local(&mut self, name: &str, initial: Value, span: Span) -> Local {
        let cell = self.operate(Operation::NewCell, &[initial], span);
        self.name(cell, name, true, span);
        Local(cell)
    }

    pub(crate) fn read(&mut self, local: Local, span: Span) -> Value {
        self.operate(Operation::GetCell, &[local.0], span)
    }

    pub(crate) fn assign(&mut self, local: Local, value: Value, span: Span) {
        self.operate(Operation::SetCell, &[value, local.0], span);
    }

    pub(crate) fn declare_global(&mut self, name: &str, span: Span) -> GlobalId {
        self.globals.push(Global {
            name: Some(self.debug.name(name, span)),
            mutable: false,
        });
        GlobalId::new(self.globals.len() - 1)
    }

    /// Gives a global its first value: once, in the entry function, before anything reads it.
    pub(crate) fn define_global(&mut self, global: GlobalId, value: Value, span: Span) {
        self.operate(Operation::DefineGlobal(global), &[value], span);
    }

    pub(crate) fn read_global(&mut self, global: GlobalId, span: Span) -> Value {
        self.operate(Operation::GetGlobal(global), &[], span)
    }

    pub(crate) fn assign_global(&mut self, global: GlobalId, value: Value, span: Span) {
        self.globals[global].mutable = true;
        self.operate(Operation::SetGlobal(global), &[value], span);
    }

    /// A label that jumps pass `arity` values to. It may be jumped to before and after its `place`.
    pub(crate) fn label(&mut self, arity: usize) -> Label {
        let mut block = Block::new(Exit::unreachable(self.block().exit.origin));
        block.parameters = (0..arity).map(|_| self.function().new_variable()).collect();
        Label(self.function().add_block(block))
    }

    /// Goes on at a label, and gives the values passed to it. Nothing falls through: jump first.
    pub(crate) fn place(&mut self, label: Label) -> Vec<Value> {
        let (function, _) = self.position();
        self.open.pop();
        self.open.push((function, label.0));
        let parameters = self.block().parameters.clone();
        parameters
            .iter()
            .map(|&parameter| self.value(parameter))
            .collect()
    }

    pub(crate) fn jump(&mut self, label: Label, arguments: &[Value], span: Span) {
        self.leave(Transfer::Jump(label.0), arguments, span);
    }

    /// Goes to `yes`, or to `no` if the condition is 0. Neither label takes values.
    pub(crate) fn branch(&mut self, condition: Value, yes: Label, no: Label, span: Span) {
        let origin = self.origin(span);
        let [yes, no] = [yes, no].map(|label| {
            let edge = Block::new(Exit::goto(label.0, origin));
            self.function().add_block(edge)
        });
        self.leave(Transfer::Branch(yes, no), &[condition], span);
    }

    pub(crate) fn return_value(&mut self, result: Value, span: Span) {
        self.leave(Transfer::Return, &[result], span);
    }

    /// Faults. The source map keeps the message, and the culprit is left on the data stack.
    pub(crate) fn fail(&mut self, message: &str, culprit: Option<Value>, span: Span) {
        let message = self.debug.message(message);
        self.leave(Transfer::Fail(message), culprit.as_slice(), span);
    }

    /// Traces a value, with a text for the source map.
    pub(crate) fn log(&mut self, text: &str, value: Value, span: Span) {
        let text = self.debug.message(text);
        self.operate(Operation::Log(text), &[value], span);
    }

    /// The finished program. `entry` takes the entry frame's arguments, and nothing may mention it.
    pub(crate) fn finish(mut self, entry: FunctionId) -> Program {
        super::environments::share(&mut self.functions, &mut self.captures);
        captures::close(&mut self.functions, self.captures);
        self.functions.iter_mut().for_each(Function::tidy);
        Program {
            functions: self.functions,
            globals: self.globals,
            entry,
            debug: self.debug,
        }
    }

    fn leave(&mut self, transfer: Transfer, values: &[Value], span: Span) {
        self.block().exit = Exit::new(transfer, self.operands(values), self.origin(span));
        let unreachable = self.label(0);
        self.place(unreachable);
    }

    fn name(&mut self, value: Value, name: &str, cell: bool, span: Span) {
        let owner = self.function().name;
        let name = self.debug.local(name, span, owner, self.scope);
        let named = value.operand.variable().map(|variable| Named {
            variable,
            name,
            cell,
            call: None,
        });
        self.function().variable_names.extend(named);
    }

    /// A front end may give a variable a second home, after which the first is out of date.
    fn forget_superseded_names(&mut self) {
        let mut names = std::mem::take(&mut self.function().variable_names);
        let mut seen = rustc_hash::FxHashSet::default();
        names.reverse();
        names.retain(|named| {
            let name = &self.debug.names[named.name];
            seen.insert((name.span, &name.text))
        });
        names.reverse();
        self.function().variable_names = names;
    }

    fn operands(&mut self, values: &[Value]) -> Operands {
        let (id, _) = self.position();
        let operand = |value: &Value| match (value.owner, value.operand) {
            (Some(owner), Operand::Variable(variable)) if owner != id => self.captures[id]
                .capture((owner, variable), &mut self.functions[id])
                .into(),
            (_, operand) => operand,
        };
        values.iter().map(operand).collect()
    }

    fn value(&self, variable: Variable) -> Value {
        Value {
            owner: Some(self.position().0),
            operand: variable.into(),
        }
    }

    fn origin(&mut self, span: Span) -> Origin {
        let name = self.function().name;
        self.debug.place(name, span)
    }

    fn position(&self) -> (FunctionId, BlockId) {
        *self.open.last().expect("code is added inside a function")
    }

    fn function(&mut self) -> &mut Function {
        let (function, _) = self.position();
        &mut self.functions[function]
    }

    fn block(&mut self) -> &mut Block {
        let (_, block) = self.position();
        &mut self.function().blocks[block]
    }
}
