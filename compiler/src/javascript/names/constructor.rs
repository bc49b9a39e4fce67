//! Constructors. The object is made as late as it can be, and until then each field is a variable.
//! So a field that gets its value there, and is never assigned later, needs no cell.
//!
//! ```text
//! constructor(n) {                      function Row(n) {
//!   this.n = n;                           let this.n = n;
//!   this.cells = zeros(this.n);    =>     let this.cells = zeros(this.n);
//!   this.reset();                         const this = { n: this.n, cells: this.cells };
//! }                                       this.reset();
//!                                         return this;
//!                                       }
//! ```

use super::class::qualified;
use super::function::This;
use super::scope::Binding;
use super::{Resolver, Result};
use crate::javascript::syntax::{
    self, Expression, ExpressionId, File, Function, Keyword, Member, MemberKind, Name, Operator,
    StatementId, within,
};
use crate::javascript::tree::{
    Class, ExpressionKind, LambdaId, Missing, Object, Pattern, Property, Returns, Statement,
    VariableId,
};
use crate::source::Span;

pub(super) struct Construction {
    this: VariableId,
    /// The fields, each with its variable once it has a value.
    fields: Vec<(Name, Option<VariableId>)>,
    /// This is taken when the object is made.
    class: Option<Class>,
    /// The name of the class.
    span: Span,
}

impl Construction {
    /// The variable that stands for a field while there is no object yet.
    fn variable(&self, name: &str) -> Option<VariableId> {
        self.class.as_ref()?;
        self.fields.iter().find(|(own, _)| *own.text == *name)?.1
    }
}

impl Resolver<'_, '_> {
    /// `members` are those that are not static, and `span` is the whole class.
    pub(super) fn constructor(
        &mut self,
        name: &Name,
        members: &[(Name, &Member)],
        class: Class,
        span: Span,
    ) -> LambdaId {
        let empty = Function {
            parameters: Vec::new(),
            body: Vec::new(),
            is_arrow: false,
        };
        let written = members.iter().find_map(|(_, member)| match &member.kind {
            MemberKind::Method(function) if member.is_constructor() => Some(function),
            _ => None,
        });
        let function = written.unwrap_or(&empty);
        let (fields, is_damaged) = (self.fields_of_class(members, span), class.is_damaged);
        let id = self.begin_function(&name.text, span);
        self.tree.lambdas[id].is_damaged = is_damaged;
        let mut resolved = None;
        self.tree.lambdas[id].prologue = self.block(span, |resolver| {
            let this = resolver.declare_this(span);
            let context = resolver.current_function();
            context.construction = Some(Construction {
                this,
                fields,
                class: Some(class),
                span: name.span,
            });
            (context.this, context.returns) = (Some((this, id)), Returns::Values);
            let mut statements = Vec::new();
            for (key, member) in members {
                if let MemberKind::Field(Some(value)) = member.kind {
                    resolver.initialise_field(key, value, member.span, &mut statements);
                }
            }
            resolved = Some(resolver.scoped(span, |resolver| {
                let parameters = resolver.parameters(function, span);
                (
                    parameters,
                    resolver.body(function, span, Self::constructor_body),
                )
            }));
            statements
        });
        let (variables, (parameters, body)) = resolved.expect("the block has been resolved");
        self.end_function(id, variables, parameters, body);
        id
    }

    /// The fields that a class declares, and those that it assigns as `this.name`.
    fn fields_of_class(
        &mut self,
        members: &[(Name, &Member)],
        span: Span,
    ) -> Vec<(Name, Option<VariableId>)> {
        let file = self.file.clone();
        let declared = members
            .iter()
            .filter(|(_, member)| matches!(member.kind, MemberKind::Field(_)));
        let mut fields = Vec::from_iter(declared.map(|(key, _)| key.clone()));
        for (expression, _) in within(&file.expressions, span) {
            let Expression::Assign(None | Some(Operator::Coalesce | Operator::Or), target, _) =
                *expression
            else {
                continue;
            };
            for name in fields_assigned_by(&file, target) {
                let mut known = members
                    .iter()
                    .map(|(_, member)| &member.name)
                    .chain(&fields);
                if !name.text.starts_with('#') && !known.any(|known| known.text == name.text) {
                    fields.push(name.clone());
                }
            }
            if self.limit_count(fields.len(), "fields", span).is_err() {
                break;
            }
        }
        fields.iter().for_each(|name| self.add_field(name, None));
        fields.into_iter().map(|name| (name, None)).collect()
    }

    fn construction(&mut self) -> &mut Construction {
        self.current_function()
            .construction
            .as_mut()
            .expect("this is a constructor")
    }

    fn constructor_body(&mut self, body: &[StatementId]) -> Vec<Statement> {
        let (file, mut statements) = (self.file.clone(), Vec::new());
        for &statement in body {
            let (written, span) = &file.statements[statement];
            if let syntax::Statement::Expression(only) = *written
                && let Expression::Assign(None, target, value) = *file.unparenthesised(only)
                && let Some(Ok(name)) =
                    field_of_this(&file, target).map(|name| self.member_name(name))
                && self.awaits_field(&name)
            {
                self.initialise_field(&name, value, file.span(value), &mut statements);
                continue;
            }
            let is_compound = !matches!(
                written,
                syntax::Statement::Expression(_) | syntax::Statement::Declaration(..)
            );
            let mut inner = within(&file.statements, *span).iter();
            let may_return = is_compound
                && inner.any(|(inner, _)| matches!(inner, syntax::Statement::Return(_)));
            if may_return || self.needs_object(*span) {
                self.make_object(&mut statements);
            }
            statements.extend(self.statements(&[statement]));
        }
        self.make_object(&mut statements);
        let span = self.construction().span;
        statements.extend(self.constructor_return(None, span));
        statements
    }

    /// Whether this is a field that has no value, of an object that has not been made.
    fn awaits_field(&mut self, name: &Name) -> bool {
        let Construction { fields, class, .. } = self.construction();
        class.is_some()
            && fields
                .iter()
                .any(|(own, variable)| own.text == name.text && variable.is_none())
    }

    /// Gives a field its first value, whose text is within `span`.
    fn initialise_field(
        &mut self,
        name: &Name,
        value: ExpressionId,
        span: Span,
        statements: &mut Vec<Statement>,
    ) {
        if self.needs_object(span) {
            self.make_object(statements);
        }
        let value = self.named_value(Some(name), value, This::None);
        let pattern = if self.awaits_field(name) {
            let text = qualified("this", &name.text);
            let variable = self.declare(&Name { text, ..*name }, Keyword::Let);
            self.dead_zone.mark_declared(variable);
            let mut fields = self.construction().fields.iter_mut();
            fields
                .find(|(own, _)| own.text == name.text)
                .expect("it is awaited")
                .1 = Some(variable);
            Pattern::Declare(variable)
        } else {
            let this = self.this(name.span);
            let this = self.node_or_invalid(this, name.span);
            Pattern::Assign(self.assigned_field(this, name))
        };
        statements.push(Statement::Declare(pattern, value));
    }

    /// Whether some text uses `this` for more than the fields that have values, or in a function.
    fn needs_object(&mut self, span: Span) -> bool {
        let file = self.file.clone();
        let (mut last_this, mut other_uses) = (None, 0);
        for (expression, span) in within(&file.expressions, span) {
            match expression {
                Expression::This => {
                    (last_this, other_uses) = (Some(span.bytes().start), other_uses + 1)
                }
                Expression::Field(object, name) => {
                    let key = self.member_name(name).ok();
                    let variable = key.and_then(|key| self.field_variable(*object, &key));
                    other_uses -= i32::from(variable.is_some());
                }
                Expression::Function(..) if last_this >= Some(span.bytes().start) => return true,
                _ => {}
            }
        }
        other_uses > 0
    }

    /// Makes the object, unless that has been done.
    fn make_object(&mut self, statements: &mut Vec<Statement>) {
        let Construction {
            this,
            fields,
            class,
            span,
        } = self.construction();
        let Some(class) = class.take() else {
            return;
        };
        let (this, span, fields) = (*this, *span, fields.clone());
        let property = |(name, variable): (Name, Option<_>)| {
            let value = match variable {
                Some(variable) => self.read(Binding::Variable(variable), &name),
                None => Ok(ExpressionKind::Missing(Missing::UNDEFINED)),
            };
            let value = self.node_or_invalid(value, name.span);
            Property::Field(name, value)
        };
        let properties = fields.into_iter().map(property).collect();
        let object = Object {
            properties,
            this: None,
            is_frozen: false,
            class: Some(class),
        };
        let object = self.node(ExpressionKind::Object(object), span);
        self.dead_zone.mark_declared(this);
        statements.push(Statement::Declare(Pattern::Declare(this), object));
    }

    /// The variable that stands for `this.name`, in a constructor that has not made its object yet.
    pub(super) fn field_variable(
        &mut self,
        object: ExpressionId,
        name: &Name,
    ) -> Option<VariableId> {
        let is_this = matches!(self.file.unparenthesised(object), Expression::This);
        let construction = self.current_function().construction.as_ref();
        construction.filter(|_| is_this)?.variable(&name.text)
    }

    pub(super) fn constructor_return(
        &mut self,
        result: Option<ExpressionId>,
        span: Span,
    ) -> Result<Statement> {
        if result.is_some() {
            let hint = "write a static method that returns the value";
            return Err(self.refuse(span, "a constructor cannot return a value", hint));
        }
        let this = self.this(span)?;
        Ok(Statement::Return(self.node(this, span)))
    }
}

/// The `name` of `this.name`.
fn field_of_this(file: &File, expression: ExpressionId) -> Option<&Name> {
    match file.unparenthesised(expression) {
        Expression::Field(object, name)
            if matches!(file.unparenthesised(*object), Expression::This) =>
        {
            Some(name)
        }
        _ => None,
    }
}

/// The fields of `this` among the targets of a pattern.
fn fields_assigned_by(file: &File, pattern: ExpressionId) -> Vec<&Name> {
    let targets = file.targets_in(pattern).into_iter();
    targets
        .filter_map(|target| field_of_this(file, target))
        .collect()
}
