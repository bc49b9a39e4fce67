//! The core forms and the primitives: all that the prelude cannot define.

use std::ops::RangeInclusive;

use super::Table;
use super::scope::{Binding, Namespace};
use crate::lisp::tree::{Comparison, Primitive};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Begin,
    Cond,
    Define,
    DefineEnum,
    DefineRecord,
    DefineSyntax,
    DefineSyntaxRule,
    Error,
    Export,
    Import,
    Lambda,
    Let,
    LetStar,
    Log,
    MakeTable,
    Match,
    MatchDefine,
    Quote,
    Set,
    SyntaxError,
    Test,
    TestCycles,
    TestFault,
}

/// Each form's name, and how it is written.
#[rustfmt::skip]
const FORMS: &[(Form, &str, &str)] = &[
    (Form::Begin, "begin", "`(begin body ...)`"),
    (Form::Cond, "cond", "`(cond (test body ...) ... (else body ...))`"),
    (Form::Define, "define", "`(define name value)` or `(define (name parameter ...) body ...)`"),
    (Form::DefineEnum, "define-enum", "`(define-enum name variant ... (variant field ...) ...)`"),
    (Form::DefineRecord, "define-record", "`(define-record name (field ...))`"),
    (Form::DefineSyntax, "define-syntax",
        "`(define-syntax name (syntax-rules (keyword ...) (pattern template) ...))`"),
    (Form::DefineSyntaxRule, "define-syntax-rule", "`(define-syntax-rule (name pattern ...) template)`"),
    (Form::Error, "error", "`(error \"message\")` or `(error \"message\" value)`"),
    (Form::Export, "export", "`(export name ...)`"),
    (Form::Import, "import",
        "`(import module ...)`, where a module may be `(only module name ...)`, `(except module name ...)` or `(prefix module word)`"),
    (Form::Lambda, "lambda", "`(lambda (parameter ...) body ...)`"),
    (Form::Let, "let", "`(let ((name value) ...) body ...)` or `(let loop ((name value) ...) body ...)`"),
    (Form::LetStar, "let*", "`(let* ((name value) ...) body ...)`"),
    (Form::Log, "log", "`(log \"label\" value ...)`, with labels and values in any order"),
    (Form::MakeTable, "make-table",
        "`(make-table slots stride length items fill)`, the first two as plain numbers"),
    (Form::Match, "match", "`(match value (pattern body ...) ... (pattern when test body ...) ...)`"),
    (Form::MatchDefine, "match-define", "`(match-define pattern value)`"),
    (Form::Quote, "quote", "`'(1 2 3)`"),
    (Form::Set, "set!", "`(set! name value)`"),
    (Form::SyntaxError, "syntax-error", "`(syntax-error \"message\" culprit \"hint\")`; the last two are optional"),
    (Form::Test, "test", "`(test \"name\" body ...)`"),
    (Form::TestCycles, "test-cycles", "`(test-cycles \"name\" most body ...)`, with `most` as a plain number"),
    (Form::TestFault, "test-fault", "`(test-fault \"name\" body ...)`"),
];

impl Form {
    /// The form's name, and how it is written.
    pub(super) fn manual(self) -> (&'static str, &'static str) {
        let row = FORMS.iter().find(|(form, ..)| *form == self);
        row.map_or(("", ""), |&(_, name, usage)| (name, usage))
    }
}

/// A primitive under one of its names.
pub(super) struct Operator {
    pub name: &'static str,
    pub primitive: Primitive,
    pub operands: RangeInclusive<usize>,
    /// How many it takes when it is passed as a value.
    pub usual_operands: Option<usize>,
}

const fn fixed(name: &'static str, primitive: Primitive, count: usize) -> Operator {
    Operator {
        name,
        primitive,
        operands: count..=count,
        usual_operands: Some(count),
    }
}

const fn binary(name: &'static str, primitive: Primitive, fewest: usize) -> Operator {
    Operator {
        operands: fewest..=usize::MAX,
        ..fixed(name, primitive, 2)
    }
}

const fn variadic(name: &'static str, primitive: Primitive, fewest: usize) -> Operator {
    Operator {
        usual_operands: None,
        ..binary(name, primitive, fewest)
    }
}

static OPERATORS: &[Operator] = &[
    binary("+", Primitive::Add, 0),
    binary("-", Primitive::Subtract, 1),
    binary("*", Primitive::Multiply, 0),
    binary("/", Primitive::Divide, 2),
    binary("=", Primitive::Compare(Comparison::Equal), 2),
    binary("<", Primitive::Compare(Comparison::Less), 2),
    binary("<=", Primitive::Compare(Comparison::LessOrEqual), 2),
    binary(">", Primitive::Compare(Comparison::Greater), 2),
    binary(">=", Primitive::Compare(Comparison::GreaterOrEqual), 2),
    fixed("not", Primitive::Not, 1),
    fixed("atom?", Primitive::Atom, 1),
    fixed("null?", Primitive::Atom, 1),
    fixed("cons", Primitive::Tuple, 2),
    fixed("car", Primitive::Car, 1),
    fixed("cdr", Primitive::Cdr, 1),
    variadic("tuple", Primitive::Tuple, 1),
    variadic("list", Primitive::List, 0),
    fixed("trace", Primitive::Trace, 1),
    fixed("breakpoint", Primitive::Breakpoint, 0),
    fixed("table-ref", Primitive::TableRef, 2),
    fixed("table-set!", Primitive::TableSet, 3),
];

/// These are no part of the language. Only the library and the compiler's own modules see them.
static INTERNAL_OPERATORS: &[Operator] = &[
    fixed("primitive-bit-and", Primitive::BitAnd, 2),
    fixed("constant-table-ref", Primitive::ConstantTableRef, 2),
    fixed("table-fill!", Primitive::TableFill, 2),
    fixed("table-folder", Primitive::TableFolder, 1),
    fixed("rarely-called", Primitive::RarelyCalled, 0),
    fixed("primitive-cycles-used", Primitive::CyclesUsed, 0),
    fixed("primitive-cycles-left", Primitive::CyclesLeft, 0),
    fixed("primitive-counted-step", Primitive::CountedStep, 1),
    fixed("primitive-stop", Primitive::Stop, 1),
    fixed("make-cell", Primitive::MakeCell, 1),
    fixed("cell-ref", Primitive::CellRef, 1),
    fixed("cell-set!", Primitive::CellSet, 2),
];

/// What a primitive with this many operands is called.
pub(in crate::lisp) fn primitive_name(primitive: Primitive, operands: usize) -> &'static str {
    let mut operators = OPERATORS.iter().chain(INTERNAL_OPERATORS);
    let found =
        operators.find(|own| own.primitive == primitive && own.operands.contains(&operands));
    let form = if let Primitive::Log(_) = primitive {
        Form::Log
    } else {
        Form::MakeTable
    };
    found.map_or(form.manual().0, |operator| operator.name)
}

pub(super) fn table() -> Table<Binding> {
    let form =
        |&(form, name, _): &(_, &str, _)| ((Namespace::Value, name.into()), Binding::Form(form));
    let mut table = operator_table(OPERATORS);
    table.extend(FORMS.iter().map(form));
    table
}

pub(super) fn internal_table() -> Table<Binding> {
    operator_table(INTERNAL_OPERATORS)
}

fn operator_table(operators: &'static [Operator]) -> Table<Binding> {
    let entry = |operator: &'static Operator| {
        (
            (Namespace::Value, operator.name.into()),
            Binding::Operator(operator),
        )
    };
    operators.iter().map(entry).collect()
}
