//! Reads a file line by line, so that one bad line hides no other, and matches up its blocks.

use std::convert::Infallible;
use std::rc::Rc;

use lalrpop_util::{ParseError, lalrpop_mod};
use logos::Logos;

use super::problem::{MAX_ERRORS, Problem};
use super::syntax::{Header, Line, Name, Statement, StatementKind};
use super::token::Token;
use super::{MAX_NESTING, Processor};
use crate::source::{FileId, Span};

lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub, reason = "generated")]
    grammar,
    "/assembler/grammar.rs"
);

/// Bounds the depth of an expression, and so the recursion over it.
const MAX_TOKENS_IN_A_LINE: usize = 1000;

const DIRECTIVES: [&str; 17] = [
    ".alias",
    ".const",
    ".elif",
    ".else",
    ".endfor",
    ".endif",
    ".endm",
    ".endroutine",
    ".endtest",
    ".error",
    ".for",
    ".if",
    ".include",
    ".macro",
    ".routine",
    ".test",
    ".var",
];

/// A token between its byte offsets, as the grammar takes it.
type Placed<'source> = (usize, Token<'source>, usize);

pub(super) fn parse(
    file: FileId,
    text: &str,
    processor: Processor,
) -> Result<Rc<[Statement]>, Vec<Problem>> {
    let mut parser = Parser {
        file,
        text,
        processor,
        open: Vec::new(),
        statements: Vec::new(),
    };
    let mut problems = Vec::new();
    let mut lexer = Token::lexer(text).spanned().peekable();
    while lexer.peek().is_some() && problems.len() < MAX_ERRORS {
        let line = lexer
            .by_ref()
            .take_while(|(token, _)| *token != Ok(Token::Newline));
        let tokens: Vec<_> = line.collect();
        let tokens = tokens.into_iter().map(|(token, bytes)| {
            let token = parser.checked(token.ok(), Span::new(file, bytes.clone()))?;
            Ok((bytes.start, token, bytes.end))
        });
        let tokens: Result<Vec<_>, _> = tokens.collect();
        problems.extend(tokens.and_then(|tokens| parser.line(&tokens)).err());
    }
    // After a bad line the blocks may be out of step through no further fault of the file.
    if let (Some(block), true) = (parser.open.last(), problems.is_empty()) {
        problems.push(block.unclosed());
    }
    match problems.is_empty() {
        true => Ok(parser.statements.into()),
        false => Err(problems),
    }
}

struct Parser<'source> {
    file: FileId,
    text: &'source str,
    processor: Processor,
    open: Vec<OpenBlock>,
    /// Those of the innermost open block, or of the file.
    statements: Vec<Statement>,
}

struct OpenBlock {
    header: Header,
    span: Span,
    tokens: usize,
    earlier_siblings: Vec<Statement>,
}

impl OpenBlock {
    fn unclosed(&self) -> Problem {
        let message = format!("this block has no `{}`", self.header.closer());
        Problem::new(self.span, message)
    }
}

impl<'source> Parser<'source> {
    /// Explains what the lexer could not read, and folds the case of directives.
    fn checked(
        &self,
        token: Option<Token<'source>>,
        span: Span,
    ) -> Result<Token<'source>, Problem> {
        let text = self.text.get(span.bytes()).unwrap_or_default();
        let message = match (token, text.chars().next().unwrap_or(' ')) {
            (Some(Token::Directive(_)), _) => {
                let known = DIRECTIVES
                    .iter()
                    .find(|name| name.eq_ignore_ascii_case(text));
                return known.map(|name| Token::Directive(name)).ok_or_else(|| {
                    Problem::new(span, format!("unknown directive `{text}`"))
                        .suggesting(text, DIRECTIVES)
                });
            }
            (Some(token), _) => return Ok(token),
            (None, '0'..='9') => format!("`{text}` is not a number that fits in 64 bits"),
            (None, '"') => "this text has no closing `\"`".to_owned(),
            (None, character) => format!("unexpected character {character:?}"),
        };
        Err(Problem::new(span, message))
    }

    fn line(&mut self, mut tokens: &[Placed<'source>]) -> Result<(), Problem> {
        while let [
            (start, Token::Name(name), end),
            (_, Token::Sign(":"), _),
            rest @ ..,
        ] = tokens
        {
            let span = Span::new(self.file, *start..*end);
            let text = (*name).into();
            self.push(StatementKind::Label(Name { text, span }), span, 2);
            tokens = rest;
        }
        let (Some((start, ..)), Some((.., end))) = (tokens.first(), tokens.last()) else {
            return Ok(());
        };
        if let Some((start, _, end)) = tokens.get(MAX_TOKENS_IN_A_LINE) {
            let message = format!("a line may have at most {MAX_TOKENS_IN_A_LINE} tokens");
            return Err(Problem::new(Span::new(self.file, *start..*end), message));
        }
        let span = Span::new(self.file, *start..*end);
        let separated = match self.processor {
            Processor::Gcc => with_commas_for_blanks(tokens),
            Processor::Ghc => tokens.to_vec(),
        };
        let line = grammar::LineParser::new().parse(self.file, separated);
        match line.map_err(|error| self.syntax_error(error, span))? {
            Line::Statement(kind) => self.push(kind, span, tokens.len()),
            Line::Open(header) => self.open(header, span, tokens.len())?,
            Line::Close(closer) => self.close(closer, span)?,
        }
        Ok(())
    }

    fn push(&mut self, kind: StatementKind, span: Span, tokens: usize) {
        self.statements.push(Statement { kind, span, tokens });
    }

    fn open(&mut self, header: Header, span: Span, tokens: usize) -> Result<(), Problem> {
        if let Header::Else(_) = header {
            match self.open.last().map(|block| &block.header) {
                Some(Header::If(_) | Header::Else(Some(_))) => self.close(".endif", span)?,
                _ => return Err(Problem::new(span, "this follows no `.if` or `.elif`")),
            }
        }
        if self.open.len() == MAX_NESTING {
            let message = format!("blocks nest more than {MAX_NESTING} deep");
            return Err(Problem::new(span, message));
        }
        self.open.push(OpenBlock {
            header,
            span,
            tokens,
            earlier_siblings: std::mem::take(&mut self.statements),
        });
        Ok(())
    }

    fn close(&mut self, closer: &str, span: Span) -> Result<(), Problem> {
        let Some(block) = self.open.pop() else {
            return Err(Problem::new(span, format!("`{closer}` closes nothing")));
        };
        if block.header.closer() != closer {
            return Err(block.unclosed().with_related(span, "before this"));
        }
        let body = std::mem::replace(&mut self.statements, block.earlier_siblings);
        let kind = StatementKind::Block(block.header, body.into());
        self.push(kind, block.span, block.tokens);
        Ok(())
    }

    fn syntax_error(&self, error: ParseError<usize, Token, Infallible>, line: Span) -> Problem {
        let (span, message, expected) = match error {
            ParseError::UnrecognizedToken { token, expected } => {
                let (start, _, end) = token;
                let message = format!("unexpected `{}`", &self.text[start..end]);
                (Span::new(self.file, start..end), message, expected)
            }
            ParseError::UnrecognizedEof { expected, .. } => {
                (line, "this line ends too soon".to_owned(), expected)
            }
            _ => (line, "this line cannot be read".to_owned(), Vec::new()),
        };
        Problem::new(span, message).with_hint(format!("expected {}", describe(&expected)))
    }
}

/// Sums up the tokens that the grammar would have taken, which may be dozens.
fn describe(expected: &[String]) -> String {
    let takes = |token: &str| expected.contains(&format!("\"{token}\""));
    let descriptions = [
        (".const", "an instruction, a label or a directive"),
        ("number", "an operand"),
        ("name", "a name"),
        ("text", "text in double quotes"),
        ("in", "`in`"),
        ("=", "`=`"),
        (",", "`,` or the end of the line"),
        ("]", "`]`"),
        (")", "`)`"),
    ];
    let found = descriptions.iter().find(|(token, _)| takes(token));
    found
        .map_or("the end of the line", |(_, words)| words)
        .to_owned()
}

/// GCC text has blanks between operands, where the grammar wants commas: `LD 0 N + 1`, `F 1 -1`.
fn with_commas_for_blanks<'source>(tokens: &[Placed<'source>]) -> Vec<Placed<'source>> {
    let [mnemonic @ (_, Token::Name(_), _), operands @ ..] = tokens else {
        return tokens.to_vec();
    };
    let mut separated = vec![*mnemonic];
    for (index, &(start, token, end)) in operands.iter().enumerate() {
        let follows_an_operand = matches!(
            operands[..index].last(),
            Some((_, Token::Name(_) | Token::Number(_) | Token::Sign(")"), end)) if *end < start
        );
        let begins_an_operand = match token {
            Token::Name(_) | Token::Number(_) | Token::Sign("(" | "~" | "!") => true,
            Token::Sign("-" | "+") => operands.get(index + 1).is_some_and(|next| next.0 == end),
            _ => false,
        };
        if follows_an_operand && begins_an_operand {
            separated.push((start, Token::Sign(","), start));
        }
        separated.push((start, token, end));
    }
    separated
}
