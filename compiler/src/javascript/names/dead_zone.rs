//! Finds the variables that may be used in their temporal dead zone, before their declarations have
//! run. Only those are checked at run time.
//!
//! A block's statements run in the order of the text, so the number of declarations passed so far
//! serves as the time. A function can run as soon as running code has mentioned it, so the variables
//! that it captures count as used from that time on.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::javascript::tree::{LambdaId, Tree, VariableId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Entity {
    Variable(VariableId),
    Lambda(LambdaId),
}

#[derive(Default)]
pub(super) struct DeadZone {
    /// The time of each declaration passed so far.
    declared_at: FxHashMap<VariableId, usize>,
    /// Each mention of a variable or a function in the function that declares it, with its time.
    mentions: Vec<(usize, Entity)>,
    /// What each function captures from the function directly around it. A constructor captures
    /// the methods of its class.
    captures: FxHashMap<LambdaId, Vec<Entity>>,
}

impl DeadZone {
    pub(super) fn mark_declared(&mut self, variable: VariableId) {
        self.declared_at.insert(variable, self.declared_at.len());
    }

    pub(super) fn is_declared(&self, variable: VariableId) -> bool {
        self.declared_at.contains_key(&variable)
    }

    pub(super) fn mention(&mut self, entity: Entity) {
        self.mentions.push((self.declared_at.len(), entity));
    }

    pub(super) fn capture(&mut self, lambda: LambdaId, entity: Entity) {
        self.captures.entry(lambda).or_default().push(entity);
    }

    /// Marks the variables that need a check. Gives all the variables that the functions which declare
    /// them may use, directly or through a closure.
    pub(super) fn mark_early(mut self, tree: &mut Tree) -> FxHashSet<VariableId> {
        let mut used = FxHashSet::default();
        for (time, entity) in self.mentions {
            let mut pending = vec![entity];
            while let Some(entity) = pending.pop() {
                match entity {
                    // Only the first mention of a function matters, and the mentions are in order.
                    Entity::Lambda(lambda) => {
                        pending.extend(self.captures.remove(&lambda).into_iter().flatten());
                    }
                    Entity::Variable(id) => {
                        used.insert(id);
                        let variable = &mut tree.variables[id];
                        variable.may_be_used_early |=
                            self.declared_at.get(&id).is_some_and(|&at| time <= at);
                        pending.extend(variable.lambda.map(Entity::Lambda));
                    }
                }
            }
        }
        used
    }
}
