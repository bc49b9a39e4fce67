//! A whole program with its names resolved. Its depth is within [`NESTING`](super::limits::NESTING).

mod queries;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::routines::Routine;
use super::syntax::{Keyword, Name, Operator};
use super::types::Kinds;
use crate::ir::identifier;
use crate::lisp::foreign::Export;
use crate::source::Span;

identifier! {
    /// One of a program's variables.
    VariableId
}
identifier! {
    /// One of a program's functions.
    LambdaId
}
identifier! {
    /// A statement that `break` or `continue` can name.
    TargetId
}
identifier! {
    /// One of a program's expressions.
    NodeId
}

bitflags::bitflags! {
    /// A set of the two missing values.
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub(super) struct Missing: u8 {
        const UNDEFINED = 1;
        const NULL = 2;
    }
}

#[derive(Default)]
pub(super) struct Tree {
    pub variables: Vec<Variable>,
    pub lambdas: Vec<Lambda>,
    /// In the order in which they run.
    pub modules: Vec<Block>,
    /// The function to call after the modules have run, if any.
    pub main: Option<LambdaId>,
    /// The names of the objects' fields and methods, each with the first place that has it.
    pub fields: FxHashMap<Rc<str>, Span>,
    pub assigned_fields: FxHashSet<Rc<str>>,
    /// The fields that an object may lack, because the program tests them for `undefined`.
    pub optional_fields: FxHashSet<Rc<str>>,
    /// For the name of a method with defaults, the fewest and the most arguments that it takes.
    pub method_arities: FxHashMap<Rc<str>, [usize; 2]>,
    /// The expressions whose values are only iterated over.
    pub iterated: FxHashSet<NodeId>,
    /// The typed arrays and collections that the program makes.
    pub constructed: Kinds,
    pub lisp_exports: Vec<Export>,
    pub has_null: bool,
    /// The name and the place of each test in the file that is compiled.
    pub tests: Vec<(String, Span)>,
    /// Whether anything is imported from `node:test` or `node:assert`.
    pub imports_node: bool,
    /// Whether `assert.throws` may catch a `throw`.
    pub catches: bool,
    /// The words of the statements that could not be read.
    pub skipped_names: FxHashSet<Rc<str>>,
}

pub(super) struct Variable {
    pub name: Name,
    pub keyword: Keyword,
    /// The text in which it is in scope.
    pub scope: Span,
    /// Its value, if it is a `const` of a constant expression.
    pub constant: Option<i32>,
    /// The function that it always holds, from `function f` or `const f = () => ...`.
    pub lambda: Option<LambdaId>,
    pub is_assigned: bool,
    pub is_captured: bool,
    /// Whether it may be used before its declaration has run, which must then fault.
    pub may_be_used_early: bool,
    /// Whether it is declared without a value, so that reading it too soon must fault.
    pub starts_undefined: bool,
}

pub(super) struct Lambda {
    pub name: Rc<str>,
    pub span: Span,
    /// The initialisers of a constructor's fields, which run before its parameters get their values.
    pub prologue: Block,
    /// The variables that the parameters declare.
    pub variables: Vec<VariableId>,
    /// For a method of a class, the first is `this`.
    pub parameters: Vec<PatternPart>,
    pub body: Block,
    pub returns: Returns,
    pub may_reach_end: bool,
    /// Whether it is an expression with a name by which it can call itself.
    pub has_own_name: bool,
    /// Whether it is a method that mentions `this`, and so must stay with its object.
    pub uses_this: bool,
    /// Whether a part of it could not be read, so that its calls cannot be checked.
    pub is_damaged: bool,
}

/// The most that a function's `return` statements give.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Returns {
    #[default]
    Nothing,
    /// The results of calls, which may be of functions that return nothing.
    Calls,
    Values,
}

#[derive(Default)]
pub(super) struct Block {
    pub variables: Vec<VariableId>,
    pub statements: Vec<Statement>,
}

pub(super) enum Statement {
    Expression(Expression),
    Declare(Pattern, Expression),
    /// Ends the dead zone of a `let` without a value, or of a `const` that holds a function.
    MarkDeclared(VariableId),
    Block(Block),
    If(Expression, Box<[Statement; 2]>),
    Loop(Box<Loop>),
    ForOf(Box<ForOf>),
    Switch(Box<Switch>),
    Labelled(TargetId, Box<Statement>, Span),
    Break(TargetId, Span),
    Continue(TargetId, Span),
    Return(Expression),
    Debugger(Span),
}

pub(super) struct Loop {
    pub target: TargetId,
    pub span: Span,
    pub start: Block,
    pub test: Option<Expression>,
    pub tests_first: bool,
    pub update: Option<Expression>,
    pub body: Statement,
}

pub(super) struct ForOf {
    pub target: TargetId,
    pub variables: Vec<VariableId>,
    pub pattern: Pattern,
    pub items: Expression,
    pub body: Statement,
}

pub(super) struct Switch {
    pub target: TargetId,
    pub subject: Expression,
    pub variables: Vec<VariableId>,
    /// Each with its test, unless it is the default.
    pub clauses: Vec<(Option<Expression>, Vec<Statement>)>,
}

/// The left side of a declaration or an assignment.
pub(super) enum Pattern {
    /// A variable that is being declared.
    Declare(VariableId),
    Assign(LValue),
    Array(ArrayPattern),
    Object(Vec<(Name, PatternPart)>, Span),
    /// Stands for a pattern whose error has been reported.
    Invalid,
}

/// What takes a field, an element or an argument.
pub(super) struct PatternPart {
    /// Stands for the value that it is given.
    pub id: NodeId,
    pub pattern: Pattern,
    pub default: Option<Expression>,
}

pub(super) struct ArrayPattern {
    pub items: Vec<Option<PatternPart>>,
    pub rest: Option<Box<Pattern>>,
    pub span: Span,
}

/// A variable, a field or an element: something that can be both read and assigned.
pub(super) enum LValue {
    Variable(VariableId, Span),
    /// An object's field, or a built-in property such as `length`.
    Field(Box<Expression>, Name),
    Element(Box<[Expression; 2]>, Span),
}

pub(super) struct Expression {
    pub id: NodeId,
    pub kind: ExpressionKind,
    pub span: Span,
}

pub(super) enum ExpressionKind {
    Integer(i32),
    Boolean(bool),
    Missing(Missing),
    /// An `undefined` that nothing may look at, such as an element of `[...Array(n)]`.
    Void,
    /// Stands for an expression whose error has been reported, and holds its operands.
    Invalid(Vec<Expression>),
    Read(LValue),
    Lisp(LispValue),
    Array(Vec<Expression>),
    /// An item of an array, or an argument of a routine.
    Spread(Box<Expression>),
    Object(Object),
    Lambda(LambdaId),
    /// A call of a function, or of a built-in method.
    Call(Box<Expression>, Vec<Expression>),
    Routine(&'static Routine, Vec<Expression>),
    Not(Box<Expression>),
    /// Whether the operand is one of these.
    IsMissing(Box<Expression>, Missing),
    /// Gives its operand, or if that is missing, ends the innermost `Chain` with `undefined`.
    Optional(Box<Expression>),
    Chain(Box<Expression>),
    /// `Divide` rounds down.
    Binary(Operator, Box<[Expression; 2]>),
    Conditional(Box<[Expression; 3]>),
    Assign(Box<Pattern>, Box<Expression>),
    Update(Box<Update>),
    Report(Box<Report>),
    /// The call that registers a test, and its index if it is one of [`Tree::tests`].
    Test(Box<Expression>, Option<usize>),
}

/// A log, an assertion or a `throw`.
pub(super) struct Report {
    /// Nothing is reported if this holds.
    pub unless: Option<Claim>,
    /// Each `LOG_PLACEHOLDER` stands for one of the values. If there is no text, the report is of
    /// the claim's operands.
    pub text: Option<String>,
    pub values: Vec<Expression>,
    pub outcome: Outcome,
}

pub(super) enum Claim {
    Truthy(Expression),
    Equal([Expression; 2], Comparison),
}

#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub is_deep: bool,
    /// Whether `null` equals `undefined`.
    pub is_loose: bool,
    pub is_negated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Log,
    Fault,
    /// The number of the error's class, from 1 on.
    Throw(i32),
}

/// `x += n`, `x++` and their like.
pub(super) struct Update {
    /// Stands for the value before the update.
    pub old: NodeId,
    pub lvalue: LValue,
    pub operator: Operator,
    pub operand: Expression,
    pub is_postfix: bool,
}

/// An object literal, or a new instance of a class.
pub(super) struct Object {
    pub properties: Vec<Property>,
    /// The variable that its methods know as `this`.
    pub this: Option<VariableId>,
    pub is_frozen: bool,
    pub class: Option<Class>,
}

pub(super) struct Class {
    pub methods: Vec<Method>,
    /// Whether it stands at the top level, so that its methods can be called from anywhere.
    pub is_global: bool,
    /// Whether it may have members that could not be read.
    pub is_damaged: bool,
}

pub(super) struct Method {
    pub name: Name,
    pub lambda: LambdaId,
    pub is_getter: bool,
}

pub(super) enum Property {
    Field(Name, Expression),
    Spread(Expression),
}

/// An export of a `.lm` module.
#[derive(Clone, Copy)]
pub(super) struct LispValue {
    pub export: Export,
    pub role: LispRole,
}

/// What is known of an export's type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LispRole {
    Plain,
    /// Its name ends in `?`.
    Predicate,
    /// It gives a pair of numbers, which users may mistake for an array or a list.
    Position,
    /// These two carry a bot's state from move to move, whatever its type.
    MakeBot,
    MakeMove,
}
