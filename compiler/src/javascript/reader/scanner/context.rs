//! The tokens whose meaning depends on what stands around them.

use std::ops::Range;

use super::{Ending, Scanner, Token};

impl Scanner<'_> {
    /// Tells a keyword from a name, given the `next` token. A field may be called anything.
    pub(super) fn classify_word(
        &self,
        token: Token,
        bytes: Range<usize>,
        next: Option<Token>,
    ) -> Token {
        use Token::*;
        let text = &self.text[bytes.clone()];
        let is_key = matches!(next, Some(Colon | Open))
            && self.innermost() == Some(OpenObject)
            && matches!(self.previous(), Some(OpenObject | Comma));
        match token {
            Name | PrivateName if self.awaits_member(bytes.start) => {
                match (text, matches!(next, Some(Name | PrivateName))) {
                    ("static", true) => Static,
                    ("get", true) => Get,
                    ("set", true) => Set,
                    ("async", true) => Refused,
                    _ => MemberName,
                }
            }
            Name if !is_key && !matches!(self.previous(), Some(Dot | QuestionDot)) => {
                Token::of_word(text)
            }
            _ => token,
        }
    }

    /// Whether a word that starts here is the name or a modifier of a class's member.
    fn awaits_member(&self, start: usize) -> bool {
        use Token::*;
        self.innermost() == Some(OpenClass)
            && match self.ending {
                Ending::Operand => self.starts_line(start),
                _ => matches!(
                    self.previous(),
                    Some(OpenClass | Semicolon | CloseBrace | Static | Get | Set)
                ),
            }
    }

    /// Tells a block from an object, and a declaration from an expression.
    pub(super) fn disambiguate(&self, token: Token) -> Token {
        use Token::*;
        match (self.previous(), token) {
            (_, OpenObject) if self.is_in_class_head() => OpenClass,
            (Some(Arrow | Try | Catch | Finally), OpenObject) => OpenBlock,
            (Some(Export | Default), Function) => FunctionDeclaration,
            (_, OpenObject) if self.may_start_statement => OpenBlock,
            (_, Function) if self.may_start_statement => FunctionDeclaration,
            _ => token,
        }
    }

    /// Whether the last tokens are `class Name`, or `extends Name`.
    pub(super) fn is_in_class_head(&self) -> bool {
        matches!(self.token_before(1), Some(Token::Class | Token::Extends))
    }
}
