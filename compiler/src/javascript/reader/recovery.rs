//! Finds the end of a statement that has a syntax error, so that reading can go on after it.

use logos::Logos;

use super::scanner::LINE_BREAKS;
use super::token::Token;

/// Where the next statement starts. The faulty one starts at `start`, and the mistake at `fault`.
///
/// Its brackets may not match, so the indentation of the lines counts too.
pub(super) fn end_of_statement(text: &str, start: usize, fault: usize) -> usize {
    let line = &text[text[..start]
        .rfind(LINE_BREAKS)
        .map_or(0, |end| text.ceil_char_boundary(end + 1))..];
    let indentation = line.len() - line.trim_start().len();
    let mut lexer = Token::lexer(text);
    lexer.bump(start);
    let (mut braces, mut brackets, mut is_ended, mut previous_end) = (0, 0, false, start);
    for (token, bytes) in lexer.spanned() {
        let word = &text[bytes.clone()];
        let gap = text[previous_end..bytes.start].rsplit_once(LINE_BREAKS);
        let goes_on = matches!(word, "else" | "catch" | "finally" | "{" | "}" | ")" | "]");
        let is_next = match gap.map(|(_, blanks)| blanks.len()) {
            Some(column) if column < indentation => true,
            Some(column) if column == indentation && !goes_on => {
                (braces == 0 && (brackets == 0 || token == Ok(Token::Name)))
                    || (column == 0 && starts_declaration(word))
            }
            _ => is_ended && !goes_on,
        };
        if bytes.start > start && bytes.start >= fault && (is_next || (word == "}" && braces == 0))
        {
            return bytes.start;
        }
        match token {
            Ok(Token::OpenObject) => braces += 1,
            Ok(Token::CloseBrace) => braces = 0.max(braces - 1),
            Ok(Token::Open | Token::OpenSquare) => brackets += 1,
            Ok(Token::Close | Token::CloseSquare) => brackets = 0.max(brackets - 1),
            _ => {}
        }
        is_ended = word == ";" && braces == 0 && brackets == 0;
        previous_end = bytes.end;
    }
    text.len()
}

/// Whether a word in the first column is likely to start a statement of the top level.
pub(super) fn starts_declaration(word: &str) -> bool {
    matches!(
        word,
        "function" | "class" | "const" | "let" | "export" | "import"
    )
}

/// Whether a text opens more braces than it closes.
pub(super) fn has_open_braces(text: &str) -> bool {
    let depth = Token::lexer(text).map(|token| match token {
        Ok(Token::OpenObject) => 1,
        Ok(Token::CloseBrace) => -1,
        _ => 0,
    });
    depth.sum::<i64>() > 0
}

/// The words of a text that has been skipped.
pub(super) fn names(text: &str) -> impl Iterator<Item = &str> {
    let tokens = Token::lexer(text).spanned();
    tokens.filter_map(|(token, bytes)| (token == Ok(Token::Name)).then(|| &text[bytes]))
}
