//! The syntax tree of one file. Patterns are parsed as expressions, like ECMAScript's cover grammar.
//!
//! Nodes refer to each other by index, so dropping a deep tree cannot overflow the stack.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::ir::identifier;
use crate::source::Span;

identifier! {
    /// One of a file's expressions.
    ExpressionId
}
identifier! {
    /// One of a file's statements.
    StatementId
}

#[derive(Default)]
pub(super) struct File {
    pub imports: Vec<Import>,
    /// The names of `export { a, b as c }`.
    pub exports: Vec<Alias>,
    /// The declarations that follow an `export`.
    pub exported: Vec<StatementId>,
    pub body: Vec<StatementId>,
    pub expressions: Vec<(Expression, Span)>,
    pub statements: Vec<(Statement, Span)>,
    /// The words of the statements that could not be read, any of which those might have declared.
    pub skipped_names: BTreeSet<Rc<str>>,
}

#[derive(Clone)]
pub(super) struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

/// `original as new`
pub(super) struct Alias {
    pub original: Name,
    pub new: Name,
}

pub(super) struct Import {
    pub path: Name,
    pub names: Vec<Imported>,
}

pub(super) enum Imported {
    Named(Alias),
    /// `* as name`
    Namespace(Name),
    /// `export { ... } from`
    ReExport(Alias),
}

pub(super) enum Statement {
    Expression(ExpressionId),
    Declaration(Keyword, Vec<Declarator>),
    Function(Name, Function),
    Block(Vec<StatementId>),
    If(ExpressionId, StatementId, Option<StatementId>),
    Loop(Loop),
    ForOf(Option<Keyword>, ExpressionId, ExpressionId, StatementId),
    Switch(ExpressionId, Vec<Clause>),
    Labelled(Name, StatementId),
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<ExpressionId>),
    Debugger,
    /// `export default name`, which declares a constant called `default`.
    ExportDefault(Alias),
}

/// The keyword that declares a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keyword {
    Let,
    Const,
    Var,
    Function,
}

pub(super) struct Declarator {
    pub pattern: ExpressionId,
    pub value: Option<ExpressionId>,
}

/// `for`, `while` or `do`.
pub(super) struct Loop {
    pub start: Option<StatementId>,
    pub test: Option<ExpressionId>,
    pub tests_first: bool,
    pub update: Option<ExpressionId>,
    pub body: StatementId,
}

pub(super) struct Clause {
    /// `None` for `default`.
    pub test: Option<ExpressionId>,
    pub body: Vec<StatementId>,
}

pub(super) struct Function {
    pub parameters: Vec<ExpressionId>,
    pub body: Vec<StatementId>,
    pub is_arrow: bool,
}

pub(super) enum Property {
    Field(Name, ExpressionId),
    Spread(ExpressionId),
    /// `name = value`, which JavaScript allows only in a pattern.
    Default(ExpressionId),
}

pub(super) enum Expression {
    Number(u32),
    Boolean(bool),
    Null,
    This,
    String(Rc<str>),
    Name(Name),
    Parenthesised(ExpressionId),
    Array {
        /// `None` is a hole.
        items: Vec<Option<ExpressionId>>,
        ends_in_comma: bool,
    },
    Spread(ExpressionId),
    Object(Vec<Property>),
    Function(Option<Name>, Function),
    Field(ExpressionId, Name),
    Element(ExpressionId, ExpressionId),
    Call(ExpressionId, Vec<ExpressionId>),
    New(Name, Vec<ExpressionId>),
    Unary(Unary, ExpressionId),
    Binary(Operator, ExpressionId, ExpressionId),
    Conditional(ExpressionId, ExpressionId, ExpressionId),
    Assign(Option<Operator>, ExpressionId, ExpressionId),
    /// `++` or `--`. The postfix form gives the old value.
    Increment {
        operator: Operator,
        target: ExpressionId,
        is_postfix: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Unary {
    Plus,
    Minus,
    Not,
    BitNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Comma,
    And,
    Or,
    StrictlyEqual,
    StrictlyUnequal,
    Equal,
    Unequal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
}

impl Operator {
    pub(super) fn is_equality(self) -> bool {
        use Operator::*;
        matches!(self, StrictlyEqual | StrictlyUnequal | Equal | Unequal)
    }

    pub(super) fn is_comparison(self) -> bool {
        use Operator::*;
        self.is_equality() || matches!(self, Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    /// Whether only the lowest 32 bits of the operands matter.
    pub(super) fn is_bitwise(self) -> bool {
        use Operator::*;
        matches!(
            self,
            BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight | ShiftRightUnsigned
        )
    }
}

impl File {
    pub(super) fn span(&self, expression: ExpressionId) -> Span {
        self.expressions[expression].1
    }

    /// An expression without the parentheses around it.
    pub(super) fn unparenthesised(&self, mut expression: ExpressionId) -> &Expression {
        while let Expression::Parenthesised(inner) = self.expressions[expression].0 {
            expression = inner;
        }
        &self.expressions[expression].0
    }

    /// The `array` and the `method` of `array.method()`.
    pub(super) fn receiver_of(
        &self,
        call: ExpressionId,
        method: &str,
    ) -> Option<(ExpressionId, &Name)> {
        let Expression::Call(callee, arguments) = self.unparenthesised(call) else {
            return None;
        };
        match self.unparenthesised(*callee) {
            Expression::Field(receiver, name) if *name.text == *method && arguments.is_empty() => {
                Some((*receiver, name))
            }
            _ => None,
        }
    }

    /// Whether an expression is `"use strict"`, which changes nothing in a module.
    pub(super) fn is_use_strict(&self, expression: ExpressionId) -> bool {
        matches!(self.unparenthesised(expression), Expression::String(text) if **text == *"use strict")
    }

    /// The names that statements declare in the scope where they stand.
    pub(super) fn declared_by(
        &self,
        body: &[StatementId],
    ) -> impl Iterator<Item = (Keyword, &Name)> {
        body.iter().flat_map(|&id| match &self.statements[id].0 {
            Statement::Function(name, _) => vec![(Keyword::Function, name)],
            Statement::Declaration(keyword, declarators) => (declarators.iter())
                .flat_map(|declarator| self.names_in(declarator.pattern))
                .map(|name| (*keyword, name))
                .collect(),
            _ => Vec::new(),
        })
    }

    /// The names that `var` declares in a body, however deep in its blocks.
    pub(super) fn var_names(&self, body: &[StatementId]) -> Vec<&Name> {
        let mut pending: Vec<_> = body.iter().rev().copied().collect();
        let mut names = Vec::new();
        while let Some(statement) = pending.pop() {
            match &self.statements[statement].0 {
                Statement::Declaration(Keyword::Var, _) => {
                    names.extend(self.declared_by(&[statement]).map(|(_, name)| name));
                }
                Statement::Block(inner) => pending.extend(inner),
                Statement::If(_, then, other) => pending.extend(other.iter().chain([then])),
                Statement::Loop(plain) => pending.extend(plain.start.iter().chain([&plain.body])),
                Statement::ForOf(keyword, pattern, _, body) => {
                    if *keyword == Some(Keyword::Var) {
                        names.extend(self.names_in(*pattern));
                    }
                    pending.push(*body);
                }
                Statement::Switch(_, clauses) => {
                    pending.extend(clauses.iter().flat_map(|clause| &clause.body))
                }
                Statement::Labelled(_, body) => pending.push(*body),
                _ => {}
            }
        }
        names
    }

    /// The names that a pattern declares.
    pub(super) fn names_in(&self, pattern: ExpressionId) -> Vec<&Name> {
        match &self.expressions[pattern].0 {
            Expression::Name(name) => vec![name],
            Expression::Array { items, .. } => (items.iter().flatten())
                .flat_map(|&item| self.names_in(item))
                .collect(),
            Expression::Object(properties) => (properties.iter())
                .flat_map(|property| {
                    let (Property::Field(_, part)
                    | Property::Spread(part)
                    | Property::Default(part)) = property;
                    self.names_in(*part)
                })
                .collect(),
            Expression::Spread(target) | Expression::Assign(None, target, _) => {
                self.names_in(*target)
            }
            _ => Vec::new(),
        }
    }
}
