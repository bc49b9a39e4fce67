//! Turns the text of a file into syntax, or gives its first syntax error.

mod number;
mod scanner;
mod token;

use lalrpop_util::{ParseError, lalrpop_mod};

pub(super) use self::number::too_large;
use self::scanner::{LINE_BREAKS, Spanned};
use self::token::Token;
use super::errors::refusal;
use super::syntax::{
    Alias, Expression, ExpressionId, File, Name, Operator, Statement, StatementId,
};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub)]
    grammar,
    "/javascript/reader/grammar.rs"
);

type Error = ParseError<usize, Token, Diagnostic>;

const SEMICOLONS: &str = "a semicolon is required between these statements";

pub(super) fn read(file: FileId, text: &str) -> Result<File, Diagnostic> {
    let tokens = scanner::tokens(file, text)?;
    let mut reader = Reader {
        file,
        text,
        syntax: File::default(),
    };
    let parsed = grammar::FileParser::new().parse(&mut reader, tokens.iter().copied().map(Ok));
    match parsed {
        Ok(()) => Ok(reader.syntax),
        Err(error) => Err(reader.explain(error, &tokens)),
    }
}

struct Reader<'a> {
    file: FileId,
    text: &'a str,
    syntax: File,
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

    fn number(&self, start: usize, end: usize) -> Result<Expression, Error> {
        let value = number::value(&self.text[start..end], self.span(start, end))?;
        Ok(Expression::Number(value))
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
            ("get" | "set", Token::Name) => "getters and setters cannot be used: write a method",
            ("default", _) => "write `export default function name`, or `export default name`",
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
