//! The words of a `.lm` file.

use std::num::IntErrorKind;
use std::rc::Rc;

use logos::{Lexer, Logos};

use crate::lisp::limits;

#[derive(Logos, Clone, Debug, PartialEq)]
#[logos(error = LexError)]
#[logos(subpattern constituent = r#"[^\s\p{Cc}\u{feff}\u{fffd}()\[\]{}";'`,]"#)]
#[logos(skip r"[\s\u{feff}\x1a]+")]
pub(in crate::lisp) enum Token {
    #[token("(", |_| ')')]
    #[token("[", |_| ']')]
    /// Holds the bracket that will close it.
    Open(char),
    #[token(")", |_| ')')]
    #[token("]", |_| ']')]
    Close(char),
    #[token(".", priority = 5)]
    Dot,
    #[token("'")]
    Quote,
    #[token("#;")]
    Ignore,
    #[regex(r"[+-]?[0-9][0-9_]*", decimal, priority = 4)]
    #[regex(r"[#0]x[0-9a-fA-F_]+", |lexer| bits(lexer, 16), priority = 4)]
    #[regex(r"[#0]b[01_]+", |lexer| bits(lexer, 2), priority = 4)]
    #[regex(r"[+-]?([0-9]*\.[0-9]+|[0-9]+/[0-9]+)", |_| Err(LexError::Fraction), priority = 4)]
    #[regex(r"#\\((?&constituent)+|[^\s])", character)]
    #[regex("#t(rue)?", |_| 1, priority = 6)]
    #[regex("#f(alse)?", |_| 0, priority = 6)]
    #[regex(r"#([a-zA-Z0-9_](?&constituent)*)?", |_| Err(LexError::Hash), priority = 1)]
    #[regex("#:(?&constituent)*", |_| Err(LexError::Keyword))]
    Integer(i32),
    #[token("\"", string)]
    String(Rc<str>),
    #[regex(
        r#"[^\s\p{Cc}\u{feff}\u{fffd}()\[\]{}";'`,#][^\s\p{Cc}\u{feff}\u{fffd}()\[\]{}";`,]*"#,
        name,
        priority = 1
    )]
    Name(Rc<str>),
    /// The parser never sees one.
    #[regex(r";[^\r\n]*", allow_greedy = true)]
    #[token("#|", block_comment)]
    Comment,
    /// Stands for a [`LexError`], so that the parser can go on.
    Invalid,
}

/// Why some text is no token.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::lisp) enum LexError {
    #[default]
    Stray,
    TooLarge,
    LongName,
    Fraction,
    Hash,
    Keyword,
    Character,
    Escape,
    OpenString,
    OpenComment,
}

impl LexError {
    /// What is wrong, and a hint.
    pub(super) fn explain(self) -> (&'static str, &'static str) {
        match self {
            Self::Stray => (
                "this character means nothing here",
                "items are separated by blanks and grouped by `( )` or `[ ]`; `;` starts a comment",
            ),
            Self::TooLarge => (
                "this integer does not fit in 32 bits",
                "integers run from -2147483648 to 2147483647, or up to #xffffffff as bits",
            ),
            Self::LongName => ("this name is too long", "a name has at most 1,000 bytes"),
            Self::Fraction => (
                "the machine has no fractions",
                "scale the numbers up, and work in whole hundredths, say",
            ),
            Self::Hash => (
                "unknown `#` notation",
                r"there are `#t`, `#f`, `#\a`, `#xff`, `#b101`, `#;` and `#| |#`",
            ),
            Self::Keyword => (
                "there are no `#:` keywords",
                "for `#:when test` in a `for`, write the clause `(when test)`; pass arguments by position",
            ),
            Self::Character => (
                "unknown character name",
                r"write one character, as in `#\a`, its code, as in `#\x41`, or `#\space`, `#\newline` or `#\tab`",
            ),
            Self::Escape => (
                "unknown escape in this string",
                r#"the escapes are `\n`, `\t`, `\\` and `\"`"#,
            ),
            Self::OpenString => (
                "this string is never closed",
                r#"end it with `"` on the same line"#,
            ),
            Self::OpenComment => ("this comment is never closed", "end it with `|#`"),
        }
    }
}

fn name(lexer: &mut Lexer<Token>) -> Result<Rc<str>, LexError> {
    let name = Some(lexer.slice()).filter(|name| name.len() <= limits::NAME_BYTES);
    name.map(Rc::from).ok_or(LexError::LongName)
}

fn decimal(lexer: &mut Lexer<Token>) -> Result<i32, LexError> {
    let digits = lexer.slice().replace('_', "");
    digits.parse().map_err(|_| LexError::TooLarge)
}

fn bits(lexer: &mut Lexer<Token>, radix: u32) -> Result<i32, LexError> {
    let digits = lexer.slice()[2..].replace('_', "");
    match u32::from_str_radix(&digits, radix) {
        Ok(bits) => Ok(bits.cast_signed()),
        Err(error) if *error.kind() == IntErrorKind::Empty => Err(LexError::Hash),
        Err(_) => Err(LexError::TooLarge),
    }
}

fn character(lexer: &mut Lexer<Token>) -> Result<i32, LexError> {
    let character = match &lexer.slice()[2..] {
        "space" => ' ',
        "newline" => '\n',
        "tab" => '\t',
        other => {
            let digits = other
                .strip_prefix('x')
                .filter(|digits| !digits.starts_with('+'));
            let numbered =
                digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
            numbered.or(other.parse().ok()).ok_or(LexError::Character)?
        }
    };
    Ok(character as i32)
}

fn string(lexer: &mut Lexer<Token>) -> Result<Rc<str>, LexError> {
    let rest = lexer.remainder();
    let mut characters = rest.chars();
    let mut next = || {
        let character = characters.next().filter(|c| !matches!(c, '\r' | '\n'));
        lexer.bump(character.map_or(0, char::len_utf8));
        character.ok_or(LexError::OpenString)
    };
    let mut text = String::new();
    let mut escapes_known = true;
    loop {
        match next()? {
            '"' if escapes_known => return Ok(text.into()),
            '"' => return Err(LexError::Escape),
            '\\' => match next()? {
                'n' => text.push('\n'),
                't' => text.push('\t'),
                itself @ ('\\' | '"') => text.push(itself),
                _ => escapes_known = false,
            },
            character => text.push(character),
        }
    }
}

/// Skips to the matching `|#`; these comments nest.
fn block_comment(lexer: &mut Lexer<Token>) -> Result<(), LexError> {
    let rest = lexer.remainder().as_bytes();
    let (mut depth, mut length) = (1, 0);
    while depth > 0 && length < rest.len() {
        (depth, length) = match rest[length..] {
            [b'#', b'|', ..] => (depth + 1, length + 2),
            [b'|', b'#', ..] => (depth - 1, length + 2),
            _ => (depth, length + 1),
        };
    }
    lexer.bump(length);
    match depth {
        0 => Ok(()),
        _ => Err(LexError::OpenComment),
    }
}
