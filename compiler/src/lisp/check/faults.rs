//! Finds expressions that must fault whenever they are reached: `car` of a number, a pair as a
//! condition, a call of an integer or with the wrong number of arguments.
//!
//! One pass works out whatever is certain about each value. Nothing is certain of a variable that
//! is assigned, nor of one whose shape the program tests, since the test may guard its use.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::shape::{Need, Shape, Signature, Summary};
use crate::diagnostic::Diagnostic;
use crate::frontend::{Problems, counted};
use crate::lisp::macros::History;
use crate::lisp::syntax::Place;
use crate::lisp::tree::{
    Arm, Clause, Expression, Kind, Lambda, Pattern, Primitive, Statement, Tree, VariableId,
};
use crate::source::Span;

pub(super) fn check(
    tree: &Tree,
    statements: &[&Statement],
    history: &History,
    problems: &mut Problems,
) {
    let mut checker = Checker {
        tree,
        history,
        problems,
        shapes: vec![Shape::Unknown; tree.variables.len()],
        callbacks: FxHashMap::default(),
        function: Function::default(),
    };
    checker.block(statements.iter().copied());
}

struct Checker<'a> {
    tree: &'a Tree,
    history: &'a History,
    problems: &'a mut Problems,
    shapes: Vec<Shape>,
    /// The parameters that are called: with how many arguments and where, unless the calls differ.
    callbacks: FxHashMap<VariableId, Option<(usize, Span)>>,
    function: Function,
}

/// What is known of the function being checked.
#[derive(Default)]
struct Function {
    /// Its parameters, each with what every call needs it to be, and where.
    needs: Vec<(VariableId, Option<(Need, Span)>)>,
    /// Whether the current expression runs on only some calls.
    is_conditional: bool,
    /// Whether it is part of a condition.
    is_in_test: bool,
}

impl Checker<'_> {
    fn block<'s>(&mut self, statements: impl Iterator<Item = &'s Statement> + Clone) {
        for (variable, lambda) in statements
            .clone()
            .filter_map(|statement| self.tree.function(statement))
        {
            let definition = self.tree.variables[variable].name.place.span;
            self.shapes[variable] = Shape::Function(signature(lambda, definition));
        }
        for statement in statements {
            let known = self
                .tree
                .function(statement)
                .map(|(id, lambda)| (self.shapes[id].clone(), lambda));
            if let Some((Shape::Function(signature), lambda)) = known {
                self.lambda(lambda, &signature);
            } else {
                let shape = self.expression(&statement.value);
                self.bind(&statement.pattern, shape, Some(statement.value.place));
            }
        }
    }

    fn lambda(&mut self, lambda: &Lambda, signature: &Signature) {
        for &parameter in &lambda.parameters {
            self.learn(parameter, Shape::Parameter(parameter));
        }
        let inner = Function {
            needs: lambda.parameters.iter().map(|&id| (id, None)).collect(),
            ..Function::default()
        };
        let outer = std::mem::replace(&mut self.function, inner);
        let result = self.expression(&lambda.body);
        let inner = std::mem::replace(&mut self.function, outer);
        let needs = inner.needs.into_iter().map(|(_, need)| need).collect();
        signature.summary.get_or_init(|| Summary { needs, result });
    }

    fn learn(&mut self, variable: VariableId, shape: Shape) {
        if self.tree.variables[variable].assignments == 0 {
            self.shapes[variable] = shape;
        }
    }

    /// `must_fit` is the place of the value, if there is no other pattern for it to try.
    fn bind(&mut self, pattern: &Pattern, shape: Shape, must_fit: Option<Place>) {
        match pattern {
            Pattern::Bind(variable) => self.learn(*variable, shape),
            Pattern::All(parts) => parts
                .iter()
                .for_each(|part| self.bind(part, shape.clone(), must_fit)),
            Pattern::Pair(halves) | Pattern::Fields(halves, _) => {
                if let Some(place) = must_fit {
                    self.need(&shape, Need::Pair, "the pattern", place, place);
                }
                for (index, half) in halves.iter().enumerate() {
                    self.bind(half, shape.half(index), must_fit);
                }
            }
            _ => {}
        }
    }

    fn expression(&mut self, expression: &Expression) -> Shape {
        let place = expression.place;
        match &expression.kind {
            Kind::Integer(_) => Shape::Integer,
            Kind::Variable(variable) => self.shapes[*variable].clone(),
            Kind::Primitive(primitive, operands) => self.primitive(*primitive, operands, place),
            Kind::Call(callee, arguments) => self.call(callee, arguments, place),
            Kind::Lambda(lambda) => {
                let signature = signature(lambda, place.span);
                self.lambda(lambda, &signature);
                Shape::Function(signature)
            }
            Kind::Cond(clauses, otherwise) => self.cond(clauses, otherwise, place),
            Kind::Match(subject, arms) => self.choose(subject, arms, place),
            Kind::Block(statements, result) => {
                self.block(statements.iter());
                self.expression(result)
            }
            Kind::Assign(_, value) => {
                self.expression(value);
                Shape::Integer
            }
            Kind::Fail(_, culprit) => {
                culprit
                    .iter()
                    .for_each(|culprit| _ = self.expression(culprit));
                Shape::Unknown
            }
            Kind::Invalid => Shape::Unknown,
        }
    }

    fn test(&mut self, test: &Expression, whole: Place) {
        let was_in_test = std::mem::replace(&mut self.function.is_in_test, true);
        let shape = self.expression(test);
        self.need(&shape, Need::Condition, "", test.place, whole);
        self.function.is_in_test = was_in_test;
    }

    fn cond(&mut self, clauses: &[Clause], otherwise: &Expression, place: Place) -> Shape {
        let was_conditional = self.function.is_conditional;
        let mut results = Vec::new();
        for Clause { test, body } in clauses {
            self.test(test, place);
            self.function.is_conditional = true;
            results.push(
                body.as_ref()
                    .map_or(Shape::Integer, |body| self.expression(body)),
            );
        }
        let otherwise = self.expression(otherwise);
        self.function.is_conditional = was_conditional;
        results.into_iter().fold(otherwise, Shape::either)
    }

    fn choose(&mut self, subject: &Expression, arms: &[Arm], place: Place) -> Shape {
        let shape = self.expression(subject);
        if let [Arm { pattern, .. }] = arms {
            self.bind(pattern, shape, Some(subject.place));
        } else {
            self.forget(subject);
        }
        let was_conditional = std::mem::replace(&mut self.function.is_conditional, true);
        let result = |arm: &Arm| {
            arm.guard.iter().for_each(|guard| self.test(guard, place));
            self.expression(&arm.body)
        };
        let result = arms.iter().map(result).reduce(Shape::either);
        self.function.is_conditional = was_conditional;
        result.unwrap_or(Shape::Unknown)
    }

    /// Stops trusting the shape of a variable that the program itself looks at.
    fn forget(&mut self, tested: &Expression) {
        match tested.kind {
            Kind::Primitive(Primitive::Car | Primitive::Cdr, ref operands) => {
                self.forget(&operands[0])
            }
            Kind::Variable(variable) if !matches!(self.shapes[variable], Shape::Function(_)) => {
                self.shapes[variable] = Shape::Unknown;
            }
            _ => {}
        }
    }

    fn primitive(&mut self, primitive: Primitive, operands: &[Expression], place: Place) -> Shape {
        let mut shapes: Vec<_> = operands
            .iter()
            .map(|operand| self.expression(operand))
            .collect();
        let (need, user, result) = match primitive {
            Primitive::Add | Primitive::Subtract | Primitive::Multiply | Primitive::BitAnd => {
                (Need::Integer, "arithmetic", Shape::Integer)
            }
            Primitive::Divide => {
                self.check_divisors(&operands[1..], place);
                (Need::Integer, "arithmetic", Shape::Integer)
            }
            Primitive::Compare(_) => (Need::Comparable, "a comparison", Shape::Integer),
            Primitive::Not => (Need::Condition, "", Shape::Integer),
            Primitive::Car => (Need::Pair, "`car`", shapes[0].half(0)),
            Primitive::Cdr => (Need::Pair, "`cdr`", shapes[0].half(1)),
            Primitive::Atom => {
                self.forget(&operands[0]);
                return Shape::Integer;
            }
            Primitive::Tuple | Primitive::List => {
                shapes.extend((primitive == Primitive::List).then_some(Shape::Integer));
                return Shape::tuple(shapes);
            }
            Primitive::Trace | Primitive::Log(_) | Primitive::CountedStep => {
                return shapes.remove(0);
            }
            Primitive::Breakpoint
            | Primitive::CyclesUsed
            | Primitive::CyclesLeft
            | Primitive::RarelyCalled
            | Primitive::TableSet
            | Primitive::TableFill
            | Primitive::CellSet => {
                return Shape::Integer;
            }
            Primitive::MakeTable(_)
            | Primitive::TableRef
            | Primitive::ConstantTableRef
            | Primitive::TableFolder
            | Primitive::Stop
            | Primitive::MakeCell
            | Primitive::CellRef => return Shape::Unknown,
        };
        for (shape, operand) in shapes.iter().zip(operands) {
            self.need(shape, need, user, operand.place, place);
        }
        result
    }

    fn check_divisors(&mut self, divisors: &[Expression], place: Place) {
        for zero in divisors
            .iter()
            .filter(|divisor| matches!(divisor.kind, Kind::Integer(0)))
        {
            let warning = Diagnostic::warning(zero.place.span, "division by zero");
            self.report(
                warning.with_hint("to fault on purpose, write `(error \"why\")`"),
                place,
            );
        }
    }

    fn call(&mut self, callee: &Expression, arguments: &[Expression], place: Place) -> Shape {
        let function = self.expression(callee);
        let shapes: Vec<_> = arguments
            .iter()
            .map(|argument| self.expression(argument))
            .collect();
        self.need(&function, Need::Function, "a call", callee.place, place);
        let name = (self.tree.name_of(callee))
            .map_or_else(|| "this function".to_owned(), |name| format!("`{name}`"));
        let mut result = Shape::Unknown;
        match function {
            Shape::Function(signature) if signature.parameters.len() != arguments.len() => {
                self.wrong_count(&name, &signature, arguments.len(), place);
            }
            Shape::Function(signature) => {
                let summary = signature.summary.get();
                for (index, (shape, argument)) in shapes.iter().zip(arguments).enumerate() {
                    if let Some(need) = summary.and_then(|summary| summary.needs[index]) {
                        self.pass(shape, need, &name, argument.place, place);
                    }
                    if let Some(&Some(call)) = self.callbacks.get(&signature.parameters[index]) {
                        self.pass_callback(shape, call, &name, argument.place);
                    }
                }
                result = summary.map_or(result, |summary| summary.result.clone());
            }
            Shape::Parameter(callback) => self.note_call(callback, (arguments.len(), place.span)),
            _ => {}
        }
        if self.function.is_in_test {
            arguments.iter().for_each(|argument| self.forget(argument));
        }
        result
    }

    fn note_call(&mut self, callback: VariableId, call @ (count, _): (usize, Span)) {
        let known = self.callbacks.entry(callback).or_insert(Some(call));
        known.take_if(|(earlier, _)| *earlier != count);
    }

    /// Checks an argument that will be called. It is only a warning, since that may never happen.
    fn pass_callback(&mut self, shape: &Shape, call: (usize, Span), callee: &str, argument: Place) {
        let (given, at) = call;
        match shape {
            Shape::Parameter(callback) => self.note_call(*callback, call),
            Shape::Function(signature) if signature.parameters.len() != given => {
                let (arguments, taken) = (counted(given, "argument"), signature.parameters.len());
                let message = format!("{callee} calls this with {arguments}, but it takes {taken}");
                let hint = format!("pass a `lambda` of {}", counted(given, "parameter"));
                let warning = Diagnostic::warning(argument.span, message);
                self.report(
                    warning.with_related(at, "called here").with_hint(hint),
                    argument,
                );
            }
            _ => {}
        }
    }

    fn wrong_count(&mut self, name: &str, signature: &Signature, given: usize, place: Place) {
        let wanted = counted(signature.parameters.len(), "argument");
        let names = signature
            .parameters
            .iter()
            .map(|&id| &*self.tree.variables[id].name.name);
        let hint = match names.collect::<Vec<_>>() {
            names if names.is_empty() || names.contains(&"") => format!("give it {wanted}"),
            names => format!("its parameters are `{}`", names.join(" ")),
        };
        let error = Diagnostic::error(
            place.span,
            format!("{name} takes {wanted}, but is given {given}"),
        );
        let error = error.with_related(signature.definition, "defined here");
        self.report(error.with_hint(hint), place);
    }

    /// Checks an operand of the expression at `whole`.
    fn need(&mut self, shape: &Shape, need: Need, user: &str, operand: Place, whole: Place) {
        if let Some(error) = self.mismatch(shape, need, operand.span, |found| {
            Diagnostic::error(operand.span, need.complaint(user, found))
        }) {
            self.report(error, whole);
        }
    }

    /// Checks an argument. It is only a warning, since the fault lies in another function.
    fn pass(
        &mut self,
        shape: &Shape,
        (need, used): (Need, Span),
        callee: &str,
        argument: Place,
        call: Place,
    ) {
        let warning = |found| {
            let message = format!("{callee} needs {} here, but this is {found}", need.noun());
            Diagnostic::warning(argument.span, message).with_related(used, "it will fault here")
        };
        if let Some(warning) = self.mismatch(shape, need, argument.span, warning) {
            self.report(warning, call);
        }
    }

    /// Complains if a shape cannot meet a need, and otherwise learns from it about a parameter.
    fn mismatch(
        &mut self,
        shape: &Shape,
        need: Need,
        span: Span,
        complain: impl FnOnce(&'static str) -> Diagnostic,
    ) -> Option<Diagnostic> {
        let Shape::Parameter(parameter) = shape else {
            let found = shape.noun().filter(|found| *found != need.noun())?;
            return Some(complain(found).with_hint(need.hint(found)));
        };
        let mut needs = self.function.needs.iter_mut();
        let (_, known) = needs.find(|(id, _)| id == parameter)?;
        let Some((earlier, at)) = *known else {
            *known = (!self.function.is_conditional).then_some((need, span));
            return None;
        };
        let found = Some(earlier.noun()).filter(|found| *found != need.noun())?;
        let problem = complain(found).with_related(at, format!("it has to be {found} here"));
        Some(problem.with_hint(need.hint_after(earlier)))
    }

    fn report(&mut self, problem: Diagnostic, place: Place) {
        self.problems.add(self.history.with_trail(problem, place));
    }
}

fn signature(lambda: &Lambda, definition: Span) -> Rc<Signature> {
    Rc::new(Signature {
        parameters: lambda.parameters.clone(),
        definition,
        summary: OnceCell::new(),
    })
}
