//! Splits assembly source into tokens.

use std::ops::Range;

use logos::{Lexer, Logos};
use rustc_hash::FxHashSet;

use crate::analysis::TokenKind;

/// A label that is not a name is recognised up to this many bytes.
const MAX_LABEL_BYTES: usize = 256;

/// A file may have this many such labels.
const MAX_IRREGULAR_LABELS: usize = 100_000;

/// The signs that join the parts of an expression.
const OPERATOR_SIGNS: &str = "-+*/%&|^~!<>";

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[[\s\u{feff}]--[\r\n]]+")]
#[logos(skip(r";[^\r\n]*", allow_greedy = true))]
pub(crate) enum Token<'source> {
    /// The end of a line, with the blank lines and comments that follow it.
    #[regex(r"[\r\n]([\s\u{feff}]|;[^\r\n]*)*", allow_greedy = true)]
    Newline,
    #[regex(r"@?[A-Za-z_$?][A-Za-z0-9_$?']*(\.[A-Za-z0-9_$?']+)*")]
    Name(&'source str),
    #[regex(r"[0-9][A-Za-z0-9_]*", number)]
    Number(i64),
    #[regex(r#""[^"\r\n]*""#, |lexer| lexer.slice().trim_matches('"'))]
    Text(&'source str),
    /// A row of a map that a test draws.
    #[regex(r"#[^;\r\n]*", |lexer| lexer.slice().trim_end(), allow_greedy = true)]
    Row(&'source str),
    /// Any word with a leading dot, its case folded by the parser.
    #[regex(r"\.[A-Za-z_][A-Za-z0-9_]*")]
    Directive(&'source str),
    #[regex(r"[-+*/%&|^~!<>=,:()\[\]]|<<|>>|<=|>=|==|!=|&&|\|\||\.\.")]
    Punctuation(&'source str),
}

/// A token between its byte offsets, as the grammar takes it.
pub(super) type Spanned<'source> = (usize, Token<'source>, usize);

/// The tokens of a text, with `None` for what is no token.
///
/// A label such as `.done` or `sort-by-x` is one [`Token::Name`] wherever it stands, provided that
/// the same text defines it.
pub(super) struct Tokens<'source> {
    lexer: Lexer<'source, Token<'source>>,
    irregular_labels: FxHashSet<&'source str>,
}

impl<'source> Tokens<'source> {
    /// Only in machine code may a label hold an operator sign after its first character. At most
    /// `limit` tokens will be taken.
    pub(super) fn new(text: &'source str, is_machine_code: bool, limit: usize) -> Self {
        let is_irregular = |label: &&str| {
            let is_name = Token::lexer(label).next() == Some(Ok(Token::Name(label)));
            let digits = label.trim_start_matches(['-', '+']);
            let is_number = digits.bytes().all(|byte| byte.is_ascii_digit());
            !is_name && !is_number && (is_machine_code || inner_sign(label).is_none())
        };
        let labels = lines_with_colons(text).flat_map(labels_defined).take(limit);
        let irregular = labels.filter(is_irregular).take(MAX_IRREGULAR_LABELS);
        Self {
            lexer: Token::lexer(text),
            irregular_labels: irregular.collect(),
        }
    }

    fn irregular_label_at(&self, start: usize) -> Option<&'source str> {
        if self.irregular_labels.is_empty() {
            return None;
        }
        let rest = self.lexer.source().get(start..)?;
        let word = rest[..rest.floor_char_boundary(MAX_LABEL_BYTES)]
            .split(ends_a_label)
            .next()?;
        let operand = word.split([',', ']', ')']).next()?;
        [word, operand]
            .into_iter()
            .find(|label| self.irregular_labels.contains(label))
    }
}

impl<'source> Iterator for Tokens<'source> {
    type Item = (Option<Token<'source>>, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        let token = self.lexer.next()?.ok();
        let start = self.lexer.span().start;
        let Some(label) = self.irregular_label_at(start) else {
            return Some((token, self.lexer.span()));
        };
        let end = start + label.len();
        self.lexer = Token::lexer(self.lexer.source());
        self.lexer.bump(end);
        Some((Some(Token::Name(label)), start..end))
    }
}

pub(crate) fn token_kinds(text: &str) -> Vec<(TokenKind, Range<usize>)> {
    let tokens = Tokens::new(text, false, usize::MAX).filter_map(|(token, bytes)| {
        let kind = match token {
            Some(Token::Newline) => return None,
            Some(Token::Name(_)) => TokenKind::Name,
            Some(Token::Number(_)) => TokenKind::Number,
            Some(Token::Text(_)) => TokenKind::String,
            Some(Token::Row(row)) => {
                return Some((TokenKind::Row, bytes.start..bytes.start + row.len()));
            }
            Some(Token::Directive(_)) => TokenKind::Directive,
            Some(Token::Punctuation(_)) => TokenKind::Punctuation,
            None => TokenKind::Invalid,
        };
        Some((kind, bytes))
    });
    // The lexer skips comments, so they are in the gaps.
    let (mut all, mut end) = (Vec::new(), 0);
    for (kind, bytes) in tokens.chain([(TokenKind::Invalid, text.len()..text.len())]) {
        while let Some(start) = text[end..bytes.start].find(';').map(|offset| end + offset) {
            end = text[start..]
                .find(['\r', '\n'])
                .map_or(text.len(), |length| start + length);
            all.push((TokenKind::Comment, start..end));
        }
        end = bytes.end;
        all.push((kind, bytes));
    }
    all.pop();
    all
}

/// The first operator sign after a word's first character.
pub(super) fn inner_sign(word: &str) -> Option<char> {
    let mut inner = word.chars().skip(1);
    inner.find(|sign| OPERATOR_SIGNS.contains(*sign))
}

/// Searching for the colon passes over millions of other lines much faster than splitting them.
fn lines_with_colons(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let before = &text[..text.find(':')?];
        let rest = &text[before.rfind(['\n', '\r']).map_or(0, |end| end + 1)..];
        let line;
        (line, text) = rest.split_once(['\n', '\r']).unwrap_or((rest, ""));
        Some(line)
    })
}

fn ends_a_label(character: char) -> bool {
    matches!(character, ':' | ';') || character.is_whitespace()
}

/// The words of a line that are followed by a colon, outside a comment or quotes.
fn labels_defined(line: &str) -> impl Iterator<Item = &str> {
    let code = line.split([';', '"']).next().unwrap_or_default();
    let parts = code.trim_start_matches('\u{feff}').split_inclusive(':');
    parts.filter_map(|part| part.strip_suffix(':')?.split_whitespace().next_back())
}

fn number<'source>(lexer: &Lexer<'source, Token<'source>>) -> Option<i64> {
    let text = lexer.slice();
    match text.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => i64::from_str_radix(digits, 16).ok(),
        Some(("0b" | "0B", digits)) => i64::from_str_radix(digits, 2).ok(),
        _ => text.parse().ok(),
    }
}
