//! The left sides of declarations and assignments.

use super::scope::Binding;
use super::{Resolver, Result};
use crate::frontend::Reported;
use crate::javascript::errors::refusal;
use crate::javascript::syntax::{Expression, ExpressionId, Keyword, Name, Property};
use crate::javascript::tree::{ArrayPattern, LValue, Pattern};
use crate::source::Span;

impl Resolver<'_, '_> {
    /// The pattern of a declaration. Its names are already in scope, and get their values here.
    pub(super) fn declaring_pattern(
        &mut self,
        pattern: ExpressionId,
        keyword: Keyword,
    ) -> Result<Pattern> {
        let resolved = self.pattern(pattern, Some(keyword));
        if resolved.is_err() {
            // This keeps each later use of the names from being an error too.
            for name in self.file.clone().names_in(pattern) {
                self.dead_zone.mark_declared(self.declared(name)?);
            }
        }
        resolved
    }

    pub(super) fn assigning_pattern(&mut self, pattern: ExpressionId) -> Result<Pattern> {
        self.pattern(pattern, None)
    }

    fn pattern(&mut self, pattern: ExpressionId, keyword: Option<Keyword>) -> Result<Pattern> {
        let file = self.file.clone();
        let (written, span) = &file.expressions[pattern];
        match (written, keyword) {
            (
                Expression::Array {
                    items,
                    ends_in_comma,
                },
                _,
            ) => {
                let (single, rest) = match &items[..] {
                    [single @ .., Some(last)]
                        if let Expression::Spread(rest) = file.expressions[*last].0 =>
                    {
                        (single, Some(rest))
                    }
                    all => (all, None),
                };
                if let Some(rest) = rest.filter(|_| *ends_in_comma) {
                    let message = "a comma cannot follow the `...` of a pattern";
                    return Err(self.refuse(file.span(rest), message, "remove the comma"));
                }
                let mut part =
                    |item: Option<_>| item.map(|item| self.pattern(item, keyword)).transpose();
                Ok(Pattern::Array(ArrayPattern {
                    items: Result::from_iter(single.iter().copied().map(&mut part))?,
                    rest: part(rest)?.map(Box::new),
                    span: *span,
                }))
            }
            (Expression::Object(properties), _) => {
                let field = |property: &Property| match property {
                    Property::Field(name, part) => {
                        Ok((name.clone(), self.pattern(*part, keyword)?))
                    }
                    Property::Default(part) => Err(self.refuse_default(file.span(*part))),
                    Property::Spread(rest) => Err(self.unsupported(
                        file.span(*rest),
                        "`...` in an object pattern",
                        "name each field that you need",
                    )),
                };
                let fields = properties.iter().map(field).collect::<Result<_>>()?;
                Ok(Pattern::Object(fields, *span))
            }
            (Expression::Spread(_), _) => {
                Err(self.unsupported(*span, "rest parameters", "pass an array"))
            }
            (Expression::Assign(None, ..), _) => Err(self.refuse_default(*span)),
            (_, None) => self.lvalue(pattern).map(Pattern::Assign),
            (Expression::Name(name), Some(Keyword::Var)) => {
                match self.tree.variables[self.declared(name)?].keyword {
                    Keyword::Var => self.lvalue(pattern).map(Pattern::Assign),
                    _ => Err(self.refuse_redeclaration(name)),
                }
            }
            (Expression::Name(name), Some(_)) => {
                let variable = self.declared(name)?;
                self.dead_zone.mark_declared(variable);
                Ok(Pattern::Declare(variable))
            }
            _ => Err(self.refuse(
                *span,
                "this cannot be declared",
                "write a name, `[a, b]` or `{ x, y }`",
            )),
        }
    }

    fn refuse_default(&mut self, span: Span) -> Reported {
        let hint = "no part is ever `undefined`: remove the default";
        self.unsupported(span, "defaults inside patterns", hint)
    }

    /// The target of an assignment.
    pub(super) fn lvalue(&mut self, target: ExpressionId) -> Result<LValue> {
        let file = self.file.clone();
        let span = file.span(target);
        match file.unparenthesised(target) {
            Expression::Name(name) => self.assigned_variable(name),
            Expression::Field(object, name) => {
                self.tree.assigned_fields.insert(name.text.clone());
                let object = Box::new(self.expression(*object));
                Ok(LValue::Field(object, name.clone()))
            }
            Expression::Element(array, index) => {
                Ok(LValue::Element(self.expressions([*array, *index]), span))
            }
            _ => Err(self.refuse(
                span,
                "this cannot be assigned",
                "assign to a variable, a field or an element",
            )),
        }
    }

    fn assigned_variable(&mut self, name: &Name) -> Result<LValue> {
        let Binding::Variable(id) = self.find(name)? else {
            let message = format!("`{}` is imported, and cannot be assigned", name.text);
            let hint = "let its module export a function that assigns it";
            return Err(self.refuse(name.span, message, hint));
        };
        let variable = &mut self.tree.variables[id];
        if matches!(variable.keyword, Keyword::Const | Keyword::Function) {
            let message = format!("`{}` is a constant, and cannot be assigned", name.text);
            let error = refusal(name.span, message, "declare it with `let`");
            let error = error.with_related(variable.name.span, "declared here");
            return Err(self.problems.add(error));
        }
        variable.is_assigned = true;
        self.use_variable(id, name.span)?;
        Ok(LValue::Variable(id, name.span))
    }
}
