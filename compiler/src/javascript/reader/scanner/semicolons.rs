//! JavaScript's automatic semicolon insertion.

use std::ops::Range;

use super::{Ending, Scanner, Token};

impl Scanner<'_> {
    /// Inserts a semicolon of no width if a statement can end here, and cannot go on with `next`.
    pub(super) fn insert_semicolon_before(&mut self, next: Token, bytes: Range<usize>) {
        use Token::*;
        let ends_at_line_break =
            matches!(self.previous(), Some(Return | Break | Continue | Debugger));
        let goes_on = match next {
            _ if ends_at_line_break => next == Semicolon,
            Name | String if self.awaits_path => true,
            OpenObject | Extends => self.is_in_class_head(),
            Name => self.text[bytes.clone()] == *"from" && self.closes_list_after(Export),
            Open | OpenSquare | Plus | Minus => !self.starts_statement(next),
            _ => next.continues_line(),
        };
        let is_ended = (ends_at_line_break || self.ending == Ending::Operand)
            && self.is_among_statements()
            && (next == CloseBrace || !goes_on && self.starts_line(bytes.start));
        if is_ended {
            _ = self.push(Semicolon, self.previous_end()..self.previous_end());
        }
    }

    /// Whether the last token is a closing bracket whose opening one follows `token`.
    pub(super) fn closes_list_after(&self, token: Token) -> bool {
        matches!(self.previous(), Some(Token::Close | Token::CloseBrace))
            && self.closed > 0
            && self.tokens[self.closed - 1].1 == token
    }

    /// `(`, `[`, `+` and `-` continue most statements. This finds those that they cannot continue.
    fn starts_statement(&self, next: Token) -> bool {
        use Token::*;
        match (self.token_before(1), self.previous()) {
            (_, Some(Increment(_))) => matches!(next, Open | OpenSquare),
            (Some(Import | Name), Some(String)) | (Some(Break | Continue), Some(Name)) => true,
            (Some(Let | Var | Comma), Some(Name)) => self.is_in_declaration(),
            (_, Some(Close)) => self.closes_list_after(While),
            (_, Some(CloseBrace)) => {
                self.closes_list_after(Export) || self.closes_list_after(Arrow)
            }
            _ => false,
        }
    }

    pub(super) fn is_in_declaration(&self) -> bool {
        self.declarations.last() == Some(&self.open.len())
    }
}
