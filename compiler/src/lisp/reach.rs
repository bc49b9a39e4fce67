//! What running a statement may lead to, as far as the names in it tell.

use rustc_hash::FxHashSet;

use super::tree::{Expression, Kind, Primitive, Statement, Tree, VariableId};

/// The roots and all that they mention, directly or not, without passing any that have been `seen`.
pub(super) fn reach(
    statements: &[Statement],
    roots: impl IntoIterator<Item = usize>,
    seen: &mut FxHashSet<usize>,
) -> Vec<usize> {
    let mut pending: Vec<_> = roots.into_iter().collect();
    let mut reached = Vec::new();
    while let Some(next) = pending.pop() {
        if seen.insert(next) {
            reached.push(next);
            pending.extend(&statements[next].mentions);
        }
    }
    reached
}

impl Tree {
    /// For each top-level statement, the last target that it is or leads to, by mentions
    /// of statements that `is_followed` accepts.
    pub(super) fn last_reached(
        &self,
        is_target: impl Fn(usize) -> bool,
        is_followed: impl Fn(usize) -> bool,
    ) -> Vec<Option<usize>> {
        let mut users = vec![Vec::new(); self.statements.len()];
        for (user, statement) in self.statements.iter().enumerate() {
            for &used in statement.mentions.iter().filter(|&&used| is_followed(used)) {
                users[used].push(user);
            }
        }
        let mut last = vec![None; users.len()];
        for target in (0..users.len()).rev().filter(|&index| is_target(index)) {
            let mut pending = vec![target];
            while let Some(next) = pending.pop() {
                if last[next].is_none() {
                    last[next] = Some(target);
                    pending.extend(&users[next]);
                }
            }
        }
        last
    }

    /// Which top-level statements are values for which it may matter when they are computed.
    pub(super) fn stateful_values(&self) -> Vec<bool> {
        let has_state = |expression: &Expression| match expression.kind {
            Kind::Variable(variable) => self.variables[variable].assignments > 0,
            Kind::Assign(..)
            | Kind::Primitive(
                Primitive::MakeTable(_)
                | Primitive::MakeCell
                | Primitive::Trace
                | Primitive::Log(_)
                | Primitive::CyclesUsed
                | Primitive::CyclesLeft
                | Primitive::Stop,
                _,
            ) => true,
            _ => false,
        };
        let is_source = |index: usize| {
            let Statement { pattern, value, .. } = &self.statements[index];
            let mut defined = pattern.variables().into_iter();
            defined.any(|variable| self.variables[variable].assignments > 0)
                || value.descendants().any(has_state)
        };
        let sources = self.last_reached(is_source, |_| true);
        (sources.iter().enumerate())
            .map(|(index, source)| source.is_some() && self.is_value(index))
            .collect()
    }

    /// The variables that an expression reads, if it only builds data of them. Then it neither
    /// calls the functions that it mentions nor stores them where others could.
    pub(super) fn data_inputs(&self, expression: &Expression) -> Option<Vec<VariableId>> {
        let mut data_inputs = Vec::new();
        let mut pending = vec![expression];
        while let Some(next) = pending.pop() {
            match &next.kind {
                Kind::Variable(variable) => data_inputs.push(*variable),
                Kind::Call(callee, _) if self.is_constructor(callee) => {
                    next.add_children(&mut pending);
                }
                Kind::Lambda(_) => {}
                _ if next.is_plain() => next.add_children(&mut pending),
                _ => return None,
            }
        }
        Some(data_inputs)
    }

    /// Whether a callee only puts its arguments together, as a record's constructor does.
    fn is_constructor(&self, callee: &Expression) -> bool {
        let Kind::Variable(variable) = callee.kind else {
            return false;
        };
        self.top_level_function(variable).is_some_and(|function| {
            function
                .body
                .descendants()
                .all(|expression| match expression.kind {
                    Kind::Variable(used) => function.parameters.contains(&used),
                    _ => expression.is_plain(),
                })
        })
    }
}

impl Expression {
    /// Whether it does nothing, beside its operands, but compute a value of them.
    fn is_plain(&self) -> bool {
        match self.kind {
            Kind::Primitive(primitive, _) => !primitive.is_store(),
            Kind::Integer(_) | Kind::Cond(..) => true,
            _ => false,
        }
    }
}
