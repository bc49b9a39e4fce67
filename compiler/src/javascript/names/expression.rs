//! Expressions. One with an error becomes [`ExpressionKind::Undefined`], so that later errors are found too.

use super::arithmetic::NumberUse;
use super::scope::Binding;
use super::{Resolver, Result};
use crate::frontend::Reported;
use crate::javascript::syntax::{self, ExpressionId, Keyword, Name, Operator};
use crate::javascript::tree::{
    Expression, ExpressionKind, LValue, Object, Property, Update, VariableId,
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
        self.node(kind.unwrap_or(ExpressionKind::Undefined), span)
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
                ExpressionKind::Null
            }
            Written::This => self.this(span)?,
            Written::String(_) => {
                let hint = "the machine has no text: use numbers";
                return Err(self.unsupported(span, "strings", hint));
            }
            Written::Name(name) => {
                let binding = self.find(name)?;
                self.read(binding, name)?
            }
            Written::Array { items, .. } => {
                let Some(items) = items.iter().copied().collect::<Option<Vec<_>>>() else {
                    let hint = "remove the extra comma";
                    return Err(self.unsupported(span, "holes in an array literal", hint));
                };
                ExpressionKind::Array(self.items(&items))
            }
            Written::Spread(items) => ExpressionKind::Spread(Box::new(self.iterable(*items))),
            Written::Object(properties) => self.object(properties, false, span)?,
            Written::Function(..) => self.named_value(None, id, None).kind,
            Written::Field(object, name) => self.field(*object, name)?,
            Written::Element(array, index) => {
                ExpressionKind::Read(LValue::Element(self.expressions([*array, *index]), span))
            }
            Written::Call(callee, arguments) => self.call(*callee, arguments, usage, span)?,
            Written::New(name, arguments) => self.construct(name, arguments)?,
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
                ExpressionKind::Assign(Box::new(pattern?), Box::new(value))
            }
            Written::Assign(Some(Operator::Divide), ..) => {
                let hint = "write `n = Math.floor(n / 2)`";
                return Err(self.refuse(span, "`/=` could give a fraction", hint));
            }
            &Written::Assign(Some(operator), target, value) => {
                let lvalue = self.lvalue(target);
                let operand = self.operand(value, NumberUse::of_operand(operator));
                ExpressionKind::Update(Box::new(Update {
                    lvalue: lvalue?,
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

    pub(super) fn read(&mut self, binding: Binding, name: &Name) -> Result<ExpressionKind> {
        match binding {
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
            Binding::Missing => Err(Reported),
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
        let properties = (written.iter())
            .filter_map(|property| self.property(property, this).ok())
            .collect();
        Ok(ExpressionKind::Object(Object {
            properties,
            this: self.tree.variables[this].is_captured.then_some(this),
            is_frozen,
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
                self.tree
                    .fields
                    .entry(name.text.clone())
                    .or_insert(name.span);
                let value = self.named_value(Some(name), *value, Some(this));
                Ok(Property::Field(name.clone(), value))
            }
        }
    }

    fn field(&mut self, object: ExpressionId, name: &Name) -> Result<ExpressionKind> {
        if let syntax::Expression::Name(owner) = self.file.clone().unparenthesised(object) {
            match self.scopes.find(&owner.text) {
                Some(Binding::Namespace(exports)) => {
                    let binding = self.exported(&exports, name)?;
                    return self.read(binding, name);
                }
                None => self.refuse_member(owner, name)?,
                Some(_) => {}
            }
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
        Ok(ExpressionKind::Call(callee, self.items(arguments)))
    }
}
