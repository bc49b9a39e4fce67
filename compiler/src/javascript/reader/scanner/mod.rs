//! Prepares the tokens for an LR(1) parser. It decides what needs more context: whether `{` opens a
//! block, whether `(` opens an arrow's parameters, and whether a word is a keyword. It also matches
//! the brackets, and does JavaScript's automatic semicolon insertion.

mod context;
mod recovery;
mod semicolons;

use std::ops::Range;

use logos::Logos;

pub(super) use self::recovery::names;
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
            let next = lexer.peek().and_then(|(next, _)| next.ok());
            let word = &self.text[bytes.clone()];
            let token = token.map(|token| self.classify_word(token, bytes.clone(), next));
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

    fn add(&mut self, token: Token, bytes: Range<usize>) -> Result<(), Diagnostic> {
        let Err(error) = self.check_token(token, bytes.clone()) else {
            self.check_postfix(token, bytes.clone())?;
            return self.push(self.disambiguate(token), bytes);
        };
        let Some(substitutes) = token::substitute(&self.text[bytes.clone()]) else {
            return Err(error);
        };
        self.errors.push(error);
        (substitutes.iter()).try_for_each(|&token| self.push(token, bytes.clone()))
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
            Ok(Name | PrivateName) if bytes.len() > limits::NAME_BYTES => (
                format!("this name is longer than {} bytes", limits::NAME_BYTES),
                "shorten it",
            ),
            Ok(Open | OpenSquare | OpenObject | TemplateHead)
                if self.depth >= limits::BRACKETS.get() =>
            {
                (
                    format!("brackets nest more than {} deep", limits::BRACKETS),
                    "move the inner parts into definitions of their own",
                )
            }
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
        matches!(
            self.innermost(),
            None | Some(Token::OpenBlock | Token::OpenClass | Token::Do)
        )
    }

    fn innermost_bracket(&self) -> Option<Span> {
        let mut open = self.open.iter().map(|opener| self.tokens[opener.index]);
        let (start, _, end) =
            open.rfind(|(_, token, _)| !matches!(token, Token::Question | Token::Do))?;
        Some(Span::new(self.file, start..end))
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
            (previous, Class)
                if !self.may_start_statement && !matches!(previous, Some(Export | Default)) =>
            {
                unsupported(
                    span,
                    "class expressions",
                    "write `class Name { ... }` as a statement",
                )
            }
            (Some(Throw), _) if self.starts_line(bytes.start) => refusal(
                span,
                "a line cannot end with `throw`",
                "move this up a line",
            ),
            (_, Arrow) if self.starts_line(bytes.start) => {
                refusal(span, "a line cannot start with `=>`", "move it up a line")
            }
            _ => return Ok(()),
        })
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
            Open | OpenSquare | OpenObject | OpenBlock | OpenClass | TemplateHead => {
                self.open_bracket(token)
            }
            Close | CloseSquare | CloseBrace | TemplateTail => {
                ending = self.close_bracket(token, span)?
            }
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
            (Open, Some(If | While | For | Switch | Catch | MemberName), _) | (OpenClass, ..) => {
                Ending::Nothing
            }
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
                | (Some(OpenObject | OpenBlock | OpenClass), CloseBrace)
                | (Some(TemplateHead), TemplateTail)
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
            '`' | '}' => refusal(
                span,
                "this template is never closed",
                "end it with a backtick",
            ),
            _ => refusal(
                span,
                format!("the character {character:?} has no meaning here"),
                "remove it, or put it in a comment",
            ),
        }
    }
}
