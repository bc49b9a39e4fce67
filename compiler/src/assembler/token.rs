//! The words of assembly source.

use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\f\u{a0}\u{feff}]+")]
#[logos(skip(r";[^\r\n]*", allow_greedy = true))]
pub(crate) enum Token<'source> {
    #[regex(r"[\r\n]")]
    Newline,
    #[regex(r"@?[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z0-9_]+)*")]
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
    Sign(&'source str),
}

fn number<'source>(lexer: &Lexer<'source, Token<'source>>) -> Option<i64> {
    let text = lexer.slice();
    match text.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => i64::from_str_radix(digits, 16).ok(),
        Some(("0b" | "0B", digits)) => i64::from_str_radix(digits, 2).ok(),
        _ => text.parse().ok(),
    }
}
