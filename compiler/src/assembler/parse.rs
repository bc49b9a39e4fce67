//! Parses a file and matches up its blocks. Each line is parsed by itself, so every bad line is reported.

use std::convert::Infallible;
use std::rc::Rc;
use std::sync::Arc;

use lalrpop_util::{ParseError, lalrpop_mod};

use super::normalise;
use super::problem::{MAX_ERRORS, Problem};
use super::syntax::{
    Expression, ExpressionKind, Header, Line, MAX_NESTING, Name, Processor, Statement,
    StatementKind,
};
use super::token::{Spanned, Token, Tokens, inner_sign};
use crate::language::Language;
use crate::source::{FileId, Sources, Span};

lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub, reason = "generated")]
    grammar,
    "/assembler/grammar.rs"
);

/// Bounds the depth of an expression, and so the recursion over it.
const MAX_TOKENS_IN_A_LINE: usize = 1000;

const DIRECTIVES: [&str; 19] = [
    ".alias",
    ".comment",
    ".const",
    ".elif",
    ".else",
    ".endfor",
    ".endif",
    ".endm",
    ".endroutine",
    ".endtest",
    ".equ",
    ".error",
    ".for",
    ".if",
    ".include",
    ".macro",
    ".routine",
    ".test",
    ".var",
];

const WHAT_A_NAME_HOLDS: &str = "a name holds letters, digits, `_`, `$`, `?`, `'` and dots";

/// How many tokens all the files of a program may have together. The end of a statement's line
/// counts as one.
pub(super) fn max_tokens(processor: Processor) -> usize {
    match processor {
        Processor::Gcc => 5_000_000,
        Processor::Ghc => 1_000_000,
    }
}

pub(super) struct Parsed {
    /// Those of the lines that can be read.
    pub(super) statements: Rc<[Statement]>,
    pub(super) problems: Vec<Problem>,
    /// The names on the other lines, and in the blocks that those open.
    pub(super) skipped_names: Vec<Arc<str>>,
    /// Whether the file has too many tokens to be read to its end.
    pub(super) is_cut_short: bool,
}

/// Parses a file, and takes its tokens off `tokens_left`.
pub(super) fn parse(
    sources: &Sources,
    file: FileId,
    processor: Processor,
    tokens_left: &mut usize,
) -> Parsed {
    let text = sources.text(file);
    let is_machine_code = processor == Processor::Gcc
        || Language::of(sources.name(file), text, Language::GhostAssembly) == Language::Ghc;
    let mut parser = Parser {
        file,
        text,
        processor,
        open: Vec::new(),
        statements: Vec::new(),
        skipped_names: Vec::new(),
    };
    let (mut problems, mut line) = (Vec::new(), Vec::new());
    let mut lexer = Tokens::new(text, is_machine_code, *tokens_left).peekable();
    while lexer.peek().is_some() && problems.len() < MAX_ERRORS {
        let mut problem = None;
        line.clear();
        while let Some((token, bytes)) = lexer.next()
            && token != Some(Token::Newline)
        {
            let span = Span::new(file, bytes.clone());
            let Some(left) = tokens_left.checked_sub(1 + usize::from(line.is_empty())) else {
                problems.push(problem.unwrap_or_else(|| too_long(span, processor)));
                return parser.finish(problems, true);
            };
            *tokens_left = left;
            match parser.check_token(token, span) {
                Ok(token) => line.push((bytes.start, token, bytes.end)),
                Err(_) if problem.is_some() => {}
                Err(error) => problem = Some(error),
            }
        }
        if let Some(problem) = problem.or_else(|| parser.line(&line).err()) {
            problems.push(problem);
            parser.recover(&line);
        } else if parser
            .open
            .iter()
            .any(|block| matches!(block.header, Header::Invalid(_)))
        {
            parser.skip_names(&line);
        }
    }
    // A bad line may have been meant to close the block, so report this only if there was none.
    if let (Some(block), true) = (parser.open.last(), problems.is_empty()) {
        problems.push(block.unclosed());
    }
    parser.finish(problems, false)
}

fn too_long(span: Span, processor: Processor) -> Problem {
    let limit = max_tokens(processor);
    let message = format!("the files of this program have more than {limit} tokens");
    Problem::new(span, message)
}

struct Parser<'source> {
    file: FileId,
    text: &'source str,
    processor: Processor,
    open: Vec<OpenBlock>,
    /// The statements so far of the innermost open block, or of the file.
    statements: Vec<Statement>,
    skipped_names: Vec<Arc<str>>,
}

struct OpenBlock {
    header: Header,
    span: Span,
    tokens: usize,
    earlier_siblings: Vec<Statement>,
}

impl OpenBlock {
    fn unclosed(&self) -> Problem {
        let message = format!("this block has no `{}`", self.header.closing_directive());
        Problem::new(self.span, message)
    }
}

impl<'source> Parser<'source> {
    fn finish(mut self, problems: Vec<Problem>, is_cut_short: bool) -> Parsed {
        while let Some(block) = self.open.pop() {
            self.end(block, self.text.len());
        }
        Parsed {
            statements: self.statements.into(),
            problems,
            skipped_names: self.skipped_names,
            is_cut_short,
        }
    }

    fn skip_names(&mut self, tokens: &[Spanned]) {
        self.skipped_names
            .extend(tokens.iter().filter_map(|(_, token, _)| match token {
                Token::Name(name) => Some(Arc::from(*name)),
                _ => None,
            }));
    }

    /// Keeps what a bad line does to blocks and structures, so that the lines after it still match up.
    fn recover(&mut self, mut tokens: &[Spanned]) {
        self.skip_names(tokens);
        while let [_, (_, Token::Punctuation(":"), _), rest @ ..] = tokens {
            tokens = rest;
        }
        let Some(&(start, first, end)) = tokens.first() else {
            return;
        };
        let span = Span::new(self.file, start..end);
        let closing = match first {
            Token::Directive(".macro") => ".endm",
            Token::Directive(".routine") => ".endroutine",
            Token::Directive(".for") => ".endfor",
            Token::Directive(".if") => ".endif",
            Token::Directive(".test") => ".endtest",
            Token::Directive(directive)
                if self
                    .open
                    .iter()
                    .any(|block| block.header.closing_directive() == directive) =>
            {
                _ = self.close(directive, span);
                return;
            }
            Token::Name(word) => {
                let is = |words: &[&str]| words.iter().any(|own| own.eq_ignore_ascii_case(word));
                let kind = ExpressionKind::Number(1);
                let operands = is(&["if", "while"]).then(|| Rc::new(Expression { kind, span }));
                if operands.is_some() || is(&["endif", "endwhile"]) {
                    let name = Name {
                        text: word.into(),
                        span,
                    };
                    self.push(
                        StatementKind::Instruction(name, Rc::from_iter(operands)),
                        span,
                        1,
                    );
                }
                return;
            }
            _ => return,
        };
        _ = self.open(Header::Invalid(closing), span, 1);
    }

    /// Turns a lexer failure into an error, and a directive into lower case.
    fn check_token(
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

    fn line(&mut self, mut tokens: &[Spanned<'source>]) -> Result<(), Problem> {
        while let [(start, first, end), rest @ ..] = tokens {
            if let (Token::Name(name), [(_, Token::Punctuation(":"), _), ..]) = (first, rest)
                && normalise::definition(tokens).is_none()
            {
                let (text, span) = ((*name).into(), Span::new(self.file, *start..*end));
                self.push(StatementKind::Label(Name { text, span }), span, 2);
                tokens = &tokens[2..];
            } else {
                tokens = &tokens[self.statement(tokens)?..];
            }
        }
        Ok(())
    }

    /// Reads the first statement, and gives the number of its tokens.
    fn statement(&mut self, tokens: &[Spanned<'source>]) -> Result<usize, Problem> {
        if let Some((start, _, end)) = tokens.get(MAX_TOKENS_IN_A_LINE) {
            let message = format!("a line may have at most {MAX_TOKENS_IN_A_LINE} tokens");
            return Err(Problem::new(Span::new(self.file, *start..*end), message));
        }
        let (statement, count) = normalise::first_statement(tokens, self.processor);
        let span = Span::new(self.file, tokens[0].0..tokens[count - 1].2);
        let line = grammar::LineParser::new().parse(self.file, statement);
        let explain =
            |error| (self.bad_name(tokens)).unwrap_or_else(|| self.syntax_error(error, span));
        match line.map_err(explain)? {
            Line::Statement(kind) => self.push(kind, span, count),
            Line::Open(header) => self.open(header, span, count)?,
            Line::Close(closing_directive) => self.close(closing_directive, span)?,
        }
        Ok(count)
    }

    fn push(&mut self, kind: StatementKind, span: Span, tokens: usize) {
        self.statements.push(Statement { kind, span, tokens });
    }

    fn open(&mut self, header: Header, span: Span, tokens: usize) -> Result<(), Problem> {
        if let Header::Else(_) = header {
            match self.open.last().map(|block| &block.header) {
                Some(Header::If(_) | Header::Else(Some(_)) | Header::Invalid(".endif")) => {
                    self.close(".endif", span)?
                }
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

    fn close(&mut self, closing_directive: &str, span: Span) -> Result<(), Problem> {
        let Some(block) = self.open.pop() else {
            let message = format!("`{closing_directive}` closes nothing");
            return Err(Problem::new(span, message));
        };
        let fits = block.header.closing_directive() == closing_directive;
        let problem = (!fits).then(|| block.unclosed().with_related(span, "before this"));
        self.end(block, span.bytes().end);
        problem.map_or(Ok(()), Err)
    }

    fn end(&mut self, block: OpenBlock, end: usize) {
        let body = std::mem::replace(&mut self.statements, block.earlier_siblings);
        let whole = Span::new(self.file, block.span.bytes().start..end);
        let kind = StatementKind::Block(block.header, body.into(), whole);
        self.push(kind, block.span, block.tokens);
    }

    /// The error for a line that tries to define a name with an operator sign in it.
    fn bad_name(&self, tokens: &[Spanned]) -> Option<Problem> {
        let start = match tokens {
            [(_, Token::Directive(".if" | ".elif"), _), ..] => return None,
            [(_, Token::Directive(_), _), (start, ..), ..] | [(start, ..), ..] => *start,
            [] => return None,
        };
        let ends_the_word =
            |character: char| character.is_whitespace() || ":=,;[\"".contains(character);
        let word = self.text[start..].split(ends_the_word).next()?;
        let sign = inner_sign(word)?;
        let span = Span::new(self.file, start..start + word.len());
        let problem = Problem::new(span, format!("a name cannot hold `{sign}`"));
        Some(problem.with_hint(WHAT_A_NAME_HOLDS))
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

/// Describes the expected tokens in a few words, since there may be dozens.
fn describe(expected: &[String]) -> &'static str {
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
    found.map_or("the end of the line", |(_, words)| words)
}
