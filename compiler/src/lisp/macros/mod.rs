//! Pattern macros, as in Scheme's `syntax-rules`.
//!
//! Hygiene follows Clinger and Rees, "Macros That Work" (1991). Each use of a macro gives the names
//! in its template a fresh [`Context`]. Such a name refers to a binding with the same context if
//! there is one, and otherwise means what it meant where the macro was defined.

mod history;
mod pattern;
mod template;

use std::rc::Rc;

pub(super) use self::history::{Expansion, History};
pub(super) use self::pattern::Matcher;
use self::pattern::{Pattern, Variables};
use self::template::Template;
use super::syntax::{Context, Datum, Identifier, Place, Syntax};
use crate::source::Span;

const ELLIPSIS: &str = "...";

/// Where a macro was defined: in which module, and inside how many local scopes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Home {
    pub module: usize,
    pub depth: usize,
}

pub(super) struct Macro {
    pub name: Identifier,
    pub home: Home,
    /// Errors in what a library macro writes are shown at its use, since users cannot change the library.
    pub is_library: bool,
    pub rules: Vec<Rule>,
}

pub(super) struct Rule {
    /// The text of the pattern, which shows users how the macro is written.
    pub usage: Span,
    pattern: Pattern,
    variables: usize,
    template: Template,
    /// Whether the template is a `syntax-error`.
    pub is_syntax_error: bool,
}

/// The number of the rule that a use fits, and what its variables match.
pub(super) struct Fit(usize, Vec<Capture>);

/// Something wrong with a rule.
pub(super) struct RuleError {
    pub place: Place,
    pub message: String,
    pub hint: &'static str,
}

/// Why a use of a macro could not be rewritten.
pub(super) enum ExpansionError {
    NoRuleFits,
    /// The variables under this ellipsis matched different numbers of items.
    Uneven(Span),
    OutOfSteps,
}

/// What a pattern variable matched: under an ellipsis, one capture for each repetition.
#[derive(Clone)]
enum Capture {
    One(Syntax),
    Many(Vec<Capture>),
}

impl Rule {
    pub(super) fn new(
        keywords: &[Rc<str>],
        pattern: &Syntax,
        template: &Syntax,
    ) -> Result<Self, RuleError> {
        let mut variables = Variables::new(keywords);
        Ok(Self {
            usage: pattern.place.span,
            pattern: variables.whole_pattern(pattern)?,
            variables: variables.count(),
            template: Template::new(template, &variables)?,
            is_syntax_error: template
                .head()
                .is_some_and(|head| &*head.name == "syntax-error"),
        })
    }
}

impl Macro {
    /// The first rule that fits `form`.
    ///
    /// A keyword does not fit a variable of the same name. If the use would be refused for that,
    /// keywords go by their spelling, so that a variable `to` does not break a macro with that word.
    pub(super) fn choose_rule(
        &self,
        form: &Syntax,
        mut matcher: Matcher,
    ) -> Result<Fit, ExpansionError> {
        if let Some(fit) = self
            .first_fit(form, &mut matcher)?
            .filter(|fit| !self.rules[fit.0].is_syntax_error)
        {
            return Ok(fit);
        }
        matcher.agree = &|_, _| true;
        self.first_fit(form, &mut matcher)?
            .ok_or(ExpansionError::NoRuleFits)
    }

    fn first_fit(
        &self,
        form: &Syntax,
        matcher: &mut Matcher,
    ) -> Result<Option<Fit>, ExpansionError> {
        for (number, rule) in self.rules.iter().enumerate() {
            spend(matcher.steps, rule.variables)?;
            let mut captures = vec![Capture::Many(Vec::new()); rule.variables];
            if rule.pattern.matches(form, &mut captures, matcher)? {
                return Ok(Some(Fit(number, captures)));
            }
        }
        Ok(None)
    }

    /// Fills in the template of the rule that the use at `call` fits, taking the work from `steps`.
    pub(super) fn expand(
        self: &Rc<Self>,
        Fit(rule, captures): Fit,
        call: Place,
        history: &mut History,
        steps: &mut usize,
    ) -> Result<Syntax, ExpansionError> {
        let mut contexts = Vec::new();
        let mut relocate = |place: Place| Place {
            span: if self.is_library { call } else { place }.span,
            context: self.fresh_context(place.context, call, &mut contexts, history),
        };
        self.rules[rule]
            .template
            .write(&captures, &mut relocate, steps)
    }

    /// A template holds several contexts if a macro wrote it, and they must stay apart.
    fn fresh_context(
        self: &Rc<Self>,
        outer: Context,
        call: Place,
        known: &mut Vec<(Context, Context)>,
        history: &mut History,
    ) -> Context {
        if let Some(&(_, fresh)) = known.iter().find(|(old, _)| *old == outer) {
            return fresh;
        }
        let of = self.clone();
        let fresh = history.record(Expansion { of, call, outer });
        known.push((outer, fresh));
        fresh
    }
}

fn spend(steps: &mut usize, amount: usize) -> Result<(), ExpansionError> {
    *steps = steps
        .checked_sub(amount)
        .ok_or(ExpansionError::OutOfSteps)?;
    Ok(())
}

/// The items of a list, and what follows its dot.
fn parts(syntax: &Syntax) -> Option<(&[Syntax], Option<&Syntax>)> {
    match &syntax.datum {
        Datum::List(items) => Some((items, None)),
        Datum::Dotted(items, tail) => Some((items, Some(tail))),
        _ => None,
    }
}

/// The list of `items` followed by `tail`: the inverse of [`parts`].
fn join(mut items: Vec<Syntax>, tail: Option<&Syntax>, place: Place) -> Syntax {
    let datum = match tail {
        None => Datum::List(items.into()),
        Some(tail) if items.is_empty() => return tail.clone(),
        Some(tail) => match parts(tail) {
            Some((more, end)) => {
                items.extend_from_slice(more);
                return join(items, end, place);
            }
            None => Datum::Dotted(items.into(), Rc::new(tail.clone())),
        },
    };
    Syntax { datum, place }
}
