//! The left sides of declarations and assignments.

use super::scope::Binding;
use super::{Resolver, Result};
use crate::javascript::errors::refusal;
use crate::javascript::syntax::{Expression, ExpressionId, Keyword, Name, Property};
use crate::javascript::tree::{self, ArrayPattern, LValue, Pattern, PatternPart, VariableId};

impl Resolver<'_, '_> {
    /// The pattern of a declaration. Its names are already in scope, and get their values here.
    pub(super) fn declaring_pattern(&mut self, pattern: ExpressionId, keyword: Keyword) -> Pattern {
        self.pattern(pattern, Some(keyword))
    }

    pub(super) fn assigning_pattern(&mut self, pattern: ExpressionId) -> Pattern {
        self.pattern(pattern, None)
    }

    /// A pattern that may be followed by `= default`.
    pub(super) fn pattern_part(
        &mut self,
        part: ExpressionId,
        keyword: Option<Keyword>,
    ) -> PatternPart {
        let (target, default) = match self.file.expressions[part].0 {
            Expression::Assign(None, target, default) => (target, Some(self.expression(default))),
            _ => (part, None),
        };
        PatternPart {
            id: self.new_node_id(),
            pattern: self.pattern(target, keyword),
            default,
        }
    }

    fn pattern(&mut self, pattern: ExpressionId, keyword: Option<Keyword>) -> Pattern {
        self.valid_pattern(pattern, keyword).unwrap_or_else(|_| {
            // This keeps each later use of the names from being an error too.
            for name in self.file.clone().names_in(pattern) {
                if let (Some(_), Ok(variable)) = (keyword, self.declared(name)) {
                    self.dead_zone.mark_declared(variable);
                }
            }
            Pattern::Invalid
        })
    }

    fn valid_pattern(
        &mut self,
        pattern: ExpressionId,
        keyword: Option<Keyword>,
    ) -> Result<Pattern> {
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
                let part = |item: &Option<_>| item.map(|item| self.pattern_part(item, keyword));
                Ok(Pattern::Array(ArrayPattern {
                    items: single.iter().map(part).collect(),
                    rest: rest.map(|rest| Box::new(self.pattern(rest, keyword))),
                    span: *span,
                }))
            }
            (Expression::Object(properties), _) => {
                let field = |property: &Property| match property {
                    Property::Field(name, part) => Ok(self.field_pattern(name, *part, keyword)),
                    Property::Default(part) => {
                        Ok(self.field_pattern(file.names_in(*part)[0], *part, keyword))
                    }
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

    fn field_pattern(
        &mut self,
        name: &Name,
        part: ExpressionId,
        keyword: Option<Keyword>,
    ) -> (Name, PatternPart) {
        let part = self.pattern_part(part, keyword);
        if part.default.is_some() {
            self.add_optional_field(name);
        }
        (name.clone(), part)
    }

    /// The target of an assignment.
    pub(super) fn lvalue(&mut self, target: ExpressionId) -> Result<LValue> {
        let file = self.file.clone();
        let span = file.span(target);
        match file.unparenthesised(target) {
            Expression::Name(name) => self.assigned_name(name),
            Expression::Field(object, name) => {
                let name = &self.member_name(name)?;
                if let Some(variable) = self.field_variable(*object, name) {
                    return self.assign_variable(variable, name);
                }
                if let Some(class) = self.class_of(*object) {
                    let (variable, _) = self.static_member(class, name)?;
                    return self.assign_variable(variable, name);
                }
                let object = self.expression(*object);
                Ok(self.assigned_field(object, name))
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

    pub(super) fn assigned_field(&mut self, object: tree::Expression, name: &Name) -> LValue {
        self.tree.assigned_fields.insert(name.text.clone());
        LValue::Field(Box::new(object), name.clone())
    }

    fn assigned_name(&mut self, name: &Name) -> Result<LValue> {
        let Binding::Variable(id) = self.find(name)? else {
            let message = format!("`{}` is imported, and cannot be assigned", name.text);
            let hint = "let its module export a function that assigns it";
            return Err(self.refuse(name.span, message, hint));
        };
        self.assign_variable(id, name)
    }

    fn assign_variable(&mut self, id: VariableId, name: &Name) -> Result<LValue> {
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
