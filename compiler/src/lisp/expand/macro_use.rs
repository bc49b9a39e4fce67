//! Defining and using macros, and stopping those that run away.

use std::rc::Rc;

use super::built_in::Form;
use super::module::Role;
use super::scope::{Binding, Namespace};
use super::{Expander, Result};
use crate::analysis::SymbolKind;
use crate::frontend::Reported;
use crate::lisp::limits;
use crate::lisp::macros::{ExpansionError, Macro, Matcher, Rule};
use crate::lisp::syntax::{Context, Datum, Identifier, Place, Syntax};

/// Expanding a form takes about this many times as long as copying one.
pub(super) const STEPS_PER_FORM: usize = 4;

/// The parts of a macro's definition.
struct Parts<'s> {
    name: &'s Syntax,
    keywords: &'s [Syntax],
    rules: Vec<&'s [Syntax]>,
}

impl<'s> Parts<'s> {
    fn of(form: Form, operands: &'s [Syntax]) -> Option<Self> {
        let [first, second] = operands else {
            return None;
        };
        match (form, &first.datum, second.list()) {
            (Form::DefineSyntaxRule, Datum::List(items) | Datum::Dotted(items, _), _) => {
                Some(Self {
                    name: items.first()?,
                    keywords: &[],
                    rules: vec![operands],
                })
            }
            (Form::DefineSyntax, _, Some([word, keywords, rules @ ..]))
                if word.is("syntax-rules") =>
            {
                let is_rule = |rule: &&[Syntax]| rule.len() == 2;
                let rules = rules.iter().map(|rule| rule.list().filter(is_rule));
                Some(Self {
                    name: first,
                    keywords: keywords.list()?,
                    rules: rules.collect::<Option<_>>()?,
                })
            }
            _ => None,
        }
    }
}

impl Expander<'_> {
    pub(super) fn define_macro(&mut self, form: Form, syntax: &Syntax) -> Result<()> {
        let parts = Parts::of(form, syntax.operands());
        let parts = parts.ok_or_else(|| self.malformed(form, syntax.place))?;
        let name = self.identifier(parts.name, form)?;
        let keywords = parts
            .keywords
            .iter()
            .map(|word| Ok(self.identifier(word, form)?.name));
        let keywords = keywords.collect::<Result<Vec<_>>>()?;
        // A macro can write a huge rule cheaply, by sharing its parts.
        self.measure(syntax)?;
        let is_usage = |rule: &&&[Syntax]| {
            rule[1]
                .head()
                .is_none_or(|head| &*head.name != "syntax-error")
        };
        let usages = parts
            .rules
            .iter()
            .filter(is_usage)
            .map(|rule| rule[0].operands());
        self.index_definition(&name, SymbolKind::Macro, syntax.place, usages);
        for rule in &parts.rules {
            self.index_rule(&keywords, rule, syntax.place);
        }
        let rules = parts
            .rules
            .iter()
            .map(|rule| Rule::new(&keywords, &rule[0], &rule[1]));
        let rules = rules
            .map(|rule| rule.map_err(|error| self.error(error.place, error.message, error.hint)));
        let definition = Macro {
            rules: rules.collect::<Result<_>>().unwrap_or_default(),
            name: name.clone(),
            home: self.here(),
            is_library: self.modules[self.module].role == Role::Library,
        };
        self.define(Namespace::Value, &name, Binding::Macro(Rc::new(definition)));
        Ok(())
    }

    /// Charges for each part of a macro's definition, and notes the names in it.
    fn measure(&mut self, syntax: &Syntax) -> Result<()> {
        self.nested(syntax.place, |this| match &syntax.datum {
            Datum::List(items) => items.iter().try_for_each(|item| this.measure(item)),
            Datum::Dotted(items, tail) => {
                (items.iter().chain([&**tail])).try_for_each(|item| this.measure(item))
            }
            _ => {
                let module = &mut this.modules[this.module];
                if module.role == Role::Root {
                    module.names_in_macros.extend(syntax.identifier());
                }
                Ok(())
            }
        })
    }

    /// What a use of a macro stands for.
    pub(super) fn rewrite(&mut self, used: &Rc<Macro>, syntax: &Syntax) -> Result<Syntax> {
        let (name, place) = (&used.name, syntax.place);
        self.index_head(syntax, &Binding::Macro(used.clone()));
        let mut steps = self.steps;
        let agree = |keyword: &Identifier, at| self.is_keyword(used, keyword, at);
        let fit = used.choose_rule(
            syntax,
            Matcher {
                agree: &agree,
                steps: &mut steps,
            },
        );
        self.steps = steps;
        let rewritten =
            fit.and_then(|fit| used.expand(fit, place, &mut self.history, &mut self.steps));
        rewritten.map_err(|error| match error {
            // Its definition has been reported.
            ExpansionError::NoRuleFits if used.rules.is_empty() && self.problems.has_errors() => {
                Reported
            }
            ExpansionError::NoRuleFits => {
                self.error(place, format!("malformed `{name}`"), self.usage(used))
            }
            ExpansionError::Uneven(ellipsis) => {
                let message = format!("`{name}` is given lists of different lengths");
                let error = self.history.error(place, message);
                let error = error.with_related(ellipsis, "this steps through them together");
                self.problems
                    .add(error.with_hint("make the lists equally long"))
            }
            ExpansionError::OutOfSteps => self.too_large(place),
        })
    }

    /// Whether a macro's keyword means what its name means at `place`.
    fn is_keyword(&self, of: &Macro, keyword: &Identifier, place: Place) -> bool {
        // The words of a `for` clause are known by their position. `else` stands where a key could.
        if of.is_library && &*keyword.name != "else" {
            return true;
        }
        let used = Identifier {
            name: keyword.name.clone(),
            place,
        };
        match (
            self.meaning(Namespace::Value, keyword, of.home),
            self.meaning(Namespace::Value, &used, self.here()),
        ) {
            (Some(defined), Some(used)) => defined.is_same(used),
            (defined, used) => defined.is_none() && used.is_none(),
        }
    }

    /// The patterns of a macro's rules, as a hint.
    fn usage(&self, used: &Macro) -> String {
        let written = |rule: &Rule| {
            let text = &self.sources.text(rule.usage.file())[rule.usage.bytes()];
            let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
            match text.strip_prefix("(_") {
                Some(operands) => format!("`({}{operands}`", used.name),
                None => format!("`{text}`"),
            }
        };
        let rules = used.rules.iter().filter(|rule| !rule.is_syntax_error);
        let patterns: Vec<_> = rules.map(written).collect();
        match patterns.is_empty() {
            true => "give the macro a rule".to_owned(),
            false => format!("write {}", patterns.join(" or ")),
        }
    }

    /// Reports a `(syntax-error "message" culprit "hint")` that a macro wrote.
    pub(super) fn syntax_error(&mut self, syntax: &Syntax) -> Reported {
        let operands = syntax.operands();
        let Some(message) = operands.first().and_then(Syntax::string) else {
            return self.malformed(Form::SyntaxError, syntax.place);
        };
        let culprit = operands.get(1).unwrap_or(syntax);
        if let Datum::Invalid = culprit.datum {
            return Reported;
        }
        let span = culprit.place.span;
        let hint = operands.get(2).and_then(Syntax::string);
        let hint = hint
            .as_deref()
            .unwrap_or("the macro's definition shows how to use it");
        let context = syntax.place.context;
        self.error(Place { span, context }, &*message, hint)
    }

    /// Goes one level deeper into the program, if the limits allow.
    pub(super) fn nested<T>(
        &mut self,
        place: Place,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.spend(STEPS_PER_FORM, place)?;
        if self.nesting >= limits::NESTING.get() {
            let message = format!("macros and forms nest more than {} deep", limits::NESTING);
            return Err(self.stop_expansion(place, message));
        }
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        result
    }

    pub(super) fn spend(&mut self, steps: usize, place: Place) -> Result<()> {
        if self.problems.has_given_up() {
            return Err(Reported);
        }
        self.steps = self
            .steps
            .checked_sub(steps)
            .ok_or_else(|| self.too_large(place))?;
        Ok(())
    }

    fn too_large(&mut self, place: Place) -> Reported {
        if self.steps_for_size == 0 && place.context == Context::Source {
            let error = self.history.error(place, "this program is too large");
            let hint =
                "it could never fit in the machine; is there a macro that uses itself without end?";
            return self.problems.give_up(error.with_hint(hint));
        }
        self.stop_expansion(place, "macros make this program too large".to_owned())
    }

    fn stop_expansion(&mut self, place: Place, message: String) -> Reported {
        let hint =
            "look for a macro that uses itself without end, or that copies an argument each time";
        let error = self.history.error(place, message).with_hint(hint);
        self.problems.give_up(error)
    }
}
