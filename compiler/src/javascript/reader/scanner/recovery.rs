//! Leaves out a statement that has a syntax error, so that reading can go on after it.

use logos::Logos;

use super::{Ending, LINE_BREAKS, Scanner, Spanned, Token};
use crate::diagnostic::Diagnostic;
use crate::javascript::errors::refusal;
use crate::source::Span;

impl Scanner<'_> {
    /// Notes if this token starts a statement.
    pub(super) fn note_statement(&mut self, token: Result<Token, ()>) {
        let follows_statement = match self.previous() {
            Some(Token::CloseBrace) => self.ending == Ending::Nothing,
            Some(Token::Colon) => self.may_start_statement,
            previous => matches!(
                previous,
                None | Some(Token::Semicolon | Token::OpenBlock | Token::OpenClass)
            ),
        };
        let is_in_block = matches!(
            self.innermost(),
            None | Some(Token::OpenBlock | Token::OpenClass)
        );
        if follows_statement && is_in_block && token != Ok(Token::Else) {
            self.statement = self.tokens.len();
        }
    }

    /// Drops the statement that is being read, and gives the offset of the next.
    pub(super) fn skip_statement(&mut self, fault: usize) -> usize {
        // After a brace too many, the statements since the last in the first column were no top-level ones.
        if self.open.is_empty() && self.text[fault..].starts_with('}') {
            let is_in_first_column = |&(start, token, _): &Spanned| {
                token != Token::CloseBrace && self.text[..start].ends_with(LINE_BREAKS)
            };
            self.statement = self
                .tokens
                .iter()
                .rposition(is_in_first_column)
                .unwrap_or(0);
        }
        let start = self
            .tokens
            .get(self.statement)
            .map_or(fault, |token| token.0);
        let end = end_of_statement(self.text, start, fault);
        self.skipped.push(start..end);
        self.open.retain(|opener| opener.index < self.statement);
        self.tokens.truncate(self.statement);
        self.depth = self.open.len();
        self.declarations.retain(|&depth| depth < self.open.len());
        (self.ending, self.closed) = (Ending::Nothing, 0);
        (self.may_start_statement, self.awaits_path) = (true, false);
        end
    }

    /// Closes the open blocks, and reports the innermost. Fails at any other open bracket.
    pub(super) fn close_blocks(&mut self) -> Result<(), Diagnostic> {
        let end = self.previous_end();
        let unclosed = |span| refusal(span, "this bracket is never closed", "close it");
        let innermost = self.innermost_bracket();
        while matches!(self.innermost(), Some(Token::OpenBlock | Token::OpenClass)) {
            self.insert_semicolon_before(Token::CloseBrace, end..end);
            self.push(Token::CloseBrace, end..end)?;
        }
        if let Some(span) = self.innermost_bracket() {
            return Err(unclosed(span));
        }
        // A comment or string that is never closed may have taken the closing brace.
        let follows_skipped = |span: &Span| {
            self.skipped
                .last()
                .is_some_and(|last| last.end == self.text.len() && last.start > span.bytes().start)
        };
        self.errors.extend(
            innermost
                .filter(|span| !follows_skipped(span))
                .map(unclosed),
        );
        Ok(())
    }
}

/// Where the next statement starts. The faulty one starts at `start`, and the mistake at `fault`.
///
/// Its brackets may not match, so the indentation of the lines counts too.
fn end_of_statement(text: &str, start: usize, fault: usize) -> usize {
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
pub(in crate::javascript) fn names(text: &str) -> impl Iterator<Item = &str> {
    let tokens = Token::lexer(text).spanned();
    tokens.filter_map(|(token, bytes)| (token == Ok(Token::Name)).then(|| &text[bytes]))
}
