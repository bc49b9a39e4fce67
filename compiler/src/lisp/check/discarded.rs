//! Warns where a test computes a value and throws it away, which was surely meant as a claim.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Diagnostic;
use crate::frontend::Problems;
use crate::lisp::tree::{Expression, Kind, Primitive, Statement, Tree, VariableId};

pub(super) fn check(tree: &Tree, problems: &mut Problems) {
    if tree.tests.is_empty() {
        return;
    }
    let acts = |index: usize| tree.statements[index].value.descendants().any(has_effect);
    let leads_to_effect = tree.last_reached(acts, |_| true);
    for test in tree.tests.iter().filter(|test| !test.expects_fault) {
        let mut effects = Effects {
            tree,
            leads_to_effect: &leads_to_effect,
            definitions: FxHashMap::default(),
        };
        let mut discarded = Vec::new();
        for statement in statements(&test.body.value) {
            let variables = statement.pattern.variables().into_iter();
            effects
                .definitions
                .extend(variables.map(|variable| (variable, &statement.value)));
            if statement.is_expression {
                unchecked_results(tree, &statement.value, &mut discarded);
            }
        }
        for result in discarded {
            if gives_answer(tree, result) || !effects.may_have(result) {
                let warning =
                    Diagnostic::warning(result.place.span, "the test does not check this value");
                problems.add(warning.with_hint(
                    "compare it, wrap it in `assert`, or end the function's name in `?`",
                ));
            }
        }
    }
}

/// The statements of all the blocks in an expression.
fn statements(expression: &Expression) -> impl Iterator<Item = &Statement> {
    expression
        .descendants()
        .flat_map(|inner| match &inner.kind {
            Kind::Block(statements, _) => &statements[..],
            _ => &[],
        })
}

/// Collects the results of a discarded expression that are neither claims nor constants.
fn unchecked_results<'a>(tree: &Tree, expression: &'a Expression, found: &mut Vec<&'a Expression>) {
    let mut visit = |inner| unchecked_results(tree, inner, found);
    match &expression.kind {
        Kind::Integer(_) | Kind::Invalid => {}
        _ if tree.is_question(expression) => {}
        Kind::Block(definitions, result) => match tree.named_let(definitions, result) {
            // Such a loop is run for its statements, which are looked at by themselves.
            Some((_, body)) if statements(body).any(|inner| inner.is_expression) => {}
            Some(_) => found.push(expression),
            None => visit(result),
        },
        Kind::Cond(clauses, otherwise) => {
            let bodies = clauses.iter().flat_map(|clause| &clause.body);
            bodies.chain([&**otherwise]).for_each(visit);
        }
        Kind::Match(_, arms) => arms.iter().for_each(|arm| visit(&arm.body)),
        _ => found.push(expression),
    }
}

/// Whether this calls a function that ends in a question, and is not named as one that acts.
fn gives_answer(tree: &Tree, expression: &Expression) -> bool {
    let Kind::Call(callee, _) = &expression.kind else {
        return false;
    };
    let Kind::Variable(variable) = callee.kind else {
        return false;
    };
    let function = tree.top_level_function(variable);
    !tree.variables[variable].name.name.ends_with('!')
        && function.is_some_and(|function| tree.is_question(&function.body))
}

fn has_effect(expression: &Expression) -> bool {
    match expression.kind {
        Kind::Assign(..) | Kind::Fail(..) => true,
        Kind::Primitive(
            Primitive::Breakpoint
            | Primitive::RarelyCalled
            | Primitive::Stop
            | Primitive::Trace
            | Primitive::Log(_),
            _,
        ) => true,
        Kind::Primitive(primitive, _) => primitive.is_store(),
        _ => false,
    }
}

struct Effects<'a> {
    tree: &'a Tree,
    /// For each top-level statement, one with an effect that it leads to.
    leads_to_effect: &'a [Option<usize>],
    /// The values of the test's own variables.
    definitions: FxHashMap<VariableId, &'a Expression>,
}

impl Effects<'_> {
    /// Whether there is an effect in an expression, or in the definition of a name that it leads to.
    fn may_have(&self, expression: &Expression) -> bool {
        let (mut pending, mut seen) = (vec![expression], FxHashSet::default());
        while let Some(next) = pending.pop() {
            match next.kind {
                _ if has_effect(next) => return true,
                Kind::Variable(variable) if seen.insert(variable) => {
                    match self.tree.top_level_home(variable) {
                        Some(home) if self.leads_to_effect[home].is_some() => return true,
                        _ => pending.extend(self.definitions.get(&variable)),
                    }
                }
                _ => next.add_children(&mut pending),
            }
        }
        false
    }
}
