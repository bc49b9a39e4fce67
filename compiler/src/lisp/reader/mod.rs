//! Turns the text of a file into syntax, reporting every mistake and reading on.

mod brackets;
mod token;

use std::convert::Infallible;
use std::ops::Range;
use std::rc::Rc;

use lalrpop_util::{ParseError, lalrpop_mod};
use logos::Logos;

use self::token::{LexError, Token};
use super::limits;
use super::syntax::{Datum, Syntax};
use crate::analysis::TokenKind;
use crate::diagnostic::Diagnostic;
use crate::frontend::Problems;
use crate::source::{FileId, Span};

lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub)]
    grammar,
    "/lisp/reader/grammar.rs"
);

type Spanned = (usize, Token, usize);

/// The top-level forms of a file.
pub(super) fn read(file: FileId, text: &str, problems: &mut Problems) -> Vec<Syntax> {
    if text.len() > limits::FILE_BYTES {
        let message = format!("this file is larger than {} MiB", limits::FILE_BYTES >> 20);
        let error = Diagnostic::error(Span::new(file, 0..0), message);
        problems.give_up(error.with_hint("split it into modules"));
        return Vec::new();
    }
    let mut reader = Reader {
        file,
        text,
        problems,
        unexpected: Vec::new(),
    };
    let tokens = tokens(text, |lex_error, bytes| reader.lex_error(lex_error, bytes));
    if let Some(&(start, _, end)) = tokens.get(limits::TOKENS) {
        let message = format!(
            "this file has more than {} names, constants and brackets",
            limits::TOKENS
        );
        let error = Diagnostic::error(reader.span(start..end), message);
        problems.give_up(error.with_hint("so much could never fit in the machine"));
        return Vec::new();
    }
    if let Some(bytes) = brackets::too_deep(&tokens) {
        let message = format!("brackets nest more than {} deep", limits::BRACKETS);
        let hint = "move the inner parts into definitions of their own";
        let error = Diagnostic::error(reader.span(bytes), message).with_hint(hint);
        problems.give_up(error);
        return Vec::new();
    }
    let tokens = reader.balance(tokens);
    let forms = grammar::FileParser::new().parse(&mut reader, tokens);
    let forms = forms.unwrap_or_else(|error| {
        reader.unexpected(&error);
        Vec::new()
    });
    for start in reader.unexpected {
        let form = forms.get(forms.partition_point(|form| form.place.span.bytes().end <= start));
        form.inspect(|form| problems.suppress_within(form.place.span));
    }
    forms
}

/// Whether a text stops inside a bracket or a block comment, so that more lines could complete it.
pub(super) fn is_unfinished(text: &str) -> bool {
    let mut last_error = None;
    let tokens = tokens(text, |lex_error, _| last_error = Some(lex_error));
    match last_error {
        Some(LexError::OpenComment) => true,
        Some(LexError::OpenString) => false,
        _ => brackets::are_left_open(&tokens),
    }
}

fn tokens(text: &str, mut report: impl FnMut(LexError, Range<usize>)) -> Vec<Spanned> {
    let spanned = Token::lexer(text).spanned().map(|(token, bytes)| {
        let token = token.unwrap_or_else(|lex_error| {
            report(lex_error, bytes.clone());
            Token::Invalid
        });
        (bytes.start, token, bytes.end)
    });
    let code = spanned.filter(|(_, token, _)| *token != Token::Comment);
    code.take(limits::TOKENS + 1).collect()
}

pub(crate) fn token_kinds(text: &str) -> Vec<(TokenKind, Range<usize>)> {
    let kind = |token| match token {
        Ok(Token::Open(_)) => TokenKind::Open,
        Ok(Token::Close(_)) => TokenKind::Close,
        Ok(Token::Quote | Token::Ignore) => TokenKind::Prefix,
        Ok(Token::Dot) => TokenKind::Punctuation,
        Ok(Token::Integer(_)) => TokenKind::Number,
        Ok(Token::String(_)) => TokenKind::String,
        Ok(Token::Name(_)) => TokenKind::Name,
        Ok(Token::Comment) => TokenKind::Comment,
        Ok(Token::Invalid) | Err(_) => TokenKind::Invalid,
    };
    let tokens = Token::lexer(text).spanned();
    tokens.map(|(token, bytes)| (kind(token), bytes)).collect()
}

struct Reader<'a> {
    file: FileId,
    text: &'a str,
    problems: &'a mut Problems,
    /// Where the parser has had to guess.
    unexpected: Vec<usize>,
}

impl Reader<'_> {
    fn span(&self, bytes: Range<usize>) -> Span {
        Span::new(self.file, bytes)
    }

    fn syntax(&self, datum: Datum, bytes: Range<usize>) -> Syntax {
        let place = self.span(bytes).into();
        Syntax { datum, place }
    }

    fn quotation(&self, start: usize, quoted: Syntax) -> Datum {
        let quote = self.syntax(Datum::Name("quote".into()), start..start + 1);
        Datum::List([quote, quoted].into())
    }

    fn lex_error(&mut self, lex_error: LexError, mut bytes: Range<usize>) {
        if lex_error == LexError::OpenComment {
            bytes.end = bytes.start + "#|".len();
        }
        let (message, hint) = lex_error.explain();
        let error = Diagnostic::error(self.span(bytes), message);
        self.problems.add(error.with_hint(hint));
    }

    fn unexpected(&mut self, error: &ParseError<usize, Token, Infallible>) -> Datum {
        let (bytes, message) = match *error {
            ParseError::UnrecognizedToken {
                token: (start, ref token, end),
                ..
            } => match token {
                Token::Close(_) => (start..end, "an item is missing before this bracket"),
                Token::Dot => (start..end, "this dot is out of place"),
                _ => (start..end, "this item is out of place"),
            },
            _ => {
                let end = self.text.trim_end().len();
                (end..end, "an item is missing at the end of the file")
            }
        };
        self.unexpected.push(bytes.start);
        let hint = "`'`, `#;` and the dot in `(a . b)` are each followed by exactly one item";
        let error = Diagnostic::error(self.span(bytes), message);
        self.problems.add(error.with_hint(hint));
        Datum::Invalid
    }
}

/// The items that `#;` has not removed.
#[expect(
    clippy::filter_map_identity,
    reason = "unlike `flatten`, it collects in place"
)]
fn items(all: Vec<Option<Syntax>>) -> Vec<Syntax> {
    all.into_iter().filter_map(|item| item).collect()
}

fn dotted(items: Vec<Option<Syntax>>, tail: Syntax) -> Datum {
    let items = Rc::<[_]>::from(self::items(items));
    if items.is_empty() {
        return tail.datum;
    }
    Datum::Dotted(items, Rc::new(tail))
}
