//! Turns the text of a file into syntax, reporting every syntax error and reading on.

mod number;
mod scanner;
mod token;

use std::rc::Rc;

use lalrpop_util::{ParseError, lalrpop_mod};

pub(super) use self::number::too_large;
use self::scanner::{LINE_BREAKS, Spanned};
pub(super) use self::token::INHERITANCE;
use self::token::Token;
use super::errors::refusal;
use super::limits;
use super::syntax::{
    Alias, Expression, ExpressionId, File, Name, Operator, Statement, StatementId,
};
use crate::diagnostic::Diagnostic;
use crate::frontend::{Problems, Reported};
use crate::source::{FileId, Span};

lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub)]
    grammar,
    "/javascript/reader/grammar.rs"
);

type Error = ParseError<usize, Token, Diagnostic>;

const SEMICOLONS: &str = "a semicolon is required between these statements";

/// The syntax of the statements that can be read. The others are reported.
///
/// At each error the file is read again, without the statement that has it.
pub(super) fn read(file: FileId, text: &str, problems: &mut Problems) -> Result<File, Reported> {
    let mut faults = Vec::new();
    while faults.len() < limits::SYNTAX_ERRORS {
        let scanned = scanner::tokens(file, text, &faults).map_err(|error| problems.add(error))?;
        let mut reader = Reader {
            file,
            text,
            syntax: File::default(),
            errors: scanned.errors,
        };
        let parsed =
            grammar::FileParser::new().parse(&mut reader, scanned.tokens.iter().copied().map(Ok));
        let offset = match &parsed {
            Err(ParseError::User { error }) => error.span().bytes().start,
            Err(ParseError::UnrecognizedToken { token, .. } | ParseError::ExtraToken { token }) => {
                token.0
            }
            _ => text.len(),
        };
        // The scanner's error may only follow from an earlier one of the parser's.
        let (offset, error) = match (parsed, scanned.fault) {
            (_, Some(fault)) if offset == text.len() => fault,
            (Err(error), _) => (offset, reader.explain(error, &scanned.tokens)),
            (Ok(()), _) => {
                reader
                    .errors
                    .drain(..)
                    .for_each(|error| _ = problems.add(error));
                let skipped = scanned.skipped.iter();
                let names = skipped.flat_map(|bytes| scanner::names(&text[bytes.clone()]));
                reader.syntax.skipped_names.extend(names.map(Rc::from));
                reader.syntax.skipped = scanned.skipped;
                return Ok(reader.syntax);
            }
        };
        faults.insert(faults.partition_point(|&known| known < offset), offset);
        problems.add(error);
    }
    Err(Reported)
}

struct Reader<'a> {
    file: FileId,
    text: &'a str,
    syntax: File,
    /// Those that do not stop the parser.
    errors: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.file, start..end)
    }

    fn name(&self, start: usize, end: usize) -> Name {
        Name {
            text: self.text[start..end].into(),
            span: self.span(start, end),
        }
    }

    /// What stands between the quotes.
    fn string(&self, start: usize, end: usize) -> Name {
        Name {
            span: self.span(start, end),
            ..self.name(start + 1, end - 1)
        }
    }

    fn number(&mut self, start: usize, end: usize) -> Expression {
        let value = number::value(&self.text[start..end], self.span(start, end));
        Expression::Number(value.map_err(|error| self.errors.push(error)).unwrap_or(1))
    }

    fn expression(&mut self, expression: Expression, start: usize, end: usize) -> ExpressionId {
        let span = self.span(start, end);
        self.syntax.expressions.push((expression, span));
        ExpressionId::new(self.syntax.expressions.len() - 1)
    }

    fn binary(&mut self, left: ExpressionId, with: Operator, right: ExpressionId) -> ExpressionId {
        let [first, last] = [left, right].map(|operand| self.syntax.span(operand).bytes());
        self.expression(Expression::Binary(with, left, right), first.start, last.end)
    }

    fn optional(&mut self, operand: ExpressionId) -> ExpressionId {
        let bytes = self.syntax.span(operand).bytes();
        self.expression(Expression::Optional(operand), bytes.start, bytes.end)
    }

    /// A name as an expression.
    fn name_expression(&mut self, name: Name) -> ExpressionId {
        let bytes = name.span.bytes();
        self.expression(Expression::Name(name), bytes.start, bytes.end)
    }

    fn statement(&mut self, statement: Statement, start: usize, end: usize) -> StatementId {
        let span = self.span(start, end);
        self.syntax.statements.push((statement, span));
        StatementId::new(self.syntax.statements.len() - 1)
    }

    /// Adds the names of an `export { ... }` without `from`, which must be variables and not strings.
    fn export_own(&mut self, aliases: Vec<Alias>) -> Result<(), Error> {
        let mut originals = aliases.iter().map(|alias| alias.original.span);
        if let Some(span) = originals.find(|span| self.text[span.bytes()].starts_with(['"', '\'']))
        {
            let message = "only another module's export can be named by a string";
            return Err(refusal(span, message, "remove the quotes").into());
        }
        self.syntax.exports.extend(aliases);
        Ok(())
    }

    /// Checks for a contextual keyword, such as `of`.
    fn require(&self, word: Name, wanted: &str) -> Result<(), Error> {
        if *word.text == *wanted {
            return Ok(());
        }
        let message = format!("`{}` is out of place", word.text);
        Err(refusal(word.span, message, format!("write `{wanted}`")).into())
    }

    fn explain(&self, error: Error, tokens: &[Spanned]) -> Diagnostic {
        let (found, expected) = match error {
            ParseError::User { error } => return error,
            ParseError::UnrecognizedToken { token, expected } => (Some(token), expected),
            ParseError::UnrecognizedEof { expected, .. } => (None, expected),
            ParseError::ExtraToken { token } => (Some(token), Vec::new()),
            ParseError::InvalidToken { .. } => (None, Vec::new()),
        };
        let expects = |sign: &str| expected.contains(&format!("\"{sign}\""));
        let start = found.map_or(self.text.len(), |(start, ..)| start);
        let before = &tokens[..tokens.partition_point(|&(other, ..)| other < start)];
        let (previous, gap) =
            (before.last()).map_or(("", 0), |&(start, _, end)| (&self.text[start..end], end));
        if self.text[gap..start].contains(LINE_BREAKS) && expects(";") {
            return refusal(self.span(gap, gap), "a semicolon is missing", SEMICOLONS);
        }
        let Some((_, token, end)) = found else {
            let span = self.span(gap, gap);
            return refusal(span, "the file ends too soon", "finish this statement");
        };
        if start == end {
            let span = self.span(gap, gap);
            let hint = "is the rest of it missing?";
            return refusal(span, "the statement ends too soon", hint);
        }
        let text = &self.text[start..end];
        let hint = match (previous, token) {
            (_, Token::Power) => "put the base of `**` in parentheses: `(-2) ** n`",
            (_, Token::Coalesce | Token::Or | Token::And) if expects("?") => {
                "beside `??`, put `||` or `&&` in parentheses"
            }
            ("get" | "set", Token::Name) => "only a class can have a getter: write a method",
            _ if expects("member name") => "a member's name must be a plain word",
            ("default", _) => "give it a name, as in `export default function name`",
            (_, Token::Import | Token::Export) => "imports and exports belong at the top level",
            (_, Token::Let | Token::Const | Token::Var | Token::FunctionDeclaration)
                if expects("{block") =>
            {
                "a declaration needs braces round it here"
            }
            _ if expects("}") && expects("name") && !expects("number") => {
                "a field's name must be a plain word"
            }
            _ if expects("number") => "an expression should come here",
            _ if expects("name") => "a name should come here",
            _ if expects(";") => SEMICOLONS,
            _ if expects(",") => "is a comma or an operator missing before it?",
            _ if expects(":") => "is a colon missing before it?",
            _ if expects("(") => "is an opening parenthesis missing before it?",
            _ => "docs/javascript.md lists the forms that can be used",
        };
        let message = format!("`{text}` is out of place");
        refusal(self.span(start, end), message, hint)
    }
}
