//! The forms that bind variables around a body: `lambda`, `let`, `let*` and named `let`.

use super::built_in::Form;
use super::pattern::Purpose;
use super::{Expander, Result};
use crate::analysis::SymbolKind;
use crate::lisp::syntax::{Datum, Identifier, Place, Syntax};
use crate::lisp::tree::{Expression, Kind, Lambda, Pattern, Statement};

/// The patterns and the values of a `let`.
type Bindings<'s> = (Vec<&'s Syntax>, Vec<&'s Syntax>);

impl Expander<'_> {
    pub(super) fn parameter_list<'s>(
        &mut self,
        list: &'s Syntax,
        form: Form,
    ) -> Result<&'s [Syntax]> {
        match &list.datum {
            Datum::List(parameters) => Ok(parameters),
            Datum::Dotted(..) => Err(self.error(
                list.place,
                "a function takes a fixed number of arguments",
                "pass a list; a parameter that takes a pair apart has its own brackets: `((x . y))`",
            )),
            _ => Err(self.malformed(form, list.place)),
        }
    }

    pub(super) fn lambda<'s>(
        &mut self,
        patterns: impl IntoIterator<Item = &'s Syntax>,
        body: &[Syntax],
        place: Place,
    ) -> Expression {
        self.scoped(place, |this| {
            let mut unpacking = Vec::new();
            let parameter = |syntax: &Syntax| match this.parameter(syntax) {
                Pattern::Bind(variable) => variable,
                pattern => {
                    let whole = this.temporary(syntax.place);
                    let value = Kind::Variable(whole).at(syntax.place);
                    unpacking.push(Statement::sequential(pattern, value));
                    whole
                }
            };
            let parameters = patterns.into_iter().map(parameter).collect();
            let body = this.body(body, place).after(unpacking, place);
            Kind::Lambda(Box::new(Lambda { parameters, body })).at(place)
        })
    }

    fn parameter(&mut self, syntax: &Syntax) -> Pattern {
        self.index_parameter(syntax);
        self.pattern(syntax, Purpose::Bind)
    }

    pub(super) fn let_form(&mut self, form: Form, syntax: &Syntax) -> Result<Expression> {
        let place = syntax.place;
        let operands = syntax.operands();
        if let (Form::Let, Some(name), [_, bindings, body @ ..]) =
            (form, operands[0].identifier(), operands)
        {
            let bindings = self.bindings(bindings, form)?;
            return Ok(self.named_let(&name, bindings, body, place));
        }
        let (patterns, values) = self.bindings(&operands[0], form)?;
        Ok(self.scoped(place, |this| {
            let statements = match form {
                Form::LetStar => this.bind_in_turn(patterns, values),
                _ => this.bind_together(patterns, values),
            };
            this.body(&operands[1..], place).after(statements, place)
        }))
    }

    fn bindings<'s>(&mut self, list: &'s Syntax, form: Form) -> Result<Bindings<'s>> {
        let bindings = list
            .list()
            .ok_or_else(|| self.malformed(form, list.place))?;
        let split = |binding: &'s Syntax| match binding.list() {
            Some([pattern, value]) => Ok((pattern, value)),
            _ => Err(self.malformed(form, binding.place)),
        };
        bindings.iter().map(split).collect()
    }

    fn bind_together(&mut self, patterns: Vec<&Syntax>, values: Vec<&Syntax>) -> Vec<Statement> {
        let values = self.expressions(values);
        let bind =
            |(pattern, value)| Statement::sequential(self.pattern(pattern, Purpose::Bind), value);
        patterns.into_iter().zip(values).map(bind).collect()
    }

    fn bind_in_turn(&mut self, patterns: Vec<&Syntax>, values: Vec<&Syntax>) -> Vec<Statement> {
        let bind = |(pattern, value)| {
            let value = self.expression(value);
            self.locals.open();
            Statement::sequential(self.pattern(pattern, Purpose::Bind), value)
        };
        patterns.into_iter().zip(values).map(bind).collect()
    }

    fn named_let(
        &mut self,
        name: &Identifier,
        bindings: Bindings,
        body: &[Syntax],
        place: Place,
    ) -> Expression {
        let (patterns, values) = bindings;
        let arguments = self.expressions(values);
        self.in_block(place, |this| {
            let parameters = Vec::from_iter(patterns.iter().copied().cloned());
            this.index_definition(name, SymbolKind::Function, place, [&*parameters]);
            let function = this.define_variable(name);
            let pattern = Pattern::Bind(function);
            this.give_home(&pattern, 0);
            let definition =
                this.statement(Some(0), pattern, |this| this.lambda(patterns, body, place));
            this.read_variable(function);
            let callee = Box::new(Kind::Variable(function).at(name.place));
            Kind::Call(callee, arguments)
                .at(place)
                .after(vec![definition], place)
        })
    }
}
