//! Classes. A class becomes its constructor, a function that returns an object. Its methods become
//! functions of `this`, and its static members become variables beside it.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::dead_zone::Entity;
use super::function::This;
use super::scope::Binding;
use super::{Resolver, Result};
use crate::frontend::{Reported, did_you_mean};
use crate::javascript::reader::INHERITANCE;
use crate::javascript::syntax::{self, ExpressionId, Keyword, Member, MemberKind, Name};
use crate::javascript::tree::{
    Class, ExpressionKind, LValue, Method, Pattern, Statement, VariableId,
};
use crate::source::Span;

/// The variable of each static member, and whether the member is a getter.
pub(super) type Statics = BTreeMap<Rc<str>, (VariableId, bool)>;

/// The names that start with `#` in one class.
pub(super) struct PrivateNames {
    class: Rc<str>,
    names: FxHashSet<Rc<str>>,
}

impl Member {
    pub(super) fn is_constructor(&self) -> bool {
        !self.is_static
            && *self.name.text == *"constructor"
            && matches!(self.kind, MemberKind::Method(_))
    }
}

impl Resolver<'_, '_> {
    /// Declares the static members, which are in scope wherever the class is.
    pub(super) fn declare_statics(&mut self, name: &Name, class: &syntax::Class) {
        let mut statics = Statics::new();
        for member in class.members.iter().filter(|member| member.is_static) {
            let text = qualified(&name.text, &member.name.text);
            let keyword = match member.kind {
                MemberKind::Field(_) => Keyword::Let,
                MemberKind::Setter(_) => continue,
                _ => Keyword::Const,
            };
            let key = if member.name.text.starts_with('#') {
                &text
            } else {
                &member.name.text
            };
            statics.entry(key.clone()).or_insert_with(|| {
                let (text, span) = (text.clone(), member.name.span);
                let is_getter = matches!(member.kind, MemberKind::Getter(_));
                (self.declare(&Name { text, span }, keyword), is_getter)
            });
        }
        if let Ok(variable) = self.declared(name) {
            self.classes.insert(variable, Rc::new(statics));
        }
    }

    /// The statements that a class's declaration runs.
    pub(super) fn class(
        &mut self,
        name: &Name,
        class: &syntax::Class,
        span: Span,
    ) -> Result<Vec<Statement>> {
        let variable = self.declared(name)?;
        if let Some(base) = &class.base {
            self.unsupported(base.span, "inheritance", INHERITANCE);
        }
        let _ = self.limit_count(class.members.len(), "members", span);
        let names = class.members.iter().map(|member| member.name.text.clone());
        self.private_names.push(PrivateNames {
            class: name.text.clone(),
            names: names.collect(),
        });
        let members = self.accepted_members(class);
        let (statics, own): (Vec<_>, Vec<_>) = members
            .into_iter()
            .partition(|(_, member)| member.is_static);

        let methods = own
            .iter()
            .filter_map(|(key, member)| self.method(&name.text, key, member));
        let instance = Class {
            methods: methods.collect(),
            is_global: self.scopes.is_at_top_level(),
            is_damaged: class.base.is_some() || self.file.is_damaged(span),
        };
        let methods = Vec::from_iter(instance.methods.iter().map(|method| method.lambda));
        let constructor = self.constructor(name, &own, instance, span);
        for method in methods {
            self.dead_zone.capture(constructor, Entity::Lambda(method));
        }
        self.tree.variables[variable].lambda = Some(constructor);
        self.dead_zone.mark_declared(variable);

        // The static methods exist before the first static field is computed.
        let (fields, functions): (Vec<_>, Vec<_>) = statics
            .iter()
            .partition(|(_, member)| matches!(member.kind, MemberKind::Field(_)));
        let mut statements = vec![Statement::MarkDeclared(variable)];
        for (key, member) in functions.into_iter().chain(fields) {
            statements.extend(self.define_static(variable, key, member));
        }
        self.private_names.pop();
        Ok(statements)
    }

    /// The members that are not refused, each with the name by which it is found.
    fn accepted_members<'c>(&mut self, class: &'c syntax::Class) -> Vec<(Name, &'c Member)> {
        let mut seen = FxHashSet::default();
        let mut accept = |member: &Member| {
            let Name { text, span } = &member.name;
            let is_reserved = matches!(&**text, "constructor" | "#constructor" | "__proto__")
                || member.is_static && **text == *"prototype";
            let (message, hint) = match &member.kind {
                MemberKind::Setter(_) => {
                    self.tree.skipped_names.insert(text.clone());
                    return Err(self.unsupported(*span, "setters", "write a method"));
                }
                MemberKind::Getter(function) if !function.parameters.is_empty() => (
                    "a getter takes no parameters".to_owned(),
                    "remove them, or the `get`",
                ),
                _ if is_reserved && !member.is_constructor() => (
                    format!("a member cannot be called `{text}`"),
                    "choose another name",
                ),
                _ if !seen.insert((text.clone(), member.is_static && !text.starts_with('#'))) => {
                    (format!("`{text}` is declared twice"), "rename one of them")
                }
                _ => return self.member_name(&member.name),
            };
            Err(self.refuse(*span, message, hint))
        };
        let members = class.members.iter();
        members
            .filter_map(|member| Some((accept(member).ok()?, member)))
            .collect()
    }

    fn method(&mut self, class: &str, key: &Name, member: &Member) -> Option<Method> {
        let (MemberKind::Method(function) | MemberKind::Getter(function)) = &member.kind else {
            return None;
        };
        if member.is_constructor() {
            return None;
        }
        let name = qualified(class, &member.name.text);
        let lambda = self.function(function, &name, This::Parameter, member.span);
        self.add_field(key, Some((lambda, 1)));
        let is_getter = matches!(member.kind, MemberKind::Getter(_));
        Some(Method {
            name: key.clone(),
            lambda,
            is_getter,
        })
    }

    fn define_static(
        &mut self,
        class: VariableId,
        key: &Name,
        member: &Member,
    ) -> Option<Statement> {
        let &(variable, _) = self.classes.get(&class)?.get(&key.text)?;
        let name = self.tree.variables[variable].name.clone();
        let mut statement = Statement::MarkDeclared(variable);
        match &member.kind {
            MemberKind::Field(None) => self.tree.variables[variable].starts_undefined = true,
            &MemberKind::Field(Some(value)) => {
                let outer = self.current_function().this.take();
                let value = self.named_value(Some(&name), value, This::None);
                self.current_function().this = outer;
                statement = Statement::Declare(Pattern::Declare(variable), value);
            }
            MemberKind::Method(function)
            | MemberKind::Getter(function)
            | MemberKind::Setter(function) => {
                let lambda = self.function(function, &name.text, This::None, member.span);
                self.tree.variables[variable].lambda = Some(lambda);
            }
        }
        self.dead_zone.mark_declared(variable);
        Some(statement)
    }

    /// The name by which a member is found. A private one includes the name of its class.
    pub(super) fn member_name(&mut self, name: &Name) -> Result<Name> {
        let Name { text, span } = name.clone();
        if !text.starts_with('#') {
            return Ok(Name { text, span });
        }
        match self
            .private_names
            .iter()
            .rfind(|own| own.names.contains(&text))
        {
            Some(own) => Ok(Name {
                text: qualified(&own.class, &text),
                span,
            }),
            None if self
                .file
                .is_damaged(Span::new(span.file(), 0..span.bytes().end)) =>
            {
                Err(Reported)
            }
            None => {
                let hint = "only the class that declares a private member can use it";
                Err(self.refuse(span, format!("unknown private member `{text}`"), hint))
            }
        }
    }

    /// The variable of the class that an expression names.
    pub(super) fn class_of(&self, expression: ExpressionId) -> Option<VariableId> {
        match self.binding_of(expression)? {
            Binding::Variable(id) | Binding::Imported(id) => {
                self.classes.contains_key(&id).then_some(id)
            }
            _ => None,
        }
    }

    pub(super) fn static_member(
        &mut self,
        class: VariableId,
        name: &Name,
    ) -> Result<(VariableId, bool)> {
        let statics = self.classes[&class].clone();
        statics.get(&name.text).copied().ok_or_else(|| {
            if self.file.skipped_names.contains(&name.text) {
                return Reported;
            }
            let (class, text) = (&self.tree.variables[class].name.text, &name.text);
            let hint = did_you_mean(text, statics.keys().map(|name| &**name))
                .unwrap_or_else(|| format!("declare it in the class: `static {text} = ...`"));
            self.refuse(
                name.span,
                format!("`{class}` has no static member `{text}`"),
                hint,
            )
        })
    }

    pub(super) fn read_static(&mut self, class: VariableId, name: &Name) -> Result<ExpressionKind> {
        let (variable, is_getter) = self.static_member(class, name)?;
        match is_getter {
            true => self.call_variable(variable, &[], name.span),
            false => self.read(Binding::Variable(variable), name),
        }
    }

    /// Calls a constructor or a static getter, which is named at `span`.
    pub(super) fn call_variable(
        &mut self,
        variable: VariableId,
        arguments: &[ExpressionId],
        span: Span,
    ) -> Result<ExpressionKind> {
        self.use_variable(variable, span)?;
        let callee = self.node(ExpressionKind::Read(LValue::Variable(variable, span)), span);
        Ok(ExpressionKind::Call(
            Box::new(callee),
            self.items(arguments),
        ))
    }
}

pub(super) fn qualified(owner: &str, member: &str) -> Rc<str> {
    format!("{owner}.{member}").into()
}
