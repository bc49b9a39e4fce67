//! The syntax tree of one file. Patterns are parsed as expressions, like ECMAScript's cover grammar.
//!
//! Nodes refer to each other by index, so dropping a deep tree cannot overflow the stack.

use std::collections::BTreeSet;
use std::ops::Range;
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
    /// The statements that could not be read.
    pub skipped: Vec<Range<usize>>,
    /// Their words, any of which they might have declared.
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
    Class(Name, Class),
    Block(Vec<StatementId>),
    If(ExpressionId, StatementId, Option<StatementId>),
    Loop(Loop),
    ForOf(Option<Keyword>, ExpressionId, ExpressionId, StatementId),
    Switch(ExpressionId, Vec<Clause>),
    Labelled(Name, StatementId),
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<ExpressionId>),
    Throw(ExpressionId),
    /// The word `try`, which is refused, and the blocks.
    Try(Span, Vec<StatementId>),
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

pub(super) struct Class {
    pub base: Option<Name>,
    pub members: Vec<Member>,
}

pub(super) struct Member {
    pub name: Name,
    pub kind: MemberKind,
    pub is_static: bool,
    pub span: Span,
}

pub(super) enum MemberKind {
    Field(Option<ExpressionId>),
    Method(Function),
    Getter(Function),
    Setter(Function),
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
    Undefined,
    This,
    /// What stands between the quotes, escapes and all.
    String(Rc<str>),
    /// The tokens of its text, and the substitutions between them.
    Template(Vec<Name>, Vec<ExpressionId>),
    /// The operands of a word that the reader has refused.
    Refused(Vec<ExpressionId>),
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
    /// The `a` of `a?.b`.
    Optional(ExpressionId),
    /// All of `a?.b.c()`, which is `undefined` if `a` is missing.
    Chain(ExpressionId),
    New(ExpressionId, Vec<ExpressionId>),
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
    Coalesce,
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
    /// Whether the left operand decides if the right one is evaluated.
    pub(super) fn short_circuits(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Coalesce)
    }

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

/// The nodes that lie inside another. The reader adds them in the order of their ends.
pub(super) fn within<T>(nodes: &[(T, Span)], span: Span) -> &[(T, Span)] {
    let after = |offset| nodes.partition_point(|(_, other)| other.bytes().end <= offset);
    let bytes = span.bytes();
    nodes
        .get(after(bytes.start)..after(bytes.end))
        .unwrap_or_default()
}

impl File {
    pub(super) fn span(&self, expression: ExpressionId) -> Span {
        self.expressions[expression].1
    }

    /// Whether a statement inside this text could not be read.
    pub(super) fn is_damaged(&self, span: Span) -> bool {
        (self.skipped.iter()).any(|skipped| span.bytes().contains(&skipped.start))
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
            Statement::Class(name, _) => vec![(Keyword::Const, name)],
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
                Statement::Block(inner) | Statement::Try(_, inner) => pending.extend(inner),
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
        let name = |target: ExpressionId| match &self.expressions[target].0 {
            Expression::Name(name) => Some(name),
            _ => None,
        };
        self.targets_in(pattern)
            .into_iter()
            .filter_map(name)
            .collect()
    }

    /// The variables, fields and elements that a pattern fills.
    pub(super) fn targets_in(&self, pattern: ExpressionId) -> Vec<ExpressionId> {
        match &self.expressions[pattern].0 {
            Expression::Array { items, .. } => (items.iter().flatten())
                .flat_map(|&item| self.targets_in(item))
                .collect(),
            Expression::Object(properties) => (properties.iter())
                .flat_map(|property| {
                    let (Property::Field(_, part)
                    | Property::Spread(part)
                    | Property::Default(part)) = property;
                    self.targets_in(*part)
                })
                .collect(),
            Expression::Spread(target) | Expression::Assign(None, target, _) => {
                self.targets_in(*target)
            }
            _ => vec![pattern],
        }
    }
}
