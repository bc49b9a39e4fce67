//! A whole program with its names resolved. Its depth is within [`NESTING`](super::limits::NESTING).

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::routines::Routine;
use super::syntax::{Keyword, Name, Operator};
use crate::constant::Constant;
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

#[derive(Default)]
pub(super) struct Tree {
    pub variables: Vec<Variable>,
    pub lambdas: Vec<Lambda>,
    /// In the order in which they run.
    pub modules: Vec<Block>,
    /// The function to call after the modules have run, if any.
    pub main: Option<LambdaId>,
    /// The names that some object literal gives to a field, each with the first place that does.
    pub fields: FxHashMap<Rc<str>, Span>,
    pub assigned_fields: FxHashSet<Rc<str>>,
    pub lisp_exports: Vec<Export>,
    pub has_null: bool,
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
    /// The variables that the parameters declare.
    pub variables: Vec<VariableId>,
    /// Each with its default value.
    pub parameters: Vec<(Pattern, Option<Expression>)>,
    pub body: Block,
    /// Whether it returns something other than the result of a call, which could be `undefined`.
    pub returns_value: bool,
    pub may_reach_end: bool,
    /// Whether it is an expression with a name by which it can call itself.
    pub has_own_name: bool,
    /// Whether it is a method that mentions `this`, and so must stay with its object.
    pub uses_this: bool,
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
    /// The method's name, if the loop is over `items.entries()`.
    pub entries: Option<Name>,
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
    Object(Vec<(Name, Pattern)>, Span),
}

pub(super) struct ArrayPattern {
    pub items: Vec<Option<Pattern>>,
    pub rest: Option<Box<Pattern>>,
    pub span: Span,
}

/// A variable, a field or an element: something that can be both read and assigned.
pub(super) enum LValue {
    Variable(VariableId, Span),
    /// An object's field, or an array's `length`.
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
    Null,
    /// `undefined`. A source cannot write it, but `return;` gives it.
    Undefined,
    Read(LValue),
    Lisp(LispValue),
    Array(Vec<Expression>),
    /// An item of an array, or an argument of a routine.
    Spread(Box<Expression>),
    Object(Object),
    Lambda(LambdaId),
    /// A call of a function, or of an array's method.
    Call(Box<Expression>, Vec<Expression>),
    Routine(&'static Routine, Vec<Expression>),
    Not(Box<Expression>),
    IsNull(Box<Expression>),
    /// `Divide` rounds down.
    Binary(Operator, Box<[Expression; 2]>),
    Conditional(Box<[Expression; 3]>),
    Assign(Box<Pattern>, Box<Expression>),
    Update(Box<Update>),
}

/// `x += n`, `x++` and their like.
pub(super) struct Update {
    pub lvalue: LValue,
    pub operator: Operator,
    pub operand: Expression,
    pub is_postfix: bool,
}

/// An object literal.
pub(super) struct Object {
    pub properties: Vec<Property>,
    /// The variable that its methods know as `this`.
    pub this: Option<VariableId>,
    pub is_frozen: bool,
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

impl Tree {
    /// Whether the program only defines functions, and calls none.
    pub(super) fn does_nothing(&self) -> bool {
        let mut statements = self.modules.iter().flat_map(|module| &module.statements);
        self.main.is_none()
            && statements.all(|statement| matches!(statement, Statement::MarkDeclared(_)))
    }

    /// The value of a simple constant expression, such as `1e9 + 7` or `(1 << 8) - 1`.
    pub(super) fn constant(&self, expression: &Expression) -> Option<i32> {
        match &expression.kind {
            ExpressionKind::Integer(integer) => Some(*integer),
            ExpressionKind::Read(LValue::Variable(variable, _)) => {
                self.variables[*variable].constant
            }
            ExpressionKind::Binary(operator, sides) => {
                let (right, left) = (self.constant(&sides[1])?, self.constant(&sides[0])?);
                match operator {
                    Operator::Add => left.checked_add(right),
                    Operator::Subtract => left.checked_sub(right),
                    Operator::Multiply => left.checked_mul(right),
                    Operator::Power => left.checked_pow(right.try_into().ok()?),
                    Operator::ShiftLeft => Some(left.wrapping_shl(right as u32)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The top-level variables that are never assigned, and start with a constant expression.
    pub(super) fn constants(&self) -> impl Iterator<Item = Constant> {
        let statements = self.modules.iter().flat_map(|module| &module.statements);
        statements.filter_map(|statement| match statement {
            &Statement::Declare(Pattern::Declare(id), ref value)
                if !self.variables[id].is_assigned =>
            {
                Some(Constant {
                    name: self.variables[id].name.text.to_string(),
                    expression: value.span,
                    value: self.constant(value)?.into(),
                })
            }
            _ => None,
        })
    }

    /// The functions that top-level variables always hold, those of imported files first.
    pub(super) fn top_level_functions(&self) -> impl Iterator<Item = (&str, LambdaId)> {
        let variables = self.modules.iter().flat_map(|module| &module.variables);
        let variables = variables.map(|&id| &self.variables[id]);
        variables.filter_map(|variable| Some((&*variable.name.text, variable.lambda?)))
    }

    /// The function that an expression names, if it is a variable that always holds the same one.
    pub(super) fn named_function(&self, expression: &Expression) -> Option<LambdaId> {
        match expression.lvalue()? {
            LValue::Variable(variable, _) => self.variables[*variable].lambda,
            _ => None,
        }
    }
}

impl ArrayPattern {
    pub(super) fn takes_at_most(&self, count: usize) -> bool {
        self.rest.is_none() && self.items.len() <= count
    }
}

impl LispValue {
    pub(super) fn is_predicate(self) -> bool {
        self.role == LispRole::Predicate
    }
}

impl Lambda {
    /// How many arguments a call must have, since the rest have defaults.
    pub(super) fn required(&self) -> usize {
        let mut defaults = self.parameters.iter().map(|(_, default)| default);
        let last = defaults.rposition(Option::is_none);
        last.map_or(0, |index| index + 1)
    }
}

impl Statement {
    /// Whether control might reach its end. In doubt, the answer is yes.
    pub(super) fn may_complete(&self) -> bool {
        match self {
            Self::Return(_) => false,
            Self::Block(block) => block.statements.iter().all(Self::may_complete),
            Self::If(_, branches) => branches.iter().any(Self::may_complete),
            _ => true,
        }
    }
}

impl Expression {
    /// Whether its value is that of one of its operands: `&&`, `||`, `,` or `?:`.
    pub(super) fn yields_operand(&self) -> bool {
        matches!(
            self.kind,
            ExpressionKind::Binary(Operator::And | Operator::Or | Operator::Comma, _)
                | ExpressionKind::Conditional(_)
        )
    }

    /// The lvalue that it reads, if it is a plain read.
    pub(super) fn lvalue(&self) -> Option<&LValue> {
        match &self.kind {
            ExpressionKind::Read(lvalue) => Some(lvalue),
            _ => None,
        }
    }

    pub(super) fn is_spread(&self) -> bool {
        matches!(self.kind, ExpressionKind::Spread(_))
    }
}
