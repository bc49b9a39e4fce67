//! The integers, pairs and tables that are known when the program is compiled, in whole or in part.

use crate::ir::{Function, Operand, Operation, Program, identifier};

identifier! {
    /// One of the [`KnownValues`].
    KnownId
}

/// What is known of a value. A part that is `None` may be anything.
#[derive(Clone, Copy, Debug)]
pub(super) enum Known {
    Integer(i32),
    Pair([Option<KnownId>; 2]),
    /// The closure that reads a table of stride 1, with the table's length and first items.
    TableReader(i32, Option<KnownId>),
}

#[derive(Clone, Debug, Default)]
pub(super) struct KnownValues {
    values: Vec<Known>,
    globals: Vec<Option<KnownId>>,
}

/// Only this many items of a table are looked at, so that a look-up takes constant time.
const MAX_INDEX: i32 = 64;

impl KnownValues {
    /// The values of the globals that are never assigned.
    pub(super) fn of_globals(program: &Program) -> Self {
        let mut known = Self {
            values: Vec::new(),
            globals: vec![None; program.globals.len()],
        };
        if !program.globals.is_empty() {
            known.add_variables(&program.functions[program.entry], program);
        }
        known
    }

    /// Gives what is known of each of the function's variables.
    pub(super) fn add_variables(
        &mut self,
        function: &Function,
        program: &Program,
    ) -> Vec<Option<KnownId>> {
        let mut variables = function.per_variable(None);
        for instruction in function.instructions() {
            let mut operand = |index: usize| match instruction.operands[index] {
                Operand::Variable(variable) => variables[variable],
                Operand::Integer(integer) => Some(self.add(Known::Integer(integer))),
                other => self.global(other),
            };
            variables[instruction.result] = match instruction.operation {
                Operation::Cons => {
                    let halves = [operand(0), operand(1)];
                    Some(self.add(Known::Pair(halves)))
                }
                half @ (Operation::Car | Operation::Cdr) => {
                    operand(0).and_then(|pair| self.half(pair, usize::from(half == Operation::Cdr)))
                }
                Operation::NewTable(shape) if shape.stride() == 1 => {
                    let (length, items) = (operand(0), operand(1));
                    self.add_table(length, items)
                }
                Operation::DefineGlobal(global) if !program.globals[global].mutable => {
                    self.globals[global] = operand(0);
                    None
                }
                _ => None,
            };
        }
        variables
    }

    fn add(&mut self, known: Known) -> KnownId {
        self.values.push(known);
        KnownId::new(self.values.len() - 1)
    }

    /// A table is a tuple that starts with the closures that get and set, and its length.
    fn add_table(&mut self, length: Option<KnownId>, items: Option<KnownId>) -> Option<KnownId> {
        let reader = self.add(Known::TableReader(self.integer(length?)?, items));
        let fields = [Some(reader), None, length].into_iter();
        fields.rfold(None, |rest, field| {
            Some(self.add(Known::Pair([field, rest])))
        })
    }

    pub(super) fn get(&self, id: KnownId) -> Known {
        self.values[id]
    }

    /// What is known of an operand that is a global.
    pub(super) fn global(&self, operand: Operand) -> Option<KnownId> {
        match operand {
            Operand::Global(global) => *self.globals.get(global.index())?,
            _ => None,
        }
    }

    pub(super) fn integer(&self, id: KnownId) -> Option<i32> {
        match self.values[id] {
            Known::Integer(integer) => Some(integer),
            _ => None,
        }
    }

    /// The `car` of a pair if `side` is 0, and its `cdr` if it is 1.
    pub(super) fn half(&self, pair: KnownId, side: usize) -> Option<KnownId> {
        match self.values[pair] {
            Known::Pair(halves) => halves[side],
            _ => None,
        }
    }

    /// The element that a table started with.
    pub(super) fn element(&self, table: KnownId, index: i32) -> Option<KnownId> {
        match self.values[self.half(table, 0)?] {
            Known::TableReader(length, items) if (0..length.min(MAX_INDEX)).contains(&index) => {
                self.half(
                    (0..index).try_fold(items?, |list, _| self.half(list, 1))?,
                    0,
                )
            }
            _ => None,
        }
    }
}
