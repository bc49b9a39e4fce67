//! Expressions: constants, names, calls and the core forms that have a value.

use super::built_in::{Form, Operator};
use super::macro_use::STEPS_PER_FORM;
use super::scope::{Binding, Namespace};
use super::{Expander, Result};
use crate::frontend::{Reported, counted};
use crate::ir::TableShape;
use crate::lisp::limits;
use crate::lisp::syntax::{Datum, Identifier, Place, Syntax};
use crate::lisp::tree::{
    Arm, Clause, Expression, Kind, Lambda, Pattern, Primitive, Statement, VariableId,
};
use crate::source_map::LOG_PLACEHOLDER;

impl Expander<'_> {
    pub(super) fn expression(&mut self, syntax: &Syntax) -> Expression {
        let expanded = self.nested(syntax.place, |this| this.expand(syntax));
        expanded.unwrap_or_else(|Reported| {
            self.index_faulty(syntax);
            self.index_guesses();
            Kind::Invalid.at(syntax.place)
        })
    }

    pub(super) fn expressions<'s>(
        &mut self,
        items: impl IntoIterator<Item = &'s Syntax>,
    ) -> Vec<Expression> {
        items
            .into_iter()
            .map(|item| self.expression(item))
            .collect()
    }

    fn expand(&mut self, syntax: &Syntax) -> Result<Expression> {
        let place = syntax.place;
        match (&syntax.datum, syntax.identifier(), syntax.head()) {
            (_, Some(name), _) => self.name(&name),
            (_, _, Some(head)) => self.named_form(&head, syntax),
            (Datum::List(items), ..) if !items.is_empty() => {
                let callee = self.expression(&items[0]);
                Ok(self.call(callee, syntax))
            }
            (Datum::Dotted(..), ..) => {
                let hint = "build a pair with `(cons a b)`, or quote a constant one: `'(1 . 2)`";
                Err(self.error(place, "a dotted list is not an expression", hint))
            }
            _ => self.quoted(syntax),
        }
    }

    fn name(&mut self, name: &Identifier) -> Result<Expression> {
        let place = name.place;
        let kind = match self.resolve(name)? {
            Binding::Variable(variable) => {
                self.read_variable(variable);
                Kind::Variable(variable)
            }
            Binding::Constructor(variant) => {
                self.warn_if_taken_for_variable(name);
                self.tree.constructions.insert(place, variant.id);
                Kind::Integer(variant.number())
            }
            Binding::Operator(&Operator {
                primitive,
                usual_operands: Some(count),
                ..
            }) => self.function_of(count, place, |operands| {
                Kind::Primitive(primitive, operands)
            }),
            _ => {
                let message = format!("`{name}` is a form, not a value");
                let hint = format!("it can only start a list; wrap `({name} ...)` in a `lambda`");
                return Err(self.error(place, message, hint));
            }
        };
        Ok(kind.at(place))
    }

    /// A function of the compiler's own, whose body is made from its parameters.
    pub(super) fn function_of(
        &mut self,
        arity: usize,
        place: Place,
        body: impl FnOnce(Vec<Expression>) -> Kind,
    ) -> Kind {
        let parameters: Vec<_> = (0..arity).map(|_| self.temporary(place)).collect();
        let operands = parameters.iter().map(|&id| Kind::Variable(id).at(place));
        let body = body(operands.collect()).at(place);
        Kind::Lambda(Box::new(Lambda { parameters, body }))
    }

    fn named_form(&mut self, head: &Identifier, syntax: &Syntax) -> Result<Expression> {
        match self.resolve(head) {
            Ok(Binding::Form(form)) => self.form(form, syntax),
            Ok(Binding::Macro(rules)) => {
                let rewritten = self.rewrite(&rules, syntax)?;
                Ok(self.expression(&rewritten))
            }
            Ok(Binding::Operator(operator)) => self.operation(operator, syntax),
            Ok(Binding::Update(record)) => self.update(&record, syntax),
            Ok(_) => {
                let callee = self.name(head)?;
                Ok(self.call(callee, syntax))
            }
            Err(Reported) if self.is_foreign_form(head) => Err(Reported),
            Err(Reported) => Ok(self.call(Kind::Invalid.at(head.place), syntax)),
        }
    }

    fn call(&mut self, callee: Expression, syntax: &Syntax) -> Expression {
        Kind::Call(Box::new(callee), self.expressions(syntax.operands())).at(syntax.place)
    }

    fn operation(&mut self, operator: &Operator, syntax: &Syntax) -> Result<Expression> {
        let place = syntax.place;
        self.limit_items(syntax.operands().len(), place)?;
        let operands = self.expressions(syntax.operands());
        if !operator.operands.contains(&operands.len()) {
            let (name, fewest) = (operator.name, *operator.operands.start());
            let bound = if fewest == *operator.operands.end() {
                ""
            } else {
                "at least "
            };
            let wanted = counted(fewest, "argument");
            let message = format!(
                "`{name}` takes {bound}{wanted}, but is given {}",
                operands.len()
            );
            let hint = match name {
                "cons" if operands.len() > 2 => "`tuple` nests any number of values in pairs",
                "trace" if operands.len() > 1 => {
                    "trace several values with `(log \"a\" a \"b\" b)`"
                }
                _ => "look for a bracket in the wrong place",
            };
            return Err(self.error(place, message, hint));
        }
        Ok(match operator.primitive {
            Primitive::Compare(_) if operands.len() > 2 => {
                self.chain(operator.primitive, operands, place)
            }
            primitive => Kind::Primitive(primitive, operands).at(place),
        })
    }

    /// `(< a b c)` computes each operand once, then compares neighbours until one pair fails.
    fn chain(
        &mut self,
        comparison: Primitive,
        operands: Vec<Expression>,
        place: Place,
    ) -> Expression {
        let mut names = Vec::new();
        let mut statements = Vec::new();
        for operand in operands {
            let variable = self.temporary(operand.place);
            names.push((variable, operand.place));
            statements.push(Statement::sequential(Pattern::Bind(variable), operand));
        }
        let compare = |pair: &[(VariableId, Place)]| {
            let pair = pair.iter().map(|&(id, place)| Kind::Variable(id).at(place));
            Kind::Primitive(comparison, pair.collect()).at(place)
        };
        let last = names.len() - 2;
        let clauses = names.windows(2).take(last).map(|pair| Clause {
            test: Kind::Primitive(Primitive::Not, vec![compare(pair)]).at(place),
            body: Some(Kind::Integer(0).at(place)),
        });
        let all = Kind::Cond(clauses.collect(), Box::new(compare(&names[last..])));
        all.at(place).after(statements, place)
    }

    fn form(&mut self, form: Form, syntax: &Syntax) -> Result<Expression> {
        let place = syntax.place;
        let kind = match (form, syntax.operands()) {
            (Form::Begin, body) => return Ok(self.body(body, place)),
            (Form::Quote, [datum]) => self.quoted(datum)?.kind,
            (Form::Cond, clauses) => self.cond(clauses, place),
            (Form::Match, [subject, arms @ ..]) if !arms.is_empty() => {
                let subject = Box::new(self.expression(subject));
                Kind::Match(subject, arms.iter().flat_map(|arm| self.arm(arm)).collect())
            }
            (Form::Lambda, [parameters, body @ ..]) => {
                let parameters = self.parameter_list(parameters, form)?;
                return Ok(self.lambda(parameters, body, place));
            }
            (Form::Let | Form::LetStar, [_, ..]) => return self.let_form(form, syntax),
            (Form::Set, [target, value]) => self.assignment(target, value)?,
            (Form::Error, [message, culprit @ ..]) if culprit.len() <= 1 => {
                let message = message
                    .string()
                    .ok_or_else(|| self.malformed(form, message.place))?;
                Kind::Fail(message, self.expressions(culprit).pop().map(Box::new))
            }
            (Form::MakeTable, [slots, stride, operands @ ..]) if operands.len() == 3 => {
                let shape = self.table_shape(slots, stride, place)?;
                Kind::Primitive(Primitive::MakeTable(shape), self.expressions(operands))
            }
            (Form::Log, parts @ [_, ..]) => self.log(parts, place)?,
            (Form::SyntaxError, _) => return Err(self.syntax_error(syntax)),
            _ => return Err(self.misplaced(form, place)),
        };
        Ok(kind.at(place))
    }

    /// The strings are labels, and the other parts are traced as one tuple.
    fn log(&mut self, parts: &[Syntax], place: Place) -> Result<Kind> {
        self.limit_items(parts.len(), place)?;
        let words = parts.iter().map(|part| match part.string() {
            Some(label) => label.replace(LOG_PLACEHOLDER, " "),
            None => LOG_PLACEHOLDER.into(),
        });
        let text = Vec::from_iter(words).join(" ");
        let values = self.expressions(parts.iter().filter(|part| part.string().is_none()));
        let traced = match values.is_empty() {
            true => Kind::Integer(0),
            false => Kind::Primitive(Primitive::Tuple, values),
        };
        self.tree.logs.push(text);
        Ok(Kind::Primitive(
            Primitive::Log(self.tree.logs.len() - 1),
            vec![traced.at(place)],
        ))
    }

    pub(super) fn malformed(&mut self, form: Form, place: Place) -> Reported {
        let (name, usage) = form.manual();
        let message = format!("malformed `{name}`");
        self.error(place, message, format!("write {usage}"))
    }

    /// Reports a form that is malformed, or that cannot stand where it does.
    pub(super) fn misplaced(&mut self, form: Form, place: Place) -> Reported {
        let hint = match form {
            Form::Import | Form::Export | Form::Test | Form::TestCycles | Form::TestFault => {
                "it belongs at the top level of a file; is a closing bracket missing before it?"
            }
            Form::Define
            | Form::DefineEnum
            | Form::DefineRecord
            | Form::DefineSyntax
            | Form::DefineSyntaxRule
            | Form::MatchDefine => "it has no value, so it belongs at the top level or in a body",
            _ => return self.malformed(form, place),
        };
        let (name, _) = form.manual();
        self.error(place, format!("`{name}` cannot stand here"), hint)
    }

    fn quoted(&mut self, datum: &Syntax) -> Result<Expression> {
        let place = datum.place;
        let length = match &datum.datum {
            Datum::List(items) | Datum::Dotted(items, _) => items.len(),
            Datum::String(text) => text.chars().count(),
            _ => 0,
        };
        self.limit_items(length, place)?;
        let mut all = |items: &[Syntax], tail: Option<&Syntax>| -> Result<Vec<_>> {
            let quoted = |item: &Syntax| self.nested(item.place, |this| this.quoted(item));
            items.iter().chain(tail).map(quoted).collect()
        };
        let kind = match &datum.datum {
            Datum::Integer(value) => Kind::Integer(*value),
            Datum::List(items) => Kind::Primitive(Primitive::List, all(items, None)?),
            Datum::Dotted(items, tail) => {
                Kind::Primitive(Primitive::Tuple, all(items, Some(tail))?)
            }
            Datum::String(text) => {
                self.spend(length * STEPS_PER_FORM, place)?;
                let codes = text
                    .chars()
                    .map(|code| Kind::Integer(code as i32).at(place));
                Kind::Primitive(Primitive::List, codes.collect())
            }
            Datum::Name(_) => return Err(self.quoted_name(place)),
            Datum::Invalid => return Err(Reported),
        };
        Ok(kind.at(place))
    }

    fn limit_items(&mut self, count: usize, place: Place) -> Result<()> {
        if count <= limits::ITEMS {
            return Ok(());
        }
        let error = self
            .history
            .error(place, format!("this has more than {} items", limits::ITEMS));
        Err(self
            .problems
            .give_up(error.with_hint("the code for them would not fit in the machine")))
    }

    pub(super) fn quoted_name(&mut self, place: Place) -> Reported {
        let hint =
            "there are no symbols: use `(list ...)` for variables, or `define-enum` for labels";
        self.error(place, "a name cannot be quoted", hint)
    }

    fn cond(&mut self, syntax: &[Syntax], place: Place) -> Kind {
        let mut clauses = Vec::new();
        let mut otherwise = Kind::Integer(0).at(place);
        for (index, clause) in syntax.iter().enumerate() {
            match clause.list() {
                Some([test, body @ ..]) if self.is_else(test) => {
                    otherwise = self.body(body, clause.place);
                    if index + 1 < syntax.len() {
                        let hint = "the clauses after it could never be reached";
                        self.error(test.place, "`else` must be the last clause", hint);
                    }
                }
                Some([test, body @ ..]) => clauses.push(Clause {
                    test: self.expression(test),
                    body: (!body.is_empty()).then(|| self.body(body, clause.place)),
                }),
                _ => _ = self.malformed(Form::Cond, clause.place),
            }
        }
        Kind::Cond(clauses, Box::new(otherwise))
    }

    /// A variable of that name is no keyword, or `(if else a b)` would go wrong.
    fn is_else(&mut self, test: &Syntax) -> bool {
        let word = test.identifier().filter(|_| test.is("else"));
        word.is_some_and(|word| self.find(Namespace::Value, &word).is_none())
    }

    fn arm(&mut self, arm: &Syntax) -> Result<Arm> {
        let (pattern, guard, body) = match arm.list() {
            Some([pattern, word, guard, body @ ..]) if word.is("when") => {
                (pattern, Some(guard), body)
            }
            Some([pattern, body @ ..]) => (pattern, None, body),
            _ => return Err(self.malformed(Form::Match, arm.place)),
        };
        let outer_variants = self.bare_variants.len();
        let arm = self.scoped(arm.place, |this| Arm {
            place: pattern.place,
            pattern: this.arm_pattern(pattern),
            guard: guard.map(|guard| this.expression(guard)),
            body: this.body(body, arm.place),
        });
        self.bare_variants.truncate(outer_variants);
        if let Pattern::Bind(variable) = arm.pattern {
            self.warn_if_misspelt_variant(variable);
        }
        Ok(arm)
    }

    fn assignment(&mut self, target: &Syntax, value: &Syntax) -> Result<Kind> {
        let name = target
            .identifier()
            .ok_or_else(|| self.malformed(Form::Set, target.place))?;
        let value = self.expression(value);
        let Binding::Variable(variable) = self.resolve(&name)? else {
            let message = format!("`{name}` is not a variable");
            let hint = "`define` a variable of that name to hide it";
            return Err(self.error(name.place, message, hint));
        };
        Ok(self.assign(variable, value))
    }

    pub(super) fn assign(&mut self, variable: VariableId, value: Expression) -> Kind {
        self.mention(variable);
        self.tree.variables[variable].assignments += 1;
        Kind::Assign(variable, Box::new(value))
    }

    fn table_shape(&mut self, slots: &Syntax, stride: &Syntax, place: Place) -> Result<TableShape> {
        let (&Datum::Integer(slots), &Datum::Integer(stride)) = (&slots.datum, &stride.datum)
        else {
            return Err(self.malformed(Form::MakeTable, place));
        };
        TableShape::new(slots, stride)
            .map_err(|rule| self.error(place, "no table has this shape", rule))
    }
}
