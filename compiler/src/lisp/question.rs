//! Which expressions ask a question. In a test, one whose answer is thrown away has to be true.

use super::tree::{Clause, Expression, Kind, Statement, Tree, VariableId};

/// What the results of an expression are, on all of its paths.
#[derive(Default)]
struct Results {
    /// A comparison or a predicate decides one.
    asks: bool,
    /// One is the constant 0, as when an `if` lacks a branch.
    has_zero: bool,
    /// A loop goes on until a question holds, as in `for/or`, so that its 0 means "none".
    searches: bool,
    /// One is something other than an answer.
    has_other: bool,
}

impl Tree {
    /// Whether an expression is a comparison or a call of a predicate, or combines those by `and`,
    /// `or`, a choice or a loop.
    pub(super) fn is_question(&self, expression: &Expression) -> bool {
        let mut results = Results::default();
        self.gather(expression, &mut Vec::new(), &mut results);
        results.asks && !results.has_other && (!results.has_zero || results.searches)
    }

    /// `loops` are the named `let`s around the expression.
    fn gather(&self, expression: &Expression, loops: &mut Vec<VariableId>, results: &mut Results) {
        match &expression.kind {
            _ if results.has_other => {}
            Kind::Integer(0) => results.has_zero = true,
            Kind::Integer(1) | Kind::Fail(..) => {}
            Kind::Primitive(primitive, _) if primitive.is_test() => results.asks = true,
            Kind::Call(..) if goes_round(expression, loops) => {}
            Kind::Call(callee, _) if self.is_predicate(callee) => results.asks = true,
            Kind::Block(statements, result) => match self.named_let(statements, result) {
                Some((name, body)) => {
                    loops.push(name);
                    self.gather(body, loops, results);
                    loops.pop();
                }
                None => self.gather(result, loops, results),
            },
            Kind::Cond(clauses, otherwise) => {
                for clause in clauses {
                    match (clause, clause.conjunct()) {
                        (_, Some(conjunct)) => results.asks |= self.is_question(conjunct),
                        (
                            Clause {
                                body: Some(body), ..
                            },
                            _,
                        ) => self.gather(body, loops, results),
                        (Clause { test, .. }, _) if self.is_question(test) => {
                            results.asks = true;
                            results.searches |= goes_round(otherwise, loops);
                        }
                        _ => {}
                    }
                }
                self.gather(otherwise, loops, results);
            }
            Kind::Match(_, arms) => arms
                .iter()
                .for_each(|arm| self.gather(&arm.body, loops, results)),
            _ => results.has_other = true,
        }
    }

    fn is_predicate(&self, callee: &Expression) -> bool {
        self.name_of(callee)
            .is_some_and(|name| name.ends_with('?') || name == "!=")
    }

    /// The name and body of a block that only defines a function and calls it.
    pub(super) fn named_let<'a>(
        &self,
        statements: &'a [Statement],
        result: &Expression,
    ) -> Option<(VariableId, &'a Expression)> {
        let [statement] = statements else {
            return None;
        };
        let (name, lambda) = self.function(statement)?;
        goes_round(result, &[name]).then_some((name, &lambda.body))
    }
}

/// Whether an expression is a call of one of the loops.
fn goes_round(expression: &Expression, loops: &[VariableId]) -> bool {
    match &expression.kind {
        Kind::Call(callee, _) => {
            matches!(callee.kind, Kind::Variable(name) if loops.contains(&name))
        }
        _ => false,
    }
}
