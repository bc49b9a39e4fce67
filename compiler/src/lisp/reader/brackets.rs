//! Balances the brackets before parsing, so that a mistake is shown where it was made.

use std::ops::Range;

use super::token::Token;
use super::{Reader, Spanned};
use crate::diagnostic::Diagnostic;
use crate::frontend::counted;
use crate::lisp::limits;

/// Whether more brackets open than close.
pub(super) fn are_left_open(tokens: &[Spanned]) -> bool {
    final_depth(tokens).is_some_and(|depth| depth > 0)
}

/// How many brackets stay open, or `None` if one closes too many.
fn final_depth(tokens: &[Spanned]) -> Option<usize> {
    tokens
        .iter()
        .try_fold(0_usize, |depth, (_, token, _)| match token {
            Token::Open(_) => Some(depth + 1),
            Token::Close(_) => depth.checked_sub(1),
            _ => Some(depth),
        })
}

/// The first token that nests too deeply. A quotation mark nests what it quotes.
pub(super) fn too_deep(tokens: &[Spanned]) -> Option<Range<usize>> {
    let mut enclosing = Vec::new();
    let mut depth = 0;
    for (start, token, end) in tokens {
        if let Token::Close(_) = token {
            enclosing.pop();
        }
        depth = match token {
            Token::Open(_) | Token::Quote | Token::Ignore => depth + 1,
            _ => enclosing.last().copied().unwrap_or(0),
        };
        if let Token::Open(_) = token {
            enclosing.push(depth);
        }
        if depth > limits::BRACKETS.get() {
            return Some(*start..*end);
        }
    }
    None
}

impl Reader<'_> {
    /// Reports the brackets that do not pair up, and adds or drops some so that all do.
    ///
    /// In a file that does not balance, a bracket in the first column is taken to start a new
    /// top-level form, which confines each mistake to the form that holds it.
    pub(super) fn balance(&mut self, tokens: Vec<Spanned>) -> Vec<Spanned> {
        let text = self.text;
        let is_sound = final_depth(&tokens) == Some(0);
        let starts_form = |(start, token, _): &Spanned| {
            matches!(token, Token::Open(_)) && text[..*start].ends_with(['\n', '\r'])
        };
        let mut balanced = Vec::with_capacity(tokens.len());
        for form in tokens.chunk_by(|_, next| is_sound || !starts_form(next)) {
            self.balance_form(form, &mut balanced);
        }
        balanced
    }

    fn balance_form(&mut self, tokens: &[Spanned], balanced: &mut Vec<Spanned>) {
        let mut open = Vec::new();
        for spanned @ (start, token, _) in tokens {
            match *token {
                Token::Open(closer) => open.push((*start, closer)),
                Token::Close(found) => match open.pop() {
                    Some((_, closer)) if closer == found => {}
                    Some((opened, closer)) => self.mismatched(opened, closer, *start),
                    None => {
                        self.unopened(*start);
                        continue;
                    }
                },
                _ => {}
            }
            balanced.push(spanned.clone());
        }
        let (start, end) = (tokens[0].0, tokens[tokens.len() - 1].2);
        if !open.is_empty() {
            self.unclosed(&open, end);
        }
        if final_depth(tokens) != Some(0) {
            self.problems.suppress_within(self.span(start..end));
        }
        balanced.extend(open.iter().map(|_| (end, Token::Close(')'), end)));
    }

    fn mismatched(&mut self, opened: usize, closer: char, found: usize) {
        let message = "this bracket closes one of the other kind";
        self.problems.add(
            Diagnostic::error(self.span(found..found + 1), message)
                .with_related(self.span(opened..opened + 1), "opened here")
                .with_hint(format!("write `{closer}`")),
        );
    }

    fn unopened(&mut self, found: usize) {
        self.problems.add(
            Diagnostic::error(self.span(found..found + 1), "this bracket closes nothing")
                .with_hint("remove it, or look for an earlier one that closes its form too soon"),
        );
    }

    fn unclosed(&mut self, open: &[(usize, char)], end: usize) {
        let bracket = |&(start, _): &(usize, char)| self.span(start..start + 1);
        let mut error = Diagnostic::error(bracket(&open[0]), "this bracket is never closed");
        if let [_, .., innermost] = open {
            error = error.with_related(bracket(innermost), "nor is this one");
        }
        let hint = format!("add {}", counted(open.len(), "closing bracket"));
        let error = error.with_related(self.span(end..end), "still open here");
        self.problems.add(error.with_hint(hint));
    }
}
