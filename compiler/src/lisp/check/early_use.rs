//! Finds values that are needed before they are defined.
//!
//! It follows the program as it runs, entering each function at its first call: that is when the
//! fewest values exist. The functions that it never sees called are looked into last.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Diagnostic;
use crate::frontend::Problems;
use crate::lisp::limits;
use crate::lisp::macros::History;
use crate::lisp::syntax::Place;
use crate::lisp::tree::{Expression, Kind, Lambda, Statement, Tree, VariableId};
use crate::source::Span;

pub(super) fn check<'a>(
    tree: &'a Tree,
    statements: &[&'a Statement],
    history: &History,
    problems: &mut Problems,
) {
    let mut walk = Walk {
        tree,
        history,
        problems,
        undefined: FxHashMap::default(),
        functions: FxHashMap::default(),
        met: Vec::new(),
        entered: FxHashSet::default(),
        parameters: FxHashMap::default(),
        called: FxHashMap::default(),
        calls: Vec::new(),
        conditional: 0,
        depth: 0,
    };
    walk.block(statements);
    while let Some(lambda) = walk.met.pop() {
        walk.enter(lambda, lambda.body.place.span);
    }
}

struct Walk<'a, 'b> {
    tree: &'a Tree,
    history: &'b History,
    problems: &'b mut Problems,
    /// The variables that await their values, each with the length of `calls` in its block.
    undefined: FxHashMap<VariableId, usize>,
    functions: FxHashMap<VariableId, &'a Lambda>,
    met: Vec<&'a Lambda>,
    entered: FxHashSet<*const Lambda>,
    /// The value of `conditional` when each parameter's function was entered.
    parameters: FxHashMap<VariableId, usize>,
    /// The parameters that their functions call, and whether they always do.
    called: FxHashMap<VariableId, bool>,
    /// The calls under way, each with the value of `conditional` when it began.
    calls: Vec<(Span, usize)>,
    /// How many choices enclose the current expression, through all the calls.
    conditional: usize,
    depth: usize,
}

impl<'a> Walk<'a, '_> {
    fn block(&mut self, statements: &[&'a Statement]) {
        for statement in statements {
            match self.tree.function(statement) {
                Some((variable, lambda)) => _ = self.functions.insert(variable, lambda),
                None => {
                    let variables = statement.pattern.variables().into_iter();
                    self.undefined
                        .extend(variables.map(|variable| (variable, self.calls.len())));
                }
            }
        }
        for statement in statements {
            self.expression(&statement.value);
            for variable in statement.pattern.variables() {
                self.undefined.remove(&variable);
            }
        }
    }

    fn expression(&mut self, expression: &'a Expression) {
        self.depth += 1;
        let children = expression.children();
        match &expression.kind {
            Kind::Lambda(lambda) => self.met.push(lambda),
            Kind::Block(statements, result) => {
                self.block(&statements.iter().collect::<Vec<_>>());
                self.expression(result);
            }
            Kind::Cond(..) | Kind::Match(..) => {
                self.expression(children[0]);
                self.conditional += 1;
                children[1..]
                    .iter()
                    .for_each(|child| self.expression(child));
                self.conditional -= 1;
            }
            _ => children.iter().for_each(|child| self.expression(child)),
        }
        match &expression.kind {
            Kind::Variable(variable) | Kind::Assign(variable, _) => {
                self.need(*variable, expression.place)
            }
            Kind::Call(callee, arguments) => self.call(callee, arguments, expression.place.span),
            _ => {}
        }
        self.depth -= 1;
    }

    fn call(&mut self, callee: &'a Expression, arguments: &'a [Expression], span: Span) {
        let lambda = match callee.kind {
            Kind::Lambda(ref lambda) => lambda,
            Kind::Variable(variable) => match self.functions.get(&variable) {
                Some(&lambda) => lambda,
                None => {
                    let is_certain = self.parameters.get(&variable) == Some(&self.conditional);
                    *self.called.entry(variable).or_default() |= is_certain;
                    return;
                }
            },
            _ => return,
        };
        if self.depth < limits::NESTING.get() {
            self.enter(lambda, span);
        }
        for (parameter, argument) in lambda.parameters.iter().zip(arguments) {
            if let Some(&is_certain) = self.called.get(parameter) {
                let choices = usize::from(!is_certain);
                self.calls.push((span, self.conditional));
                self.conditional += choices;
                self.call(argument, &[], span);
                self.conditional -= choices;
                self.calls.pop();
            }
        }
    }

    fn enter(&mut self, lambda: &'a Lambda, call: Span) {
        if self.entered.insert(lambda) {
            let parameters = lambda.parameters.iter();
            (self.parameters).extend(parameters.map(|&parameter| (parameter, self.conditional)));
            self.calls.push((call, self.conditional));
            self.expression(&lambda.body);
            self.calls.pop();
        }
    }

    fn need(&mut self, variable: VariableId, place: Place) {
        let Some(&outer_calls) = self.undefined.get(&variable) else {
            return;
        };
        let name = &self.tree.variables[variable].name;
        let call = self.calls.get(outer_calls);
        // A function may take another path while the value is missing, and this one only later.
        let problem = match call.is_some_and(|&(_, before)| self.conditional > before) {
            true => Diagnostic::warning(
                place.span,
                format!("`{name}` may be used before it is defined"),
            ),
            false => {
                Diagnostic::error(place.span, format!("`{name}` is used before it is defined"))
            }
        };
        let mut problem = problem.with_related(name.place.span, "defined here");
        if let Some(&(call, _)) = call {
            problem = problem.with_related(call, "this call gets there too early");
        }
        let hint = match self.tree.top_level_home(variable) {
            Some(_) => "its definition depends on itself; break the circle, or make it a function",
            None => "move its definition up, or give the inner variable another name",
        };
        self.problems
            .add(self.history.with_trail(problem, place).with_hint(hint));
    }
}
