//! Functions, their parameters and their `this`.

use super::dead_zone::Entity;
use super::statement::Target;
use super::{Resolver, Result};
use crate::javascript::syntax::{self, ExpressionId, Function, Keyword, Name};
use crate::javascript::tree::{
    Block, Expression, ExpressionKind, LValue, Lambda, LambdaId, Pattern, Statement, VariableId,
};
use crate::source::Span;

const ANONYMOUS: &str = "anonymous";

#[derive(Default)]
pub(super) struct FunctionContext {
    /// `None` for the top level.
    pub lambda: Option<LambdaId>,
    /// The object that `this` means, and its method: this function, or the one around an arrow.
    pub this: Option<(VariableId, LambdaId)>,
    pub targets: Vec<Target>,
    pub returns_value: bool,
}

impl Resolver<'_, '_> {
    /// Resolves a function's parameters and body. The caller declares its name.
    pub(super) fn function(
        &mut self,
        function: &Function,
        name: &str,
        this: Option<VariableId>,
        span: Span,
    ) -> LambdaId {
        let id = LambdaId::new(self.tree.lambdas.len());
        self.tree.lambdas.push(Lambda {
            name: name.into(),
            span,
            variables: Vec::new(),
            parameters: Vec::new(),
            body: Block::default(),
            returns_value: false,
            may_reach_end: false,
            has_own_name: false,
            uses_this: false,
        });
        let this = if function.is_arrow {
            self.current_function().this
        } else {
            this.map(|object| (object, id))
        };
        self.check_directive(function);
        self.functions.push(FunctionContext {
            lambda: Some(id),
            this,
            ..FunctionContext::default()
        });
        let (variables, (parameters, body)) = self.scoped(span, |this| {
            let parameters = this.parameters(&function.parameters, span);
            (parameters, this.body(function, span))
        });
        let returns_value = self.functions.pop().is_some_and(|open| open.returns_value);
        let lambda = &mut self.tree.lambdas[id];
        lambda.may_reach_end = body.statements.iter().all(Statement::may_complete);
        lambda.returns_value = returns_value;
        (lambda.variables, lambda.parameters, lambda.body) = (variables, parameters, body);
        id
    }

    /// A function expression. Without a name of its own, it is named after `holder`, the variable or
    /// field that it is the value of.
    pub(super) fn function_expression(
        &mut self,
        own_name: Option<&Name>,
        function: &Function,
        holder: Option<&Name>,
        this: Option<VariableId>,
        span: Span,
    ) -> LambdaId {
        let (_, lambda) = self.scoped(span, |resolver| {
            let variable = own_name.map(|name| resolver.declare(name, Keyword::Function));
            let name = own_name.or(holder).map_or(ANONYMOUS, |name| &name.text);
            // A call by its own name would have no `this`.
            let lambda =
                resolver.function(function, name, this.filter(|_| own_name.is_none()), span);
            if let Some(variable) = variable {
                resolver.tree.variables[variable].lambda = Some(lambda);
                resolver.tree.lambdas[lambda].has_own_name = true;
            }
            lambda
        });
        lambda
    }

    /// The value of the variable or field `holder`. If it is an anonymous function, it takes that name.
    pub(super) fn named_value(
        &mut self,
        holder: Option<&Name>,
        value: ExpressionId,
        this: Option<VariableId>,
    ) -> Expression {
        let file = self.file.clone();
        let syntax::Expression::Function(own_name, function) = file.unparenthesised(value) else {
            return self.expression(value);
        };
        let span = file.span(value);
        let kind = self.nested(span, |resolver| {
            let lambda =
                resolver.function_expression(own_name.as_ref(), function, holder, this, span);
            resolver.dead_zone.mention(Entity::Lambda(lambda));
            Ok(ExpressionKind::Lambda(lambda))
        });
        self.node(kind.unwrap_or(ExpressionKind::Undefined), span)
    }

    pub(super) fn current_function(&mut self) -> &mut FunctionContext {
        self.functions
            .last_mut()
            .expect("the top level is always open")
    }

    pub(super) fn this(&mut self, span: Span) -> Result<ExpressionKind> {
        let Some((object, method)) = self.current_function().this else {
            let hint =
                "write a function that returns an object, and use `this` in that object's methods";
            let feature = "`this` outside a method of an object literal";
            return Err(self.unsupported(span, feature, hint));
        };
        self.use_variable(object, span)?;
        self.tree.lambdas[method].uses_this = true;
        Ok(ExpressionKind::Read(LValue::Variable(object, span)))
    }

    /// JavaScript forbids `"use strict"` at the start of a function unless each parameter is a name.
    fn check_directive(&mut self, function: &Function) {
        let file = self.file.clone();
        let is_name =
            |&id: &ExpressionId| matches!(file.expressions[id].0, syntax::Expression::Name(_));
        if let Some(&first) = function.body.first()
            && let syntax::Statement::Expression(directive) = file.statements[first].0
            && matches!(file.expressions[directive].0, syntax::Expression::String(_))
            && file.is_use_strict(directive)
            && !function.parameters.iter().all(is_name)
        {
            let message =
                "`\"use strict\"` cannot follow defaults or patterns among the parameters";
            let hint = "remove it: a module is always strict";
            self.refuse(file.span(directive), message, hint);
        }
    }

    fn parameters(
        &mut self,
        parameters: &[ExpressionId],
        span: Span,
    ) -> Vec<(Pattern, Option<Expression>)> {
        let file = self.file.clone();
        let _ = self.limit_count(parameters.len(), "parameters", span);
        for name in parameters.iter().flat_map(|&id| file.names_in(id)) {
            self.declare(name, Keyword::Let);
        }
        let parameter = |&parameter: &ExpressionId| {
            let (target, default) = match file.expressions[parameter].0 {
                syntax::Expression::Assign(None, target, default) => {
                    (target, Some(self.expression(default)))
                }
                _ => (parameter, None),
            };
            Some((self.declaring_pattern(target, Keyword::Let).ok()?, default))
        };
        parameters.iter().filter_map(parameter).collect()
    }

    /// A body has a scope of its own, since a parameter's default cannot see into it.
    fn body(&mut self, function: &Function, span: Span) -> Block {
        let file = self.file.clone();
        let declared = file.declared_by(&function.body).map(|(_, name)| name);
        for name in declared.chain(file.var_names(&function.body)) {
            if self.scopes.is_declared_here(&name.text) {
                self.refuse_redeclaration(name);
            }
        }
        self.block(span, |this| {
            this.declare_vars(&function.body);
            this.declare_and_resolve(&function.body)
        })
    }
}
