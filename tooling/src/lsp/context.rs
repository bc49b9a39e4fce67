//! What surrounds the cursor. It goes by tokens alone, so it also works in half-written text.

use std::ops::Range;

use lambdaman_compiler::Language;
use lambdaman_compiler::analysis::{self, Symbol, TokenKind};

use super::workspace::View;
use crate::documentation::{Entry, built_in};

/// A list or a statement that is open at the cursor.
pub(super) struct Call {
    pub start: usize,
    pub head: Option<Range<usize>>,
    /// The item that the cursor is in or about to start. The head is 0.
    pub position: usize,
}

pub(super) struct Context {
    /// The token that holds the cursor, or ends there.
    pub token: Option<(TokenKind, Range<usize>)>,
    /// The innermost is last.
    pub calls: Vec<Call>,
}

impl Context {
    pub(super) fn at(view: &View, offset: usize) -> Self {
        let text = view.text();
        let mut tokens = analysis::tokens(view.language(), text);
        let is_word_here = |(kind, bytes): &(_, Range<usize>)| {
            bytes.start == offset && matches!(kind, TokenKind::Name | TokenKind::Directive)
        };
        tokens.truncate(
            tokens.partition_point(|token| token.1.start < offset || is_word_here(token)),
        );
        let token = tokens.pop_if(|(kind, bytes)| {
            use TokenKind::*;
            bytes.end >= offset && !matches!(kind, Open | Close | Prefix | Punctuation)
        });
        let calls = match view.language() {
            Language::Lisp => {
                let mut open = open_lists(text, &tokens);
                let ends_list = tokens
                    .last()
                    .is_some_and(|(kind, bytes)| *kind == TokenKind::Close && bytes.end == offset);
                if let Some(call) = open
                    .last_mut()
                    .filter(|call| ends_list && token.is_none() && call.position > 1)
                {
                    call.position -= 1;
                }
                open
            }
            _ => {
                let line = text[..offset].rfind('\n').map_or(0, |end| end + 1);
                vec![statement(
                    text,
                    line,
                    &tokens[tokens.partition_point(|token| token.1.start < line)..],
                )]
            }
        };
        Self { token, calls }
    }

    /// The word that the cursor is in, if it is one.
    pub(super) fn word(&self) -> Option<Range<usize>> {
        let token = self.token.clone();
        token
            .filter(|(kind, _)| matches!(kind, TokenKind::Name | TokenKind::Directive))
            .map(|(_, bytes)| bytes)
    }

    /// The names that can be used here. A local one comes before any that it hides.
    pub(super) fn visible<'a>(&self, view: &'a View) -> Vec<(&'a str, &'a Symbol)> {
        let index = &view.analysed.index;
        let anchor = self.calls.last().map(|call| call.start);
        let is_in_scope = |symbol: &&Symbol| {
            let scope = symbol.scope.filter(|scope| scope.file() == view.file);
            scope
                .zip(anchor)
                .is_some_and(|(scope, anchor)| scope.bytes().contains(&anchor))
        };
        let mut locals = Vec::from_iter(index.symbols.iter().filter(is_in_scope));
        locals.sort_by_key(|symbol| symbol.scope.map(|scope| scope.bytes().len()));
        let outer = index
            .visible
            .iter()
            .map(|(name, id)| (&**name, &index.symbols[*id]));
        locals
            .into_iter()
            .map(|symbol| (&*symbol.name, symbol))
            .chain(outer)
            .collect()
    }

    /// The documentation of the word at these bytes.
    pub(super) fn entry(&self, view: &View, word: Range<usize>) -> Option<Entry> {
        let analysed = &view.analysed;
        let found = analysed.occurrence_at(view.file, word.end);
        match found.filter(|found| found.span.bytes() == word) {
            Some(found) => Some(Entry::of(analysed, &analysed.index.symbols[found.symbol])),
            None => {
                let word = &view.text()[word];
                let named = self
                    .visible(view)
                    .into_iter()
                    .find(|&(name, _)| name == word);
                let entry = named.map(|(_, symbol)| Entry::of(analysed, symbol));
                entry.or_else(|| built_in::entry(view.language(), word))
            }
        }
    }
}

/// A bracket in the first column is taken to start a form of the top level.
fn open_lists(text: &str, tokens: &[(TokenKind, Range<usize>)]) -> Vec<Call> {
    let mut open: Vec<Call> = Vec::new();
    for (kind, bytes) in tokens {
        match kind {
            TokenKind::Open => {
                if text[..bytes.start].ends_with('\n') {
                    open.clear();
                }
                open.push(Call {
                    start: bytes.start,
                    head: None,
                    position: 0,
                });
                continue;
            }
            TokenKind::Close => _ = open.pop(),
            TokenKind::Comment | TokenKind::Prefix => continue,
            _ => {}
        }
        if let Some(call) = open.last_mut() {
            if call.position == 0 && *kind == TokenKind::Name {
                call.head = Some(bytes.clone());
            }
            call.position += 1;
        }
    }
    open
}

fn statement(text: &str, line: usize, mut tokens: &[(TokenKind, Range<usize>)]) -> Call {
    while let [_, (_, colon), rest @ ..] = tokens
        && text[colon.clone()] == *":"
    {
        tokens = rest;
    }
    let commas = tokens
        .iter()
        .filter(|(_, bytes)| text[bytes.clone()] == *",");
    let head = tokens.first().map(|(_, bytes)| bytes.clone());
    Call {
        start: line,
        position: usize::from(head.is_some()) + commas.count(),
        head,
    }
}
