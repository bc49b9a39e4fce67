//! Prepares the tokens for an LR(1) parser. It decides what needs more context: whether `{` opens a
//! block, whether `(` opens an arrow's parameters, and whether a word is a keyword. It also matches
//! the brackets, and does JavaScript's automatic semicolon insertion.

use std::ops::Range;

use logos::Logos;

use super::recovery;
use super::token::{self, Token};
use crate::diagnostic::Diagnostic;
use crate::javascript::errors::{refusal, unsupported};
use crate::javascript::limits;
use crate::source::{FileId, Span};

pub(super) type Spanned = (usize, Token, usize);

pub(super) const LINE_BREAKS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

/// A bracket that is not closed yet, a `?` that lacks its `:`, or a `do` that lacks its `while`.
#[derive(Clone, Copy)]
struct OpenDelimiter {
    /// Its index in the tokens.
    index: usize,
    /// What its closing bracket will end.
    ending: Ending,
    /// The index of the first token of the statement that it is in.
    statement: usize,
}

/// The construct that a token ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Nothing,
    /// An expression, and so perhaps a statement.
    Operand,
    /// The parameters of a function whose body will end an expression.
    Parameters,
    /// The `while` of a `do`.
    LoopBody,
}

struct Scanner<'a> {
    file: FileId,
    text: &'a str,
    tokens: Vec<Spanned>,
    errors: Vec<Diagnostic>,
    skipped: Vec<Range<usize>>,
    open: Vec<OpenDelimiter>,
    depth: usize,
    /// The index of the opening bracket that was closed last.
    closed: usize,
    /// The index of the first token of the innermost statement.
    statement: usize,
    ending: Ending,
    may_start_statement: bool,
    /// For each `let` or `var` statement that has not ended, how many delimiters were open at its start.
    declarations: Vec<usize>,
    /// Whether an import has begun, and its path is still to come.
    awaits_path: bool,
    /// Whether a brace is missing, so that the first column has to tell where a function ends.
    has_open_braces: bool,
}

/// The tokens of the statements that can be read.
pub(super) struct Scanned {
    pub tokens: Vec<Spanned>,
    pub errors: Vec<Diagnostic>,
    /// The text that has been left out.
    pub skipped: Vec<Range<usize>>,
    /// The offset and the error of a new fault, at which the tokens stop.
    pub fault: Option<(usize, Diagnostic)>,
}

enum Stop {
    KnownFault(usize),
    NewFault(usize, Diagnostic),
    End,
}

/// Leaves out the statement at each of the sorted `faults`. Fails if the text is beyond a limit.
pub(super) fn tokens(file: FileId, text: &str, faults: &[usize]) -> Result<Scanned, Diagnostic> {
    let mut scanner = Scanner {
        file,
        text,
        tokens: Vec::new(),
        errors: Vec::new(),
        skipped: Vec::new(),
        open: Vec::new(),
        depth: 0,
        closed: 0,
        statement: 0,
        ending: Ending::Nothing,
        may_start_statement: true,
        declarations: Vec::new(),
        awaits_path: false,
        has_open_braces: recovery::has_open_braces(text),
    };
    let mut position = match text.trim_start_matches('\u{feff}').starts_with("#!") {
        true => text.find(LINE_BREAKS).unwrap_or(text.len()),
        false => 0,
    };
    let mut faults = faults.iter().copied().peekable();
    let fault = loop {
        match scanner.scan(position, faults.peek().copied())? {
            Stop::KnownFault(offset) => position = scanner.skip_statement(offset),
            Stop::NewFault(offset, error) => break Some((offset, error)),
            Stop::End => break None,
        }
        faults.next();
        while faults.next_if(|&known| known < position).is_some() {}
    };
    Ok(Scanned {
        tokens: scanner.tokens,
        errors: scanner.errors,
        skipped: scanner.skipped,
        fault,
    })
}

impl Scanner<'_> {
    /// Reads on up to the next fault.
    fn scan(&mut self, start: usize, known: Option<usize>) -> Result<Stop, Diagnostic> {
        let mut lexer = Token::lexer(self.text);
        lexer.bump(start);
        let mut lexer = lexer.spanned().peekable();
        while let Some((token, bytes)) = lexer.next() {
            self.check_limits(token, bytes.clone())?;
            let may_be_key = matches!(lexer.peek(), Some((Ok(Token::Colon | Token::Open), _)));
            let word = &self.text[bytes.clone()];
            let token = token.map(|token| self.classify_word(token, word, may_be_key));
            let is_in_first_column = self.text[..bytes.start].ends_with(LINE_BREAKS);
            let is_known = known.is_some_and(|fault| fault <= bytes.start);
            if self.has_open_braces
                && is_in_first_column
                && recovery::starts_declaration(word)
                && let Err(error) = self.close_blocks()
                && !is_known
            {
                return Ok(Stop::NewFault(bytes.start, error));
            }
            // The fault may be that a statement ends too soon, or lie in the next one.
            if !is_known || known == Some(bytes.start) {
                self.insert_semicolon_before(token.unwrap_or(Token::Name), bytes.clone());
                self.note_statement(token);
            }
            if is_known {
                return Ok(Stop::KnownFault(bytes.start));
            }
            let token = token.map_err(|()| self.invalid_token(bytes.start));
            if let Err(error) = token.and_then(|token| self.add(token, bytes.clone())) {
                return Ok(Stop::NewFault(bytes.start, error));
            }
        }
        let end = self.text.len();
        if known.is_some() {
            return Ok(Stop::KnownFault(end));
        } else if let Err(error) = self.close_blocks() {
            return Ok(Stop::NewFault(end, error));
        }
        self.insert_semicolon_before(Token::CloseBrace, end..end);
        Ok(Stop::End)
    }

    fn add(&mut self, mut token: Token, bytes: Range<usize>) -> Result<(), Diagnostic> {
        if let Err(error) = self.check_token(token, bytes.clone()) {
            let word = &self.text[bytes.clone()];
            let has_room = self.errors.len() < limits::SYNTAX_ERRORS;
            let Some(substitute) = token::substitute(word).filter(|_| has_room) else {
                return Err(error);
            };
            self.errors.push(error);
            self.skipped.push(bytes.clone());
            token = substitute;
        }
        self.check_postfix(token, bytes.clone())?;
        self.push(self.disambiguate(token), bytes)
    }

    /// Notes if this token starts a statement.
    fn note_statement(&mut self, token: Result<Token, ()>) {
        let follows_statement = match self.previous() {
            Some(Token::CloseBrace) => self.ending == Ending::Nothing,
            Some(Token::Colon) => self.may_start_statement,
            previous => matches!(previous, None | Some(Token::Semicolon | Token::OpenBlock)),
        };
        let is_in_block = matches!(self.innermost(), None | Some(Token::OpenBlock));
        if follows_statement && is_in_block && token != Ok(Token::Else) {
            self.statement = self.tokens.len();
        }
    }

    /// Drops the statement that is being read, and gives the offset of the next.
    fn skip_statement(&mut self, fault: usize) -> usize {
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
        let end = recovery::end_of_statement(self.text, start, fault);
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
    fn close_blocks(&mut self) -> Result<(), Diagnostic> {
        let end = self.previous_end();
        let unclosed = |span| refusal(span, "this bracket is never closed", "close it");
        let innermost = self.innermost_bracket();
        while self.innermost() == Some(Token::OpenBlock) {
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

    fn check_limits(
        &self,
        token: Result<Token, ()>,
        bytes: Range<usize>,
    ) -> Result<(), Diagnostic> {
        use Token::*;
        let (message, hint) = match token {
            _ if self.tokens.len() >= limits::TOKENS => (
                format!("this file has more than {} tokens", limits::TOKENS),
                "split it into modules",
            ),
            Ok(Name) if bytes.len() > limits::NAME_BYTES => (
                format!("this name is longer than {} bytes", limits::NAME_BYTES),
                "shorten it",
            ),
            Ok(Open | OpenSquare | OpenObject) if self.depth >= limits::BRACKETS.get() => (
                format!("brackets nest more than {} deep", limits::BRACKETS),
                "move the inner parts into definitions of their own",
            ),
            _ => return Ok(()),
        };
        Err(refusal(Span::new(self.file, bytes), message, hint))
    }

    /// The token `steps` places before the last one.
    fn token_before(&self, steps: usize) -> Option<Token> {
        Some(self.tokens.iter().nth_back(steps)?.1)
    }

    fn previous(&self) -> Option<Token> {
        self.token_before(0)
    }

    fn previous_end(&self) -> usize {
        self.tokens.last().map_or(0, |&(.., end)| end)
    }

    fn starts_line(&self, start: usize) -> bool {
        self.text[self.previous_end()..start].contains(LINE_BREAKS)
    }

    fn innermost(&self) -> Option<Token> {
        self.open.last().map(|opener| self.tokens[opener.index].1)
    }

    fn is_among_statements(&self) -> bool {
        matches!(self.innermost(), None | Some(Token::OpenBlock | Token::Do))
    }

    fn innermost_bracket(&self) -> Option<Span> {
        let mut open = self.open.iter().map(|opener| self.tokens[opener.index]);
        let (start, _, end) =
            open.rfind(|(_, token, _)| !matches!(token, Token::Question | Token::Do))?;
        Some(Span::new(self.file, start..end))
    }

    /// Tells a keyword from a name. A field may be called anything.
    fn classify_word(&self, token: Token, text: &str, may_be_key: bool) -> Token {
        let is_key = may_be_key
            && self.innermost() == Some(Token::OpenObject)
            && matches!(self.previous(), Some(Token::OpenObject | Token::Comma));
        match token {
            Token::Name if !is_key && self.previous() != Some(Token::Dot) => Token::of_word(text),
            _ => token,
        }
    }

    /// Tells a block from an object, and a declaration from an expression.
    fn disambiguate(&self, token: Token) -> Token {
        use Token::*;
        match (self.previous(), token) {
            (Some(Arrow), OpenObject) => OpenBlock,
            (Some(Export | Default), Function) => FunctionDeclaration,
            (_, OpenObject) if self.may_start_statement => OpenBlock,
            (_, Function) if self.may_start_statement => FunctionDeclaration,
            _ => token,
        }
    }

    /// Refuses a token that cannot stand here, whatever the grammar would make of it.
    fn check_token(&self, token: Token, bytes: Range<usize>) -> Result<(), Diagnostic> {
        use Token::*;
        let span = Span::new(self.file, bytes.clone());
        Err(match (self.previous(), token) {
            (_, Refused) => {
                let (feature, hint) = token::refused(&self.text[bytes]).unwrap_or_default();
                unsupported(span, feature, hint)
            }
            (_, OpenComment) => self.invalid_token(bytes.start),
            (_, Slash) if self.ending != Ending::Operand => {
                unsupported(span, "regular expressions", "the machine has no text")
            }
            (Some(Function | FunctionDeclaration), Star) => {
                unsupported(span, "generators", "return an array or a closure")
            }
            (_, Arrow) if self.starts_line(bytes.start) => {
                refusal(span, "a line cannot start with `=>`", "move it up a line")
            }
            _ => return Ok(()),
        })
    }

    /// Inserts a semicolon of no width if a statement can end here, and cannot go on with `next`.
    fn insert_semicolon_before(&mut self, next: Token, bytes: Range<usize>) {
        use Token::*;
        let ends_at_line_break =
            matches!(self.previous(), Some(Return | Break | Continue | Debugger));
        let goes_on = match next {
            _ if ends_at_line_break => next == Semicolon,
            Name | String if self.awaits_path => true,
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
    fn closes_list_after(&self, token: Token) -> bool {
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

    fn is_in_declaration(&self) -> bool {
        self.declarations.last() == Some(&self.open.len())
    }

    /// A postfix `++` or `--` must be on the line of its operand.
    fn check_postfix(&self, token: Token, bytes: Range<usize>) -> Result<(), Diagnostic> {
        let is_postfix = matches!(token, Token::Increment(_)) && self.ending == Ending::Operand;
        if !is_postfix || !self.starts_line(bytes.start) {
            return Ok(());
        }
        let sign = &self.text[bytes.clone()];
        let message = format!("this `{sign}` is not on its operand's line");
        let hint = "move it up a line";
        Err(refusal(Span::new(self.file, bytes), message, hint))
    }

    fn push(&mut self, token: Token, bytes: Range<usize>) -> Result<(), Diagnostic> {
        use Token::*;
        let span = Span::new(self.file, bytes.clone());
        let ends_label = token == Colon && self.is_among_statements();
        let is_after_statement = matches!(self.previous(), Some(Semicolon | CloseBrace));
        let mut ending = Ending::Nothing;
        match token {
            Open | OpenSquare | OpenObject | OpenBlock => self.open_bracket(token),
            Close | CloseSquare | CloseBrace => ending = self.close_bracket(token, span)?,
            Question | Do => self.begin(Ending::Nothing),
            Colon if self.innermost() == Some(Question) => _ = self.open.pop(),
            While if self.innermost() == Some(Do) && is_after_statement => {
                self.open.pop();
                ending = Ending::LoopBody;
            }
            Arrow if self.previous() == Some(Close) => self.tokens[self.closed].1 = OpenParameters,
            Let | Var if self.is_among_statements() => self.declarations.push(self.open.len()),
            Semicolon if self.is_in_declaration() => _ = self.declarations.pop(),
            Increment(_) => ending = self.ending,
            _ if token.is_operand() => ending = Ending::Operand,
            _ => {}
        }
        self.ending = ending;
        self.awaits_path = match token {
            String | Semicolon if self.is_among_statements() => false,
            Name if self.closes_list_after(Export) => true,
            _ => self.awaits_path || token == Import,
        };
        let ends_statement_or_head = matches!(token, Semicolon | CloseBrace | Close);
        self.may_start_statement =
            ends_label || ends_statement_or_head || matches!(token, OpenBlock | Else | Do);
        self.tokens.push((bytes.start, token, bytes.end));
        Ok(())
    }

    fn begin(&mut self, ending: Ending) {
        let index = self.tokens.len();
        self.open.push(OpenDelimiter {
            index,
            ending,
            statement: self.statement,
        });
    }

    fn open_bracket(&mut self, token: Token) {
        use Token::*;
        let word = self.token_before(usize::from(self.previous() == Some(Name)));
        self.begin(match (token, self.previous(), word) {
            (Open, ..) if self.ending == Ending::LoopBody => Ending::Operand,
            (Open, Some(If | While | For | Switch), _) => Ending::Nothing,
            (Open, _, Some(FunctionDeclaration)) => Ending::Nothing,
            (Open, _, Some(Function)) => Ending::Parameters,
            (OpenBlock, Some(Arrow), _) => Ending::Operand,
            (OpenBlock, ..) if self.ending != Ending::Parameters => Ending::Nothing,
            _ => Ending::Operand,
        });
        self.depth += 1;
    }

    fn close_bracket(&mut self, token: Token, span: Span) -> Result<Ending, Diagnostic> {
        use Token::*;
        while matches!(self.innermost(), Some(Question | Do)) {
            self.open.pop();
        }
        let matches = matches!(
            (self.innermost(), token),
            (Some(Open), Close)
                | (Some(OpenSquare), CloseSquare)
                | (Some(OpenObject | OpenBlock), CloseBrace)
        );
        let Some(opener) = self.open.pop_if(|_| matches) else {
            let hint = "look for a bracket too many or too few before it";
            let error = refusal(span, "this bracket matches none", hint);
            return Err(match self.innermost_bracket() {
                Some(open) => error.with_related(open, "this one is open"),
                None => error,
            });
        };
        (self.closed, self.statement) = (opener.index, opener.statement);
        self.depth -= 1;
        Ok(opener.ending)
    }

    /// The error for text at which no token starts.
    fn invalid_token(&self, start: usize) -> Diagnostic {
        let character = self.text[start..].chars().next().unwrap_or_default();
        let span = Span::new(self.file, start..start + character.len_utf8());
        match character {
            '/' => refusal(span, "this comment is never closed", "end it with `*/`"),
            '"' | '\'' => refusal(span, "this string is never closed", "close it on this line"),
            _ => refusal(
                span,
                format!("the character {character:?} has no meaning here"),
                "remove it, or put it in a comment",
            ),
        }
    }
}
