//! Assembly source as a tree, the same for both processors.

use std::rc::Rc;
use std::sync::Arc;

use crate::source::Span;

/// How deep blocks may nest, and how deep macros and includes may.
pub(super) const MAX_NESTING: usize = 100;

/// The processor that a source is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Processor {
    Gcc,
    Ghc,
}

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub(crate) text: Arc<str>,
    pub(crate) span: Span,
}

/// An operand, a constant or a condition. Its names must be resolved to tell which.
#[derive(Debug)]
pub(crate) struct Expression {
    pub(crate) kind: ExpressionKind,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) enum ExpressionKind {
    Number(i64),
    Name(Name),
    /// `defined(name)`.
    Call(Name, Name),
    /// `[address]`.
    Memory(Rc<Expression>),
    Unary(UnaryOperator, Rc<Expression>),
    Binary(BinaryOperator, Rc<Expression>, Rc<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOperator {
    Negate,
    Complement,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Compare(Relation),
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
    GreaterOrEqual,
    Greater,
}

impl Relation {
    pub(crate) fn holds(self, x: i64, y: i64) -> bool {
        match self {
            Self::Less => x < y,
            Self::LessOrEqual => x <= y,
            Self::Equal => x == y,
            Self::NotEqual => x != y,
            Self::GreaterOrEqual => x >= y,
            Self::Greater => x > y,
        }
    }

    /// The same relation with its sides swapped.
    pub(crate) fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Equal | Self::NotEqual => self,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Greater => Self::Less,
        }
    }

    /// The relation that holds whenever this one does not.
    pub(crate) fn negated(self) -> Self {
        match self {
            Self::Less => Self::GreaterOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::GreaterOrEqual => Self::Less,
            Self::Greater => Self::LessOrEqual,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub(crate) kind: StatementKind,
    pub(crate) span: Span,
    /// The number of tokens, without those of a block's body. Each expansion counts them
    /// towards the limit.
    pub(crate) tokens: usize,
}

#[derive(Debug)]
pub(crate) enum StatementKind {
    Label(Name),
    /// An instruction, or a use of a macro.
    Instruction(Name, Rc<[Rc<Expression>]>),
    Constant(Name, Rc<Expression>),
    Alias(Name, Rc<Expression>),
    /// Names with their sizes, if they are arrays.
    Variables(Vec<(Name, Option<Rc<Expression>>)>),
    Include(String),
    Comment(String),
    Error(String),
    Row(String),
    /// The span reaches to the end of the line that closes it.
    Block(Header, Rc<[Statement]>, Span),
}

/// The line that opens a block.
#[derive(Debug)]
pub(crate) enum Header {
    Macro(Name, Rc<[Name]>),
    Routine(Name),
    For(Name, Sequence),
    If(Rc<Expression>),
    /// `.elif` or `.else`: a sibling of the `.if` before it.
    Else(Option<Rc<Expression>>),
    Test(String),
    /// A line with a syntax error, and the directive that closes its block.
    Invalid(&'static str),
}

/// What `.for` repeats over.
#[derive(Debug)]
pub(crate) enum Sequence {
    /// `start..end`, which excludes `end`.
    Range(Rc<Expression>, Rc<Expression>),
    List(Vec<Rc<Expression>>),
}

/// One parsed line, before blocks are matched up.
pub(crate) enum Line {
    Statement(StatementKind),
    Open(Header),
    Close(&'static str),
}

impl Header {
    /// The directive that ends this block.
    pub(crate) fn closing_directive(&self) -> &'static str {
        match self {
            Self::Macro(..) => ".endm",
            Self::Routine(_) => ".endroutine",
            Self::For(..) => ".endfor",
            Self::If(_) | Self::Else(_) => ".endif",
            Self::Test(_) => ".endtest",
            Self::Invalid(closing) => closing,
        }
    }
}

impl Statement {
    /// Whether the statement can define a name in the enclosing scope.
    pub(crate) fn defines_a_name(&self) -> bool {
        use StatementKind::*;
        match &self.kind {
            Label(_) | Constant(..) | Alias(..) | Variables(_) => true,
            Block(Header::Macro(..) | Header::Routine(_), ..) => true,
            Block(Header::If(_) | Header::Else(_), body, _) => {
                body.iter().any(Self::defines_a_name)
            }
            Block(..) | Instruction(..) | Include(_) | Comment(_) | Error(_) | Row(_) => false,
        }
    }
}
