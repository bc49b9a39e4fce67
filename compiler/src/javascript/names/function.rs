//! Functions, their parameters and their `this`.

use super::constructor::Construction;
use super::dead_zone::Entity;
use super::statement::Target;
use super::{Resolver, Result};
use crate::javascript::syntax::{self, ExpressionId, Function, Keyword, Name, StatementId};
use crate::javascript::tree::{
    Block, Expression, ExpressionKind, LValue, Lambda, LambdaId, Pattern, PatternPart, Returns,
    Statement, VariableId,
};
use crate::source::Span;

const ANONYMOUS: &str = "anonymous";

/// Where a function that is not an arrow gets its `this`.
#[derive(Clone, Copy)]
pub(super) enum This {
    None,
    /// A method of an object literal captures it.
    Captured(VariableId),
    /// A method of a class takes it as its first argument.
    Parameter,
}

#[derive(Default)]
pub(super) struct FunctionContext {
    /// `None` for the top level.
    pub lambda: Option<LambdaId>,
    /// The object that `this` means, and its method: this function, or the one around an arrow.
    pub this: Option<(VariableId, LambdaId)>,
    pub construction: Option<Construction>,
    pub targets: Vec<Target>,
    pub returns: Returns,
}

impl Resolver<'_, '_> {
    /// Resolves a function's parameters and body. The caller declares its name.
    pub(super) fn function(
        &mut self,
        function: &Function,
        name: &str,
        this: This,
        span: Span,
    ) -> LambdaId {
        let outer = self.current_function().this;
        let id = self.begin_function(name, span);
        let (variables, (parameters, body)) = self.scoped(span, |resolver| {
            let mut parameters = Vec::new();
            resolver.current_function().this = match this {
                _ if function.is_arrow => outer,
                This::None => None,
                This::Captured(object) => Some((object, id)),
                This::Parameter => {
                    let object = resolver.declare_this(span);
                    resolver.dead_zone.mark_declared(object);
                    let pattern = Pattern::Declare(object);
                    parameters.push(PatternPart {
                        id: resolver.new_node_id(),
                        pattern,
                        default: None,
                    });
                    Some((object, id))
                }
            };
            parameters.extend(resolver.parameters(function, span));
            (parameters, resolver.body(function, span, Self::statements))
        });
        self.end_function(id, variables, parameters, body);
        id
    }

    pub(super) fn begin_function(&mut self, name: &str, span: Span) -> LambdaId {
        let id = LambdaId::new(self.tree.lambdas.len());
        self.tree.lambdas.push(Lambda {
            name: name.into(),
            span,
            prologue: Block::default(),
            variables: Vec::new(),
            parameters: Vec::new(),
            body: Block::default(),
            returns: Returns::Nothing,
            may_reach_end: false,
            has_own_name: false,
            uses_this: false,
            is_damaged: self.file.is_damaged(span),
        });
        self.functions.push(FunctionContext {
            lambda: Some(id),
            ..FunctionContext::default()
        });
        id
    }

    pub(super) fn end_function(
        &mut self,
        id: LambdaId,
        variables: Vec<VariableId>,
        parameters: Vec<PatternPart>,
        body: Block,
    ) {
        let context = self.functions.pop().expect("the function has been begun");
        let lambda = &mut self.tree.lambdas[id];
        lambda.may_reach_end = body.statements.iter().all(Statement::may_complete);
        lambda.returns = context.returns;
        lambda.is_damaged |= parameters
            .iter()
            .any(|part| matches!(part.pattern, Pattern::Invalid));
        (lambda.variables, lambda.parameters, lambda.body) = (variables, parameters, body);
    }

    /// Declares the `this` of the method or constructor at `span`.
    pub(super) fn declare_this(&mut self, span: Span) -> VariableId {
        let start = span.bytes().start;
        let (text, span) = ("this".into(), Span::new(span.file(), start..start));
        self.declare(&Name { text, span }, Keyword::Const)
    }

    /// A function expression. Without a name of its own, it is named after `holder`, the variable or
    /// field that it is the value of.
    pub(super) fn function_expression(
        &mut self,
        own_name: Option<&Name>,
        function: &Function,
        holder: Option<&Name>,
        this: This,
        span: Span,
    ) -> LambdaId {
        let (_, lambda) = self.scoped(span, |resolver| {
            let variable = own_name.map(|name| resolver.declare(name, Keyword::Function));
            let name = own_name.or(holder).map_or(ANONYMOUS, |name| &name.text);
            // A call by its own name would have no `this`.
            let this = own_name.map_or(this, |_| This::None);
            let lambda = resolver.function(function, name, this, span);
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
        this: This,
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
        self.node_or_invalid(kind, span)
    }

    pub(super) fn current_function(&mut self) -> &mut FunctionContext {
        self.functions
            .last_mut()
            .expect("the top level is always open")
    }

    pub(super) fn this(&mut self, span: Span) -> Result<ExpressionKind> {
        let Some((object, method)) = self.current_function().this else {
            let hint = "write a class; in a static member, write the name of the class for `this`";
            let feature = "`this` outside a method";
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

    pub(super) fn parameters(&mut self, function: &Function, span: Span) -> Vec<PatternPart> {
        let (file, parameters) = (self.file.clone(), &function.parameters);
        self.check_directive(function);
        let _ = self.limit_count(parameters.len(), "parameters", span);
        for name in parameters.iter().flat_map(|&id| file.names_in(id)) {
            self.declare(name, Keyword::Let);
        }
        let parameter = |&part: &ExpressionId| self.pattern_part(part, Some(Keyword::Let));
        parameters.iter().map(parameter).collect()
    }

    /// A body has a scope of its own, since a parameter's default cannot see into it.
    pub(super) fn body(
        &mut self,
        function: &Function,
        span: Span,
        resolve: impl FnOnce(&mut Self, &[StatementId]) -> Vec<Statement>,
    ) -> Block {
        let file = self.file.clone();
        let declared = file.declared_by(&function.body).map(|(_, name)| name);
        for name in declared.chain(file.var_names(&function.body)) {
            if self.scopes.is_declared_here(&name.text) {
                self.refuse_redeclaration(name);
            }
        }
        self.block(span, |this| {
            this.declare_vars(&function.body);
            this.declare_lexical(&function.body);
            resolve(this, &function.body)
        })
    }
}
