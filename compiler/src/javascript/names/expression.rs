//! Expressions. One with an error becomes [`ExpressionKind::Invalid`], so that later errors are found too.

use super::arithmetic::NumberUse;
use super::function::This;
use super::scope::Binding;
use super::{Resolver, Result};
use crate::frontend::Reported;
use crate::javascript::syntax::{self, ExpressionId, Keyword, Name, Operator};
use crate::javascript::tree::{
    Expression, ExpressionKind, LValue, LambdaId, Missing, Object, Property, Update, VariableId,
};
use crate::source::Span;

impl Resolver<'_, '_> {
    pub(super) fn expression(&mut self, id: ExpressionId) -> Expression {
        self.operand(id, NumberUse::Exact)
    }

    pub(super) fn expressions<const N: usize>(
        &mut self,
        ids: [ExpressionId; N],
    ) -> Box<[Expression; N]> {
        Box::new(ids.map(|id| self.expression(id)))
    }

    pub(super) fn operand(&mut self, id: ExpressionId, usage: NumberUse) -> Expression {
        let span = self.file.span(id);
        let kind = self.nested(span, |this| this.kind(id, usage));
        self.node_or_invalid(kind, span)
    }

    fn kind(&mut self, id: ExpressionId, usage: NumberUse) -> Result<ExpressionKind> {
        use syntax::Expression as Written;
        let file = self.file.clone();
        let span = file.span(id);
        Ok(match file.unparenthesised(id) {
            Written::Parenthesised(inner) => self.kind(*inner, usage)?,
            Written::Number(number) => self.number(i64::from(*number), usage, span)?,
            Written::Boolean(boolean) => ExpressionKind::Boolean(*boolean),
            Written::Null => {
                self.tree.has_null = true;
                ExpressionKind::Missing(Missing::NULL)
            }
            Written::Undefined => ExpressionKind::Missing(Missing::UNDEFINED),
            Written::Refused(operands) => self.invalid(operands),
            Written::This => self.this(span)?,
            Written::String(_) => return Err(self.refuse_string(span)),
            Written::Template(_, values) => {
                self.refuse_string(span);
                self.invalid(values)
            }
            Written::Name(name) => {
                let binding = self.find(name)?;
                self.read(binding, name)?
            }
            Written::Array { items, .. } => {
                if items.contains(&None) {
                    let hint = "remove the extra comma";
                    self.unsupported(span, "holes in an array literal", hint);
                }
                ExpressionKind::Array(self.items(&Vec::from_iter(items.iter().flatten().copied())))
            }
            Written::Spread(items) => ExpressionKind::Spread(Box::new(self.iterable(*items))),
            Written::Object(properties) => self.object(properties, false, span)?,
            Written::Function(..) => self.named_value(None, id, This::None).kind,
            Written::Field(object, name) => self.field(*object, name)?,
            Written::Element(array, index) => {
                ExpressionKind::Read(LValue::Element(self.expressions([*array, *index]), span))
            }
            Written::Call(callee, arguments) => self.call(*callee, arguments, usage, span)?,
            Written::Optional(operand) => {
                let operand = self.expression(*operand);
                self.note_tested(&operand);
                ExpressionKind::Optional(Box::new(operand))
            }
            Written::Chain(chain) => ExpressionKind::Chain(Box::new(self.expression(*chain))),
            Written::New(class, arguments) => {
                self.limit_count(arguments.len(), "arguments", span)?;
                self.construct(*class, arguments, span)?
            }
            Written::Unary(unary, operand) => self.unary(*unary, *operand, usage, span)?,
            Written::Binary(operator, left, right) => {
                self.binary(*operator, [*left, *right], usage, span)?
            }
            Written::Conditional(test, yes, no) => {
                let test = self.expression(*test);
                let [yes, no] = [*yes, *no].map(|branch| self.operand(branch, usage));
                ExpressionKind::Conditional(Box::new([test, yes, no]))
            }
            Written::Assign(None, target, value) => {
                let (pattern, value) = (self.assigning_pattern(*target), self.expression(*value));
                ExpressionKind::Assign(Box::new(pattern), Box::new(value))
            }
            &Written::Assign(Some(Operator::Divide), target, value) => {
                let hint = "write `n = Math.floor(n / 2)`";
                self.refuse(span, "`/=` could give a fraction", hint);
                self.invalid(&[target, value])
            }
            &Written::Assign(Some(operator), target, value) => {
                let lvalue = self.lvalue(target);
                let operand = self.operand(value, NumberUse::of_operand(operator));
                let Ok(lvalue) = lvalue else {
                    return Ok(ExpressionKind::Invalid(vec![operand]));
                };
                if let (Operator::Coalesce, LValue::Field(_, name)) = (operator, &lvalue) {
                    self.add_optional_field(name);
                }
                ExpressionKind::Update(Box::new(Update {
                    old: self.new_node_id(),
                    lvalue,
                    operator,
                    operand,
                    is_postfix: false,
                }))
            }
            &Written::Increment {
                operator,
                target,
                is_postfix,
            } => ExpressionKind::Update(Box::new(Update {
                old: self.new_node_id(),
                lvalue: self.lvalue(target)?,
                operator,
                operand: self.node(ExpressionKind::Integer(1), span),
                is_postfix,
            })),
        })
    }

    pub(super) fn items(&mut self, items: &[ExpressionId]) -> Vec<Expression> {
        items.iter().map(|&item| self.expression(item)).collect()
    }

    /// An expression that has been refused. Its operands may have errors of their own.
    pub(super) fn invalid(&mut self, operands: &[ExpressionId]) -> ExpressionKind {
        ExpressionKind::Invalid(self.items(operands))
    }

    /// Notes that an expression is tested for `undefined`.
    pub(super) fn note_tested(&mut self, tested: &Expression) {
        match &tested.kind {
            ExpressionKind::Read(LValue::Field(_, name)) => self.add_optional_field(name),
            ExpressionKind::Chain(chain) => self.note_tested(chain),
            _ => {}
        }
    }

    pub(super) fn add_optional_field(&mut self, name: &Name) {
        if !is_inherited(&name.text) && !matches!(&*name.text, "length" | "size") {
            self.add_field(name, None);
            self.tree.optional_fields.insert(name.text.clone());
        }
    }

    /// Notes the name of a field. `method` is the function that is written as its value, and how many
    /// of its parameters a call does not write.
    pub(super) fn add_field(&mut self, name: &Name, method: Option<(LambdaId, usize)>) {
        self.tree
            .fields
            .entry(name.text.clone())
            .or_insert(name.span);
        if let Some((lambda, hidden)) = method {
            let lambda = &self.tree.lambdas[lambda];
            let [fewest, most] =
                [lambda.required(), lambda.parameters.len()].map(|count| count - hidden);
            if fewest < most {
                let known = self.tree.method_arities.entry(name.text.clone());
                let known = known.or_insert([fewest, most]);
                *known = [known[0].min(fewest), known[1].max(most)];
            }
        }
    }

    pub(super) fn read(&mut self, binding: Binding, name: &Name) -> Result<ExpressionKind> {
        match binding {
            Binding::Variable(class) | Binding::Imported(class)
                if self.classes.contains_key(&class) =>
            {
                let hint = format!(
                    "write `new {0}(...)`, or `{0}.name` for a static member",
                    name.text
                );
                Err(self.refuse(name.span, "a class is not a value", hint))
            }
            Binding::Variable(variable) | Binding::Imported(variable) => {
                self.use_variable(variable, name.span)?;
                Ok(ExpressionKind::Read(LValue::Variable(variable, name.span)))
            }
            Binding::Lisp(value) => {
                self.tree.lisp_exports.push(value.export);
                Ok(ExpressionKind::Lisp(value))
            }
            Binding::Namespace(_) => {
                let hint = format!("write `{}.name` for one of its exports", name.text);
                Err(self.refuse(name.span, "a module is not a value", hint))
            }
            Binding::Node(path) => Err(self.refuse_node_value(&path, name.span)),
            Binding::Invalid => Err(Reported),
        }
    }

    pub(super) fn object(
        &mut self,
        written: &[syntax::Property],
        is_frozen: bool,
        span: Span,
    ) -> Result<ExpressionKind> {
        self.limit_count(written.len(), "fields", span)?;
        let text = "this".into();
        let this = self.new_variable(&Name { text, span }, Keyword::Function);
        let properties =
            Vec::from_iter(written.iter().map(|property| self.property(property, this)));
        let properties = properties.into_iter().collect::<Result<_>>()?;
        Ok(ExpressionKind::Object(Object {
            properties,
            this: self.tree.variables[this].is_captured.then_some(this),
            is_frozen,
            class: None,
        }))
    }

    fn property(&mut self, property: &syntax::Property, this: VariableId) -> Result<Property> {
        match property {
            syntax::Property::Spread(source) => Ok(Property::Spread(self.expression(*source))),
            syntax::Property::Default(assignment) => {
                let span = self.file.span(*assignment);
                let hint = "write `{ name: value }`";
                Err(self.refuse(span, "a field gets its value with `:`", hint))
            }
            syntax::Property::Field(name, _) if &*name.text == "__proto__" => {
                Err(self.unsupported(name.span, "prototypes", "give each object all its fields"))
            }
            syntax::Property::Field(name, value) => {
                let value = self.named_value(Some(name), *value, This::Captured(this));
                self.add_field(
                    name,
                    match value.kind {
                        ExpressionKind::Lambda(lambda) => Some((lambda, 0)),
                        _ => None,
                    },
                );
                Ok(Property::Field(name.clone(), value))
            }
        }
    }

    /// What a name or `module.name` is bound to. Reports nothing.
    pub(super) fn binding_of(&self, expression: ExpressionId) -> Option<Binding> {
        match self.file.unparenthesised(expression) {
            syntax::Expression::Name(name) => self.scopes.find(&name.text),
            syntax::Expression::Field(owner, member)
                if let syntax::Expression::Name(owner) = self.file.unparenthesised(*owner)
                    && let Some(Binding::Namespace(exports)) = self.scopes.find(&owner.text) =>
            {
                exports.get(&member.text).cloned()
            }
            _ => None,
        }
    }

    fn field(&mut self, object: ExpressionId, name: &Name) -> Result<ExpressionKind> {
        let name = &self.member_name(name)?;
        if let Some(variable) = self.field_variable(object, name) {
            return self.read(Binding::Variable(variable), name);
        }
        if let Some(class) = self.class_of(object) {
            return self.read_static(class, name);
        }
        match (
            self.binding_of(object),
            self.file.clone().unparenthesised(object),
        ) {
            (Some(Binding::Namespace(exports)), _) => {
                let binding = self.exported(&exports, name)?;
                return self.read(binding, name);
            }
            (Some(Binding::Node(path)), _) => {
                return Err(self.refuse_node_value(&format!("{path}.{}", name.text), name.span));
            }
            (None, syntax::Expression::Name(owner)) => self.refuse_member(owner, name)?,
            _ => {}
        }
        let object = Box::new(self.expression(object));
        Ok(ExpressionKind::Read(LValue::Field(object, name.clone())))
    }

    fn call(
        &mut self,
        callee: ExpressionId,
        arguments: &[ExpressionId],
        usage: NumberUse,
        span: Span,
    ) -> Result<ExpressionKind> {
        self.limit_count(arguments.len(), "arguments", span)?;
        if let Some(kind) = self.built_in_call(callee, arguments, usage, span)? {
            return Ok(kind);
        }
        let callee = Box::new(self.expression(callee));
        if matches!(callee.kind, ExpressionKind::Invalid(_)) {
            let mut operands = self.arguments_of_refused(arguments);
            operands.push(*callee);
            return Ok(ExpressionKind::Invalid(operands));
        }
        Ok(ExpressionKind::Call(callee, self.items(arguments)))
    }
}

/// Whether every object of Node's has a member of this name.
fn is_inherited(name: &str) -> bool {
    name.starts_with("__")
        || matches!(
            name,
            "constructor"
                | "toString"
                | "toLocaleString"
                | "valueOf"
                | "hasOwnProperty"
                | "isPrototypeOf"
                | "propertyIsEnumerable"
        )
}
