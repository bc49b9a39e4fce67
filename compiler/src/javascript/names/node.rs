//! The modules `node:test` and `node:assert`. Their functions can only be called.

use super::label::Label;
use super::scope::{Binding, Exports};
use super::{Resolver, Result};
use crate::frontend::Reported;
use crate::javascript::routines::{self, Routine};
use crate::javascript::syntax::{ExpressionId, Name};
use crate::javascript::tree::{Claim, Comparison, ExpressionKind, Outcome, Report};
use crate::source::Span;
use crate::source_map::LOG_PLACEHOLDER;

const TEST: &str = "node:test";
const ASSERT: &str = "node:assert";

const TEST_EXPORTS: &[&str] = &["test", "it", "describe", "suite", "beforeEach", "afterEach"];

#[rustfmt::skip]
const ASSERT_EXPORTS: &[&str] = &[
    "ok", "equal", "notEqual", "strictEqual", "notStrictEqual", "deepEqual", "notDeepEqual",
    "deepStrictEqual", "notDeepStrictEqual", "throws", "doesNotThrow", "fail", "strict",
];

impl Resolver<'_, '_> {
    /// The exports of the module, if the path names one of Node's.
    pub(super) fn node_module(&mut self, path: &Name) -> Option<Result<Exports>> {
        let beside = self.lisp.sources().name(path.span.file());
        let (root, names) = match &*path.text {
            TEST => (TEST, TEST_EXPORTS),
            ASSERT => (ASSERT, ASSERT_EXPORTS),
            "assert" if matches!(self.loader.load(beside, "assert.lm"), Ok(None)) => {
                (ASSERT, ASSERT_EXPORTS)
            }
            "node:assert/strict" | "assert/strict" => ("node:assert.strict", ASSERT_EXPORTS),
            other if other.starts_with("node:") => {
                let hint = "of Node's modules there are only \"node:test\" and \"node:assert\"";
                return Some(Err(self.unsupported(
                    path.span,
                    &format!("`{other}`"),
                    hint,
                )));
            }
            _ => return None,
        };
        self.tree.imports_node = true;
        let named = names.iter().map(|&name| (name, format!("{root}.{name}")));
        let all = named.chain([("default", root.to_owned())]);
        Some(Ok(all
            .map(|(name, path)| (name.into(), Binding::Node(path.into())))
            .collect()))
    }

    pub(super) fn refuse_node_value(&mut self, path: &str, span: Span) -> Reported {
        let message = format!("`{}` can only be called", path.trim_start_matches("node:"));
        self.refuse(span, message, "call it in an arrow function")
    }

    /// Resolves a call of the function at this path. Gives `None` if that is in neither module.
    pub(super) fn node_call(
        &mut self,
        path: &str,
        arguments: &[ExpressionId],
        span: Span,
    ) -> Option<ExpressionKind> {
        let mut words = Vec::from_iter(path.split('.'));
        let (resolved, known) = match words.remove(0) {
            TEST => (self.test_call(&words, arguments, span), TEST_EXPORTS),
            ASSERT => (self.assertion(&words, arguments, span), ASSERT_EXPORTS),
            _ => return None,
        };
        Some(resolved.unwrap_or_else(|| {
            let name = path.trim_start_matches("node:");
            match words.last().is_none_or(|last| known.contains(last)) {
                true => self.refuse(
                    span,
                    format!("`{name}` cannot take these arguments"),
                    "docs/javascript.md lists the forms of tests and assertions",
                ),
                false => self.unsupported(
                    span,
                    &format!("`{name}`"),
                    &format!("there is only {}", known.join(", ")),
                ),
            };
            ExpressionKind::Invalid(self.arguments_of_refused(arguments))
        }))
    }

    fn test_call(
        &mut self,
        words: &[&str],
        arguments: &[ExpressionId],
        span: Span,
    ) -> Option<ExpressionKind> {
        let call = |this: &mut Self, routine: &'static Routine, body| {
            ExpressionKind::Routine(routine, this.items(&[body]))
        };
        Some(match (words, arguments) {
            ([.., "skip" | "todo"], _) => ExpressionKind::Void,
            (["beforeEach"], &[body]) => call(self, &routines::BEFORE_EACH, body),
            (["afterEach"], &[body]) => call(self, &routines::AFTER_EACH, body),
            (["describe" | "suite"], &[name, body]) => {
                let name = self.title(name)?;
                self.suites.push(name);
                let suite = call(self, &routines::DESCRIBE, body);
                self.suites.pop();
                suite
            }
            ([] | ["test" | "it"], &[name, body]) => {
                let name = self.title(name)?;
                let index = (span.file() == self.root).then_some(self.tree.tests.len());
                let name = [&self.suites[..], &[name]].concat().join(" > ");
                self.tree.tests.extend(index.map(|_| (name, span)));
                let test = call(self, &routines::TEST, body);
                ExpressionKind::Test(Box::new(self.node(test, span)), index)
            }
            _ => return None,
        })
    }

    /// The name of a test or a suite. It shows each of its values as the source writes it.
    fn title(&mut self, name: ExpressionId) -> Option<String> {
        let Label { text, values } = self.is_text(name).then(|| self.label(&[name]))?;
        let source = self.lisp.sources().text(self.file.span(name).file());
        let values = values
            .iter()
            .map(|value| format!("${{{}}}", &source[value.span.bytes()]));
        let pieces = text
            .split(LOG_PLACEHOLDER)
            .zip(values.chain([String::new()]));
        Some(
            pieces
                .map(|(text, value)| format!("{text}{value}"))
                .collect(),
        )
    }

    fn assertion(
        &mut self,
        words: &[&str],
        arguments: &[ExpressionId],
        span: Span,
    ) -> Option<ExpressionKind> {
        let name = words
            .iter()
            .rfind(|&&word| word != "strict")
            .unwrap_or(&"ok");
        let message = |this: &mut Self, message: &[ExpressionId], default: &str| match message {
            [] => Some(Label {
                text: default.to_owned(),
                values: Vec::new(),
            }),
            [_] => Some(this.label(message)),
            _ => None,
        };
        Some(match (*name, arguments) {
            ("fail", _) => message(self, arguments, "Failed")?.report(None, Outcome::Fault),
            ("ok", [test, rest @ ..]) => {
                let claim = Claim::Truthy(self.expression(*test));
                message(self, rest, "expected a true value")?.report(Some(claim), Outcome::Fault)
            }
            ("doesNotThrow", &[body]) => {
                ExpressionKind::Routine(&routines::DOES_NOT_THROW, self.items(&[body]))
            }
            ("throws", [body, class @ ..]) if class.len() <= 1 => {
                let class = class
                    .first()
                    .map_or(Some(1), |&class| self.error_class(class))?;
                self.tree.catches = true;
                let arguments = vec![
                    self.expression(*body),
                    self.node(ExpressionKind::Integer(class), span),
                ];
                ExpressionKind::Routine(&routines::THROWS, arguments)
            }
            (_, &[actual, expected, ref rest @ ..])
                if ASSERT_EXPORTS.contains(name) && rest.len() <= 1 =>
            {
                let name = name.to_lowercase();
                name.strip_suffix("equal")?;
                let comparison = Comparison {
                    is_deep: name.contains("deep"),
                    is_loose: !name.contains("strict") && !words.contains(&"strict"),
                    is_negated: name.starts_with("not"),
                };
                let unless = Some(Claim::Equal(
                    *self.expressions([actual, expected]),
                    comparison,
                ));
                let Label { text, values } = self.label(rest);
                let text = (!rest.is_empty()).then_some(text);
                ExpressionKind::Report(Box::new(Report {
                    unless,
                    text,
                    values,
                    outcome: Outcome::Fault,
                }))
            }
            _ => return None,
        })
    }
}
