//! The patterns of `match`, `let` and parameters. Expanding one defines its variables.

use super::macro_use::STEPS_PER_FORM;
use super::scope::{Binding, Namespace};
use super::{Expander, Result};
use crate::diagnostic::Diagnostic;
use crate::frontend::{Reported, counted};
use crate::lisp::limits;
use crate::lisp::syntax::{Datum, Identifier, Syntax};
use crate::lisp::tree::{Pattern, Record};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// In a `let` or a parameter, where every name is a new variable.
    Bind,
    /// In an arm of a `match`, where the name of a variant stands for that variant.
    Choose,
    /// Under a quotation mark, where there are no names.
    Quote,
}

impl Expander<'_> {
    pub(super) fn pattern(&mut self, syntax: &Syntax, purpose: Purpose) -> Pattern {
        let pattern = self.part(syntax, purpose);
        if pattern.is_deeper_than(limits::PARTS) {
            let message = format!("this pattern is more than {} pairs deep", limits::PARTS);
            let error = self.history.error(syntax.place, message);
            self.problems
                .give_up(error.with_hint("compare a long constant with `equal?`"));
        }
        pattern
    }

    pub(super) fn arm_pattern(&mut self, syntax: &Syntax) -> Pattern {
        if syntax.is("else") {
            return Pattern::Ignore;
        }
        let outer_variants = self.bare_variants.len();
        let pattern = self.pattern(syntax, Purpose::Choose);
        // Nobody mistakes these for variables.
        if matches!(pattern, Pattern::Variant(_, None) | Pattern::Any(_)) {
            self.bare_variants.truncate(outer_variants);
        }
        pattern
    }

    /// An arm such as `((left . right) (+ left right))` was surely meant to bind those names.
    pub(super) fn warn_if_taken_for_variable(&mut self, used: &Identifier) {
        let mut variants = self.bare_variants.iter();
        let Some(name) = variants.rfind(|name| name.key() == used.key()) else {
            return;
        };
        let message = format!("`{name}` is a variant, so this pattern does not bind it");
        let hint = format!("give the variable another name, or write `({name})` for the variant");
        self.problems
            .add(Diagnostic::warning(name.place.span, message).with_hint(hint));
    }

    fn part(&mut self, syntax: &Syntax, purpose: Purpose) -> Pattern {
        let pattern = self.nested(syntax.place, |this| this.expand_pattern(syntax, purpose));
        // Binding the names that a faulty pattern holds spares an error at each of their uses.
        pattern.unwrap_or_else(|Reported| {
            let names = syntax.operands().iter().filter_map(Syntax::identifier);
            let names = names.filter(|name| !name.is_wildcard() && purpose != Purpose::Quote);
            let variables = names.map(|name| Pattern::Bind(self.define_variable(&name)));
            Pattern::All(variables.collect())
        })
    }

    fn parts<'s>(
        &mut self,
        items: impl IntoIterator<Item = &'s Syntax>,
        purpose: Purpose,
    ) -> Vec<Pattern> {
        items
            .into_iter()
            .map(|item| self.part(item, purpose))
            .collect()
    }

    fn expand_pattern(&mut self, syntax: &Syntax, purpose: Purpose) -> Result<Pattern> {
        let is_quoted = purpose == Purpose::Quote;
        if let Some(name) = syntax.identifier() {
            return match is_quoted {
                true => Err(self.quoted_name(name.place)),
                false => Ok(self.name_pattern(&name, purpose)),
            };
        }
        Ok(match &syntax.datum {
            Datum::Integer(value) => Pattern::Integer(*value),
            Datum::String(text) => {
                self.spend(text.len() * STEPS_PER_FORM, syntax.place)?;
                let codes = text.chars().map(|code| Pattern::Integer(code as i32));
                list_of(codes.collect())
            }
            Datum::List(items) if items.is_empty() || is_quoted => {
                list_of(self.parts(&**items, purpose))
            }
            Datum::List(_) => self.compound_pattern(syntax, purpose)?,
            Datum::Dotted(items, tail) => {
                let has_keyword = items.len() > 1 && items[0].is("list") && !is_quoted;
                let items = items.iter().skip(has_keyword.into()).chain([&**tail]);
                Pattern::nest(self.parts(items, purpose), Pattern::Pair)
            }
            Datum::Name(_) | Datum::Invalid => return Err(Reported),
        })
    }

    fn name_pattern(&mut self, name: &Identifier, purpose: Purpose) -> Pattern {
        if name.is_wildcard() {
            return Pattern::Ignore;
        }
        if purpose == Purpose::Choose
            && let Some(Binding::Constructor(variant)) = self.find(Namespace::Value, name)
        {
            self.index_use(name, &Binding::Constructor(variant.clone()));
            self.bare_variants.push(name.clone());
            return variant.pattern(Vec::new());
        }
        Pattern::Bind(self.define_variable(name))
    }

    fn compound_pattern(&mut self, syntax: &Syntax, purpose: Purpose) -> Result<Pattern> {
        let Some(head) = syntax.head() else {
            let hint = "write `(list a b)` for a list, or `(a . b)` for a pair";
            return Err(self.error(syntax.place, "this is not a pattern", hint));
        };
        if let Some(Binding::Constructor(constructor)) = self.find(Namespace::Type, &head) {
            self.index_use(&head, &Binding::Constructor(constructor.clone()));
            return Ok(self.constructor_pattern(&constructor, syntax, purpose));
        }
        Ok(match (&*head.name, syntax.operands()) {
            ("list", items) => list_of(self.parts(items, purpose)),
            ("tuple", items @ [_, ..]) | ("cons", items @ [_, _]) => {
                Pattern::nest(self.parts(items, purpose), Pattern::Pair)
            }
            ("quote", [datum]) => self.part(datum, Purpose::Quote),
            ("and", parts) => Pattern::All(self.parts(parts, purpose)),
            ("or", alternatives) => self.alternatives(alternatives),
            ("=", [name]) if purpose == Purpose::Choose => self.same_pattern(name),
            ("tuple" | "cons" | "quote" | "=", _) => {
                let hint =
                    "write `(tuple a ...)`, `(cons a b)`, `'(1 2)` or, in a `match`, `(= name)`";
                return Err(self.error(syntax.place, format!("malformed `{head}` pattern"), hint));
            }
            _ => {
                let Some(Binding::Macro(rules)) = self.find(Namespace::Value, &head) else {
                    self.unknown(Namespace::Type, &head);
                    let items = syntax.list().unwrap_or_default();
                    return Ok(list_of(self.parts(items, Purpose::Bind)));
                };
                let rewritten = self.rewrite(&rules, syntax)?;
                self.part(&rewritten, purpose)
            }
        })
    }

    fn constructor_pattern(
        &mut self,
        constructor: &Record,
        syntax: &Syntax,
        purpose: Purpose,
    ) -> Pattern {
        let (name, fields, items) = (&constructor.name, &constructor.fields, syntax.operands());
        if items.len() != fields.len() {
            let count = counted(fields.len(), "field");
            let message = format!("`{name}` has {count}, but this pattern has {}", items.len());
            let hint = format!(
                "write `{}`, with `_` for a field that is not needed",
                constructor.usage()
            );
            self.error(syntax.place, message, hint);
        }
        // `(node key left right)` binds `left`, even though a direction has that name too.
        let field = |(index, item): (usize, &Syntax)| match fields.get(index) {
            Some(field) if item.is(&field.name) => self.part(item, Purpose::Bind),
            _ => self.part(item, purpose),
        };
        constructor.pattern(items.iter().enumerate().map(field).collect())
    }

    fn alternatives(&mut self, items: &[Syntax]) -> Pattern {
        let alternatives = Pattern::Any(self.parts(items, Purpose::Choose));
        if let Some(&variable) = alternatives.variables().first() {
            let name = self.tree.variables[variable].name.clone();
            let hint = format!("write `_`, or `(= {name})` to compare with a variable");
            self.error(name.place, "an `or` pattern cannot bind a name", hint);
        }
        alternatives
    }

    fn same_pattern(&mut self, syntax: &Syntax) -> Pattern {
        let binding = syntax
            .identifier()
            .map(|name| (self.locals.is_innermost(&name), self.resolve(&name)));
        match binding {
            Some((false, Ok(Binding::Variable(variable)))) => {
                self.read_variable(variable);
                return Pattern::Same(variable);
            }
            Some((_, Ok(Binding::Constructor(variant)))) => return variant.pattern(Vec::new()),
            Some((_, Err(Reported))) => {}
            _ => {
                let message = "`(= name)` needs a variable from outside the pattern";
                let hint = "use a guard: `(x when (= x ...) body ...)`";
                self.error(syntax.place, message, hint);
            }
        }
        Pattern::Any(Vec::new())
    }
}

fn list_of(mut items: Vec<Pattern>) -> Pattern {
    items.push(Pattern::Integer(0));
    Pattern::nest(items, Pattern::Pair)
}
