//! A program once its modules are loaded, its macros expanded and its names resolved.

use std::iter;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::limits;
use super::syntax::{Identifier, Place};
use crate::ir::{TableShape, identifier};
use crate::source::Sources;

identifier! {
    /// One of a tree's variables.
    VariableId
}
identifier! {
    /// One of a tree's records and variants.
    RecordId
}

#[derive(Default)]
pub(super) struct Tree {
    pub variables: Vec<Variable>,
    /// The top level of every module, each after those that it imports.
    pub statements: Vec<Statement>,
    /// The tests of the file that was asked for.
    pub tests: Vec<Test>,
    pub records: Vec<Rc<Record>>,
    /// The record or variant that the tuple or integer at a place makes.
    pub constructions: FxHashMap<Place, RecordId>,
    /// The record and field that each accessor reads.
    pub accessors: FxHashMap<VariableId, (RecordId, usize)>,
    /// The text of each `log`, with a placeholder for each value.
    pub logs: Vec<String>,
}

/// A record, or one variant of an enum.
pub(super) struct Record {
    pub id: RecordId,
    pub name: Identifier,
    pub fields: Vec<Identifier>,
    /// An enum's variants follow each other, so this leads to the others.
    pub tag: Option<Tag>,
}

pub(super) struct Variable {
    pub name: Identifier,
    /// The definition that made it, unless a parameter or a `let` did.
    pub home: Option<Home>,
    /// How many places in the program assign to it.
    pub assignments: usize,
    pub is_used: bool,
}

/// A statement among those of one block. The top level is the block of depth 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Home {
    pub depth: usize,
    pub statement: usize,
}

/// Computes a value and takes it apart. One that is run for its effects ignores the value.
pub(super) struct Statement {
    pub pattern: Pattern,
    pub value: Expression,
    /// The statements of the same block whose variables appear in `value`, in order.
    pub mentions: Vec<usize>,
    /// Whether it is a bare expression in a body, and not a binding, not even one of `_`.
    pub is_expression: bool,
}

pub(super) struct Test {
    pub name: Rc<str>,
    pub place: Place,
    pub expects_fault: bool,
    pub most_cycles: Option<u64>,
    pub body: Statement,
}

pub(super) struct Expression {
    pub kind: Kind,
    pub place: Place,
}

pub(super) enum Kind {
    Integer(i32),
    Variable(VariableId),
    Assign(VariableId, Box<Expression>),
    Primitive(Primitive, Vec<Expression>),
    Call(Box<Expression>, Vec<Expression>),
    Lambda(Box<Lambda>),
    /// The clauses, and the value if none holds.
    Cond(Vec<Clause>, Box<Expression>),
    Match(Box<Expression>, Vec<Arm>),
    /// Statements, and the result. Its functions exist from its start.
    Block(Vec<Statement>, Box<Expression>),
    /// A message, and the value to blame.
    Fail(Rc<str>, Option<Box<Expression>>),
    /// Stands for an expression whose error has been reported.
    Invalid,
}

pub(super) struct Lambda {
    pub parameters: Vec<VariableId>,
    pub body: Expression,
}

pub(super) struct Clause {
    pub test: Expression,
    /// Without a body, a clause gives the value of its test.
    pub body: Option<Expression>,
}

pub(super) struct Arm {
    pub pattern: Pattern,
    pub place: Place,
    pub guard: Option<Expression>,
    pub body: Expression,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Primitive {
    Add,
    Subtract,
    Multiply,
    Divide,
    BitAnd,
    Compare(Comparison),
    Not,
    Atom,
    /// Pairs nested to the right, of which `cons` is the case of two.
    Tuple,
    List,
    Car,
    Cdr,
    Trace,
    /// A trace of the tuple of its values, with the index of its text.
    Log(usize),
    Breakpoint,
    /// Marks its function as one that seldom runs.
    RarelyCalled,
    MakeTable(TableShape),
    TableRef,
    TableSet,
    ConstantTableRef,
    TableFill,
    TableFolder,
    MakeCell,
    CellRef,
    CellSet,
    CyclesUsed,
    CyclesLeft,
    CountedStep,
    Stop,
}

impl Primitive {
    /// Whether it changes a table or a cell.
    pub(super) fn is_store(self) -> bool {
        matches!(self, Self::TableSet | Self::TableFill | Self::CellSet)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Comparison {
    Equal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

pub(super) enum Pattern {
    Ignore,
    Bind(VariableId),
    Integer(i32),
    /// An integer equal to the one in a variable.
    Same(VariableId),
    Pair(Box<[Pattern; 2]>),
    /// A pair within a record, which is taken apart without being tested. The first names the record.
    Fields(Box<[Pattern; 2]>, Option<RecordId>),
    /// A variant, and the pattern for its fields if it has any.
    Variant(Tag, Option<Box<Pattern>>),
    All(Vec<Pattern>),
    /// Alternatives, which bind nothing.
    Any(Vec<Pattern>),
}

/// A variant's number, and how many variants of each kind its enum has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tag {
    pub number: i32,
    /// The first variant of its enum.
    pub first: RecordId,
    pub bare: usize,
    pub with_fields: usize,
}

impl Tree {
    /// The function that a statement defines, if its variable can never hold another.
    pub(super) fn function<'a>(
        &self,
        statement: &'a Statement,
    ) -> Option<(VariableId, &'a Lambda)> {
        match (&statement.pattern, &statement.value.kind) {
            (&Pattern::Bind(id), Kind::Lambda(lambda)) if self.variables[id].assignments == 0 => {
                Some((id, lambda))
            }
            _ => None,
        }
    }

    /// The top-level statement that defines a variable, if one does.
    pub(super) fn top_level_home(&self, variable: VariableId) -> Option<usize> {
        let home = self.variables[variable].home?;
        (home.depth == 0).then_some(home.statement)
    }

    /// The function that a top-level variable always holds, if there is one.
    pub(super) fn top_level_function(&self, variable: VariableId) -> Option<&Lambda> {
        let (_, lambda) = self.function(&self.statements[self.top_level_home(variable)?])?;
        Some(lambda)
    }

    /// The top-level statements that are not the library's.
    pub(super) fn own_statements(&self, sources: &Sources) -> impl Iterator<Item = usize> {
        let file = |index: usize| self.statements[index].value.place.span.file();
        (0..self.statements.len()).filter(move |&index| !sources.is_library(file(index)))
    }

    /// Those of them that run whether or not anything needs them.
    pub(super) fn own_values(&self, sources: &Sources) -> impl Iterator<Item = usize> {
        self.own_statements(sources)
            .filter(|&index| self.is_value(index))
    }

    /// Whether a top-level statement has to run, unlike the definition of a function.
    pub(super) fn is_value(&self, statement: usize) -> bool {
        self.function(&self.statements[statement]).is_none()
    }

    /// Whether a test takes a call of this for a comparison.
    pub(super) fn is_equality(&self, callee: &Expression) -> bool {
        (self.name_of(callee)).is_some_and(|name| name == "equal?" || name.ends_with("=?"))
    }

    /// The name of the variable that an expression reads, if that is all it does.
    pub(super) fn name_of(&self, expression: &Expression) -> Option<&str> {
        match expression.kind {
            Kind::Variable(variable) => Some(&self.variables[variable].name.name),
            _ => None,
        }
    }
}

impl Statement {
    /// A statement that cannot refer to any that follow it.
    pub(super) fn sequential(pattern: Pattern, value: Expression) -> Self {
        Self {
            pattern,
            value,
            mentions: Vec::new(),
            is_expression: false,
        }
    }
}

impl Primitive {
    /// Whether it gives 1 or 0.
    pub(super) fn is_test(self) -> bool {
        matches!(self, Self::Compare(_) | Self::Atom | Self::Not)
    }
}

impl Kind {
    pub(super) fn at(self, place: Place) -> Expression {
        Expression { kind: self, place }
    }
}

impl Expression {
    /// This expression, after some statements.
    pub(super) fn after(self, statements: Vec<Statement>, place: Place) -> Self {
        if statements.is_empty() {
            return self;
        }
        Kind::Block(statements, Box::new(self)).at(place)
    }

    /// This expression and all that are inside it.
    pub(super) fn descendants(&self) -> impl Iterator<Item = &Expression> {
        let mut pending = vec![self];
        iter::from_fn(move || {
            let next = pending.pop()?;
            next.add_children(&mut pending);
            Some(next)
        })
    }

    /// The expressions directly inside this one, in the order in which they are written.
    pub(super) fn children(&self) -> Vec<&Expression> {
        let mut children = Vec::new();
        self.add_children(&mut children);
        children
    }

    pub(super) fn add_children<'a>(&'a self, children: &mut Vec<&'a Expression>) {
        match &self.kind {
            Kind::Integer(_) | Kind::Variable(_) | Kind::Invalid => {}
            Kind::Assign(_, value) => children.push(&**value),
            Kind::Primitive(_, operands) => children.extend(operands),
            Kind::Call(callee, arguments) => {
                children.extend([&**callee].into_iter().chain(arguments))
            }
            Kind::Lambda(lambda) => children.push(&lambda.body),
            Kind::Cond(clauses, otherwise) => {
                for clause in clauses {
                    children.push(&clause.test);
                    children.extend(&clause.body);
                }
                children.push(otherwise);
            }
            Kind::Match(subject, arms) => {
                children.push(subject);
                children.extend(
                    arms.iter()
                        .flat_map(|arm| arm.guard.iter().chain([&arm.body])),
                );
            }
            Kind::Block(statements, result) => {
                children.extend(statements.iter().map(|statement| &statement.value));
                children.push(result);
            }
            Kind::Fail(_, culprit) => children.extend(culprit.as_deref()),
        }
    }
}

impl Pattern {
    /// Patterns nested to the right by `pair`, as the items of a tuple are.
    pub(super) fn nest(items: Vec<Self>, pair: fn(Box<[Self; 2]>) -> Self) -> Self {
        // A pattern that is cut short here is still too deep to be accepted, but can be dropped
        // without exhausting the stack.
        let nested = items.into_iter().take(limits::PARTS + 2).rev();
        let nested = nested.reduce(|rest, item| pair(Box::new([item, rest])));
        nested.unwrap_or(Self::Ignore)
    }

    /// The tuple of a record's fields, or of a variant's if there is no `record`.
    pub(super) fn of_fields(items: Vec<Self>, record: Option<RecordId>) -> Self {
        let has_pairs = items.len() > 1;
        match Self::nest(items, |halves| Self::Fields(halves, None)) {
            Self::Fields(halves, _) if has_pairs => Self::Fields(halves, record),
            only => only,
        }
    }

    pub(super) fn is_deeper_than(&self, pairs: usize) -> bool {
        match self {
            Self::Pair(halves) | Self::Fields(halves, _) => {
                pairs == 0 || halves.iter().any(|half| half.is_deeper_than(pairs - 1))
            }
            Self::Variant(_, fields) => fields.iter().any(|fields| fields.is_deeper_than(pairs)),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().any(|part| part.is_deeper_than(pairs))
            }
            _ => false,
        }
    }

    /// The variables that this binds, from left to right.
    pub(super) fn variables(&self) -> Vec<VariableId> {
        let mut variables = Vec::new();
        let mut pending = vec![self];
        while let Some(pattern) = pending.pop() {
            match pattern {
                Self::Bind(variable) => variables.push(*variable),
                Self::Pair(halves) | Self::Fields(halves, _) => pending.extend(halves.iter().rev()),
                Self::Variant(_, fields) => pending.extend(fields.as_deref()),
                Self::All(parts) | Self::Any(parts) => pending.extend(parts.iter().rev()),
                Self::Ignore | Self::Integer(_) | Self::Same(_) => {}
            }
        }
        variables
    }
}

impl Clause {
    /// The `a` of a clause `((not a) 0)`, which is how `and` is written.
    pub(super) fn conjunct(&self) -> Option<&Expression> {
        match (&self.test.kind, &self.body.as_ref()?.kind) {
            (Kind::Primitive(Primitive::Not, operands), Kind::Integer(0)) => operands.first(),
            _ => None,
        }
    }
}
