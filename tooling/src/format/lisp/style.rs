//! How each kind of form is indented.

use lambdaman_compiler::analysis::TokenKind;
use rustc_hash::FxHashMap;

use super::Node;

#[derive(Clone, Copy)]
pub(super) enum Style {
    /// Items line up with the first.
    Data,
    /// Operands line up with the first. If that starts a line, it is indented by this much.
    Call(usize),
    /// This many operands come before a body, which is indented by 2.
    Body(usize),
}

impl Style {
    /// The column for the item at `position` of a list that opens at `start`, if it starts a line.
    pub(super) fn indent(
        self,
        start: usize,
        position: usize,
        first_operand: Option<usize>,
    ) -> usize {
        match self {
            Self::Data => start + 1,
            Self::Call(indent) => first_operand.unwrap_or(start + indent),
            Self::Body(operands) if position <= operands => start + 4,
            Self::Body(_) => start + 2,
        }
    }

    /// How many items stay together when a long line is broken.
    pub(super) fn kept_on_first_line(self) -> usize {
        match self {
            Self::Data => 1,
            Self::Call(_) => 2,
            Self::Body(operands) => 1 + operands,
        }
    }
}

/// The styles of the macros that a file defines with a `body ...` at the end of their pattern.
pub(super) struct Styles<'a>(FxHashMap<&'a str, Style>);

impl<'a> Styles<'a> {
    pub(super) fn of(forms: &[Node<'a>]) -> Self {
        let style = |form: &Node<'a>| {
            let [word, target, rest @ ..] = &form.items[..] else {
                return None;
            };
            let (name, pattern) = match word.token.text {
                "define-syntax-rule" => (target.items.first()?, target),
                "define-syntax" => {
                    let mut rules = rest.iter().flat_map(|rules| rules.items.iter().skip(2));
                    (target, rules.find_map(|rule| rule.items.first())?)
                }
                _ => return None,
            };
            let [_, operands @ .., body, dots] = &pattern.items[..] else {
                return None;
            };
            ((body.token.text, dots.token.text) == ("body", "..."))
                .then_some((name.token.text, Style::Body(operands.len())))
        };
        Self(forms.iter().filter_map(style).collect())
    }

    pub(super) fn of_list(&self, list: &Node) -> Style {
        let is_name = |position| {
            list.items
                .get(position)
                .is_some_and(|item: &Node| item.token.kind == TokenKind::Name)
        };
        if !is_name(0) {
            return Style::Data;
        }
        match list.items[0].token.text {
            "let" if is_name(1) => Style::Body(2),
            "for/fold" | "test-cycles" | "syntax-error" => Style::Body(2),
            "lambda" | "let" | "let*" | "letrec" | "when" | "unless" | "while" | "for" | "case"
            | "match" | "match-define" | "syntax-rules" | "test" | "test-fault" => Style::Body(1),
            "begin" | "cond" => Style::Call(2),
            head if ["define", "for/", "with-"]
                .iter()
                .any(|start| head.starts_with(start)) =>
            {
                Style::Body(1)
            }
            head => self.0.get(head).copied().unwrap_or(Style::Call(1)),
        }
    }
}

/// Whether the item at this position of a form lists names, and so is no call.
pub(super) fn is_list_of_names(head: &str, position: usize) -> bool {
    matches!(
        (head, position),
        ("lambda" | "syntax-rules", 1) | ("define-record", 2)
    )
}
