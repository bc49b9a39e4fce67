//! Strings, which can only be labels: the text of a log, an assertion or an error. The text goes into
//! the source map, and the machine has only the values between its pieces.

use std::iter::Peekable;
use std::str::Chars;

use super::{Resolver, Result};
use crate::frontend::Reported;
use crate::javascript::syntax::{self, ExpressionId, Operator};
use crate::javascript::tree::{Claim, Expression, ExpressionKind, Outcome, Report};
use crate::source::Span;
use crate::source_map::LOG_PLACEHOLDER;

/// The classes that can be thrown.
const ERRORS: [&str; 3] = ["Error", "RangeError", "TypeError"];

#[derive(Default)]
pub(super) struct Label {
    pub text: String,
    pub values: Vec<Expression>,
}

impl Label {
    pub(super) fn report(self, unless: Option<Claim>, outcome: Outcome) -> ExpressionKind {
        let (text, values) = (Some(self.text), self.values);
        ExpressionKind::Report(Box::new(Report {
            unless,
            text,
            values,
            outcome,
        }))
    }
}

impl Resolver<'_, '_> {
    pub(super) fn refuse_string(&mut self, span: Span) -> Reported {
        let hint = "write a number, such as an index or `const UP = 0`. Text can only label a `console.log`, an assertion or an `Error`";
        self.unsupported(span, "strings as data", hint)
    }

    /// The arguments of a call that has been refused. They may well be labels.
    pub(super) fn arguments_of_refused(&mut self, arguments: &[ExpressionId]) -> Vec<Expression> {
        let mut label = Label::default();
        arguments
            .iter()
            .for_each(|&argument| self.append(&mut label, argument));
        label.values
    }

    /// A call of `console.log` or its like.
    pub(super) fn log(&mut self, arguments: &[ExpressionId]) -> ExpressionKind {
        self.label(arguments).report(None, Outcome::Log)
    }

    /// `console.assert` logs a failure, and the program goes on.
    pub(super) fn log_unless(
        &mut self,
        test: ExpressionId,
        message: &[ExpressionId],
    ) -> ExpressionKind {
        let claim = Claim::Truthy(self.expression(test));
        let mut label = self.label(message);
        let separator = if message.is_empty() { "" } else { ": " };
        label.text = format!("Assertion failed{separator}{}", label.text);
        label.report(Some(claim), Outcome::Log)
    }

    pub(super) fn throw(&mut self, error: ExpressionId) -> Result<ExpressionKind> {
        use syntax::Expression::{Call, New};
        let file = self.file.clone();
        if let New(class, message) | Call(class, message) = file.unparenthesised(error)
            && let Some(number) = self.error_class(*class)
            && message.len() <= 1
        {
            let mut label = self.label(message);
            if label.text.is_empty() {
                label.text = ERRORS[number as usize - 1].to_owned();
            }
            return Ok(label.report(None, Outcome::Throw(number)));
        }
        let hint = "write `throw new Error(\"what went wrong\")`";
        Err(self.refuse(file.span(error), "only a new `Error` can be thrown", hint))
    }

    /// The number of the class of errors that an expression names. `Error` is 1.
    pub(super) fn error_class(&self, class: ExpressionId) -> Option<i32> {
        let name = self.global_name(class)?;
        (1..)
            .zip(ERRORS)
            .find_map(|(number, own)| (own == name).then_some(number))
    }

    /// The arguments, with spaces between them.
    pub(super) fn label(&mut self, arguments: &[ExpressionId]) -> Label {
        let mut label = Label::default();
        for (index, &argument) in arguments.iter().enumerate() {
            if index > 0 {
                label.text.push(' ');
            }
            self.append(&mut label, argument);
            let span = self.file.span(argument);
            if index == 0 && arguments.len() > 1 && has_specifier(&label.text) {
                let hint = "write a template, such as `depth ${depth}`";
                self.unsupported(span, "`%` formats", hint);
            }
            let _ = self.limit_count(label.values.len(), "values", span);
        }
        label
    }

    fn append(&mut self, label: &mut Label, part: ExpressionId) {
        let file = self.file.clone();
        match file.unparenthesised(part) {
            syntax::Expression::String(text) => self.append_text(label, text, file.span(part)),
            syntax::Expression::Template(tokens, values) => {
                for (index, token) in tokens.iter().enumerate() {
                    let closing = if index < values.len() { "${" } else { "`" };
                    let text = &token.text[1..token.text.len() - closing.len()];
                    self.append_text(label, &text.replace("\r\n", "\n"), token.span);
                    values
                        .get(index)
                        .into_iter()
                        .for_each(|&value| self.append(label, value));
                }
            }
            _ if let Some(parts) = self.concatenated(part) => {
                parts.into_iter().for_each(|part| self.append(label, part))
            }
            _ => {
                label.text.push(LOG_PLACEHOLDER);
                label.values.push(self.expression(part));
            }
        }
    }

    fn append_text(&mut self, label: &mut Label, written: &str, span: Span) {
        match unescape(written).filter(|text| !text.contains(LOG_PLACEHOLDER)) {
            Some(text) => label.text += &text,
            None => {
                let hint = "write the character itself, or an escape such as `\\n` or `\\u{e9}`";
                self.refuse(span, "this text has an escape that cannot be used", hint);
            }
        }
    }

    pub(super) fn is_text(&self, expression: ExpressionId) -> bool {
        use syntax::Expression::{String, Template};
        matches!(
            self.file.unparenthesised(expression),
            String(_) | Template(..)
        ) || self.concatenated(expression).is_some()
    }

    /// The parts of a sum that joins text. Those of `a + b + "c" + d` are `a + b`, `"c"` and `d`.
    fn concatenated(&self, mut sum: ExpressionId) -> Option<Vec<ExpressionId>> {
        // Each term from the last to the first, with the sum of those before it.
        let mut terms = Vec::new();
        while let &syntax::Expression::Binary(Operator::Add, left, right) =
            self.file.unparenthesised(sum)
        {
            terms.push((left, right));
            sum = left;
        }
        let last = terms.len().checked_sub(1)?;
        let first_join = match self.is_text(sum) {
            true => last,
            false => terms.iter().rposition(|&(_, term)| self.is_text(term))?,
        };
        let later = terms[..=first_join].iter().rev().map(|&(_, term)| term);
        Some([terms[first_join].0].into_iter().chain(later).collect())
    }
}

/// Whether Node would take a part of a log's first argument for a format, such as `%d`.
fn has_specifier(text: &str) -> bool {
    let mut rests = text.match_indices('%').map(|(index, _)| &text[index + 1..]);
    rests.any(|rest| {
        rest.starts_with(['s', 'd', 'i', 'f', 'j', 'o', 'O', 'c', '%', LOG_PLACEHOLDER])
    })
}

fn unescape(written: &str) -> Option<String> {
    let (mut text, mut characters) = (String::new(), written.chars().peekable());
    while let Some(character) = characters.next() {
        text.push(
            match (character, characters.next_if(|_| character == '\\')) {
                (_, None) => character,
                (_, Some('\n' | '\u{2028}' | '\u{2029}')) => continue,
                (_, Some('n')) => '\n',
                (_, Some('r')) => '\r',
                (_, Some('t')) => '\t',
                (_, Some('b')) => '\u{8}',
                (_, Some('f')) => '\u{c}',
                (_, Some('v')) => '\u{b}',
                (_, Some('0'..='9')) => return None,
                (_, Some('x')) => code_point(&mut characters, 2)?,
                (_, Some('u')) => code_point(&mut characters, 4)?,
                (_, Some(other)) => other,
            },
        );
    }
    Some(text)
}

/// The character of this many hexadecimal digits, or after `\u`, of those in braces.
fn code_point(characters: &mut Peekable<Chars>, count: usize) -> Option<char> {
    let digits: String = match characters.next_if(|&next| next == '{' && count == 4) {
        Some(_) => {
            let digits = std::iter::from_fn(|| characters.next_if(|&next| next != '}')).collect();
            characters.next().and(Some(digits))?
        }
        None => (0..count)
            .map(|_| characters.next())
            .collect::<Option<_>>()?,
    };
    char::from_u32(
        u32::from_str_radix(&digits, 16)
            .ok()
            .filter(|_| !digits.starts_with('+'))?,
    )
}
